"""Whether a context has the words that an ontology uses around a sense. It needs nothing but the ontology."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from math import log
from typing import Self

from kgrec.mentions.codes import Memo
from kgrec.mentions.senses.occurrence import Judgement, Occurrence, evenly, meaningful, strongest_of
from kgrec.model.terms import IS_A_OR_PART_OF
from kgrec.terms.index import TermIndex
from kgrec.text.normalise import words

# These were chosen, not tuned.
_SAMPLE = 3_000  # Terms that stand for an ontology.
_RELATIVES = 12  # Of each kind.
_NEIGHBOURHOOD, _ONTOLOGY, _ANYWHERE = 0.15, 0.35, 0.5
# Words taken to be unseen, so that an ontology of a few terms doesn't make its words look common.
_UNSEEN_NEARBY, _UNSEEN_IN_ONTOLOGY, _UNSEEN_ANYWHERE = 20, 2_000, 20_000
_RAREST = 1e-4


@dataclass(frozen=True)
class Shares:
    """The share that each stem has in the text of each ontology, and of all."""

    ontologies: dict[str, dict[str, float]]
    overall: dict[str, float]

    @classmethod
    def of(cls, terms: TermIndex) -> Self:
        counts = {
            name: Counter(stem for term in evenly(held.own.tolist(), _SAMPLE) for stem in _stems(terms, term))
            for name, held in terms.ontologies.items()
        }
        return cls(
            {name: _shares(found, _UNSEEN_IN_ONTOLOGY) for name, found in counts.items()},
            _shares(sum(counts.values(), Counter()), _UNSEEN_ANYWHERE),
        )


class Vocabulary:
    """A word scores ln(P(word | sense) / P(word)), times its nearness.

    P(word | sense) mixes the names and definitions of the sense and its relatives, those of its ontology, and all.
    """

    def __init__(self, terms: TermIndex, shares: Shares) -> None:
        self._terms = terms
        self._shares = shares
        self._near_sense = lru_cache(2_000)(lambda sense: self._log_ratios(self._neighbourhood(sense), sense))
        self._in_ontology = cache(lambda name: Memo(lambda stem: self._log_ratio(stem, name, 0)))

    def judge(self, occurrences: Sequence[Occurrence], sense: str) -> list[Judgement] | None:
        if (number := self._terms.number(sense)) is None:
            return None
        special, usual = self._near_sense(number), self._in_ontology(self._terms.at(number).ontology)
        judgements = []
        for occurrence in occurrences:
            topic = occurrence.topic
            scale = (1 + sum(topic.values())) ** -0.5  # Words of one text are far from independent.
            weights = {
                stem: scale * near * ratio
                for stem, near in topic.items()
                if (ratio := special.get(stem) or usual[stem])
            }
            judgements.append(Judgement(sum(weights.values()), strongest_of("word", weights)))
        return judgements

    def _log_ratios(self, nearby: dict[str, float], sense: int) -> dict[str, float]:
        ontology = self._terms.at(sense).ontology
        return {stem: self._log_ratio(stem, ontology, share) for stem, share in nearby.items()}

    def _log_ratio(self, stem: str, ontology: str | None, nearby: float) -> float:
        anywhere = self._shares.overall.get(stem, 0)
        within = self._shares.ontologies.get(ontology or "", self._shares.overall).get(stem, 0)
        mixed = _NEIGHBOURHOOD * nearby + _ONTOLOGY * within + _ANYWHERE * anywhere
        return log((mixed + _RAREST) / (anywhere + _RAREST))

    def _neighbourhood(self, sense: int) -> dict[str, float]:
        hierarchy = self._terms.hierarchy
        parents = hierarchy.parents(sense, IS_A_OR_PART_OF)[:_RELATIVES]
        groups = (
            [sense],
            hierarchy.ancestors(sense, IS_A_OR_PART_OF)[:3],
            evenly(hierarchy.children(sense, IS_A_OR_PART_OF), _RELATIVES),
            evenly([each for p in parents for each in hierarchy.children(p, IS_A_OR_PART_OF)], _RELATIVES),
        )
        shares: Counter[str] = Counter()
        for weight, group in zip((0.4, 0.2, 0.25, 0.15), groups, strict=True):
            found = Counter(stem for term in group for stem in _stems(self._terms, term))
            shares.update({stem: weight * share for stem, share in _shares(found, _UNSEEN_NEARBY).items()})
        return dict(shares)


def _stems(terms: TermIndex, term: int) -> Iterable[str]:
    entry = terms.entry(term)
    names = (word for name in entry.names[:8] for word in name.key.split())
    return dict.fromkeys(meaningful((*names, *words((entry.definition or "")[:500]))))


def _shares(counts: Counter[str], unseen: int) -> dict[str, float]:
    total = counts.total() + unseen
    return {stem: count / total for stem, count in counts.items()}
