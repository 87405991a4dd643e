"""Phrases that curators have added to the ontologies' names, or have ruled on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from kgrec.mentions.codes import Speller, code_of, stems
from kgrec.mentions.dictionary import words_after_in
from kgrec.mentions.readings import Trait
from kgrec.text.normalise import key


class Phrase(NamedTuple):
    """A text that was seen to mention a term, or with no term, one that a decision is about.

    The mention leaves out `lead` characters before it and `trail` after it, if it was only part of a word.
    """

    text: str
    term: int | None = None
    lead: int = 0
    trail: int = 0
    source: Trait = Trait.TAUGHT


class Phrases:
    def __init__(self, phrases: Sequence[Phrase], speller: Speller) -> None:
        self.by_code: defaultdict[int, list[Phrase]] = defaultdict(list)
        self.stems: set[str] = set()
        self._speller = speller
        self.after_in = words_after_in(key(each.text) for each in phrases if each.text[:2].lower() == "in")
        for phrase in phrases:
            if code := code_of(words := speller.words(phrase.text)):
                self.by_code[code].append(phrase)
                self.stems.update(stems(words))

    def like(self, text: str) -> Sequence[Phrase]:
        """Those with the same stems."""
        return self.by_code.get(self._speller.code(text), ()) if self.by_code else ()
