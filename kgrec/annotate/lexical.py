"""The terms whose names stand in a text: the text-mining stage of the paper's DM and DCM."""

from operator import attrgetter

from kgrec.annotate.dictionary import Dictionary
from kgrec.annotate.reading import affirmed, without_markup
from kgrec.annotate.result import ALTERNATIVES, Result
from kgrec.annotate.vocabulary import Name, Vocabulary
from kgrec.model.annotations import Basis, Match
from kgrec.model.curation import Predicate
from kgrec.terms.source import NameKind
from kgrec.text.normalise import key

# By the kind of name. They order the matches, and were not tuned.
_SCORES = dict(zip(NameKind, (0.9, 0.85, 0.8, 0.75, 0.6, 0.6), strict=True))


def find_names(text: str, dictionary: Dictionary) -> Result:
    """A name that several terms share gives the one with the best claim to it, and the rest as alternatives."""
    text = without_markup(text)
    occurrences = dictionary.find(text)
    if not occurrences:
        return Result([], [])
    kept = affirmed(text, occurrences, dictionary)
    terms: list[Match] = []
    alternatives: list[Match] = []
    for start, end, names in occurrences:
        if any(clause.start <= start < clause.end for clause in kept):
            first, *others = (
                _match(name, text[start:end], text, dictionary)
                for name in sorted(names, key=attrgetter("kind"))
            )
            terms.append(first)
            alternatives += others
    return Result(terms, alternatives)


def look_alikes(text: str, vocabulary: Vocabulary) -> list[Match]:
    """What a search for the text finds, as runners-up."""
    index = vocabulary.index
    hits = index.names.search(key(text), ALTERNATIVES + 1, vocabulary.allowed_names)
    terms = vocabulary.among(hit.owner for hit in hits)
    names = (Name(term, hit.kind, index.name_texts[hit.name]) for term, hit in zip(terms, hits, strict=True))
    return [
        vocabulary.match(name, hit.score / 2, text.strip(), Basis.LEXICAL)
        for name, hit in zip(names, hits, strict=True)
    ]


def _match(name: Name, written: str, text: str, dictionary: Dictionary) -> Match:
    says_less = name.kind <= NameKind.NARROW and written != text.strip()
    relation = Predicate.BROAD if says_less else Predicate.CLOSE
    return dictionary.vocabulary.match(name, _SCORES[name.kind], written, Basis.LEXICAL, relation)
