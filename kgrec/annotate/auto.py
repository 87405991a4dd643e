"""AUTO for the texts that are not simply a term's name: gather evidence, rank it, and choose."""

from collections.abc import Iterator, Sequence

import numpy as np

from kgrec.annotate.evidence import Evidence, gather
from kgrec.annotate.precedents import Example, Precedents, objections
from kgrec.annotate.query import Query, queries
from kgrec.annotate.ranker import probability, shipped, shortlist
from kgrec.annotate.reading import passages
from kgrec.annotate.result import ALTERNATIVES, Result, Task, merged
from kgrec.annotate.space import SAME_STEM, Embed, Space
from kgrec.model.annotations import Basis, Match
from kgrec.model.curation import Predicate
from kgrec.terms.source import NameKind

_RUNNER_UP = 0.01  # The least probability of an alternative.
_OBJECTION = 8  # The log-odds that a term loses for having been rejected for the very same words.


def examples(tasks: Sequence[tuple[str, Sequence[int]]], space: Space, embed: Embed) -> list[Example]:
    """From texts and their terms. A text that affirms nothing teaches nothing."""
    parts = [(passage, terms) for text, terms in tasks for passage in passages(text, space.dictionary)]
    found = queries([passage for passage, _ in parts], space, embed)
    return [Example(query, terms) for query, (_, terms) in zip(found, parts, strict=True)]


class Auto:
    """`accepted` and `rejected` are what curators have said of other texts."""

    def __init__(
        self, space: Space, embed: Embed, accepted: Sequence[Example] = (), rejected: Sequence[Example] = ()
    ) -> None:
        self._space = space
        self._embed = embed
        self._precedents = Precedents(space, accepted) if accepted else None
        self._rejected = rejected

    def annotate(self, tasks: Sequence[Task]) -> list[Result]:
        parts = [passages(task.text, self._space.dictionary) for task in tasks]
        evidence = self.evidence(
            list(queries([each for own in parts for each in own], self._space, self._embed))
        )
        return [
            merged(self._decide(next(evidence), task) for _ in own)
            for task, own in zip(tasks, parts, strict=True)
        ]

    def evidence(self, asked: Sequence[Query]) -> Iterator[Evidence]:
        precedents = self._precedents
        proposed = (precedents.proposed(query) if precedents else [] for query in asked)
        for found in gather(asked, self._space, self._embed, proposed):
            if precedents:
                found.features.update(precedents.features(found.query, found.terms))
            yield found

    def _decide(self, evidence: Evidence, task: Task) -> Result:
        ranker = shipped().curated if self._precedents else shipped().cold
        objected = objections(evidence.query, evidence.terms, self._rejected)
        objected[np.isin(evidence.terms, list(task.rejected)) | self._contradicted(evidence)] = 100
        listed = shortlist(evidence, ranker.alone(evidence.features) - _OBJECTION * objected, self._space)
        chances = probability(ranker.against_rivals(listed.features) - _OBJECTION * objected[listed.rows])
        chosen = ranker.choose(listed, chances)
        likely = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances >= _RUNNER_UP)].tolist()
        others = [place for place in likely if place not in chosen][:ALTERNATIVES]
        return Result(
            *([self._match(evidence, listed.rows[at], chances[at]) for at in own] for own in (chosen, others))
        )

    def _contradicted(self, evidence: Evidence) -> np.ndarray:
        dictionary, passage = self._space.dictionary, evidence.query.passage
        tests = [
            dictionary.contradicted(passage.text[run[0].start : run[-1].end]) for _, run in passage.phrases
        ]
        labels = self._space.vectors.first_names[evidence.terms]
        return np.array(
            [
                tests[home](dictionary.words[name]) or tests[home](dictionary.words[label])
                for home, name, label in zip(
                    evidence.home.tolist(), evidence.name.tolist(), labels.tolist(), strict=True
                )
            ]
        )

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
