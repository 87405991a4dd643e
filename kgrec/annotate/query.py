"""A passage as arrays: its words, phrases and sentences, with their vectors."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

import numpy as np

from kgrec.annotate.reading import Passage
from kgrec.annotate.space import Embed, Space
from kgrec.annotate.words import HANDLING
from kgrec.text.embedder import Vectors, unit
from kgrec.text.tokens import stem

_PREPOSITION = re.compile(r"\b(of|in|for|to)\b")
_CONDITION = re.compile(r"\b(after|before|during|under|upon|until|when|following|using|by)\b", re.IGNORECASE)
_ROLE = re.compile(
    r"""\b(?: (?P<origin>from|between|after|since) | (?P<method>as|by|using)
            | (?P<place>in|at|on) | (?P<owner>of|with|for|to) )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ORIGIN = re.compile(r".*\bderived\b", re.IGNORECASE)
_HANDLING_WEIGHT = 0.3  # Of such a word as `tissue`, as a share of its usual weight.


class Query:
    """`pieces` has a row for each phrase and then for each sentence of several phrases.

    `sentence_of` gives the row of a phrase's sentence. A sentence's vector is the sum of its phrases'. Embedding it
    too doubles the time and gains little.
    """

    def __init__(self, passage: Passage, space: Space, vectors: Vectors) -> None:
        self.passage = passage
        phrases = passage.phrases
        self.tokens = [token for phrase in phrases for token in phrase.tokens]
        self.words = [space.dictionary.base(token.word) for token in self.tokens]
        self.stems = list(map(stem, self.words))
        self.weights = np.array(list(map(space.weight, self.words)), np.float32)
        self.handling = np.array([word in HANDLING for word in self.words])
        self.weights[self.handling] *= _HANDLING_WEIGHT
        self.lengths = np.array([len(phrase.tokens) for phrase in phrases])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.phrase_of = np.repeat(np.arange(len(phrases)), self.lengths)
        self.clause_of = np.unique([phrase.clause.start for phrase in phrases], return_inverse=True)[1]
        sentences = np.unique([phrase.clause.sentence for phrase in phrases], return_inverse=True)[1]
        several = np.bincount(sentences) > 1
        rows = len(phrases) + np.cumsum(several) - 1
        self.sentence_of = np.where(several[sentences], rows[sentences], np.arange(len(phrases)))
        weighted = vectors * np.sqrt(self.lengths)[:, None]
        sums = np.add.reduceat(weighted, np.flatnonzero(np.diff(sentences, prepend=-1)))
        self.pieces = np.concatenate([vectors, unit(sums[several])])
        self.whole = unit(sums.sum(axis=0))

    def heads(self) -> np.ndarray:
        """Each phrase's head word: the last before any preposition."""
        heads = []
        for start, (_, run) in zip(self.starts, self.passage.phrases, strict=True):
            gaps = (_PREPOSITION.search(self.passage.text, a.end, b.start) for a, b in pairwise(run))
            heads.append(start + next((at for at, gap in enumerate(gaps) if gap), len(run) - 1))
        return np.array(heads)

    def conditions(self) -> np.ndarray:
        """Whether each phrase follows a word such as `after` in its clause, and so says when or how."""
        text, phrases = self.passage.text, self.passage.phrases
        return np.array([bool(_CONDITION.search(text, clause.start, run[0].end)) for clause, run in phrases])

    def roles(self) -> dict[str, np.ndarray]:
        """Whether each word has each role, by the last preposition before it in its clause.

        What comes before `derived` is an origin too.
        """
        text, last = self.passage.text, []
        for clause, run in self.passage.phrases:
            cues = [(cue.end(), cue.lastgroup) for cue in _ROLE.finditer(text, clause.start, run[-1].start)]
            origin = _ORIGIN.match(text, run[0].start, run[-1].start)
            for token in run:
                role = next((role for end, role in reversed(cues) if end <= token.start), None)
                last.append("origin" if origin and token.start < origin.end() else role)
        return {role: np.array([own == role for own in last]) for role in _ROLE.groupindex}

    def word_vectors(self, space: Space, unknown: Mapping[str, Vectors]) -> Vectors:
        return np.array([unknown[word] if word in unknown else space.vector(word) for word in self.words])


def embedded(texts: Iterable[str], embed: Embed) -> dict[str, Vectors]:
    distinct = list(dict.fromkeys(texts))
    return dict(zip(distinct, embed(distinct), strict=True)) if distinct else {}


def queries(passages: list[Passage], space: Space, embed: Embed) -> Iterator[Query]:
    wordings = [passage.wordings() for passage in passages]
    known = {text: space.vector(text) for own in wordings for text in own if text in space.word_numbers}
    vectors = known | embedded((text for own in wordings for text in own if text not in known), embed)
    for passage, own in zip(passages, wordings, strict=True):
        yield Query(passage, space, np.array([vectors[text] for text in own]))
