import csv
import shutil

import pytest

from kgrec import FieldValue, KnowledgeGraph, ReadOptions


@pytest.fixture(scope="session")
def form():
    """Values by field. A list gives a field several."""

    def form(**values):
        listed = {field: each if isinstance(each, list) else [each] for field, each in values.items()}
        return [FieldValue(field, text) for field, texts in listed.items() for text in texts]

    return form


@pytest.fixture
def load(graph, tmp_path):
    """Loads rows as the template `t`. A column named `study` is the study."""

    def load(header, rows, **settings):
        with (path := tmp_path / "t.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        graph.load_records(
            path, "t", ReadOptions(study_column="study" if "study" in header else None), **settings
        )

    return load


@pytest.fixture
def table_one(load):
    """The four records of the paper's Table 1."""
    cirrhosis = [("liver cirrhosis", tissue) for tissue in ("liver", "liver", "blood")]
    load(["disease", "tissue"], [*cirrhosis, ("breast cancer", "Breast")])


@pytest.fixture(scope="module")
def samples(demo_original, tmp_path_factory):
    """The demo, for the tests of one module that only read it."""
    with KnowledgeGraph(shutil.copytree(demo_original, tmp_path_factory.mktemp("read") / "store")) as graph:
        yield graph
