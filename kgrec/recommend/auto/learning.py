"""Learning from a table's records: an index for each well-filled field, and weights fitted by practice."""

from dataclasses import dataclass
from random import Random
from typing import Self

import numpy as np

from kgrec.model.records import Field
from kgrec.recommend.auto.cells import Cells
from kgrec.recommend.auto.clues import Reader
from kgrec.recommend.auto.index import FieldIndex
from kgrec.recommend.auto.practice import Exercise, practise
from kgrec.recommend.auto.weights import Weights, defaults
from kgrec.recommend.subtable import subtable
from kgrec.records.table import Table
from kgrec.store.cache import Packed
from kgrec.terms.index import TermIndex

_QUESTIONS, _MOST_FIELDS, _MOST_ROUNDS, _FEWEST_RECORDS = 600, 16, 4, 12
_ONE_ROUND_FROM = 20_000  # Each round indexes the field anew, which takes too long with this many records.
# With few studies, one question from each teaches next to nothing, and each study may hold many values, which the
# defaults have seldom met. Set on made-up tables and on small parts of the development studies.
_FEW_STUDIES, _QUESTIONS_OF_FEW = 100, 2_400


@dataclass
class Learned:
    """What `rows` rows of a table teach, as it is cached. Other fields are indexed when first asked for."""

    rows: int
    indexes: dict[str, Packed[FieldIndex]]
    weights: Weights

    @classmethod
    def of(cls, table: Table, terms: TermIndex, rows: np.ndarray) -> Self:
        """Works on a copy, so that the table stays free for others."""
        with table.lock:
            cells = Cells(subtable(table, rows), Reader(terms))
        fields, random = _practised_fields(cells), Random(0)
        studies = len(np.unique(cells.studies(np.arange(len(rows)))))
        few = studies < _FEW_STUDIES
        share = (_QUESTIONS_OF_FEW if few else _QUESTIONS) // max(len(fields), 1)
        practised: list[Exercise] = []
        indexes = {}
        for field, size in fields.items():
            wanted = len(practised) + share
            rounds = _MOST_ROUNDS if size < _ONE_ROUND_FROM else 1
            each = max(share * _MOST_ROUNDS // (rounds * studies), 1) if few else 1
            for _ in range(rounds):
                exercises, index = practise(cells, field, wanted - len(practised), random, each)
                indexes[field.name] = Packed(index)
                practised += exercises
                if not exercises or wanted - len(practised) <= share / 2:
                    break
        return cls(len(rows), indexes, defaults().fitted(practised))


def _practised_fields(cells: Cells) -> dict[Field, int]:
    """The fullest fields with their sizes, without those such as titles whose values hardly repeat."""
    counts = cells.counts_by_field()
    sizes = [
        (field, found.cells)
        for field in cells.table.template.fields
        if field.recommended
        and (found := counts.get(field.name))
        and found.cells >= _FEWEST_RECORDS
        and (field.binding or not found.is_free_text)
    ]
    return dict(sorted(sizes, key=lambda each: -each[1])[:_MOST_FIELDS])
