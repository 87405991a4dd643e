"""AUTO for the texts that are not simply a term's name: gather evidence, rank it, and choose."""

from collections.abc import Sequence

import numpy as np

from kgrec.annotate.dictionary import may_be_a_word
from kgrec.annotate.evidence import Evidence, gather
from kgrec.annotate.lessons import Lesson, Lessons, Rejection, Weighed, objections
from kgrec.annotate.query import queries
from kgrec.annotate.ranker import Shortlist, choose, probability, shipped, shortlist
from kgrec.annotate.reading import passages
from kgrec.annotate.result import ALTERNATIVES, Result, Task, merged
from kgrec.annotate.space import SAME_STEM, Embed, Space
from kgrec.model.annotations import Basis, Match
from kgrec.model.curation import Predicate
from kgrec.terms.source import NameKind
from kgrec.text.tokens import negated_by_affix

_RUNNER_UP = 0.02  # The least probability of an alternative.
_OBJECTION = 12  # The log-odds that a term loses for having been rejected for the very same words.
_NEVER = -100


def weigh(
    evidence: Evidence, space: Space, proposed: Sequence[int] = (), barred: np.ndarray | bool = False
) -> tuple[Shortlist, Weighed]:
    """By the shipped ranker. The `barred` candidates are nobody's rivals."""
    alone, against_rivals = shipped().alone, shipped().against_rivals
    listed = shortlist(evidence, np.where(barred, _NEVER, alone(evidence.features)), space, proposed)
    measures = against_rivals.standardised(listed.features)
    return listed, Weighed(evidence.query, evidence.terms[listed.rows], against_rivals(measures), measures)


class Auto:
    """`lessons` and `rejections` are what curators have said of other texts."""

    def __init__(
        self, space: Space, embed: Embed, lessons: Sequence[Lesson] = (), rejections: Sequence[Rejection] = ()
    ) -> None:
        self._space = space
        self._embed = embed
        self._lessons = Lessons(space, lessons) if lessons else None
        self._rejections = rejections

    def annotate(self, tasks: Sequence[Task]) -> list[Result]:
        parts = [passages(task.text, self._space) for task in tasks]
        asked = list(queries([each for own in parts for each in own], self._space, self._embed))
        proposed = [self._lessons.proposed(query) if self._lessons else [] for query in asked]
        found = zip(gather(asked, self._space, self._embed, proposed), proposed, strict=True)
        return [
            merged(self._decide(task, *next(found)) for _ in own)
            for task, own in zip(tasks, parts, strict=True)
        ]

    def _decide(self, task: Task, evidence: Evidence, proposed: list[int]) -> Result:
        objected = objections(evidence.query, evidence.terms, self._rejections)
        barred = np.isin(evidence.terms, list(task.rejected)) | self._misread(evidence)
        listed, weighed = weigh(evidence, self._space, proposed, barred | (objected > 0.5))
        log_odds = self._lessons.corrected(weighed) if self._lessons else weighed.log_odds
        chances = probability(
            np.where(barred[listed.rows], _NEVER, log_odds - _OBJECTION * objected[listed.rows])
        )
        chosen = choose(listed, chances, *(self._lessons.customs(evidence.query) if self._lessons else ()))
        likely = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances >= _RUNNER_UP)].tolist()
        others = [place for place in likely if place not in chosen][:ALTERNATIVES]
        return Result(
            *([self._match(evidence, listed.rows[at], chances[at]) for at in own] for own in (chosen, others))
        )

    def _misread(self, evidence: Evidence) -> np.ndarray:
        """The candidates that a `non-` denies, or that take an ordinary word for an acronym."""
        space, query, names = self._space, evidence.query, evidence.name
        found = np.zeros(len(names), np.bool_)
        for row in np.flatnonzero(space.acronyms[names] & (len(query.words) > 1)):
            text = space.vocabulary.names[names[row]].text
            found[row] = (
                may_be_a_word(text) and text.lower() in query.words and text not in query.passage.text
            )
        labels, words = space.vectors.first_names[evidence.terms], space.dictionary.words
        for home, wording in enumerate(query.passage.wordings()):
            if negated_by_affix(wording):
                denies = space.dictionary.contradicted(wording)
                for row in np.flatnonzero(evidence.home == home):
                    found[row] |= denies(words[names[row]]) or denies(words[labels[row]])
        return found

    def _match(self, evidence: Evidence, row: int, chance: float) -> Match:
        query, used = evidence.query, evidence.used[row]
        name = self._space.vocabulary.names[evidence.name[row]]
        in_clause = query.clause_of[query.phrase_of] == query.clause_of[evidence.home[row]]
        whole_name = bool(evidence.features["name_complete"][row])
        # A whole name rests on its own words; anything less, on its phrase too.
        words = np.flatnonzero(
            in_clause & (used > 0.5) | (query.phrase_of == evidence.home[row]) & (not whole_name)
        )
        words = words if len(words) else np.flatnonzero(query.phrase_of == evidence.home[row])
        quoted = query.passage.text[query.tokens[words[0]].start : query.tokens[words[-1]].end]
        says_less = evidence.features["name_cover_by_stems"][row] > 0.999 and used.min() < SAME_STEM - 0.05
        relation = Predicate.BROAD if says_less and name.kind <= NameKind.NARROW else Predicate.CLOSE
        return self._space.vocabulary.match(name, chance, quoted, Basis.COMPOSITE, relation)
