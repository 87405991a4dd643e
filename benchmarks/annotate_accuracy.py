"""The accuracy of annotation on the gold sets: each whole, and the half that nothing was tuned on.

    python benchmarks/annotate_accuracy.py

The first run computes the term vectors, which takes about ten minutes on one core.
"""

import csv
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from statistics import fmean

from annotate_sets import REPORTED, TRAITS, is_held_out, opened, reported, table
from measure import header, row

from kgrec import Cutoffs, KnowledgeGraph, Scope, Workflow
from kgrec.annotate.concepts import Concept
from kgrec.annotate.lexicon import Lexicon
from kgrec.annotate.nearest import Nearest
from kgrec.annotate.space import TermVectors
from kgrec.evaluate.annotate import Example, annotate, cross_validate, ids, score
from kgrec.records.decisions import Decisions
from kgrec.text.memo import remembered_vectors, user_cache


def jaccards(graph: KnowledgeGraph, name: str) -> None:
    examples, cutoffs = reported(name), Cutoffs()
    runs = {
        workflow.name: annotate(graph.annotator, examples, workflow, cutoffs, Decisions())
        for workflow in (Workflow.LEXICAL, Workflow.EMBEDDING, Workflow.AUTO)
    }
    runs["AUTO, curated"] = cross_validate(graph.annotator, graph.terms, examples, Workflow.AUTO, cutoffs)
    for method, annotations in runs.items():
        pairs = list(zip(examples, ids(annotations), strict=True))
        whole, half = (
            score(graph.terms, *zip(*own, strict=True)).measures
            for own in (pairs, [pair for pair in pairs if is_held_out(pair[0])])
        )
        intervals = (f"{j.mean:.3f} ({j.low:.2f}–{j.high:.2f})" for j in (whole["jaccard"], half["jaccard"]))
        row(name, method, *intervals, *(f"{each.mean:.2f}" for each in [*whole.values()][1:]))


def candidates(graph: KnowledgeGraph) -> None:
    """The share of TAIR's gold terms among RAG's candidates, given the concepts that the paper's LLM found."""
    concepts = defaultdict(list)
    for each in table("descriptors/tair100_gpt4o_concepts.tsv"):
        concepts[each["id"]].append(
            Concept(each["concept"], [each[f"phrase{n}"] for n in "123" if each[f"phrase{n}"]])
        )
    vocabulary = Lexicon(graph.terms, TRAITS).vocabulary
    embed = partial(remembered_vectors, graph.embedder, folder=user_cache(), description="Embedding")
    nearest, hits = Nearest(vocabulary, TermVectors(vocabulary, embed), embed, Cutoffs()), []
    for example, each in zip(reported("TAIR"), table(REPORTED["TAIR"]), strict=True):
        offered = {match.term.id for match in nearest.candidates(example.text, concepts[each["id"]], ())}
        hits += [(id in offered, is_held_out(example)) for id in example.gold]
    header("RAG's candidates", "All rows", "Held-out half")
    row(
        "TAIR's gold terms among them",
        *(f"{fmean(hit for hit, held in hits if held >= only):.1%}" for only in (0, 1)),
    )


def links(graph: KnowledgeGraph, examples: Sequence[Example]) -> list[tuple[bool, bool] | None]:
    """For each value that links by itself: whether to the gold term, and whether to that or one below it."""
    linkers = {scope: Lexicon(graph.terms, scope).linker for scope in {example.scope for example in examples}}

    def judged(example: Example) -> tuple[bool, bool] | None:
        match = linkers[example.scope].link(example.text)
        if not match or match.needs_review:
            return None
        above = {term.id for term in graph.terms.ancestors(match.term.id, example.scope.relations)}
        return match.term.id in example.gold, not {match.term.id, *above}.isdisjoint(example.gold)

    return list(map(judged, examples))


def cell_lines() -> list[Example]:
    """The names that curators found in the samples, some of which they could map to no cell line."""
    scope = Scope(("cellosaurus_converted",))
    return [
        Example(each["extraction answer"], (each["mapping answer ID"],), each["BioSample ID"], scope)
        for each in table("values/cell_line_cellosaurus.tsv", csv.QUOTE_MINIMAL)
        if each["extraction answer"]
    ]


def main() -> None:
    with opened() as graph:
        header(
            "Set",
            "Workflow",
            "Jaccard",
            "Held-out half",
            "Precision",
            "Recall",
            "Lin",
            "Perfect",
            "Random Lin",
        )
        for name in REPORTED:
            jaccards(graph, name)
        candidates(graph)
        linked = {"Expression Atlas": links(graph, reported("Expression Atlas"))}
    with opened("cellosaurus_converted.obo.gz") as graph:
        linked["Cell lines"] = links(graph, cell_lines())
    linked["Both"] = [each for own in linked.values() for each in own]
    header("Values", "Linked", "To the gold term", "To it or a term below it")
    for name, own in linked.items():
        made = [each for each in own if each]
        row(
            name,
            f"{len(made)} of {len(own)}",
            *(f"{fmean(column):.1%}" for column in zip(*made, strict=True)),
        )


if __name__ == "__main__":
    main()
