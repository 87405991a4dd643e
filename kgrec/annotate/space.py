"""A vocabulary as vectors, and as weighted words."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy.sparse import csr_array

from kgrec.annotate.attributes import ATTRIBUTES
from kgrec.annotate.dictionary import Dictionary, is_acronym, spelling
from kgrec.annotate.swaps import Swaps
from kgrec.annotate.vocabulary import Vocabulary
from kgrec.annotate.words import name_words
from kgrec.text.embedder import Vectors, unit
from kgrec.text.tokens import stem

Embed = Callable[[Sequence[str]], Vectors]

NAME_WORDS = 10  # Words of a name past this many are ignored.
SAME_STEM, _TYPO, _AT_MOST_RELATED = 0.97, 0.96, 0.9  # How alike two words are; the same word is 1.
_SHORTEST_TYPO = 6
_PRIOR_TERMS = 200  # Keeps word weights sensible in a vocabulary of a few terms.
_UNKNOWN_WEIGHT, _NUMBER_WEIGHT = 0.7, 0.3
_THINGS = ("organ", "tissue", "cell", "part of the body", "anatomical structure", "part of a plant")
_FINDINGS = ("disease", "symptom", "trait", "measurement", "ability", "abnormality", "behavior")
# By how much a specimen is nearer to the first, in cosine. Chosen on a few dozen everyday words.
_THINGHOOD = 0.04


class TermVectors:
    """One vector for each name, and one for each term's label and definition together."""

    def __init__(self, vocabulary: Vocabulary, embed: Embed) -> None:
        texts = [name.text for name in vocabulary.names] + list(
            map(vocabulary.description, range(len(vocabulary)))
        )
        self.all = embed([text.lower() for text in texts])
        self.names, self.descriptions = np.split(self.all, [len(vocabulary.names)])
        self.owners = np.array([name.term for name in vocabulary.names])
        self.first_names = np.searchsorted(self.owners, np.arange(len(vocabulary) + 1))


