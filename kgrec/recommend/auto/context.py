"""The filled part of a form, read as clues and phrases."""

from collections.abc import Sequence

import numpy as np

from kgrec.recommend.auto.cells import MOST_CONTEXT
from kgrec.recommend.auto.clues import Phrase, Reader, term_of
from kgrec.records.table import Value

_MOST_CLUES, _MOST_PHRASES = 600, 600
# What a faint or an inherited clue weighs, against 1 for any other. Chosen, not tuned.
_FAINT, _INHERITED = 0.3, 0.4


class Context:
    """`owners` gives each clue's place in `values`. `filled` and `exact` locate each value's first two clues."""

    def __init__(self, reader: Reader, values: Sequence[Value]) -> None:
        # A fixed order, so that the order in which a form was filled changes nothing.
        self.values = sorted(values[:MOST_CONTEXT], key=lambda value: (value.field, value.pool or ""))
        self.phrases: list[tuple[Phrase, int]] = []
        self.acronyms: set[int] = set()
        owners: dict[int, int] = {}
        firsts, inherited, direct = [], set[int](), set[int]()
        for place, value in enumerate(self.values):
            clues, name = reader.clues(value), reader.name(value)
            firsts += clues[:2]
            for clue in clues[: max(2, _MOST_CLUES - len(owners))]:
                owners.setdefault(clue, place)
            direct.update(name.words)
            if term := term_of(value):
                inherited.update(reader.inherited(value.field, term))
            if len(self.phrases) < _MOST_PHRASES:
                self.phrases += [(phrase, place) for phrase in reader.phrases(value)]
            self.acronyms.update(name.acronyms)
        self.phrases.sort(key=lambda each: each[0].inherited)
        inherited -= direct
        ordered = sorted(owners)
        self.clues = np.array(ordered, np.int64)
        self.owners = np.array([owners[clue] for clue in ordered], np.int64)
        self.inherited = np.array([clue in inherited for clue in ordered], np.bool_)
        self.weights = np.where(self.clues & 1, _FAINT, 1.0) * np.where(self.inherited, _INHERITED, 1.0)
        self.filled, self.exact = self.clues.searchsorted(firsts).reshape(-1, 2).T
