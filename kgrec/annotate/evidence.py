"""Candidate terms for a passage, and the measurements by which they are ranked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kgrec.annotate.query import Query, embedded
from kgrec.annotate.space import Embed, Space
from kgrec.terms.source import NameKind
from kgrec.text.embedder import Vectors, cosines, unit

Features = dict[str, np.ndarray]

_BY_NAME, _BY_DESCRIPTION, _BY_WORDS = 8, 6, 12  # Candidates for each piece, piece and clause.
# What a word counts for, when it lies in the rest of the clause, the sentence or the text.
_IN_CLAUSE, _IN_SENTENCE, _ELSEWHERE = 0.9, 0.75, 0.5
_BLOCK = 256  # Scores.
_SAME, _NEARLY = 0.95, 0.85  # The likeness of a word that is the same but for its form, or next to it.
_SMALL, _USUAL, _LARGE = 10, 1_500, 15_000  # The range of vocabulary sizes that the ranker was fitted on.


@dataclass(frozen=True)
class Evidence:
    """A row for each candidate. `home` is the phrase that it fits best, and `name` its name that does.

    `used` has a column for each word of the passage: how far the name accounts for it, from 0 to 1.
    `found` has one for each word of the name: how far the passage has it.
    """

    query: Query
    terms: np.ndarray
    name: np.ndarray
    home: np.ndarray
    used: np.ndarray
    found: np.ndarray
    features: Features


@dataclass(frozen=True)
class _Similarities:
    """A passage against the whole vocabulary: pieces × names, pieces × terms, and words × words twice."""

    names: Vectors
    descriptions: Vectors
    words: Vectors
    opposed: Vectors
    word_vectors: Vectors


def gather(
    queries: Sequence[Query], space: Space, embed: Embed, proposed: Iterable[Iterable[int]]
) -> Iterator[Evidence]:
    """Evidence for each query, on the terms that resemble it and those `proposed` for it."""
    novel = dict.fromkeys(word for query in queries for word in query.words if space.is_novel(word))
    phrases = (
        pair for query in queries for pair in zip(query.passage.wordings(), query.pieces, strict=False)
    )
    unknown = {text: vector for text, vector in phrases if text in novel}
    unknown |= embedded((word for word in novel if word not in unknown), embed)
    word_vectors = [query.word_vectors(space, unknown) for query in queries]
    by_piece = cosines((query.pieces for query in queries), space.vectors.all)
    by_word = cosines(word_vectors, space.word_vectors)
    for query, own, pieces, words, more in zip(
        queries, word_vectors, by_piece, by_word, proposed, strict=True
    ):
        names, descriptions = np.split(pieces, [len(space.vectors.names)], axis=1)
        similar = _Similarities(names, descriptions, *space.likeness(query.words, words), own)
        terms = np.array(sorted({*more, *_retrieve(query, space, similar)}))
        yield _Alignment(query, space, similar, terms).evidence()


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest scores, in no order."""
    if len(scores) > count * _BLOCK:  # The blocks' maxima give a bar that few scores reach, but enough do.
        highest = np.maximum.reduceat(scores, np.arange(0, len(scores), _BLOCK))
        places = np.flatnonzero(scores >= np.partition(highest, -count)[-count])
        return places[np.argpartition(scores[places], -count)[-count:]]
    return np.argpartition(scores, -count)[-count:] if len(scores) > count else np.arange(len(scores))


def _retrieve(query: Query, space: Space, similar: _Similarities) -> Iterator[int]:
    owners = space.vectors.owners
    for names, descriptions in zip(similar.names, similar.descriptions, strict=True):
        yield from owners[best(names, _BY_NAME)].tolist()
        yield from best(descriptions, _BY_DESCRIPTION).tolist()
        yield from space.vocabulary.parents(owners[names.argmax()])
        yield from space.vocabulary.parents(int(descriptions.argmax()))
    clause_of = query.clause_of[query.phrase_of]
    for clause in range(clause_of[-1] + 1):
        words = similar.words[clause_of == clause]
        covered = space.shares @ words.max(axis=0) ** 2 * (10 + np.minimum(space.masses, 3))
        yield from owners[best(covered, _BY_WORDS + len(words))].tolist()
    yield from (name.term for occurrence in query.passage.occurrences for name in occurrence.names)


