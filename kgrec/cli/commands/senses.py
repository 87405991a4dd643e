"""Senses of ambiguous words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kgrec.cli.commands.corpora import name_option, report, table_options
from kgrec.cli.console import Console, table
from kgrec.cli.groups import evaluate, kgrec, load, remove
from kgrec.cli.parameters import FileOrText, InputFile
from kgrec.cli.running import on_store
from kgrec.formats.records.options import ReadOptions
from kgrec.model.errors import InvalidInput, NotFound
from kgrec.model.senses import Disambiguation, Document, SenseMethod, SenseOptions

if TYPE_CHECKING:
    from kgrec.graph import KnowledgeGraph


@load.command("senses")
@click.argument("file", type=InputFile())
@name_option
@table_options
@on_store(creates=True)
def load_senses(
    graph: KnowledgeGraph, console: Console, file: Path, name: str | None, **options: Any
) -> None:
    """Learn from occurrences of ambiguous words: JSON Lines or a table of context, start, end, term and label."""
    report(console, graph.disambiguator.load_senses(file, name, ReadOptions(**options)), "occurrence")


@load.command("lexicon")
@click.argument("file", type=InputFile())
@name_option
@table_options
@on_store(creates=True)
def load_lexicon(
    graph: KnowledgeGraph, console: Console, file: Path, name: str | None, **options: Any
) -> None:
    """Load further names for terms: a table with the columns phrase, term and, if known, count."""
    report(console, graph.disambiguator.load_lexicon(file, name, ReadOptions(**options)), "phrase")


@remove.command("senses")
@click.argument("name")
@on_store()
def remove_senses(graph: KnowledgeGraph, console: Console, name: str) -> None:
    """Remove a set of occurrences."""
    console.result({"revision": graph.disambiguator.stock.sets.remove(name)}, f"Removed the senses {name}.")


@remove.command("lexicon")
@click.argument("name")
@on_store()
def remove_lexicon(graph: KnowledgeGraph, console: Console, name: str) -> None:
    """Remove a lexicon."""
    console.result(
        {"revision": graph.disambiguator.stock.lexicons.remove(name)}, f"Removed the lexicon {name}."
    )


@kgrec.command()
@click.argument("text", type=FileOrText(), metavar="TEXT|FILE")
@click.argument("word", metavar="WORD|START:END")
@click.option(
    "--sense", "senses", multiple=True, metavar="TERM", help="A sense.  [default: all with that name]"
)
@click.option(
    "--method",
    type=click.Choice([method.lower().replace("_", "-") for method in SenseMethod], case_sensitive=False),
    default="auto",
    show_default=True,
)
@click.option("--title", help="The document's title.")
@click.option("--abstract", help="Its abstract.")
@click.option("--journal", help="Its journal.")
@click.option("--year", type=int, help="Its year.")
@click.option("--about", multiple=True, metavar="TERM", help="A term that it is known to be about.")
@click.option(
    "--signatures/--no-signatures", default=True, help="closest-sense: pass through properties too."
)
@click.option("--inferred/--direct", default=True, help="term-cooc: infer through the hierarchy.")
@click.option("--threshold", default=0.0, show_default=True, help="term-cooc: the log-odds to beat.")
@click.option("--self-training", is_flag=True, help="term-cooc: train an SVM on stored texts instead.")
@click.option("--stems-only", is_flag=True, help="metadata: the baseline, without scopes or metadata.")
@on_store()
def disambiguate(
    graph: KnowledgeGraph,
    console: Console,
    text: Path | str,
    word: str,
    senses: list[str],
    method: str,
    title: str | None,
    abstract: str | None,
    journal: str | None,
    year: int | None,
    about: list[str],
    **options: Any,
) -> None:
    """Say which term a word means at its first use in a text, or at a span of characters counted from 0."""
    content = _read(text) if isinstance(text, Path) else text
    start, end = _span(content, word)
    document = Document(title, abstract, journal, year, tuple(about))
    chosen = SenseMethod(method.upper().replace("-", "_"))
    found = graph.disambiguate(content, start, end, senses or None, chosen, document, SenseOptions(**options))
    console.result(found, *_verdict(content[start:end], found))


@evaluate.command("senses")
@click.argument("file", type=InputFile())
@click.option(
    "--inventory", type=InputFile(), help="Each word's true and false semantic types, for CS1 and CS2."
)
@click.option("--word", "words", multiple=True, help="Only this word.")
@click.option("--fold", "folds", multiple=True, help="Score only this fold.")
@click.option("--variant", "variants", multiple=True, help="Only this column.")
@table_options
@on_store()
def evaluate_senses(
    graph: KnowledgeGraph,
    console: Console,
    file: Path,
    inventory: Path | None,
    words: list[str],
    folds: list[str],
    variants: list[str],
    **options: Any,
) -> None:
    """Cross-validate every method on labelled occurrences, with the store's ontologies, corpora and lexicons.

    CS1 to MD1 are the paper's variants. The rest are the default method: cold has no examples, texts has them
    without labels, AUTO with labels, and quick is what `kgrec mentions` runs.
    """
    from kgrec.evaluate import senses
    from kgrec.formats.senses import read_examples, read_inventory
    from kgrec.text.normalise import key

    examples, warnings = read_examples(file, ReadOptions(**options), graph.terms.iri)
    known = sorted({each.word for each in examples})
    if unknown := [word for word in words if key(word) not in known]:
        raise NotFound.among("word", unknown[0], known)
    wanted = set(map(key, words or known))
    types = read_inventory(inventory, graph.terms.iri) if inventory else None
    columns = list(dict.fromkeys(variants or senses.VARIANTS))
    found = senses.evaluate_senses(
        graph.disambiguator, [e for e in examples if e.word in wanted], types, columns, folds
    )
    console.warn(
        [*warnings, *(f"Where it shows -, {name} needs {what}." for name, what in found.lacking.items())]
    )

    def cells(scores: dict[str, senses.Score], measure: str = "f_measure") -> Iterator[str]:
        return (f"{getattr(scores[name], measure):.0f}" if name in scores else "-" for name in columns)

    rows: list[tuple[object, ...]] = [
        (w.word, w.term, w.true, w.false, *cells(w.scores)) for w in found.words
    ]
    rows.append(("Mean F-measure", None, None, None, *cells(found.means)))
    rows.append(("Balanced accuracy", None, None, None, *cells(found.means, "balanced_accuracy")))
    console.result(found, *table(("word", "term", "true", "false", *columns), rows))


def _read(file: Path) -> str:
    from kgrec.formats.records.source import Source

    with ExitStack() as stack:
        return "".join(Source(file, ReadOptions(), stack).lines())


def _span(text: str, word: str) -> tuple[int, int]:
    from kgrec.mentions.senses.occurrence import uses_of

    if offsets := re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", word):
        return int(offsets[1]), int(offsets[2])
    pattern = rf"(?<!\w){re.escape(word)}(?!\w)"
    if found := re.search(pattern, text) or re.search(pattern, text, re.IGNORECASE):
        return found.span()
    if inflected := next(uses_of(word, text), None):
        return inflected
    raise InvalidInput(f"The word {word[:200]!r} is not in the text {text[:60]!r}{'…' * (len(text) > 60)}.")


def _verdict(phrase: str, found: Disambiguation) -> list[str]:
    if not found.senses:
        return [f"No term is named {phrase!r}. Load an ontology that has it, or give --sense."]
    meant = f"means {found.term.id} {found.term.label or ''}".strip() if found.term else "means none of these"
    rows = [
        (s.term.id, s.term.label, s.score, ", ".join(f"{e.text} {e.weight:+.2f}" for e in s.evidence))
        for s in found.senses
    ]
    verdict = f"{phrase!r} {'stays ambiguous' if found.ambiguous else meant}."
    return [verdict, *table(("sense", "label", "score", "evidence"), rows)]
