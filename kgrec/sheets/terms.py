"""The cells that go beside a value: its term, the term's label, and what made the link."""

from collections.abc import Sequence

from kgrec.formats.records.additions import GIVEN, NO_TERM, LinkCell
from kgrec.records.links import CURATOR, RECORD_AUTHOR, TEMPLATE_AUTHOR
from kgrec.records.table import Value
from kgrec.terms.index import TermIndex

_MAKERS = {RECORD_AUTHOR: GIVEN, CURATOR: "curated", TEMPLATE_AUTHOR: "listed"}


def term_cells(terms: TermIndex, values: Sequence[Value]) -> tuple[str, str, str]:
    """`|` separates the parts of a cell that holds several values."""
    ids, labels, makers = [], [], []
    for value in values:
        term = terms.cite(iri) if (iri := value.term or value.given) else None
        ids.append(term.id if term else NO_TERM * (value.linked_by == CURATOR))
        labels.append((term and term.label) or "")
        if ids[-1]:
            makers.append(GIVEN if term and not value.term else _MAKERS.get(value.linked_by or "", "matched"))
    if not makers:
        return "", "", ""
    link = LinkCell("+".join(dict.fromkeys(makers)), "|".join(ids), values[0].text)
    return link.terms, "|".join(labels), str(link)
