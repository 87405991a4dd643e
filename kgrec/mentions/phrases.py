"""Phrases that curators have added to the ontologies' names, or have ruled on."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from kgrec.mentions.codes import Speller, stem_code, stems


class Phrase(NamedTuple):
    """A text that documents show to mention a term, or with no term, one that a decision is about.

    The mention leaves out `lead` characters before it and `trail` after it, if it was only part of a word.
    """

    text: str
    term: int | None = None
    lead: int = 0
    trail: int = 0


class Phrases:
    def __init__(self, phrases: Iterable[Phrase], speller: Speller) -> None:
        self.by_code: defaultdict[int, list[Phrase]] = defaultdict(list)
        self.stems: set[str] = set()
        for phrase in phrases:
            if found := stems(speller.words(phrase.text)):
                self.by_code[sum(map(stem_code, found))].append(phrase)
                self.stems.update(found)
