"""What is to change in a table, whatever file it becomes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple


class Colour(Enum):
    DOUBTED = "FFF8C4C0"
    UNLINKED = "FFFFE9A9"
    FILLED = "FFC9E8CB"


class Mark(NamedTuple):
    """A cell's new text, unless None. The rest shows only in a workbook, the choices as a drop-down."""

    text: str | None = None
    colour: Colour | None = None
    comment: str = ""
    choices: Sequence[str] = ()


class Added(NamedTuple):
    """A new column, which goes `after` one of the table's, or else last. A width of 0 hides it."""

    name: str
    after: int | None
    width: int


@dataclass
class Marks:
    """Columns are numbered from 0: the table's `width`, then the `added`. `cells` is by line, then column."""

    width: int
    added: list[Added] = field(default_factory=list)
    cells: dict[int, dict[int, Mark]] = field(default_factory=lambda: defaultdict(dict))

    def add(self, name: str, after: int | None, width: int) -> int:
        self.added.append(Added(name, after, width))
        return self.width + len(self.added) - 1

    def order(self) -> list[int]:
        """The columns from left to right."""
        places = [*range(self.width), *(self.width if new.after is None else new.after for new in self.added)]
        return sorted(range(len(places)), key=places.__getitem__)
