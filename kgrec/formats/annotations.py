"""Annotations as a table, JSON, SSSOM or RDF."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from kgrec.formats.table_writer import TABLE_FORMATS, Cell, table_bytes
from kgrec.formats.turtle import as_turtle
from kgrec.model import ntriples as nt
from kgrec.model.annotations import Annotation, Basis, Match
from kgrec.model.curation import SEMAPV, SSSOM, Predicate
from kgrec.model.errors import InvalidInput, NotFound
from kgrec.model.identifiers import digest
from kgrec.model.terms import SynonymScope
from kgrec.model.vocabulary import KGREC, OWL, PROV, RDF, RDFS, SKOS

FORMATS = (*TABLE_FORMATS, "json", "sssom", "ttl", "nt")
# The header and the rows of the table that the texts came from, one row for each annotation.
Columns = tuple[Sequence[str], Sequence[Sequence[str]]]

_JUSTIFICATIONS = {
    Basis.CURATED: "ManualMappingCuration",
    Basis.LEXICAL: "LexicalMatching",
    Basis.EMBEDDING: "SemanticSimilarityThresholdMatching",
    Basis.COMPOSITE: "CompositeMatching",
    Basis.LLM: "CompositeMatching",
}
_UNSPECIFIED = "UnspecifiedMatching"
# A text that is a narrow synonym of a term is narrower than it, so the term is a broad match.
_BY_SYNONYM = {
    SynonymScope.NARROW: Predicate.BROAD,
    SynonymScope.BROAD: Predicate.NARROW,
    SynonymScope.RELATED: Predicate.CLOSE,
}
# sssom-py takes these for an empty label, and calls the row malformed.
_READ_AS_MISSING = ("NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "NULL", "null", "None")
_PREFIXES = ("kgrec", "obo", "owl", "prov", "rdfs", "skos", "xsd")
_COLUMNS = ("terms", "labels", "scores", "relations", "evidence", "needs_review", "alternatives", "error")


def format_of(path: Path) -> str:
    """The format that a file's name asks for.

    >>> format_of(Path("traits.sssom.tsv")), format_of(Path("traits.CSV"))
    ('sssom', 'csv')
    """
    name = path.name.lower()
    format = "sssom" if name.endswith(".sssom.tsv") else name.rpartition(".")[2]
    if format not in FORMATS:
        endings = ", ".join(".sssom.tsv" if each == "sssom" else f".{each}" for each in FORMATS)
        raise InvalidInput(f"{path.name} doesn't end in a known format. Use one of {endings}.")
    return format


def annotation_bytes(format: str, annotations: Sequence[Annotation], columns: Columns | None = None) -> bytes:
    """A table keeps `columns` before its own. SSSOM and RDF have no place for a text that failed."""
    if format not in FORMATS:
        raise NotFound.among("format", format, FORMATS)
    if format == "json":
        return msgspec.json.format(msgspec.json.encode(annotations)) + b"\n"
    if format == "sssom":
        return _sssom(annotations).encode()
    if format in TABLE_FORMATS:
        header, rows = columns or (["text"], [[annotation.text] for annotation in annotations])
        cells = ([*row, *_cells(each)] for row, each in zip(rows, annotations, strict=True))
        return table_bytes(format, [*header, *_beside(header)], cells)
    written = "".join(triples(annotations, f"{KGREC.base}annotation:")).encode()
    return written if format == "nt" else as_turtle(written, _PREFIXES, semapv=SEMAPV, sssom=SSSOM)


def predicate(match: Match) -> Predicate:
    """Whatever made the match, only a label or an exact synonym makes it exact."""
    if match.relation is Predicate.EXACT and match.scope and match.basis is not Basis.CURATED:
        return _BY_SYNONYM.get(match.scope, Predicate.EXACT)
    return match.relation


def triples(annotations: Iterable[Annotation], prefix: str) -> Iterator[str]:
    """An SSSOM mapping for each match, or one to `sssom:NoTermFound`, with an IRI that starts with `prefix`."""
    now = nt.literal(datetime.now(UTC))
    for text, match in _pairs(annotations):
        said = {
            RDF.type: KGREC.Annotation,
            SSSOM.subject_type: RDFS.Literal,
            SSSOM.subject_label: nt.text(text),
            OWL.annotatedProperty: SKOS.exactMatch,
            OWL.annotatedTarget: SSSOM.NoTermFound,
            SSSOM.mapping_justification: getattr(SEMAPV, _UNSPECIFIED),
            PROV.wasAttributedTo: KGREC.Annotator,
            PROV.generatedAtTime: now,
        }
        if match:
            said |= {
                OWL.annotatedProperty: getattr(SKOS, predicate(match)),
                OWL.annotatedTarget: nt.iri(match.term.iri),
                SSSOM.mapping_justification: getattr(SEMAPV, _JUSTIFICATIONS[match.basis]),
                SSSOM.object_label: nt.text(match.term.label or match.term.id),
                SSSOM.confidence: nt.literal(round(float(match.score), 4)),
                SSSOM.match_string: nt.text(match.evidence),
                KGREC.needsReview: nt.literal(bool(match.needs_review)),
            }
        subject = nt.iri(prefix + digest(text, match and match.term.iri))
        yield from (f"{subject} {property} {thing} .\n" for property, thing in said.items())


def _pairs(annotations: Iterable[Annotation]) -> Iterator[tuple[str, Match | None]]:
    answered = {each.text: each.terms for each in annotations if each.terms is not None and each.text.strip()}
    return ((text, match) for text, matches in answered.items() for match in matches or [None])


def _sssom(annotations: Iterable[Annotation]) -> str:
    from kgrec.formats.sssom import MappingSet

    mappings = MappingSet()
    for text, match in _pairs(annotations):
        if match is None and text in _READ_AS_MISSING:
            continue
        if match is None:
            mappings.add(text, Predicate.EXACT, None, f"semapv:{_UNSPECIFIED}", 0.0, mapping_tool="kgrec")
        else:
            mappings.add(
                text,
                predicate(match),
                match.term,
                f"semapv:{_JUSTIFICATIONS[match.basis]}",
                float(match.score),
                mapping_tool="kgrec",
                match_string=match.evidence,
                comment="needs review" if match.needs_review else None,
            )
    return mappings.text()


def _beside(header: Sequence[str]) -> list[str]:
    """The names of the added columns, all with one prefix if the table already has any of them."""
    taken, names = {name.strip().casefold() for name in header}, list(_COLUMNS)
    while taken.intersection(names):
        names = [f"kgrec_{name}" for name in names]
    return names


def _cells(annotation: Annotation) -> list[Cell]:
    matches = annotation.terms or ()
    needs_review = annotation.terms is None or any(match.needs_review for match in matches)
    return [
        "|".join(match.term.id for match in matches),
        "|".join(match.term.label or "" for match in matches),
        "|".join(f"{match.score:.2f}" for match in matches),
        "|".join(predicate(match).name.lower() for match in matches),
        "|".join(match.evidence for match in matches),
        "yes" if needs_review or (annotation.alternatives and not matches) else "no",
        "|".join(f"{match.term.id} {match.term.label or ''}".strip() for match in annotation.alternatives),
        annotation.error,
    ]
