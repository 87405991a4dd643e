"""Reading the rows of SSSOM/TSV as decisions on texts."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

import yaml

from kgrec.formats.records import ReadOptions, Table
from kgrec.formats.records.source import Source
from kgrec.formats.sssom import BUILT_IN, CURATED, LITERAL, NO_TERM
from kgrec.model.curation import SSSOM, Decision, Predicate, Verdict
from kgrec.model.errors import InvalidInput
from kgrec.model.vocabulary import OBO_IN_OWL, OWL, RDFS, SKOS

_PREDICATES = {f"{SKOS.base}{predicate}": predicate for predicate in Predicate} | {
    f"{OWL.base}equivalentClass": Predicate.EXACT,
    f"{OWL.base}sameAs": Predicate.EXACT,
    f"{RDFS.base}subClassOf": Predicate.BROAD,
    f"{OBO_IN_OWL.base}hasDbXref": Predicate.RELATED,
}
_INVERSES = {Predicate.BROAD: Predicate.NARROW, Predicate.NARROW: Predicate.BROAD}
_UNSPECIFIED = "semapv:UnspecifiedMatching"
_REVIEWED = ("", CURATED, "semapv:MappingReview", _UNSPECIFIED)
_MAX_HEADER = 1_000_000
_QUOTED_LINE = re.compile(r'"(#.*)"')


class RowReader:
    """Makes decisions of a mapping set's rows, and counts those that it can't."""

    def __init__(self, table: Table, header: Sequence[str]) -> None:
        self._table = table
        metadata = _metadata(table, header)
        self._declared = metadata.get("curie_map") or {}
        self._prefixes = {"oboInOwl": OBO_IN_OWL.base, **self._declared, **BUILT_IN}
        # What the header says of these slots holds for every row.
        self._shared = {
            slot: value
            for slot in ("object_type", "subject_source", "object_source")
            if isinstance(value := metadata.get(slot), str)
        }
        is_turned = "object_type" in self._shared or table.find("object_type") is not None
        for slot in ("predicate_id",) if is_turned else ("subject_label", "predicate_id", "object_id"):
            table.column(slot)
        self._slots = [name.casefold() for name in table.names]
        self._notes: Counter[str] = Counter()

    def read(self, cells: list[str]) -> list[Decision]:
        row = defaultdict(str, self._shared)
        row |= {slot: cell.strip() for slot, cell in zip(self._slots, cells, strict=True) if cell.strip()}
        is_turned = row["object_type"] == LITERAL
        text, term = ("object", "subject") if is_turned else ("subject", "object")
        if empty := [slot for slot in ("predicate_id", f"{term}_id") if not row[slot]]:
            raise InvalidInput(f"{empty[0]} is empty. Where no term applies, the {term} is {NO_TERM}.")
        if (modifier := row["predicate_modifier"]).casefold() not in ("", "not"):
            raise InvalidInput(f"predicate_modifier is 'Not' or empty, not {modifier[:50]!r}.")
        if not row[f"{text}_label"] or row[f"{text}_id"] == NO_TERM:
            return self._skip(f"they have no {text}_label")
        if (predicate := _PREDICATES.get(self._expand(row["predicate_id"]))) is None:
            return self._skip(f"{row['predicate_id'][:100]} is not a kind of match")
        iri = self._term(row[f"{term}_id"])
        if iri is None and (predicate is not Predicate.EXACT or row[f"{term}_source"]):
            return self._skip(f"their {NO_TERM} holds for only one source or kind of match")
        if iri is None and row["mapping_tool"] and row["mapping_justification"] == _UNSPECIFIED:
            return self._skip("a program found no term for them, though one may apply outside its scope")
        if row["mapping_justification"] not in _REVIEWED:
            self._notes["Rows that a program matched, and that now count as curated"] += 1
        other = {key: unquote(value) for key, _, value in (p.partition("=") for p in row["other"].split("|"))}
        return [
            Decision(
                row[f"{text}_label"],
                iri,
                Verdict.REJECT if modifier else Verdict.ACCEPT,
                other.get("kgrec_template"),
                other.get("kgrec_field"),
                _INVERSES.get(predicate, predicate) if is_turned else predicate,
                row["author_label"] or "|".join(map(self._expand, row["author_id"].split("|"))) or None,
            )
        ]

    def warnings(self) -> list[str]:
        return [
            f"{self._table.source.path}: {note}: {count:,}." for note, count in self._notes.most_common(10)
        ]

    def _skip(self, why: str) -> list[Decision]:
        self._notes[f"Rows skipped because {why}"] += 1
        return []

    def _term(self, id: str) -> str | None:
        """Without a `curie_map` the table was typed, and its CURIEs mean what they do elsewhere in kgrec."""
        prefix, colon, local = id.partition(":")
        if self._declared and colon and prefix not in self._prefixes and local[:2] != "//":
            raise InvalidInput(f"the curie_map lacks the prefix {prefix[:50]!r}.")
        iri = self._expand(id)
        return None if f"<{iri}>" == SSSOM.NoTermFound else iri

    def _expand(self, id: str) -> str:
        prefix, _, local = id.partition(":")
        return self._prefixes[prefix] + local if prefix in self._prefixes and local[:2] != "//" else id


def _metadata(table: Table, header: Sequence[str]) -> dict[str, Any]:
    """From the header, or else from the file that SSSOM puts beside one that has none."""
    source = table.source
    # A spreadsheet pads the header's lines with delimiters, and quotes some of them.
    lines = (line.rstrip(f"\r\n {table.delimiter or ''}") for line in header)
    plain = (
        found[1].replace('""', '"') if (found := _QUOTED_LINE.fullmatch(line)) else line for line in lines
    )
    text = textwrap.dedent("\n".join(line[1:] for line in plain))
    beside = source.path.with_name(f"{source.name.stem.removesuffix('.sssom')}.sssom.yml")
    if "curie_map" not in text and beside.is_file():
        source = Source(beside, ReadOptions(), source.stack)
        text = source.start
    if "curie_map" not in text:
        return {}
    if len(text) > _MAX_HEADER:
        raise source.error(1, f"the header is over the limit of {_MAX_HEADER:,} characters.")
    try:
        metadata: Any = yaml.load(text, yaml.BaseLoader)  # All is text, so the prefix NO isn't False.
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"the header is not valid YAML: {getattr(error, 'problem', 'it is unreadable')}."
        raise source.error(mark.line + 1 if mark else 1, cause) from None
    prefixes = (metadata.get("curie_map") or {}) if isinstance(metadata, dict) else None
    if not isinstance(prefixes, dict) or not all(isinstance(space, str) for space in prefixes.values()):
        raise source.error(1, "the header's curie_map must give one IRI for each prefix.")
    return dict(metadata)
