"""SSSOM/TSV, for mappings whose subject is a text."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote, unquote

import yaml

from kgrec.formats.records import Table
from kgrec.formats.table_writer import Cell, delimited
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
_REVIEWED = ("", CURATED, "semapv:MappingReview", "semapv:UnspecifiedMatching")
_MAX_HEADER = 1_000_000
_QUOTED_LINE = re.compile(r'"(#.*)"')
_LOCAL_PART = re.compile(r"[\w.-]*$", re.ASCII)


class RowReader:
    """Makes decisions of a mapping set's rows, and counts those that it can't."""

    def __init__(self, table: Table, header: Sequence[str]) -> None:
        self._table = table
        self._prefixes = {"oboInOwl": OBO_IN_OWL.base, **_curie_map(table, header), **_BUILT_IN}
        needed = ("subject_label", "predicate_id", "object_id")
        optional = (
            "subject_id",
            "predicate_modifier",
            "mapping_justification",
            "author_label",
            "author_id",
            "other",
        )
        self._columns = {name: table.column(name) for name in needed} | {n: table.find(n) for n in optional}
        self._notes: Counter[str] = Counter()

    def read(self, cells: list[str]) -> list[Decision]:
        row = {name: "" if at is None else cells[at].strip() for name, at in self._columns.items()}
        if empty := [name for name in ("predicate_id", "object_id") if not row[name]]:
            raise InvalidInput(f"{empty[0]} is empty. Where no term applies, the object is {NO_TERM}.")
        if row["predicate_modifier"].casefold() not in ("", "not"):
            raise InvalidInput(
                f"predicate_modifier is 'Not' or empty, not {row['predicate_modifier'][:50]!r}."
            )
        if not row["subject_label"] or row["subject_id"] == NO_TERM:
            self._notes["Rows skipped because they have no subject_label"] += 1
            return []
        if (predicate := _PREDICATES.get(self._expand(row["predicate_id"]))) is None:
            self._notes[f"Rows skipped because {row['predicate_id'][:100]} is not a kind of match"] += 1
            return []
        if row["mapping_justification"] not in _REVIEWED:
            self._notes["Rows that a program matched, and that now count as curated"] += 1
        term = self._expand(row["object_id"])
        other = {key: unquote(value) for key, _, value in (p.partition("=") for p in row["other"].split("|"))}
        return [
            Decision(
                row["subject_label"],
                None if f"<{term}>" == SSSOM.NoTermFound else term,
                Verdict.REJECT if row["predicate_modifier"] else Verdict.ACCEPT,
                other.get("kgrec_template"),
                other.get("kgrec_field"),
                predicate,
                row["author_label"] or self._expand(row["author_id"]) or None,
            )
        ]

    def warnings(self) -> list[str]:
        return [
            f"{self._table.source.path}: {note}: {count:,}." for note, count in self._notes.most_common(10)
        ]

    def _expand(self, id: str) -> str:
        prefix, _, local = id.partition(":")
        return self._prefixes[prefix] + local if prefix in self._prefixes and local[:2] != "//" else id


def _curie_map(table: Table, header: Sequence[str]) -> dict[str, str]:
    """A spreadsheet pads the header's lines with delimiters, and quotes some of them."""
    lines = (line.rstrip(f"\r\n {table.delimiter or ''}") for line in header)
    plain = (
        found[1].replace('""', '"') if (found := _QUOTED_LINE.fullmatch(line)) else line for line in lines
    )
    text = textwrap.dedent("\n".join(line[1:] for line in plain))
    if "curie_map" not in text:
        return {}
    if len(text) > _MAX_HEADER:
        raise table.source.error(1, f"the header is over the limit of {_MAX_HEADER:,} characters.")
    try:
        metadata: Any = yaml.load(text, yaml.BaseLoader)  # All is text, so the prefix NO isn't False.
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"the header is not valid YAML: {getattr(error, 'problem', 'it is unreadable')}."
        raise table.source.error(mark.line + 1 if mark else 1, cause) from None
    prefixes = (metadata.get("curie_map") or {}) if isinstance(metadata, dict) else None
    if not isinstance(prefixes, dict) or not all(isinstance(space, str) for space in prefixes.values()):
        raise table.source.error(1, "the header's curie_map must give one IRI for each prefix.")
    return prefixes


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
                "subject_type": "rdfs literal",  # First, so that no row starts with a text's `#`.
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
        body = delimited(header, ([row.get(slot) for slot in header] for row in rows), "\t")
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
