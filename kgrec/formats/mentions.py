"""Found mentions as a table, JSON or Web Annotations."""

from collections.abc import Iterator, Sequence

import msgspec

from kgrec.formats.table_writer import TABLE_FORMATS, Cell, table_bytes
from kgrec.formats.turtle import as_turtle
from kgrec.formats.web_annotations import OA, found_triples
from kgrec.model.errors import NotFound
from kgrec.model.mentions import Findings
from kgrec.model.vocabulary import KGREC

FORMATS = (*TABLE_FORMATS, "json", "jsonl", "ttl", "nt")
_PREFIXES = ("dcterms", "kgrec", "obo", "prov", "rdf", "xsd")
COLUMNS = ("document", "start", "end", "text", "term", "label", "score", "negated", "senses")


def mention_bytes(format: str, findings: Sequence[Findings]) -> bytes:
    if format not in FORMATS:
        raise NotFound.among("format", format, FORMATS)
    if format in TABLE_FORMATS:
        return table_bytes(format, COLUMNS, rows(findings))
    if format == "json":
        return msgspec.json.format(msgspec.json.encode(by_document(findings))) + b"\n"
    if format == "jsonl":
        return msgspec.json.Encoder().encode_lines(map(_for_review, findings))
    lines = "".join(f"{triple} .\n" for triple in found_triples(f"{KGREC.base}mentions", findings)).encode()
    return lines if format == "nt" else as_turtle(lines, _PREFIXES, oa=OA)


def by_document(findings: Sequence[Findings]) -> list[dict[str, object]]:
    return [{"document": text.id, "mentions": mentions} for text, mentions in findings]


def rows(findings: Sequence[Findings]) -> Iterator[list[Cell]]:
    """`senses` is filled for an ambiguous mention alone."""
    for text, mentions in findings:
        for each in mentions:
            term = each.term
            senses = () if term else each.senses
            yield [
                text.id,
                each.start,
                each.end,
                each.text,
                term.id if term else None,
                term.label if term else None,
                round(each.score, 2),
                "yes" if each.negated else "no",
                "|".join(f"{sense.term.id} {sense.term.label or ''}".strip() for sense in senses),
            ]


def _for_review(findings: Findings) -> dict[str, object]:
    """In the form that `load documents` reads. An ambiguous mention has no ID until a curator gives it one."""
    text, mentions = findings
    annotations = [
        {"id": m.term and m.term.id, "spans": [[m.start, m.end]], "text": m.text, "negated": m.negated}
        | ({} if m.term else {"senses": [sense.term.id for sense in m.senses]})
        for m in mentions
    ]
    about = msgspec.to_builtins(text.about) if text.about else {}
    known = {name: value for name, value in about.items() if value}
    return {"doc_id": text.id, **known, "text": text.text, "annotations": annotations}
