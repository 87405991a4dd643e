"""Which groups of records resemble a form, and which values they vote for."""

import numpy as np

from kgrec.recommend.arrays import pair
from kgrec.recommend.auto.cells import TIE
from kgrec.recommend.auto.context import Context
from kgrec.recommend.auto.index import FieldIndex

_MOST_POSTINGS = 1_500  # A broad clue is judged by this many of its groups.
_MOST_OWN = 24
# Set on the development half of the GEO and proteomics studies. The bold vote minds less how small a group is.
_SLACK, _UNSEEN, _MISSING, _PRESENCE = 2.0, 0.25, 0.5, 0.6
_VOTE, _BOLD_VOTE = (0.8, 10.0), (0.3, 14.0)


class Neighbours:
    """A group's similarity is M / (Q + slack + a·U + b·X), and it votes share^p · exp(sharpness · similarity).

    M is the idf of the clues that it shares with the form; Q and U are the idf of the form's clues that some
    and that no group has; X is how many other clues its records have on average. Idf counts studies.
    """

    def __init__(self, index: FieldIndex, context: Context) -> None:
        columns, size = index.groups, len(context.clues)
        (self._clue, seconds, counts), self._read = index.postings.under(context.clues, _MOST_POSTINGS)
        groups = seconds >> 1
        fraction, share = counts / columns["described"][groups], columns["share"][groups]
        self._value, self._weight, mass = (
            columns["value"][groups],
            fraction * np.sqrt(share),
            fraction * share,
        )
        echoing = (seconds & 1).nonzero()[0]

        # By clue: the studies that have it, the same weighed by their records, and where it is an echo.
        self.studies = np.bincount(self._clue, share, size) / self._read
        self.clue_mass = np.bincount(self._clue, mass, size) / self._read
        self.echo_mass = np.bincount(self._clue[echoing], mass[echoing], size) / self._read
        self.echo_groups = np.bincount(self._clue[echoing], minlength=size)
        self.idf = (
            np.log((index.studies + 1) / (np.minimum(self.studies, index.studies) + 0.5)) * context.weights
        )
        self.total = float(self.idf.sum())
        seen = float(self.idf[self.studies > 0].sum())

        # Each group is represented by its last posting, which takes no pass over all groups.
        last, numbers = np.empty(index.group_count, np.int64), np.arange(len(groups))
        last[groups] = numbers
        places = last[groups]
        chosen = (places == numbers).nonzero()[0]
        shared = np.bincount(places, self.idf[self._clue] * (_PRESENCE + (1 - _PRESENCE) * fraction))[chosen]
        self.groups = groups[chosen]
        lengths = columns["clues"][self.groups] / columns["described"][self.groups]
        others = lengths - np.bincount(places, fraction)[chosen]
        self.similarity = shared / (seen + _SLACK + _UNSEEN * (self.total - seen) + _MISSING * others)
        self.shared = shared

        values, share, mass = self._value[chosen], share[chosen], np.maximum(index.column("mass"), 0)

        def votes(power: float, sharpness: float) -> np.ndarray:
            cast = mass + np.bincount(values, share**power * np.expm1(sharpness * self.similarity), len(mass))
            return np.asarray(cast / (cast.sum() + 1e-9))

        self.votes, self.bold_votes = votes(*_VOTE), votes(*_BOLD_VOTE)
        self.best = np.zeros(len(mass))
        np.maximum.at(self.best, values, self.similarity)

    def together(self, slots: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Roughly how many studies have each clue with each candidate, and with any value.

        `slots` gives each value's place among the candidates, or `count` if it is none.
        """
        cells, size = self._clue * (count + 1) + slots[self._value], len(self.idf)
        joint = (
            np.bincount(cells, self._weight, size * (count + 1)).reshape(size, count + 1)
            / self._read[:, None]
        )
        return joint[:, :count], joint.sum(1)


class Home:
    """The groups of the form's own study or, while that has none, of the study that it resembles most.

    Within a study, naive Bayes tells the groups apart by the clues on which they differ.
    """

    def __init__(self, index: FieldIndex, context: Context, near: Neighbours, study: int | None) -> None:
        columns = index.groups
        groups = np.zeros(0, np.int64) if study is None else index.groups_of(np.array([study]))[0]
        self.known = bool(len(groups))
        if not self.known and len(near.groups):
            closeness = near.similarity + near.shared / (near.total + 1) + TIE * columns["lot"][near.groups]
            groups = index.groups_of(columns["study"][near.groups[[closeness.argmax()]]])[0]
        self.all_values, self.all_records = columns["value"][groups], columns["records"][groups]
        if len(groups) > _MOST_OWN:
            promise = near.best[self.all_values] + columns["share"][groups] + TIE * columns["lot"][groups]
            groups = groups[(-promise).argsort(kind="stable")[:_MOST_OWN]]
        self.values, self.records = columns["value"][groups], columns["records"][groups]
        self.share = columns["share"][groups]

        keys = pair(context.clues[:, None], 2 * groups)
        plain, echoes = index.postings.get(np.array([keys, keys + 1]))
        counts, described = plain + echoes, np.maximum(columns["described"][groups], 1)
        self.cover = near.idf @ (counts > 0) / (near.total + 1)
        self.missing = (columns["clues"][groups] - counts.sum(0)) / described
        self.silent = (columns["echoes"][groups] - echoes.sum(0)) / described
        self.frequency = counts.sum(1) / max(described.sum(), 1)
        expected = self.frequency[:, None] + 1e-9
        evidence = np.log(self.records) + 0.5 * np.log((counts + 0.3 * expected) / (described + 0.3))[
            self.frequency > 0
        ].sum(0)
        odds = np.exp(evidence - evidence.max(initial=-1e9))
        self.chance = odds / max(odds.sum(), 1)
