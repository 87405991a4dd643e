"""The terms that a context names, by plain look-up in the ontologies and the lexicons."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

from kgrec.mentions.senses.occurrence import Occurrence
from kgrec.model.terms import IS_A_OR_PART_OF
from kgrec.terms.index import TermIndex
from kgrec.terms.search import Hit
from kgrec.terms.source import NameKind
from kgrec.text.normalise import key, words
from kgrec.text.tokens import FUNCTION_WORDS, base_form

_LONGEST_NAME = 8


@dataclass(frozen=True)
class Lexicon:
    """Sorted normalised phrases, each with its terms' IRIs, commonest first; and how often each term is meant."""

    keys: list[str]
    iris: list[list[str]]
    uses: dict[str, int]

    @classmethod
    def of(cls, rows: Iterable[list[str]]) -> Self:
        """From (phrase, term, count) rows."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        uses: Counter[str] = Counter()
        for phrase, iri, count in sorted(rows):
            counts[key(phrase)][iri] += int(count)
            uses[iri] += int(count)
        keys = sorted(counts)
        return cls(keys, [[iri for iri, _ in counts[each].most_common()] for each in keys], dict(uses))


class Named(NamedTuple):
    """`number` is None for a term that no loaded ontology has."""

    iri: str
    number: int | None
    phrase: str
    nearness: float


_Found = tuple[str, int | None, str]


class _Keys:
    """Sorted normalised names."""

    def __init__(self, keys: list[str]) -> None:
        self._keys = keys
        self._step = lru_cache(100_000)(self._read)

    def __contains__(self, name: object) -> bool:
        return self._from(str(name)) == name

    def longest(self, found: list[str]) -> Iterator[str]:
        """The longest names among some words, from left to right."""
        start = 0
        while start < len(found):
            name, opening, end = None, "", start + 1
            for at in range(start, min(start + _LONGEST_NAME, len(found))):
                singular, opening = self._step(opening + found[at])
                if singular:
                    name, end = singular, at + 1
                if not opening:
                    break
            if name and len(name) > 2 and name not in FUNCTION_WORDS:
                yield name
            start = end

    def _read(self, phrase: str) -> tuple[str, str]:
        """The name that the phrase is, and the phrase with a space if longer names start so. Each may be empty."""
        singular, opening = base_form(phrase, self), f"{phrase} "
        return singular * (singular in self), opening * self._from(opening).startswith(opening)

    def _from(self, name: str) -> str:
        at = bisect_left(self._keys, name)
        return self._keys[at] if at < len(self._keys) else ""


class Names:
    """Unlike the mention finder, this asks nothing about senses, and so can serve the methods."""

    def __init__(self, terms: TermIndex, lexicon: Lexicon) -> None:
        self.terms = terms
        self.lexicon = lexicon
        self._in_ontologies, self._in_lexicon = _Keys(terms.names.keys), _Keys(lexicon.keys)
        self._ontology_terms = lru_cache(2_000)(self._find_ontology_terms)
        self._lexicon_terms = lru_cache(2_000)(self._find_lexicon_terms)

    def senses(self, phrase: str) -> list[str]:
        """The IRIs of the terms that an ontology calls so, in the singular or the plural."""
        return list(dict.fromkeys(self.terms.iris[hit.owner] for hit in self._hits(phrase)))

    def rivals(self, phrase: str, sense: str) -> list[str]:
        """The other terms of the sense's own ontology that have the phrase as an exact name, and lie neither above
        nor below it. A term of another ontology may well be the same thing."""
        terms = self.terms
        if (own := terms.number(sense)) is None:
            return []

        def line(term: int) -> list[int]:
            return [term, *terms.hierarchy.ancestors(term, IS_A_OR_PART_OF)]

        return [
            terms.iris[other]
            for other in dict.fromkeys(hit.owner for hit in self._hits(phrase) if hit.kind <= NameKind.EXACT)
            if terms.at(other).ontology == terms.at(own).ontology
            and own not in line(other)
            and other not in line(own)
        ]

    def lexicon_senses(self, phrase: str) -> list[str]:
        name = key(phrase) if key(phrase) in self._in_lexicon else base_form(key(phrase), self._in_lexicon)
        return self._listed(name) if name in self._in_lexicon else []

    def around(self, occurrence: Occurrence, lexicon: bool = False) -> list[Named]:
        """The document's known terms and those that the context names, other than by the word itself."""
        own = key(occurrence.phrase)
        own_forms = own, base_form(own, self._in_ontologies)
        nearness: dict[_Found, float] = {}
        for piece in sorted(occurrence.pieces, key=lambda piece: piece.nearness):
            nearness |= dict.fromkeys(self._ontology_terms(piece.text), piece.nearness)
            nearness |= dict.fromkeys(self._lexicon_terms(piece.text) if lexicon else (), piece.nearness)
        known = [self.terms.cite(self.terms.current(id)) for id in dict.fromkeys(occurrence.document.terms)]
        return [
            *(Named(term.iri, self.terms.number(term.iri), term.label or term.id, 1.0) for term in known),
            *(Named(*found, near) for found, near in nearness.items() if found[2] not in own_forms),
        ]

    def _hits(self, phrase: str) -> Iterator[Hit]:
        for name in (key(phrase), base_form(key(phrase), self._in_ontologies)):
            yield from self.terms.names.exact(name)

    def _find_ontology_terms(self, text: str) -> list[_Found]:
        return [
            (self.terms.iris[hit.owner], hit.owner, name)
            for name in self._in_ontologies.longest(words(text))
            for hit in self.terms.names.exact(name)
            if hit.kind <= NameKind.FORMER
        ]

    def _find_lexicon_terms(self, text: str) -> list[_Found]:
        commonest = ((self._listed(name)[0], name) for name in self._in_lexicon.longest(words(text)))
        return [(iri, self.terms.number(iri), name) for iri, name in commonest]

    def _listed(self, name: str) -> list[str]:
        return list(map(self.terms.current, self.lexicon.iris[bisect_left(self.lexicon.keys, name)]))
