"""Whether a phrase that has a name's code really is that name, and how far it strays from it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec.structs import replace

from kgrec.mentions.alternates import IMPLIED
from kgrec.mentions.forms import COPULAS, LINKS, PREPOSITIONS, Word
from kgrec.mentions.readings import Trait
from kgrec.text.normalise import key
from kgrec.text.tokens import FUNCTION_WORDS

_BREAK = re.compile(r"[;:!?()\[\]{}=|\t•—]|[.,](?!\d)|\n\s*\n|\s[-–]+\s")
_JOINTS = PREPOSITIONS | COPULAS
_stem = attrgetter("stem")
_LONGEST_ACRONYM = 5
_SHORTEST_RECASED = 4
_QUALITY = re.compile(r"(?:ness|ity|e)$")  # Deaf and deafness, obese and obesity.


def spelling(phrase: str, name: str) -> list[Trait] | None:
    """Compares punctuation and case. None if they rule the name out.

    >>> spelling("all", "ALL"), spelling("SNPs", "SNP")[0].name, spelling("ear. The lobe", "ear lobe")
    (None, 'ACRONYM', None)
    """
    if (breaks := _BREAK.findall(phrase)) and not (
        set(breaks) <= set(_BREAK.findall(name)) and key(phrase).rstrip("s") == key(name).rstrip("s")
    ):
        return None
    if not (is_acronym(name) or is_acronym(phrase)):
        return []
    letters, name_letters = ("".join(filter(str.isalnum, text)) for text in (phrase, name))
    if is_acronym(name):
        if letters in (name_letters, name_letters + "s"):
            return [Trait.ACRONYM]
        distinctive = not name_letters.isalpha() or is_acronym(phrase) or name[0].islower()
        if not distinctive or letters.lower() != name_letters.lower():
            return None
    elif not letters.isalpha():
        return []
    return [Trait.RECASED] if len(letters) >= _SHORTEST_RECASED else None


def is_acronym(text: str) -> bool:
    if " " in text or text.islower():
        return False
    capitals = sum(map(str.isupper, text))
    inner = capitals > text[:1].isupper() or len(text) == capitals
    return inner and sum(map(str.isalpha, text)) <= _LONGEST_ACRONYM


def clipping(phrase: str, word: Word, name: Sequence[Word]) -> list[Trait] | None:
    """Whether one word is the last of a name's two."""
    return [Trait.CLIPPED] if word.noun == name[1].noun and not is_acronym(phrase) else None


def wording(phrase: Sequence[Word], name: Sequence[Word]) -> list[Trait] | None:
    """Compares the words, of which one may stand for another. None if the phrase says something else."""
    if [word.written for word in phrase] == [word.written for word in name]:
        return []
    if [word.lemma for word in phrase] == [word.lemma for word in name]:
        return [Trait.INFLECTED]
    phrase, name = _type_first(phrase), _type_first(name)
    said, named = _content(phrase), _content(name)
    if name[0].written == "in" != phrase[0].written:
        return None
    traits = []
    if len(said) == len(named) - 1:
        omitted = _omitted(said, named)
        if _links(name) and omitted.lemma not in IMPLIED:
            return None
        name = [word for word in name if word is not omitted]
        named = _content(name)
        traits.append(Trait.SHORTENED)
    if (
        len(said) != len(named)
        or phrase[-1].written in LINKS
        or _has_verb(phrase) > _has_verb(name)
        or name[0].written != phrase[0].written in LINKS
    ):
        return None
    ends_in_adjective = len(said) > 1 and said[-1].noun != said[-1].lemma != named[-1].lemma
    if ends_in_adjective and not _is_predicate(phrase):
        return None  # It stops short of its noun: "cells of the embryonic".
    said_stems, named_stems = sorted(map(_stem, said)), sorted(map(_stem, named))
    if said_stems != named_stems:
        extra = _less(said_stems, named_stems)
        if len(extra) > 1:
            return None
        (new,), (old,) = extra, _less(named_stems, said_stems)
        meant = next(word for word in named if word.stem == old)
        phrase = [_standing_in(word, meant) if word.stem == new else word for word in phrase]
        said = _content(phrase)
        traits.append(Trait.REPLACED)

    pairs = list(zip(sorted(said, key=_stem), sorted(named, key=_stem), strict=True))
    if (
        len(pairs) == 1
        and said[0].lemma != named[0].lemma != named[0].noun
        and not named[0].lemma.endswith("ness")
    ):
        return None  # "Pigmented" speaks of pigmentation and "deaf" of deafness, but a flank is not flanked.
    if any(a.noun != b.noun and _QUALITY.sub("", a.noun) != _QUALITY.sub("", b.noun) for a, b in pairs):
        if len(pairs) == 1:
            return None
        traits.append(Trait.STEMMED)
    elif any(a.lemma != b.lemma for a, b in pairs):
        traits.append(Trait.DERIVED)
    elif any(a.written != b.written for a, b in pairs):
        traits.append(Trait.INFLECTED)
    order = _order(phrase, name)
    return None if order is None else traits + order


