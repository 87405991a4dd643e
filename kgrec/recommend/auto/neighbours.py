"""Which groups of records resemble a form, and which values they vote for."""

import numpy as np

from kgrec.recommend.arrays import pair
from kgrec.recommend.auto.cells import TIE
from kgrec.recommend.auto.context import Context
from kgrec.recommend.auto.index import FieldIndex

_MOST_POSTINGS = 1_500  # A broad clue is judged by this many of its groups.
_MOST_OWN = 24
# Tuned on half of the GEO and proteomics studies, the development half.
_SHARPNESS, _SHARE_POWER, _SLACK, _UNSEEN, _MISSING, _PRESENCE = 12.0, 0.8, 2.0, 0.25, 0.5, 0.6


class Neighbours:
    """A group's similarity is M / (Q + slack + a·U + b·X), and it votes share^p · exp(sharpness · similarity).

    M is the idf of the clues that it shares with the form; Q and U are the idf of the form's clues that some
    and that no group has; X is how many other clues its records have on average. Idf counts studies.
    """

    def __init__(self, index: FieldIndex, context: Context) -> None:
        columns, size = index.groups, len(context.clues)
        (self.clue, seconds, counts), self.read = index.postings.under(context.clues, _MOST_POSTINGS)
        groups = seconds >> 1
        fraction, share = counts / columns["described"][groups], columns["share"][groups]
        self.value, self.mass = columns["value"][groups], fraction * share
        echoing = (seconds & 1).nonzero()[0]

        # By clue: the studies that have it, the same weighed by their records, and where it is an echo.
        self.studies = np.bincount(self.clue, share, size) / self.read
        self.clue_mass = np.bincount(self.clue, self.mass, size) / self.read
        self.echo_mass = np.bincount(self.clue[echoing], self.mass[echoing], size) / self.read
        self.echo_groups = np.bincount(self.clue[echoing], minlength=size)
        self.idf = (
            np.log((index.studies + 1) / (np.minimum(self.studies, index.studies) + 0.5)) * context.weights
        )
        self.total = float(self.idf.sum())
        seen = float(self.idf[self.studies > 0].sum())
        self._base = seen + _SLACK + _UNSEEN * (self.total - seen)

        # Each group is represented by its last posting, which takes no pass over all groups.
        last, numbers = np.empty(index.group_count, np.int64), np.arange(len(groups))
        last[groups] = numbers
        places = last[groups]
        chosen = (places == numbers).nonzero()[0]
        shared = np.bincount(places, self.idf[self.clue] * (_PRESENCE + (1 - _PRESENCE) * fraction))[chosen]
        self.groups = groups[chosen]
        lengths = columns["clues"][self.groups] / columns["described"][self.groups]
        self.similarity = self.similar(shared, lengths - np.bincount(places, fraction)[chosen])
        self.shared = shared

        values, count = self.value[chosen], len(index.pools)
        votes = np.bincount(
            values, share[chosen] ** _SHARE_POWER * np.expm1(_SHARPNESS * self.similarity), count
        )
        self.votes = votes + np.maximum(index.column("mass"), 0)
        self.votes /= self.votes.sum() + 1e-9
        self.best = np.zeros(count)
        np.maximum.at(self.best, values, self.similarity)

    def similar(self, shared: np.ndarray, others: np.ndarray) -> np.ndarray:
        return np.asarray(shared / (self._base + _MISSING * others))

    def confidences(self, slots: np.ndarray, count: int) -> np.ndarray:
        """P(candidate | clue) by studies, shrunk towards 0. `slots` gives each value's candidate, or `count`."""
        cells = self.clue * (count + 1) + slots[self.value]
        joint = np.bincount(cells, self.mass, len(self.idf) * (count + 1)).reshape(-1, count + 1)[:, :count]
        return np.asarray(joint / (self.read * (self.clue_mass + 1.5))[:, None])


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
