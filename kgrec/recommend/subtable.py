"""Copies of part of a table, to learn from or to test on while the original goes on changing."""

from array import array

import numpy as np

from kgrec.records.table import Table


def subtable(table: Table, rows: np.ndarray) -> Table:
    """These rows, with values and studies numbered as they were. Hold the table's lock."""
    chosen = np.zeros(len(table.ids), np.bool_)
    chosen[rows] = True
    sizes = np.diff(table.starts)
    cells = np.asarray(table.cells)[chosen.repeat(sizes)]
    return Table(
        table.template,
        table.revision,
        values=list(table.values),
        uses=array("i", np.bincount(cells, minlength=len(table.values)).astype(np.int32).tobytes()),
        study_names=list(table.study_names),
        ids=[table.ids[row] for row in np.flatnonzero(chosen).tolist()],
        studies=array("i", np.asarray(table.studies)[chosen].tobytes()),
        revisions=array("q", np.asarray(table.revisions)[chosen].tobytes()),
        starts=array("q", np.append(0, sizes[chosen].cumsum()).tobytes()),
        cells=array("i", cells.tobytes()),
    )