def _order(phrase: Sequence[Word], name: Sequence[Word]) -> list[Trait] | None:
    """Words may move only if the phrase stays about the same thing: a binding protein is not protein binding."""
    said, named = _content(phrase), _content(name)
    head, name_head = _head(phrase), _head(name)
    if list(map(_stem, said)) == list(map(_stem, named)):
        if _links(phrase) == _links(name):
            return []
        if head.stem == name_head.stem and len(said) > 1:
            return [Trait.RELINKED]
    elif (
        any(word.written in FUNCTION_WORDS or not word.written.isalpha() for word in said)
        and not (_links(phrase) or _links(name))
    ) or any(word.written in ("to", "from", "by", "into", "via") for word in said):
        return None
    elif head.stem == name_head.stem:
        # What is said of the head must be in the name as it is: "seizures were absent" are no absence seizures.
        fits = not _is_predicate(phrase) or any(word.lemma == said[-1].lemma for word in named)
        return [Trait.REORDERED] if fits else None
    if len(said) == 1:
        return None
    # An adjective turns into the head: "hypoplastic nails", "nail hypoplasia".
    lemmas = {word.lemma for word in said} & {word.lemma for word in named}
    return None if {head.lemma, name_head.lemma} <= lemmas else [Trait.TURNED]


def _less(stems: list[str], others: list[str]) -> list[str]:
    rest = stems.copy()
    for stem in others:
        if stem in rest:
            rest.remove(stem)
    return rest


def _omitted(said: Sequence[Word], named: Sequence[Word]) -> Word:
    """The name's word that the phrase goes without, even if it has another in the place of a second."""
    stems = set(map(_stem, said))
    missing = [word for word in named if word.stem not in stems] or named
    return next((word for word in missing if word.lemma in IMPLIED), missing[-1])


def _standing_in(word: Word, meant: Word) -> Word:
    """The name's word, but a noun stays one: `nail aplasia` is to `absent nails` as `nail absence` is."""
    return replace(meant, lemma=meant.noun) if word.lemma == word.noun else meant


def _type_first(phrase: Sequence[Word]) -> Sequence[Word]:
    """`Diabetes type 2` as `type 2 diabetes`."""
    for at in range(max(1, len(phrase) - 3), len(phrase) - 1):
        if phrase[at].written == "type" and all(len(word.written) < 4 for word in phrase[at + 1 :]):
            return [*phrase[at:], *phrase[:at]]
    return phrase


def _is_predicate(phrase: Sequence[Word]) -> bool:
    return any(word.written in COPULAS or word.written.endswith("ly") for word in phrase[:-1])


def _has_verb(phrase: Sequence[Word]) -> bool:
    """`Involves the heart` and `involved in metabolism` are no noun phrases."""
    return any(
        a.code and (b.written == "the" or (b.written == "in" and a.written.endswith("ed")))
        for a, b in pairwise(phrase)
    )


def _content(phrase: Sequence[Word]) -> list[Word]:
    return [word for word in phrase if word.written not in LINKS]


def _links(phrase: Sequence[Word]) -> list[str]:
    return [word.written for word in phrase if word.written in _JOINTS]


def _head(phrase: Sequence[Word]) -> Word:
    """The last word before a preposition or a verb, or else the last of all."""
    for word, following in pairwise(phrase):
        if following.written in _JOINTS:
            return word
    return phrase[-1]
