"""A passage as arrays: its words, phrases and sentences, with their vectors."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

import numpy as np

from kgrec.annotate.reading import Passage
from kgrec.annotate.space import Embed, Space
from kgrec.text.embedder import Vectors, unit
from kgrec.text.tokens import stem

_PREPOSITION = re.compile(r"\b(of|in|for|to)\b")


class Query:
    """`pieces` has a row for each phrase and then for each sentence; `sentence_of` gives a phrase's such row."""

    def __init__(self, passage: Passage, space: Space, pieces: Vectors) -> None:
        self.passage = passage
        self.pieces = pieces
        phrases = passage.phrases
        self.tokens = [token for phrase in phrases for token in phrase.tokens]
        self.words = [space.dictionary.base(token.word) for token in self.tokens]
        self.stems = list(map(stem, self.words))
        self.weights = np.array(list(map(space.weight, self.words)), np.float32)
        self.lengths = np.array([len(phrase.tokens) for phrase in phrases])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.phrase_of = np.repeat(np.arange(len(phrases)), self.lengths)
        self.clause_of = np.unique([phrase.clause.start for phrase in phrases], return_inverse=True)[1]
        sentences = np.unique([phrase.clause.sentence for phrase in phrases], return_inverse=True)[1]
        self.sentence_of = len(phrases) + sentences
        self.whole = unit(np.sqrt(np.bincount(sentences, self.lengths)) @ pieces[len(phrases) :])

    def heads(self) -> np.ndarray:
        """Each phrase's head word: the last before any preposition."""
        heads = []
        for start, (_, run) in zip(self.starts, self.passage.phrases, strict=True):
            gaps = (_PREPOSITION.search(self.passage.text, a.end, b.start) for a, b in pairwise(run))
            heads.append(start + next((at for at, gap in enumerate(gaps) if gap), len(run) - 1))
        return np.array(heads)

    def word_vectors(self, space: Space, unknown: Mapping[str, Vectors]) -> Vectors:
        known = space.word_numbers
        return np.array([space.word_vectors[known[w]] if w in known else unknown[w] for w in self.words])


def embedded(texts: Iterable[str], embed: Embed) -> dict[str, Vectors]:
    distinct = list(dict.fromkeys(texts))
    return dict(zip(distinct, embed(distinct), strict=True)) if distinct else {}


def queries(passages: list[Passage], space: Space, embed: Embed) -> Iterator[Query]:
    pieces = [passage.pieces() for passage in passages]
    vectors = embedded((piece for own in pieces for piece in own), embed)
    for passage, own in zip(passages, pieces, strict=True):
        yield Query(passage, space, np.array([vectors[piece] for piece in own]))
