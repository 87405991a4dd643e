import shutil
import textwrap

import pytest

from kgrec import KnowledgeGraph
from kgrec.model.records import Binding

ONTOLOGY = """
    ontology: ex

    [Term]
    id: EX:1
    name: organ

    [Term]
    id: EX:2
    name: bone marrow
    is_a: EX:1

    [Term]
    id: EX:3
    name: liver
    is_a: EX:1

    [Term]
    id: EX:4
    name: blood
    synonym: "cord blood" NARROW []
    is_a: EX:1

    [Term]
    id: EX:5
    name: measurement

    [Term]
    id: EX:6
    name: body mass
    is_a: EX:5

    [Term]
    id: EX:7
    name: humour
    is_obsolete: true
    """


@pytest.fixture
def ontology(write):
    return write("ex.obo", ONTOLOGY)


@pytest.fixture(scope="session")
def lab_original(tmp_path_factory):
    """`samples.tissue` is bound to organs and `visits.measure` to measurements. Both have the value BM."""
    folder = tmp_path_factory.mktemp("lab")
    tissues = [
        "BM",
        "BM",
        "bm ",
        "liver",
        "liver",
        "blood",
        "liver or blood",
        "liver or blood",
        "pool 7",
        "NA",
    ]
    (folder / "ex.obo").write_text(textwrap.dedent(ONTOLOGY))
    (folder / "samples.csv").write_text("tissue,note\n" + "".join(f"{tissue},BM\n" for tissue in tissues))
    (folder / "visits.csv").write_text("measure,unit\nBM,kg\n")
    with KnowledgeGraph(folder / "store") as graph:
        graph.load_ontology(folder / "ex.obo")
        graph.load_records(folder / "samples.csv", "samples", bind={"tissue": Binding(under=("EX:1",))})
        graph.load_records(folder / "visits.csv", "visits", bind={"measure": Binding(under=("EX:5",))})
    return folder / "store"


@pytest.fixture
def lab_store(lab_original, store):
    return shutil.copytree(lab_original, store)


@pytest.fixture
def lab(lab_store):
    with KnowledgeGraph(lab_store) as graph:
        yield graph


@pytest.fixture(scope="module")
def shared_lab(lab_original, tmp_path_factory):
    """For tests that write nothing."""
    with KnowledgeGraph(shutil.copytree(lab_original, tmp_path_factory.mktemp("shared") / "store")) as graph:
        yield graph


@pytest.fixture
def links():
    """The IDs that a field's stored values are linked to, by text."""

    def links(graph, template="samples", field="tissue"):
        values = [
            value for record in graph.records.page(template, first=1000).records for value in record.values
        ]
        return {v.value: graph.terms.cite(v.term).id for v in values if v.field == field and v.term}

    return links
