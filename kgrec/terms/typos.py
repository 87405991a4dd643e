"""Which known words a mistyped one may have been."""

from bisect import bisect_left
from collections.abc import Sequence
from string import ascii_lowercase

_SHORTEST = 3  # Shorter words are one typo away from too many others.
_TWO_TYPOS_FROM = 8
_LONGEST = 40


class Speller:
    def __init__(self, sorted_words: Sequence[str]) -> None:
        self._words = sorted_words
        self._by_initial: dict[tuple[str, int | None], list[str]] = {}

    def near(self, word: str, unfinished: bool = False) -> list[str]:
        """The nearest words within one edit, or two for a long word; or, if unfinished, their starts.

        >>> Speller(["kidney", "liver", "livestock"]).near("lvier")
        ['liver']
        """
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        if not (_SHORTEST <= len(word) <= _LONGEST and word.isalpha()):
            return []
        edits = 2 if len(word) >= _TWO_TYPOS_FROM else 1
        for length in (None, len(word)) if unfinished else (None,):
            choices = self._choices(word[0], length)
            if found := process.extract(word, choices, scorer=OSA.distance, score_cutoff=edits, limit=8):
                return [choice for choice, distance, _ in found if distance == found[0][1]]
        first_letter_wrong = {word[1:], word[1] + word[0] + word[2:]}
        first_letter_wrong.update(letter + rest for letter in ascii_lowercase for rest in (word, word[1:]))
        return sorted(other for other in first_letter_wrong if self._has(other, unfinished))

    def _choices(self, initial: str, length: int | None) -> list[str]:
        if (initial, length) not in self._by_initial:
            first, last = (bisect_left(self._words, initial + end) for end in ("", "\U0010ffff"))
            cut = (
                word[:length] for word in self._words[first:last] if len(word) >= (length or _SHORTEST - 1)
            )
            self._by_initial[initial, length] = list(dict.fromkeys(cut))
        return self._by_initial[initial, length]

    def _has(self, word: str, unfinished: bool) -> bool:
        at = bisect_left(self._words, word)
        return at < len(self._words) and (self._words[at][: len(word) if unfinished else None] == word)