class Space:
    """All that AUTO knows about a vocabulary. Words are numbered, and the number after the last is padding."""

    def __init__(self, dictionary: Dictionary, vectors: TermVectors, embed: Embed) -> None:
        self.dictionary = dictionary
        self.vocabulary = vocabulary = dictionary.vocabulary
        self.vectors = vectors
        self._embed = embed
        self.centre = unit(vectors.descriptions.mean(axis=0))
        self.kinds = np.array([name.kind for name in vocabulary.names])
        self.acronyms = np.array([is_acronym(name.text) for name in vocabulary.names])
        terms = range(len(vocabulary))
        self.descendants = _tally(
            [above for term in terms for above in vocabulary.ancestors(term)], len(terms)
        )
        self.children = _tally([above for term in terms for above in vocabulary.parents(term)], len(terms))

        spelled = (map(dictionary.base, name_words(name.text)) for name in vocabulary.names)
        content = [list(dict.fromkeys(name))[:NAME_WORDS] for name in spelled]
        self.words = sorted({word for name in content for word in name})
        self.word_numbers = {word: number for number, word in enumerate(self.words)}
        self.word_vectors = embed(self.words)
        self.with_stem: dict[str, list[int]] = {}
        for number, word in enumerate(self.words):
            self.with_stem.setdefault(stem(word), []).append(number)
        self.name_words = np.full((len(content), NAME_WORDS), len(self.words), np.int32)
        for row, name in zip(self.name_words, content, strict=True):
            row[: len(name)] = [self.word_numbers[word] for word in name]
        self._weigh_words()
        numbered = ([self.word_numbers[word] for word in name] for name in content)
        self._swaps = Swaps(zip(vectors.owners.tolist(), numbered, strict=True))
        self.relatives = lru_cache(20_000)(self._relatives)
        self.stems_of = lru_cache(20_000)(self._stems_of)

    def _weigh_words(self) -> None:
        """A word weighs its stem's inverse frequency among terms, from 0 to 1."""
        rows, places = np.nonzero(self.name_words < len(self.words))
        words, width = self.name_words[rows, places], len(self.words) + 1
        shape = (len(self.vocabulary), width)
        uses = csr_array((np.ones(len(rows), np.float32), (self.vectors.owners[rows], words)), shape).sign()
        self._uses = np.unique(self.vectors.owners[rows] * width + words)
        counts = uses.sum(axis=0)
        total = len(self.vocabulary) + _PRIOR_TERMS
        self.weights = np.zeros(width, np.float32)
        for same in self.with_stem.values():
            self.weights[same] = max(1 - np.log(counts[same].sum()) / np.log(total), 0.01)
        self.masses = np.maximum(self.weights[self.name_words].sum(axis=1), 1e-6)
        self.shares = csr_array(
            (self.weights[words] / self.masses[rows], (rows, words)), (len(self.masses), width)
        )
        # implies[a, b] is the share of the terms with word a that also have word b.
        self.implies = csr_array((uses.T @ uses).multiply(1 / (counts + 1)[:, None]))
        self.implies.sort_indices()

    def label_words(self, terms: np.ndarray) -> np.ndarray:
        return np.asarray(self.name_words[self.vectors.first_names[terms]])

    def lacks(self, terms: np.ndarray, words: np.ndarray) -> np.ndarray:
        """For each term, which of a matrix of words are in none of its names."""
        pairs = terms[:, None, None] * len(self.weights) + words
        return np.asarray(self._uses.take(np.searchsorted(self._uses, pairs), mode="clip") != pairs)

    def is_specimen(self, term: int) -> bool:
        """Where the hierarchy says nothing of a term, the model judges by the head word of its label."""
        is_known = self.vocabulary.is_specimen(term)
        if is_known or self.vocabulary.ancestors(term):
            return is_known
        heads = spelling(self.vocabulary.label(term).text.split(" of ")[0])[-1:]
        return any(self.vector(self.dictionary.base(head)) @ self._thinghood > _THINGHOOD for head in heads)

    @cached_property
    def _thinghood(self) -> Vectors:
        return np.asarray(self._embed(_THINGS).mean(axis=0) - self._embed(_FINDINGS).mean(axis=0))

    def is_novel(self, word: str) -> bool:
        """Whether a word is worth embedding: it is no code, and no form of one of the vocabulary's."""
        return len(word) > 2 and word.isalpha() and stem(word) not in self.with_stem

    def vector(self, word: str) -> Vectors:
        """Of a word that isn't novel."""
        same = [self.word_numbers[word]] if word in self.word_numbers else self.with_stem.get(stem(word))
        return np.asarray(self.word_vectors[same[0]] if same else np.zeros_like(self.centre))

    def weight(self, word: str) -> float:
        known = self.word_numbers.get(word)
        if known is None:
            return _UNKNOWN_WEIGHT * (1 if word.isalpha() else _NUMBER_WEIGHT)
        return float(self.weights[known]) * (1 if word[0].isalpha() else _NUMBER_WEIGHT)

    def likeness(self, words: Sequence[str], cosines: Vectors) -> tuple[Vectors, Vectors]:
        """How alike, and how opposed, each of the words is to each of the vocabulary's, given their cosines."""
        alike = np.zeros((len(words), len(self.words) + 1), np.float32)
        np.clip((cosines - 0.3) / 0.6, 0, _AT_MOST_RELATED, out=alike[:, :-1])
        opposed = np.zeros_like(alike)
        for row, against, word in zip(alike, opposed, words, strict=True):
            others, kept, likeness, opposition = self.relatives(word)
            row[others], against[others] = kept * row[others] + likeness, opposition
        return alike, opposed

    def _relatives(self, word: str) -> tuple[np.ndarray, ...]:
        """The words of which more is known than the cosine says.

        With each come the share of the cosine's likeness to keep, the likeness to add, and how opposed it is.
        """
        found: dict[int, tuple[float, float, float]] = {}
        own = [self.word_numbers[word]] if word in self.word_numbers else []
        for other, kept, changed in zip(*self._swaps.of(own[0]), strict=True) if own else ():
            sightings = 2 + kept + changed  # The cosine counts as two.
            found[other] = (
                2 / sightings,
                _AT_MOST_RELATED * kept / sightings,
                changed / (sightings + 2 * kept),
            )
        found |= dict.fromkeys(
            self.with_stem.get(ATTRIBUTES.get(stem(word), ""), []), (0, _AT_MOST_RELATED, 0)
        )
        found |= dict.fromkeys(self.with_stem.get(f"{word.removesuffix('s')}less", []), (0, 0, 1))
        if same := self.with_stem.get(stem(word)):
            found |= dict.fromkeys(same, (0, SAME_STEM, 0))
        elif len(word) >= _SHORTEST_TYPO and word.isalpha():
            for form in {word, word.removesuffix("s")}:  # A misspelt plural has no known singular.
                typos = process.extract(form, self.words, scorer=OSA.distance, score_cutoff=1)
                found |= {at: (0, _TYPO, 0) for *_, at in typos}
        found |= dict.fromkeys(own, (0, 1, 0))
        return np.array([*found], np.int64), *np.array([*found.values()], np.float32).reshape(-1, 3).T

    def _stems_of(self, term: int) -> frozenset[str]:
        """The stems in a term's names and definition."""
        first, last = self.vectors.first_names[term : term + 2]
        defined = map(self.dictionary.base, spelling(self.vocabulary.term(term).definition or ""))
        named = set(self.name_words[first:last].ravel().tolist()) - {len(self.words)}
        return frozenset(map(stem, [*defined, *map(self.words.__getitem__, named)]))


def _tally(terms: list[int], size: int) -> np.ndarray:
    return np.bincount(np.array(terms, np.int64), minlength=size)
