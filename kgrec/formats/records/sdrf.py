"""SDRF (MAGE-TAB and proteomics) and ISA-Tab tables, which share one grammar of columns."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

from kgrec.formats.records.file import FieldNames, RecordFile, qualified
from kgrec.formats.records.source import Source
from kgrec.formats.records.table import Table
from kgrec.model.identifiers import digest
from kgrec.model.records import FieldValue, Row

_BRACKETED = re.compile(
    r"(characteristics?|comment|factor ?value|parameter ?value) ?\[([^\]]+)\]( ?\(.*\))?", re.I
)
_UNIT = re.compile(r"unit( ?\[.*\])?", re.I)
_PAIR = re.compile(r"\s*([A-Za-z]{2})\s*=(.*)", re.S)
_DOWNLOADED_AGAIN = re.compile(r"(PXD[0-9]+|MSV[0-9]+|E-[A-Z]{4}-[0-9]+) ?\([0-9]+\)")
# Other URLs, such as those of data files, are no terms.
_TERM_URL = re.compile(r"https?://(purl\.obolibrary\.org/obo|www\.ebi\.ac\.uk/efo)/[A-Za-z]+_\w+", re.ASCII)
_FORMAT_WORDS = re.compile(r"^s_|[._-]?(sdrf|isatab)\b|^sdrf[._-]", re.I)
# Spreadsheets strip the zeros from bare accessions. These ontologies number their terms with seven digits.
_SEVEN_DIGITS = {
    "BTO",
    "CL",
    "EFO",
    "GO",
    "HP",
    "MONDO",
    "MP",
    "MS",
    "OBI",
    "PATO",
    "PO",
    "SO",
    "UBERON",
    "UO",
}
_RESERVED = ("not available", "not applicable", "anonymized", "pooled")
_TAXONOMIES = {"NEWT", "NCBITAXON", "NCBI TAXONOMY", "NCBITAX"}


@dataclass
class ValueColumn:
    """A column of values, with the columns after it that give their term."""

    field: str
    at: int
    ontology_at: int | None = None
    accession_at: int | None = None


def is_sdrf(table: Table) -> bool:
    return table.find("source name", "sample name") is not None and (
        table.find("protocol ref") is not None or any(map(_BRACKETED.fullmatch, table.names))
    )


def key_columns(table: Table) -> tuple[int, int | None]:
    """Those of the ID and the study."""
    options = table.source.options
    id_at = table.chosen(options.id_column, "sample name", "source name")
    if id_at is None:
        raise table.source.error(table.header_line, "there is no 'source name' column. Give --id-column.")
    return id_at, table.chosen(options.study_column, "comment[proteomexchange accession number]")


def read(table: Table) -> RecordFile:
    """A sample has a row for each of its assays or files. They merge, keeping each value once."""
    source, options = table.source, table.source.options
    id_at, study_at = key_columns(table)
    names = FieldNames(source.path)
    columns = value_columns(table, names, (id_at, study_at))
    cached = lru_cache(maxsize=100_000)(value)

    def rows() -> Iterator[Row]:
        samples: dict[tuple[str, str], tuple[int, dict[FieldValue, None]]] = {}
        unread: dict[str, tuple[int, str]] = {}
        named = None
        for line, cells in table.rows:
            if not (id := cells[id_at].strip()):
                raise source.error(
                    line, f"the row has no {table.names[id_at]!r}, so it belongs to no sample."
                )
            if not (study := options.study or row_study(cells, study_at)):
                study = named = named or file_study(source)
            _, values = samples.setdefault((study, id), (line, {}))
            for column in columns:
                ontology = "" if column.ontology_at is None else cells[column.ontology_at]
                accession = "" if column.accession_at is None else cells[column.accession_at]
                if found := cached(column.field, cells[column.at], ontology, accession):
                    values[found] = None
                    names.add(found.field)
                    if accession.strip() and not found.term:
                        unread.setdefault(found.field, (line, accession))
        for field, (line, accession) in unread.items():
            source.warn(line, f"{accession[:200]!r} is no term accession, so {field!r} keeps only its text.")
        for (study, id), (line, values) in samples.items():
            yield Row(qualified(study, id), study, _distinct(values), line)

    return RecordFile(names.fields, rows(), source.warnings)


def row_study(cells: list[str], at: int | None) -> str:
    return "" if at is None or cells[at].strip().lower() in _RESERVED else cells[at].strip()


def _distinct(values: Collection[FieldValue]) -> tuple[FieldValue, ...]:
    """One of each value however it is capitalised or spaced, with its term if any of them has one."""
    spellings = [(value.field, value.value.strip().casefold()) for value in values]
    linked = {spelling for spelling, value in zip(spellings, values, strict=True) if value.term}
    kept: dict[object, FieldValue] = {}
    for spelling, value in zip(spellings, values, strict=True):
        if value.term or spelling not in linked:
            kept.setdefault((spelling, value.term), value)
    return tuple(kept.values())


def value_columns(table: Table, names: FieldNames, keys: tuple[int | None, ...]) -> list[ValueColumn]:
    columns: list[ValueColumn] = []
    for at, name in enumerate(table.names):
        if at in keys:
            continue
        if columns and name.casefold() == "term source ref":
            columns[-1].ontology_at = at
        elif columns and name.casefold() == "term accession number":
            columns[-1].accession_at = at
        elif columns and _UNIT.fullmatch(name):
            columns.append(ValueColumn(names[f"{columns[-1].field} unit"], at))
        elif name:
            columns.append(
                ValueColumn(names[found[2] if (found := _BRACKETED.fullmatch(name)) else name], at)
            )
        else:
            columns.append(ValueColumn(f"column {at + 1}", at))  # Becomes a field only if it holds something.
    return columns


def value(field: str, text: str, ontology: str, accession: str) -> FieldValue | None:
    """A cell's value. One that says more than a term's name and accession keeps its whole text.

    >>> value("label", "AC=MS:1002038;NT=label free sample", "", "")[1:3]
    ('label free sample', 'MS:1002038')
    """
    if pairs := keyed(text):
        named = dict(pairs)
        accession = named.get("AC", accession)
        if named.keys() <= {"NT", "AC"} and len(named) == len(pairs):
            text = named.get("NT", "")
    if not accession.strip() and _TERM_URL.fullmatch(text.strip()):
        accession = text
    term = _term(ontology.strip(), accession.strip())
    if not term and not text.strip():
        text = accession
    return FieldValue(field, text if text.strip() else "", term) if term or text.strip() else None


def keyed(text: str) -> list[tuple[str, str]]:
    """The parts of a cell that gives a term's name or accession by key. Any other cell has none.

    >>> keyed("NT= Trypsin;ac=MS:1001251"), keyed("pH=7")
    ([('NT', 'Trypsin'), ('AC', 'MS:1001251')], [])
    """
    matches = [_PAIR.fullmatch(part) for part in text.split(";") if part.strip()]
    pairs = [(pair[1].upper(), pair[2].strip()) for pair in matches if pair]
    return pairs if all(matches) and any(key in ("NT", "AC") for key, _ in pairs) else []


def _term(ontology: str, accession: str) -> str | None:
    """
    >>> _term("PATO", "384"), _term("NEWT", "10116"), _term("EFO", "EFO_0000001")
    ('PATO:0000384', 'NCBITaxon:10116', 'EFO:0000001')
    """
    if re.fullmatch(r"[A-Za-z][\w.-]*:\S+", accession):
        return accession
    if re.fullmatch(r"[A-Za-z]+_\w+", accession):
        return accession.replace("_", ":", 1)
    accession = accession.removesuffix(".0")  # As pandas writes a column of numbers with gaps.
    if ontology.upper() in _TAXONOMIES:
        ontology = "NCBITaxon"
    elif ontology.upper() in _SEVEN_DIGITS:
        accession = accession and accession.zfill(7)
    curie = f"{ontology}:{accession}"
    return curie if re.fullmatch(r"[A-Za-z][\w-]*:[A-Za-z]*[0-9]+", curie, re.ASCII) else None


def file_study(source: Source) -> str:
    """These formats name the study in the file's name alone."""
    name = source.name.stem if source.name.suffix.lower() != ".sdrf" else source.name.name
    study = _FORMAT_WORDS.sub("", name).strip(" ._-")
    if again := _DOWNLOADED_AGAIN.fullmatch(study):  # Any other ending may name a second file of the project.
        return again[1]
    if study.lower() in ("", "study", "sample", "samples", "study_samples"):
        # Two such files would overwrite each other's `Sample 1`.
        study = f"study-{digest(source.head)[:8]}"
        source.warn(None, f"its name gives no study, so {study!r} is made from its content. Give --study.")
    return study
