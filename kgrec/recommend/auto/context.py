"""The filled part of a form, read as clues and phrases."""

from collections.abc import Sequence
from itertools import islice

from kgrec.recommend.auto.cells import MOST_CONTEXT
from kgrec.recommend.auto.clues import WEIGHTS, Clue, Phrase, Reader
from kgrec.records.table import Value

_MOST_CLUES, _MOST_PHRASES = 800, 600


class Context:
    """The first `exact` of the `clues` are whole values. `phrases` are by their spelling without spaces.

    `filled` gives, for each field, the clue that it has a value.
    """

    def __init__(self, reader: Reader, values: Sequence[Value]) -> None:
        # A fixed order, so that the order in which a form was filled changes nothing.
        self.values = sorted(values[:MOST_CONTEXT], key=lambda value: (value.field, value.pool))
        readings = list(map(reader.read, self.values))
        self.filled = {value.field: each.filled for value, each in zip(self.values, readings, strict=True)}
        clues = {each.exact: each.clues[each.exact] for each in readings}
        self.exact = len(clues)
        clues |= {each.filled: each.clues[each.filled] for each in readings}
        inherited: dict[int, Clue] = {}
        self.phrases: dict[str, Phrase] = {}
        above: dict[str, Phrase] = {}
        for reading in readings:
            clues |= reading.clues
            inherited |= reading.inherited_clues
            if len(self.phrases) + len(above) < _MOST_PHRASES:
                self.phrases = reading.phrases | self.phrases
                above |= reading.inherited_phrases
        self.starts = {start for each in readings for start in each.starts}
        self.phrases = above | self.phrases
        clues = clues | inherited | clues
        self.clues = dict(islice(clues.items(), _MOST_CLUES)) if len(clues) > _MOST_CLUES else clues
        self.weights = [clue.strength * WEIGHTS[code & 1] for code, clue in self.clues.items()]
