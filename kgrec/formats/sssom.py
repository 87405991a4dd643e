"""SSSOM/TSV, for mappings whose subject is a text."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote, unquote

import yaml

from kgrec.formats.records import ReadOptions, Table
from kgrec.formats.records.source import Source
from kgrec.formats.table_writer import Cell, line_of
from kgrec.model.curation import SEMAPV, SSSOM, Decision, Predicate, Verdict
from kgrec.model.errors import InvalidInput
from kgrec.model.identifiers import digest
from kgrec.model.terms import Term
from kgrec.model.vocabulary import KGREC, OBO_IN_OWL, OWL, RDFS, SKOS

NO_TERM = "sssom:NoTermFound"
CURATED = "semapv:ManualMappingCuration"

_BUILT_IN = {
    "owl": OWL.base,
    "rdfs": RDFS.base,
    "semapv": SEMAPV.base,
    "skos": SKOS.base,
    "sssom": SSSOM.base,
}
_PREDICATES = {f"{SKOS.base}{predicate}": predicate for predicate in Predicate} | {
    f"{OWL.base}equivalentClass": Predicate.EXACT,
    f"{OWL.base}sameAs": Predicate.EXACT,
    f"{RDFS.base}subClassOf": Predicate.BROAD,
    f"{OBO_IN_OWL.base}hasDbXref": Predicate.RELATED,
}
_INVERSES = {Predicate.BROAD: Predicate.NARROW, Predicate.NARROW: Predicate.BROAD}
_REVIEWED = ("", CURATED, "semapv:MappingReview", "semapv:UnspecifiedMatching")
_LITERAL = "rdfs literal"
_MAX_HEADER = 1_000_000
_QUOTED_LINE = re.compile(r'"(#.*)"')
_LOCAL_PART = re.compile(r"[\w.-]*$", re.ASCII)


class RowReader:
    """Makes decisions of a mapping set's rows, and counts those that it can't."""

    def __init__(self, table: Table, header: Sequence[str]) -> None:
        self._table = table
        metadata = _metadata(table, header)
        self._declared = metadata.get("curie_map") or {}
        self._prefixes = {"oboInOwl": OBO_IN_OWL.base, **self._declared, **_BUILT_IN}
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
        is_turned = row["object_type"] == _LITERAL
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


class MappingSet:
    """Collects mappings, and the prefixes that they need."""

    def __init__(self) -> None:
        self._prefixes = dict(_BUILT_IN)
        self._rows: list[dict[str, Cell]] = []

    def add(
        self,
        text: str,
        predicate: Predicate,
        term: Term | None,
        justification: str,
        confidence: float,
        **slots: Cell,
    ) -> None:
        self._rows.append(
            {
                "subject_type": _LITERAL,  # First, so that no row starts with a text's `#`.
                "subject_label": text,
                "predicate_id": f"skos:{predicate}",
                "predicate_modifier": None,
                "object_id": self._curie(term) if term else NO_TERM,
                "object_label": term.label if term else None,
                "mapping_justification": justification,
                "confidence": round(confidence, 4),
                **slots,
            }
        )

    def add_decision(self, decision: Decision, term: Term | None) -> None:
        place = {"kgrec_template": decision.template, "kgrec_field": decision.field}
        self.add(
            decision.text,
            decision.predicate,
            term,
            CURATED,
            1.0,
            predicate_modifier="Not" if decision.verdict is Verdict.REJECT else None,
            author_label=decision.curator,
            mapping_date=decision.time.date().isoformat() if decision.time else None,
            other=_pairs(place),
        )

    def text(self) -> str:
        rows = list({tuple(row.items()): row for row in self._rows}.values())
        slots = dict.fromkeys(slot for row in rows for slot in row)
        filled = [slot for slot in slots if any(row.get(slot) not in (None, "") for row in rows)]
        header = filled or [
            "subject_type",
            "subject_label",
            "predicate_id",
            "object_id",
            "mapping_justification",
        ]
        lines = [header, *([row.get(slot) for slot in header] for row in rows)]
        body = "".join(line_of(cells, "\t", strict=True) + "\n" for cells in lines)
        metadata = {
            "curie_map": self._prefixes,
            "license": f"{SSSOM.base}license/unspecified",
            "mapping_set_id": f"{KGREC.base}mappings:{digest(body)}",
        }
        return textwrap.indent(yaml.safe_dump(metadata), "#") + body

    def _curie(self, term: Term) -> str:
        """SSSOM has no place for a bare IRI, so one without a prefix gets a made-up one."""
        prefix, _, local = term.id.partition(":")
        if term.id == term.iri:
            local = _LOCAL_PART.findall(term.iri)[0]
            prefix = f"ns{digest(term.iri.removesuffix(local))[:6]}"
        space = term.iri.removesuffix(local)
        if self._prefixes.setdefault(prefix, space) != space:
            self._prefixes[prefix := f"{prefix}{digest(space)[:6]}"] = space
        return f"{prefix}:{local}"


def _pairs(values: Mapping[str, str | None]) -> str:
    return "|".join(f"{key}={quote(value)}" for key, value in values.items() if value)


def decisions_text(decisions: Iterable[tuple[Decision, Term | None]]) -> str:
    mappings = MappingSet()
    for decision, term in decisions:
        mappings.add_decision(decision, term)
    return mappings.text()
