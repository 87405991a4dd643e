"""What was mended or left out of a file."""

from pathlib import Path

from kgrec.model.errors import InvalidFile

MAX_WARNINGS = 20


class Faults:
    """Keeps the first few faults and counts the rest. A reader that knows its line keeps `line` current."""

    def __init__(self, source: Path) -> None:
        self.source = source
        self.line: int | None = None
        self.first: list[str] = []
        self.further = 0

    def add(self, cause: str) -> None:
        self.extend([str(self.error(cause))])

    def extend(self, warnings: list[str], further: int = 0) -> None:
        new = [warning for warning in warnings if warning not in self.first]
        room = MAX_WARNINGS - len(self.first)
        self.first += new[:room]
        self.further += len(new[room:]) + further

    def error(self, cause: str) -> InvalidFile:
        return InvalidFile.at(self.source, self.line, cause)

    def warnings(self) -> list[str]:
        return self.first + [f"{self.source}: {self.further:,} more faults."] * bool(self.further)
