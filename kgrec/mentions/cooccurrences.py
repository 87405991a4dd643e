"""Which terms share documents with a term. The store does the counting."""

import heapq
import re
from collections.abc import Iterator
from math import log

from kgrec.mentions.corpora import Corpora
from kgrec.model import ntriples as nt
from kgrec.model.errors import InvalidInput, NotFound
from kgrec.model.limits import check_limit
from kgrec.model.senses import Cooccurrence
from kgrec.model.terms import IS_A_OR_PART_OF
from kgrec.model.vocabulary import KGREC
from kgrec.store.journal import Journal
from kgrec.store.sparql import query
from kgrec.terms.index import TermIndex
from kgrec.terms.ontologies import Ontologies

_DATASET = re.compile(r"(^FROM .*\n)+", re.MULTILINE)


class Cooccurrences:
    def __init__(self, journal: Journal, ontologies: Ontologies, corpora: Corpora) -> None:
        self._journal = journal
        self._ontologies = ontologies
        self._corpora = corpora

    def find(
        self, term: str, corpus: str, inferred: bool = True, min_documents: int = 2, limit: int = 20
    ) -> list[Cooccurrence]:
        """Ordered by documents × log-odds, where log-odds is ln(N · n_ab / (n_a · n_b)).

        Log-odds alone would put first the pairs that were seen once or twice. `corpus` names a corpus or else
        a template; `template/NAME` is always the template.
        """
        check_limit(limit)
        if min_documents < 0:
            raise InvalidInput("The least number of documents can't be negative.")
        terms = self._ontologies.index
        iri = terms.current(term)
        if corpus in self._corpora.names():
            counted = self._in_corpus(corpus, iri, inferred, min_documents)
        else:
            counted = self._in_records(corpus, iri, inferred)
        rows = {other: list(map(int, counts)) for other, *counts in counted}
        if not rows:
            terms.require(term)
        kin = _kin(terms, iri)
        found = (
            (other, both, log(size * both / (rows[iri][0] * with_other)))
            for other, (both, with_other, size) in rows.items()
            if both >= min_documents and other not in kin
        )
        best = heapq.nsmallest(limit, found, key=lambda each: (-each[1] * each[2], each[0]))
        return [Cooccurrence(terms.cite(other), both, log_odds) for other, both, log_odds in best]

    def _in_corpus(self, name: str, term: str, inferred: bool, least: int) -> Iterator[list[str]]:
        self._corpora.infer(name)
        reach, count = ("fallsUnder", "documentsUnder") if inferred else ("standsFor", "documents")
        select = query(
            "cooccurrences",
            corpus=self._corpora.given.graph(name),
            about=self._corpora.derived.graph(name),
            term=term,
            least=[nt.literal(least)],
            reach=KGREC.base + reach,
            total=KGREC.base + count,
        )
        return self._journal.store.select(select)

    def _in_records(self, name: str, term: str, inferred: bool) -> Iterator[list[str]]:
        iris = self._journal.iris
        template = iris.template(name.removeprefix("template/"))
        if template not in self._journal.editions:
            known = [*self._corpora.names(), *self._journal.names(iris.template(""))]
            raise NotFound.among("corpus or template", name, known)
        graphs = [template]
        for ontology in self._ontologies.index.ontologies if inferred else ():
            graphs += [iris.ontology(ontology), f"{iris.base}about/ontology/{ontology}"]
        dataset = "".join(f"FROM {nt.iri(graph)}\n" for graph in graphs) + "FROM NAMED template:\n"
        select = query("cooccurrences-in-records", template=template, term=term)
        return self._journal.store.select(_DATASET.sub(lambda _: dataset, select))


def _kin(terms: TermIndex, iri: str) -> set[str]:
    """The term with its ancestors and descendants, which it shares documents with by definition."""
    if (number := terms.number(iri)) is None:
        return {iri}
    above = terms.hierarchy.ancestors(number, IS_A_OR_PART_OF)
    return {
        terms.iris[each] for each in (number, *above, *terms.hierarchy.descendants([number], IS_A_OR_PART_OF))
    }
