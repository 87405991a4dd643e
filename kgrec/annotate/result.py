"""What a workflow makes of one text."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from kgrec.model.annotations import Annotation, Match
from kgrec.model.curation import Predicate

ALTERNATIVES = 5


class Task(NamedTuple):
    """A text, and the terms that must not be offered for it."""

    text: str
    rejected: Collection[int] = ()


class Result(NamedTuple):
    """Either list may hold a term more than once."""

    terms: list[Match]
    alternatives: list[Match]

    def loosened(self) -> "Result":
        """For matches to a rewording, which say nothing sure of how a term relates to the text itself."""
        return Result(*([replace(match, relation=Predicate.CLOSE) for match in own] for own in self))

    def annotation(self, text: str, rejected: Collection[str] = ()) -> Annotation:
        """With each term once, at its best score, and without the IRIs in `rejected`."""
        if not (self.terms or self.alternatives):
            return Annotation(text, ())
        seen = set(rejected)

        def distinct(matches: Iterable[Match]) -> tuple[Match, ...]:
            kept = []
            for match in sorted(matches, key=lambda match: -match.score):
                if match.term.iri not in seen:
                    seen.add(match.term.iri)
                    kept.append(match)
            return tuple(kept)

        return Annotation(text, distinct(self.terms), distinct(self.alternatives)[:ALTERNATIVES])


def merged(results: Iterable[Result]) -> Result:
    total = Result([], [])
    for terms, alternatives in results:
        total.terms.extend(terms)
        total.alternatives.extend(alternatives)
    return total
