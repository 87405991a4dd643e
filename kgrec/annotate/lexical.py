"""The terms whose names stand in a text: the text-mining stage of the paper's DM and DCM."""

from kgrec.annotate.dictionary import Dictionary
from kgrec.annotate.reading import affirmed, plain
from kgrec.annotate.result import ALTERNATIVES, Result
from kgrec.annotate.vocabulary import Name, Vocabulary
from kgrec.model.annotations import Basis, Match
from kgrec.model.curation import Predicate
from kgrec.terms.source import NameKind
from kgrec.text.clauses import has_cue
from kgrec.text.normalise import key

# By the kind of name. They order the matches, and were not tuned.
_SCORES = dict(zip(NameKind, (0.9, 0.85, 0.8, 0.75, 0.6, 0.6), strict=True))


def find_names(text: str, dictionary: Dictionary) -> Result:
    """A name that several terms share gives the one with the best claim to it, and the rest as alternatives."""
    text = plain(text)
    occurrences = dictionary.find(text)
    if not occurrences:
        return Result([], [])
    if has_cue(text):
        kept = affirmed(text, occurrences, dictionary.vocabulary, dictionary.vocabulary.is_specimen)
        occurrences = [each for each in occurrences if any(c.start <= each.start < c.end for c in kept)]
    terms: list[Match] = []
    alternatives: list[Match] = []
    for start, end, names in occurrences:
        first, *others = [_match(name, text[start:end], text, dictionary) for name in names]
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
