"""Which groups of records resemble a form, and which values they vote for."""

from math import log

import numpy as np

from kgrec.recommend.auto.choices import Choices
from kgrec.recommend.auto.context import Context

_MOST_POSTINGS = 500  # A broad clue is judged by this many of its groups.
# Set on the development half of the GEO and proteomics studies.
_SLACK, _UNSEEN, _LENGTH, _SHARPNESS, _NEAR = 2.0, 0.25, 0.3, 16.0, 0.25


class Neighbours:
    """A group's similarity is M / (Q + slack + a·U + b·L), and it votes weight · exp(sharpness · similarity).

    M is the idf of the clues that it shares with the form; Q and U are the idf of the form's clues that some
    and that no group has; L is the group's length. A group far behind the one that shares most is left out.

    `echoes` gives each clue's weight of groups where it is an echo, and where it is not; `backing` is their sum.
    `votes`, `best` and `company`, a milder vote, are by value, with a zero at the end for a value that the index lacks.
    """

    def __init__(self, choices: Choices, context: Context) -> None:
        index, count = choices.index, choices.weight
        columns, size = index.groups, len(context.clues)
        postings, sizes, self._scales = index.postings.read(context.clues, _MOST_POSTINGS)
        self._clues, self._groups = np.arange(size).repeat(sizes), postings >> 1
        self._columns, self._weights = columns, columns["weight"].take(self._groups).astype(float)
        sums = np.bincount(self._clues + (postings & 1) * size, self._weights, 2 * size).tolist()

        self.echoes: dict[int, tuple[float, float]] = {}
        self.idf: dict[int, float] = {}
        self.backing: list[float] = []
        unseen = 0.0
        for clue, weight, scale, silent, echoed in zip(
            context.clues, context.weights, self._scales, sums[:size], sums[size:], strict=True
        ):
            self.echoes[clue] = echoed * scale, silent * scale
            self.backing.append(backing := (echoed + silent) * scale)
            self.idf[clue] = idf = weight * log((count + 1) / ((backing if backing < count else count) + 0.5))
            unseen += 0 if backing else idf
        self.total = sum(self.idf.values())

        shared = np.bincount(self._groups, np.array([*self.idf.values()]).repeat(sizes), 1)
        self.groups = (shared > _NEAR * shared.item(shared.argmax())).nonzero()[0]
        slack = self.total - (1 - _UNSEEN) * unseen + _SLACK
        self.similarity = shared.take(self.groups) / (_LENGTH * columns["length"].take(self.groups) + slack)
        values = columns["value"].take(self.groups).astype(np.int64)
        weights = columns["weight"].take(self.groups)
        self.company = np.bincount(values, weights * self.similarity**2, len(choices.mass))
        cast = weights * (np.exp(_SHARPNESS * self.similarity) - 1)
        self.votes = choices.mass + np.bincount(values, cast, len(choices.mass))
        self.all_votes = float(np.add.reduce(cast)) + index.studies + 1e-9
        self.best = np.zeros(len(choices.mass))
        np.maximum.at(self.best, values, self.similarity)

    def confidences(self, values: np.ndarray) -> np.ndarray:
        """Of each clue, taken alone, as a rule for each of the values. They are shrunk by one study."""
        size, width = len(self.backing), len(values) + 1
        slots = np.zeros(len(self.votes), np.int64)
        slots[values] = np.arange(1, width)
        cells = self._clues * width + slots.take(self._columns["value"].take(self._groups))
        joint = np.bincount(cells, self._weights, size * width).reshape(size, width)
        scales = [scale / (backing + 1) for scale, backing in zip(self._scales, self.backing, strict=True)]
        return np.asarray(joint[:, 1:] * np.array(scales)[:, None])
