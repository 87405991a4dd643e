"""GEO's SOFT and series matrix files. Both list `!Sample_` attributes; expression tables are skipped."""

import re
from collections.abc import Iterable, Iterator

from kgrec.formats.records.file import FieldNames, Keys, RecordFile
from kgrec.formats.records.source import Source
from kgrec.model.records import FieldValue, Row

SOFT = re.compile(r"\s*(?:#.*\s+)*+\^(?:DATABASE|SERIES|SAMPLE|PLATFORM|DATASET)\s*=", re.I)
SERIES_MATRIX = re.compile(r'\s*(?:#.*\s+)*+"?!(?:Series|Sample)_\w+"?\t', re.I)
_ATTRIBUTE = re.compile(r"!sample_(.*?)(?:_ch([0-9]+))?(?:_[0-9]+)?", re.I)
_CHARACTERISTIC = re.compile(r"([^:]{1,200}):(?!//)\s*(.*)", re.S)
# GEO's own bookkeeping, under names that submitters also give to characteristics.
_RENAMED = {"status": "geo_status", "type": "geo_type"}


def read_soft(source: Source) -> RecordFile:
    names = FieldNames(source.path)
    keys = Keys(source.path, source.options, names)

    def rows() -> Iterator[Row]:
        series, samples = None, 0
        for line, kind, id, attributes in _entities(source):
            if kind == "SERIES":
                series = id
            elif kind == "SAMPLE":
                samples += 1
                yield _sample(keys, line, id, series, attributes)
        if not samples:
            raise source.error(None, "it holds no ^SAMPLE. Download the series' family SOFT file.")
        keys.check_seen()

    return RecordFile(names.fields, rows(), source.warnings)


def _entities(source: Source) -> Iterator[tuple[int, str, str, list[tuple[str, str]]]]:
    entity: tuple[int, str, str, list[tuple[str, str]]] | None = None
    table = None
    for number, line in enumerate(source.lines(), 1):
        mark = line.lstrip()[:1]
        if mark in ("^", "!"):
            name, _, text = (part.strip() for part in line.partition("="))
            if mark == "^":
                if entity:
                    yield entity
                entity, table = (number, name[1:].upper(), text, []), None
            elif name.lower().endswith(("_table_begin", "_table_end")):
                table = number if name.lower().endswith("begin") else None
            elif entity and not table:
                entity[3].append((name, text))
        elif not table and mark not in ("", "#"):
            raise source.error(number, "a SOFT line outside a data table starts with ^, ! or #.")
    if table:
        source.warn(table, "the data table never ends, so the file may be cut short and lack samples.")
    if entity:
        yield entity


def read_series_matrix(source: Source) -> RecordFile:
    series = None
    attributes: list[tuple[int, str, list[str]]] = []
    for number, line in enumerate(source.lines(), 1):
        name, *cells = map(_unquoted, line.rstrip("\r\n").split("\t"))
        if name.lower() == "!series_matrix_table_begin":
            break
        if name.lower() == "!series_geo_accession" and cells:
            series = cells[0].strip()
        elif name.lower().startswith("!sample_"):
            attributes.append((number, name, cells))
        elif name and name[0] not in "!#":
            raise source.error(number, "a series matrix line above the data table starts with !.")
    else:
        source.warn(None, "it has no !series_matrix_table_begin, so it may be cut short and lack fields.")
    found = [row for row in attributes if row[1].lower() == "!sample_geo_accession"]
    if not found:
        raise source.error(None, "it has no !Sample_geo_accession line to name its samples.")
    first, _, ids = found[0]
    while ids and not ids[-1].strip():
        ids.pop()
    for number, name, cells in attributes:
        if len(cells) < len(ids) or any(map(str.strip, cells[len(ids) :])):
            raise source.error(number, f"{name} has {len(cells)} cells, but there are {len(ids)} samples.")
    names = FieldNames(source.path)
    keys = Keys(source.path, source.options, names)

    def rows() -> Iterator[Row]:
        for at, id in enumerate(ids):
            yield _sample(keys, first, id, series, ((name, cells[at]) for _, name, cells in attributes))
        keys.check_seen()

    return RecordFile(names.fields, rows(), source.warnings)


def _unquoted(cell: str) -> str:
    """GEO puts quotes around each cell and leaves those inside it as they are."""
    cell = cell.strip()
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _sample(keys: Keys, line: int, id: str, study: str | None, attributes: Iterable[tuple[str, str]]) -> Row:
    values: list[FieldValue] = []
    series: list[str] = []
    taxa: dict[str, list[str]] = {}
    for name, text in attributes:
        if not (attribute := _ATTRIBUTE.fullmatch(name)) or not text.strip():
            continue
        field, channel = attribute[1].lower(), "" if attribute[2] in (None, "1") else f"_ch{attribute[2]}"
        if field == "geo_accession":
            id = text
        elif field == "series_id":
            series.append(text)
        elif field == "taxid":
            taxa.setdefault(f"organism{channel}", []).append(text.strip())
        elif field == "characteristics" and (pair := _CHARACTERISTIC.fullmatch(text)):
            values.append(FieldValue(pair[1].strip() + channel, pair[2]))
        else:
            values.append(FieldValue(_RENAMED.get(field, field) + channel, text))
    study = study or (series[0] if series else None)
    values += [FieldValue("series_id", other) for other in series if other != study]
    for field, numbers in taxa.items():
        organisms = [at for at, value in enumerate(values) if value.field == field]
        if len(organisms) == len(numbers) and all(map(str.isdigit, numbers)):
            for at, number in zip(organisms, numbers, strict=True):
                values[at] = values[at]._replace(term=f"NCBITaxon:{number}")
    return keys.row(id, study, values, line)
