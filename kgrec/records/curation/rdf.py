"""Decisions as SSSOM mappings with their provenance, and back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from kgrec.model import ntriples as nt
from kgrec.model.curation import SEMAPV, SSSOM, Decision, Predicate, Verdict
from kgrec.model.identifiers import Iris, last_segment
from kgrec.model.vocabulary import DCTERMS, KGREC, OWL, PROV, RDF, RDFS, SKOS


def node(graph: str, decision: Decision) -> str:
    return f"<{graph}/{decision.id}>"


def triples(iris: Iris, graph: str, decision: Decision) -> Iterator[str]:
    said = {
        RDF.type: KGREC.Decision,
        SSSOM.subject_type: RDFS.Literal,
        SSSOM.subject_label: nt.text(decision.text),
        OWL.annotatedProperty: getattr(SKOS, decision.predicate),
        OWL.annotatedTarget: nt.iri(decision.term) if decision.term else SSSOM.NoTermFound,
        SSSOM.predicate_modifier: decision.verdict is Verdict.REJECT and SSSOM.NegatedPredicate,
        SSSOM.mapping_justification: SEMAPV.ManualMappingCuration,
        SSSOM.author_label: decision.curator and nt.text(decision.curator),
        DCTERMS.source: decision.source and nt.text(decision.source),
        PROV.wasAttributedTo: KGREC.Curator,
        PROV.generatedAtTime: decision.time and nt.literal(decision.time),
        KGREC.revision: nt.literal(decision.revision),
    }
    if decision.template and decision.field:
        said[KGREC.inTemplate] = nt.iri(iris.template(decision.template))
        said[KGREC.inField] = nt.text(decision.field)
    subject = node(graph, decision)
    return (f"{subject} {predicate} {thing} .\n" for predicate, thing in said.items() if thing)


def read_decisions(rows: Iterable[list[str]]) -> Iterator[Decision]:
    described: dict[str, dict[str, str]] = defaultdict(dict)
    for subject, predicate, thing in rows:
        described[subject][f"<{predicate}>"] = thing
    for subject, about in described.items():
        term = about[OWL.annotatedTarget]
        yield Decision(
            about[SSSOM.subject_label],
            None if f"<{term}>" == SSSOM.NoTermFound else term,
            Verdict.REJECT if SSSOM.predicate_modifier in about else Verdict.ACCEPT,
            last_segment(about.get(KGREC.inTemplate, "")) or None,
            about.get(KGREC.inField),
            Predicate(about[OWL.annotatedProperty].removeprefix(SKOS.base)),
            about.get(SSSOM.author_label),
            about.get(DCTERMS.source),
            last_segment(subject),
            datetime.fromisoformat(about[PROV.generatedAtTime]),
            int(about[KGREC.revision]),
        )
