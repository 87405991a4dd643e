"""Documents and their mentions as N-Triples in the W3C Web Annotation model, without the final full stops."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from kgrec.model import ntriples as nt
from kgrec.model.identifiers import segment
from kgrec.model.mentions import Findings, Text
from kgrec.model.vocabulary import DCTERMS, KGREC, PROV, RDF, Namespace

OA = Namespace("http://www.w3.org/ns/oa#")


def document_iri(graph: str, id: str) -> str:
    return f"{graph}/document/{segment(id)}"


def found_triples(graph: str, findings: Iterable[Findings]) -> Iterator[str]:
    """A document's subjects are the terms that it mentions without denying them."""
    now = nt.literal(datetime.now(UTC))
    for text, mentions in findings:
        document = document_iri(graph, text.id)
        yield from _document(document, text)
        affirmed = {each.term.iri for each in mentions if each.term and not each.negated}
        yield from (f"<{document}> {DCTERMS.subject} {nt.iri(iri)}" for iri in sorted(affirmed))
        for number, mention in enumerate(mentions):
            node = f"{document}/mention/{number}"
            yield from _annotation(node, document, text.text, [(mention.start, mention.end)])
            if mention.term:
                yield f"<{node}> {OA.hasBody} {nt.iri(mention.term.iri)}"
            else:
                yield from (f"<{node}> {KGREC.sense} {nt.iri(each.term.iri)}" for each in mention.senses)
            yield f"<{node}> {KGREC.negated} {nt.literal(mention.negated)}"
            yield f"<{node}> {KGREC.confidence} {nt.literal(round(mention.score, 3))}"
            yield f"<{node}> {PROV.wasAttributedTo} {KGREC.MentionFinder}"
            yield f"<{node}> {PROV.generatedAtTime} {now}"


def labelled_triples(graph: str, texts: Iterable[Text]) -> Iterator[str]:
    for text in texts:
        document = document_iri(graph, text.id)
        yield from _document(document, text)
        for number, label in enumerate(text.labels or ()):
            node = f"{document}/mention/{number}"
            yield from _annotation(node, document, text.text, label.spans)
            yield f"<{node}> {OA.hasBody} {nt.iri(label.term)}"
            yield f"<{node}> {PROV.wasAttributedTo} {KGREC.Curator}"


def _document(iri: str, text: Text) -> Iterator[str]:
    said: dict[str, str | int | None] = {DCTERMS.identifier: text.id, RDF.value: text.text}
    if about := text.about:
        said |= {DCTERMS.title: about.title, KGREC.journal: about.journal, KGREC.year: about.year}
    yield f"<{iri}> {RDF.type} {KGREC.Document}"
    yield from (f"<{iri}> {name} {nt.literal(value)}" for name, value in said.items() if value is not None)


def _annotation(node: str, document: str, text: str, spans: Iterable[tuple[int, int]]) -> Iterator[str]:
    """A discontinuous mention has a target for each of its parts."""
    yield f"<{node}> {RDF.type} {OA.Annotation}"
    yield f"<{node}> {OA.motivatedBy} {OA.identifying}"
    for number, (start, end) in enumerate(spans):
        target, position, quote = (f"<{node}/{part}/{number}>" for part in ("target", "position", "quote"))
        yield f"<{node}> {OA.hasTarget} {target}"
        yield f"{target} {RDF.type} {OA.SpecificResource}"
        yield f"{target} {OA.hasSource} <{document}>"
        yield f"{target} {OA.hasSelector} {position}"
        yield f"{target} {OA.hasSelector} {quote}"
        yield f"{position} {RDF.type} {OA.TextPositionSelector}"
        yield f"{position} {OA.start} {nt.literal(start)}"
        yield f"{position} {OA.end} {nt.literal(end)}"
        yield f"{quote} {RDF.type} {OA.TextQuoteSelector}"
        yield f"{quote} {OA.exact} {nt.text(text[start:end])}"