class _Alignment:
    """Pairs each word of each candidate's names with the passage's likest, and keeps each term's best name."""

    def __init__(self, query: Query, space: Space, similar: _Similarities, terms: np.ndarray) -> None:
        self.query, self.space, self.similar, self.terms = query, space, similar, terms
        first = space.vectors.first_names
        self.counts = first[terms + 1] - first[terms]
        self.labels = np.cumsum(self.counts) - self.counts  # Where each term's names start among `names`.
        owner = np.repeat(np.arange(len(terms)), self.counts)
        names = (first[terms] - self.labels)[owner] + np.arange(len(owner))

        weights = space.weights[space.name_words[names]]
        width = max(1, np.count_nonzero(weights.any(axis=0)))
        weights = weights[:, :width]
        shares = weights / space.masses[names, None]
        alike = similar.words[:, space.name_words[names, :width]]  # Passage's words × names × name's words.
        text = query.passage.text
        in_lower_case = [text[t.start : t.end].islower() and len(query.tokens) > 1 for t in query.tokens]
        alike[np.outer(in_lower_case, space.acronyms[names])] /= 2

        phrases = len(query.lengths)
        by_phrase = (np.maximum.reduceat(alike, query.starts) ** 2 * shares).sum(axis=2)
        to_names = similar.names[:, names]
        home = (by_phrase + to_names[:phrases] + similar.descriptions[:phrases, terms[owner]] / 2).argmax(
            axis=0
        )
        near = alike * self._nearness()[query.phrase_of][:, home, None]
        found = near.max(axis=0)
        each = np.arange(len(names))
        cover, at_home = (found**2 * shares).sum(axis=1), to_names[home, each]
        standing = {name for occurrence in query.passage.occurrences for name in occurrence.names}
        verbatim = np.array([space.vocabulary.names[name] in standing for name in names.tolist()])
        exactness = 0.05 * ((found > _SAME) * weights).sum(axis=1) - 0.04 * np.minimum(space.kinds[names], 2)
        kept = np.lexsort((-(cover + at_home + 0.3 * verbatim + exactness), owner))[self.labels]

        self.name, self.home, self.verbatim = names[kept], home[kept], verbatim[kept]
        self.weights, self.shares, self.found = weights[kept], shares[kept], found[kept]
        self.partners = near[:, kept].argmax(axis=0)
        self.alike = alike[:, kept]
        self.home_cover, self.label_cover = by_phrase[self.home, kept], cover[self.labels]
        self.label_cosine = to_names[self.home, self.labels]
        self.phrase_cosine = np.maximum.reduceat(to_names[self.home[owner], each], self.labels)
        self.sentence_cosine = np.maximum.reduceat(
            to_names[query.sentence_of[self.home[owner]], each], self.labels
        )

    def _nearness(self) -> np.ndarray:
        """Phrases × phrases."""
        clause, sentence = self.query.clause_of, self.query.sentence_of
        apart = np.where(sentence[:, None] == sentence, _IN_SENTENCE, _ELSEWHERE)
        nearness = np.where(clause[:, None] == clause, _IN_CLAUSE, apart).astype(np.float32)
        np.fill_diagonal(nearness, 1)
        return nearness

    def evidence(self) -> Evidence:
        paired = np.take_along_axis(self.alike, self.partners[None], axis=0)[0]
        used = np.zeros((len(self.terms), len(self.query.words)), np.float32)
        np.maximum.at(used, (np.arange(len(used))[:, None], self.partners), paired * (paired > 0.3))
        features = (
            self._of_the_name(paired) | self._of_the_text(used) | self._of_the_vectors(used) | self._priors()
        )
        features["same_words"] = features["name_complete"] & features["phrase_complete"]
        features["same_words_in_prose"] = features["same_words"] * features["text_words"]
        features["verbatim_in_prose"] = features["name_verbatim"] * features["text_words"]
        return Evidence(self.query, self.terms, self.name, self.home, used, self.found, features)

    def _of_the_name(self, paired: np.ndarray) -> Features:
        """How much of the name is in the text."""
        found, weights, shares = self.found, self.weights, self.shares
        rows, rarest, lengths = np.arange(len(found)), weights.argmax(axis=1), (weights > 0).sum(axis=1)
        # A missing word costs little if the words that are there rarely come without it.
        words = self.space.name_words[self.name]
        row, given, missing = np.nonzero(
            (found > 0.8)[:, :, None] & ((found < _SAME) & (weights > 0))[:, None]
        )
        implied = found**2
        if len(row):
            np.maximum.at(implied, (row, missing), self.space.implies[words[row, given], words[row, missing]])
        opposed = self.similar.opposed[:, words[:, : found.shape[1]]] * (found < _NEARLY)
        at_home = self.query.phrase_of[:, None] == self.home
        return {
            "name_opposed": (opposed.max(axis=2) * at_home * (self.alike.max(axis=2) < _SAME)).max(axis=0),
            "name_cover": (found**2 * shares).sum(axis=1),
            "name_cover_by_stems": ((paired > _SAME) * (found > 0.7) * shares).sum(axis=1),
            "name_cover_in_phrase": self.home_cover,
            "name_cover_anywhere": (paired**2 * shares).sum(axis=1),
            "name_cover_implied": (implied * shares).sum(axis=1),
            "name_worst_gap": ((1 - found) * weights).max(axis=1),
            "name_worst_gap_implied": ((1 - implied) * weights).max(axis=1),
            "name_missing": ((1 - found**2) * weights).sum(axis=1),
            "name_found": np.log1p((found**2 * weights).sum(axis=1)),
            "name_complete": ((found > _NEARLY) | (weights == 0)).all(axis=1),
            "name_verbatim": self.verbatim,
            "name_is_one_word": lengths == 1,
            "name_rarest_word": found[rows, rarest],
            "name_rarest_word_count": np.log1p((self.alike[:, rows, rarest] > _SAME).sum(axis=0)),
            "name_last_word": found[rows, lengths - 1],
            "name_is_label": self.space.kinds[self.name] == NameKind.LABEL,
            "name_is_inexact": self.space.kinds[self.name] > NameKind.FORMER,
            "label_cover": self.label_cover,
        }

    def _of_the_text(self, used: np.ndarray) -> Features:
        """How much of the text the term accounts for."""
        query, home = self.query, self.home
        in_phrase = (query.phrase_of == home[:, None]) * query.weights
        bags = map(self.space.stems_of, self.terms.tolist())
        described = np.array([[stem in bag for stem in query.stems] for bag in bags])
        hit, sentences = used > 0.5, query.sentence_of[query.phrase_of]
        extent = hit.shape[1] - hit[:, ::-1].argmax(axis=1) - hit.argmax(axis=1)
        bracketed = [
            query.passage.text[: phrase.clause.start].endswith("(") for phrase in query.passage.phrases
        ]
        return {
            "words_are_for_handling": (hit <= query.handling).all(axis=1) & hit.any(axis=1),
            "compactness": hit.sum(axis=1) / extent,
            "phrase_cover": (used * in_phrase).sum(axis=1) / in_phrase.sum(axis=1),
            "phrase_cover_by_stems": ((used > _SAME) * in_phrase).sum(axis=1) / in_phrase.sum(axis=1),
            "known_word_replaced": (hit * (used < _SAME) * (used > _SAME).any(axis=0) * query.weights).max(
                axis=1
            ),
            "phrase_described": (described * in_phrase).sum(axis=1) / in_phrase.sum(axis=1),
            "phrase_complete": ((used > _NEARLY) | (in_phrase == 0)).all(axis=1),
            "phrase_worst_gap": ((1 - used) * in_phrase).max(axis=1),
            "phrase_rarest_word": (np.maximum(used, 0.7 * described) * in_phrase).max(axis=1),
            "phrase_head": used[np.arange(len(used)), query.heads()[home]],
            "phrase_is_first": home == 0,
            "phrase_is_bracketed": np.array(bracketed)[home],
            "phrase_is_a_condition": query.conditions()[home],
            **{f"words_give_{role}": own[used.argmax(axis=1)] for role, own in query.roles().items()},
            "sentence_is_first": query.sentence_of[home] == query.sentence_of[0],
            "sentence_numbers": np.bincount(sentences, [w[0].isdigit() for w in query.words])[
                query.sentence_of[home]
            ]
            ** 0.5,
            "phrase_place": np.log1p(home),
            "phrase_length": np.log(query.lengths[home]),
            "text_cover": used @ query.weights / query.weights.sum(),
            "text_described": described @ query.weights / query.weights.sum(),
        }

    def _of_the_vectors(self, used: np.ndarray) -> Features:
        """Cosines, and how far each falls short of the best in the vocabulary."""
        query, similar, home, vectors = self.query, self.similar, self.home, self.space.vectors
        sentence = query.sentence_of[home]
        best_name, best_description = similar.names.max(axis=1), similar.descriptions.max(axis=1)
        whole = vectors.descriptions[self.terms] @ query.whole
        words = unit(used * query.weights @ similar.word_vectors)
        return {
            "phrase_to_label": self.label_cosine,
            "phrase_to_name": self.phrase_cosine,
            "phrase_to_name_gap": best_name[home] - self.phrase_cosine,
            "phrase_to_description": similar.descriptions[home, self.terms],
            "phrase_to_description_gap": best_description[home] - similar.descriptions[home, self.terms],
            "sentence_to_name": self.sentence_cosine,
            "sentence_to_name_gap": best_name[sentence] - self.sentence_cosine,
            "sentence_to_description": similar.descriptions[sentence, self.terms],
            "sentence_to_description_gap": best_description[sentence]
            - similar.descriptions[sentence, self.terms],
            "text_to_description": whole,
            "text_to_description_gap": whole.max() - whole,
            "words_to_name": (words * vectors.names[self.name]).sum(axis=1),
            "phrase_to_vocabulary": (query.pieces @ self.space.centre)[home],
        }

    def _priors(self) -> Features:
        """What holds of the term, the text or the vocabulary alone."""
        space, terms, every = self.space, self.terms, np.ones(len(self.terms))
        size = len(space.vocabulary)
        return {
            "term_descendants": np.log1p(space.descendants[terms]),
            "term_children": np.log1p(space.children[terms]),
            "term_names": np.log(self.counts),
            "term_to_vocabulary": space.vectors.descriptions[terms] @ space.centre,
            "text_to_vocabulary": every * (self.query.whole @ space.centre),
            "text_words": every * np.log(len(self.query.words)),
            "text_phrases": every * np.log(len(self.query.lengths)),
            "vocabulary_largeness": every * np.log(np.clip(size, _USUAL, _LARGE) / _USUAL),
            "vocabulary_smallness": every * np.log(_USUAL / np.clip(size, _SMALL, _USUAL)),
        }
