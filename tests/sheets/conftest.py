import csv
import shutil

import pytest

from kgrec import KnowledgeGraph


@pytest.fixture(scope="module")
def reader(demo_original, tmp_path_factory):
    """The demo, for tests that write nothing to it."""
    with KnowledgeGraph(shutil.copytree(demo_original, tmp_path_factory.mktemp("read") / "store")) as graph:
        yield graph


@pytest.fixture
def rows():
    def rows(file, delimiter=","):
        with file.open(encoding="utf-8-sig", newline="") as lines:
            return list(csv.DictReader(lines, delimiter=delimiter))

    return rows


@pytest.fixture
def edit(rows):
    """Changes cells of a CSV file as a curator would: `{(row, column): text}`."""

    def edit(file, changes):
        table = rows(file)
        for (row, column), text in changes.items():
            assert column in table[row]
            table[row][column] = text
        with file.open("w", encoding="utf-8", newline="") as lines:
            writer = csv.DictWriter(lines, table[0])
            writer.writeheader()
            writer.writerows(table)

    return edit
