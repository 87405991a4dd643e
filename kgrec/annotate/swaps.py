"""Which words a vocabulary treats as alike, and which as opposed, read from names that differ in one word.

`small jaw` and `hypoplastic jaw` name one term, so those words can stand for each other. `thin lip` and
`thick lip` name two, which a sentence model is slow to see.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations

_MOST_RIVALS = 12  # A frame that takes more words than this, such as `abnormal …`, opposes none of them.


class Swaps:
    def __init__(self, names: Iterable[tuple[int, Sequence[int]]]) -> None:
        """From each name's term and the numbers of its words."""
        frames: dict[tuple[int, ...], list[tuple[int, int]]] = defaultdict(list)
        for term, words in names:
            ordered = tuple(sorted(words))
            for at, word in enumerate(ordered if len(words) > 1 else ()):
                frames[ordered[:at] + ordered[at + 1 :]].append((word, term))
        self._alike: dict[int, Counter[int]] = defaultdict(Counter)
        self._opposed: dict[int, Counter[int]] = defaultdict(Counter)
        for fillers in frames.values():
            if 1 < len(fillers) <= _MOST_RIVALS:
                pairs = list(permutations(fillers, 2))
                alike = {(a, b) for (a, term), (b, other) in pairs if term == other}
                for a, b in {(a, b) for (a, _), (b, _) in pairs if a != b}:
                    (self._alike if (a, b) in alike else self._opposed)[a][b] += 1

    def of(self, word: int) -> tuple[list[int], list[int], list[int]]:
        """The words that stand in this one's place, and how often each keeps the term and changes it."""
        alike, opposed = self._alike.get(word, Counter()), self._opposed.get(word, Counter())
        others = list(alike.keys() | opposed.keys())
        return others, [alike[other] for other in others], [opposed[other] for other in others]
