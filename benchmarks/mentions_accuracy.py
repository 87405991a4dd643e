"""F1 of mentions on the documents that the rules were tuned on, and on the others, beside the peers'."""

from collections.abc import Sequence

from measure import DATA, header, row
from mentions_sets import SCOPES, ask, documents, is_held_out, opened

from kgrec import KnowledgeGraph
from kgrec.evaluate.mentions import Find, Run, cross_validation, read_ignored, score
from kgrec.model.mentions import Mention, Text

PEERS = {"GSC+": ("FastHPOCR", "Gilda", "OAK"), "CRAFT": ("Gilda",)}


def answers_of(tool: str, graph: KnowledgeGraph, corpus: str, texts: Sequence[Text]) -> Find:
    """A peer's mentions within each scope, in the place of kgrec's."""
    terms, contents, answers = graph.terms, [text.text for text in texts], {}
    for scope in SCOPES[corpus].values():
        for text, found in zip(contents, ask(tool, graph, scope, contents)["mentions"], strict=True):
            answers[text, scope] = [
                Mention(start, end, text[start:end], terms.at(number), (), 1.0)
                for start, end, id in found
                if (number := terms.number(terms.current(id))) is not None and terms.mask(scope)[number]
            ]
    return lambda text, scope, *_: answers[text, scope]


def report(graph: KnowledgeGraph, corpus: str, system: str, runs: Sequence[Run]) -> None:
    ignored = read_ignored(DATA / "mentions" / "craft_unused_classes.tsv", graph.terms)

    def total(held_out: bool):
        part = [
            (find, [text for text in texts if is_held_out(corpus, text.id) == held_out])
            for find, texts in runs
        ]
        return score(graph.terms, part, SCOPES[corpus], corpus == "GSC+", ignored)[-1]

    held, tuned = total(True), total(False)
    figures = (f"{each:.3f}" for each in (held.precision, held.recall, held.f1))
    row(corpus, system, held.gold, *figures, f"{tuned.f1:.3f}" if tuned.gold else "")


if __name__ == "__main__":
    header("Corpus", "System", "Held-out mentions", "Precision", "Recall", "F1", "F1 on the tuning part")
    for corpus, tools in PEERS.items():
        with opened(corpus) as graph:
            texts = documents(graph, corpus)
            report(graph, corpus, "kgrec", [(graph.mentions, texts)])
            report(
                graph, corpus, "kgrec, after curated documents", list(cross_validation(graph.finder, texts))
            )
            held_out = [text for text in texts if is_held_out(corpus, text.id)]
            for tool in tools:
                report(graph, corpus, tool, [(answers_of(tool, graph, corpus, held_out), held_out)])
