"""The accuracy of annotation on the gold sets: each whole, and the half that nothing was fitted or tuned on.

    python benchmarks/annotate_accuracy.py

The first run computes the term vectors, which takes about four minutes on one core.
"""

import csv
from collections import defaultdict
from statistics import fmean
from tempfile import TemporaryDirectory

from annotate_sets import REPORTED, TRAITS, is_held_out, load, rows, table

from kgrec import KnowledgeGraph
from kgrec.annotate.concepts import Concept
from kgrec.annotate.lexicon import Lexicon
from kgrec.annotate.nearest import Nearest
from kgrec.annotate.space import TermVectors
from kgrec.evaluate.annotate import Example, annotate, cross_validate, ids, score
from kgrec.model.annotations import Cutoffs, Workflow
from kgrec.model.terms import Scope
from kgrec.records.curation_view import Decisions
from kgrec.text.memo import remembered_vectors, user_cache

SEEDS = 3  # Curated figures are means over this many divisions into folds.


def parts(name: str, examples: list[Example]) -> dict[str, list[int]]:
    held = [at for at, example in enumerate(examples) if is_held_out(name, example.group)]
    return {"whole": list(range(len(examples))), "held out": held}


def jaccards(graph: KnowledgeGraph, name: str) -> None:
    examples, cutoffs = rows(name), Cutoffs()
    runs = {
        workflow.name: [ids(annotate(graph.annotator, examples, workflow, cutoffs, Decisions()))]
        for workflow in (Workflow.LEXICAL, Workflow.EMBEDDING, Workflow.AUTO)
    }
    runs["AUTO, curated"] = [
        ids(cross_validate(graph.annotator, graph.terms, examples, Workflow.AUTO, cutoffs, seed))
        for seed in range(SEEDS)
    ]
    for method, repeats in runs.items():
        shown = []
        for part, places in parts(name, examples).items():
            reports = [
                score(graph.terms, [examples[at] for at in places], [run[at] for at in places])
                for run in repeats
            ]
            mean, low, high = (
                fmean(getattr(r.measures["jaccard"], end) for r in reports) for end in ("mean", "low", "high")
            )
            lin = fmean(report.measures["lin"].mean for report in reports)
            shown.append(f"{part} ({len(places)}): {mean:.3f} [{low:.2f}, {high:.2f}], Lin {lin:.2f}")
        print(f"{name:17}{method:15}", *shown, sep="   ", flush=True)


def linking(graph: KnowledgeGraph) -> None:
    """Of the values that the linker links by itself, the share where the gold has that very term."""
    lines = [
        Example(
            row["extraction answer"],
            (row["mapping answer ID"],),
            row["BioSample ID"],
            Scope(("cellosaurus_converted",)),
        )
        for row in table("values/cell_line_cellosaurus.tsv", csv.QUOTE_MINIMAL)
        if row["extraction answer"]
    ]
    sets = {"Expression Atlas": rows("Expression Atlas"), "Cell lines": lines}
    sets["All values"] = [example for own in sets.values() for example in own]
    linkers = {
        scope: Lexicon(graph.terms, scope).linker for scope in {each.scope for each in sets["All values"]}
    }
    for name, examples in sets.items():
        for part, places in parts(name, examples).items():
            links = [(examples[at], linkers[examples[at].scope].link(examples[at].text)) for at in places]
            right = [
                match.term.id in example.gold for example, match in links if match and not match.needs_review
            ]
            print(
                f"Linker, {name}, {part}: {len(right)} of {len(places)} linked, precision {fmean(right):.3f}"
            )


def candidates(graph: KnowledgeGraph) -> None:
    """The share of TAIR's gold terms among RAG's candidates, given the concepts that the paper's LLM found."""
    concepts = defaultdict(list)
    for row in table("descriptors/tair100_gpt4o_concepts.tsv"):
        concepts[row["id"]].append(
            Concept(row["concept"], [row[f"phrase{n}"] for n in "123" if row[f"phrase{n}"]])
        )
    vocabulary = Lexicon(graph.terms, TRAITS).vocabulary
    vectors = TermVectors(
        vocabulary, lambda texts: remembered_vectors(graph.embedder, texts, user_cache(), "Terms")
    )
    nearest, examples, hits = Nearest(vocabulary, vectors, graph.embedder.embed, Cutoffs()), rows("TAIR"), []
    for example, row in zip(examples, table("descriptors/tair100.tsv"), strict=True):
        offered = {match.term.id for match in nearest.candidates(example.text, concepts[row["id"]], ())}
        hits.append([id in offered for id in example.gold])
    for part, places in parts("TAIR", examples).items():
        print(
            f"RAG's candidates, {part}: {fmean(hit for at in places for hit in hits[at]):.3f} of the gold terms"
        )


def main() -> None:
    with TemporaryDirectory() as store, KnowledgeGraph(store) as graph:
        load(graph)
        for name in REPORTED:
            jaccards(graph, name)
        candidates(graph)
        load(graph, "cellosaurus_converted.obo.gz")
        linking(graph)


if __name__ == "__main__":
    main()
