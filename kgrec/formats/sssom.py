"""Writing SSSOM/TSV, for mappings whose subject is a text."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import quote

import yaml

from kgrec.formats.table_writer import Cell, line_of
from kgrec.model.curation import SEMAPV, SSSOM, Decision, Predicate, Verdict
from kgrec.model.identifiers import digest
from kgrec.model.terms import Term
from kgrec.model.vocabulary import KGREC, OWL, RDFS, SKOS

NO_TERM = "sssom:NoTermFound"
CURATED = "semapv:ManualMappingCuration"

BUILT_IN = {
    "owl": OWL.base,
    "rdfs": RDFS.base,
    "semapv": SEMAPV.base,
    "skos": SKOS.base,
    "sssom": SSSOM.base,
}
LITERAL = "rdfs literal"
_LOCAL_PART = re.compile(r"[\w.-]*$", re.ASCII)


class MappingSet:
    """Collects mappings, and the prefixes that they need."""

    def __init__(self) -> None:
        self._prefixes = dict(BUILT_IN)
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
                "subject_type": LITERAL,  # First, so that no row starts with a text's `#`.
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
        lines: list[Sequence[Cell]] = [header, *([row.get(slot) for slot in header] for row in rows)]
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
