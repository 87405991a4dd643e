import gzip
import re

import pyshacl
import pytest
import rdflib
from rdflib.compare import isomorphic

from kgrec import Field, FieldValue, Template
from kgrec.model.errors import InvalidFile, NotAcceptable, NotFound
from kgrec.model.shipped import ONTOLOGIES, QUERIES
from kgrec.rdf.descriptions import shipped

FORMATS = {"nq": "nquads", "trig": "trig", "ttl": "turtle", "nt": "nt", "rdf": "xml", "jsonld": "json-ld"}
AWKWARD = 'a "b" \\ <c> & é\r\n\t🧪'


def exported(graph, suffix, name=None):
    dataset = rdflib.Dataset()
    dataset.parse(data=b"".join(graph.exports.chunks(suffix, name)), format=FORMATS[suffix])
    merged = rdflib.Graph()
    merged += (quad[:3] for quad in dataset.quads())
    return merged


def test_every_format_holds_the_same_triples(graph):
    names = ["dose (mg)", "2019", "größe"]
    graph.templates.save(Template("t", tuple(Field(name, multiple=True) for name in names)))
    graph.records.save(
        "t", [FieldValue(name, text) for name in names for text in (AWKWARD, "007")], "a b", "s/1"
    )
    first, *others = (exported(graph, suffix) for suffix in FORMATS)
    assert {str(text) for text in first.objects(None, rdflib.RDF.value)} == {AWKWARD, "007"}
    for other in others:
        assert isomorphic(first, other)


def test_xml_is_refused_rather_than_written_broken(graph, tmp_path):
    graph.templates.save(Template("t", (Field("f"),)))
    graph.records.save("t", [FieldValue("f", "bell \x07")])
    with pytest.raises(NotAcceptable, match="control character"):
        graph.exports.write(tmp_path / "all.rdf")
    assert [path.name for path in tmp_path.iterdir()] == ["store"]


def test_the_demo_conforms_to_the_shapes_and_a_damaged_copy_does_not(demo):
    triples = exported(demo, "nq")
    conforms, _, report = pyshacl.validate(triples, shacl_graph=shipped("shapes"))
    assert conforms, report
    samples = exported(demo, "nt", "samples")
    samples.remove((None, rdflib.PROV.wasAttributedTo, None))
    assert not pyshacl.validate(samples, shacl_graph=shipped("shapes"), abort_on_first=True)[0]


def test_the_vocabulary_defines_every_term_in_use(demo):
    used = {
        node for triple in exported(demo, "nq") for node in triple if re.fullmatch(r"urn:kgrec:\w+", node)
    }
    for file in (*QUERIES.glob("*.rq"), ONTOLOGIES / "shapes.ttl"):
        used |= {
            rdflib.URIRef(f"urn:kgrec:{name}")
            for name in re.findall(r"(?<!urn:)kgrec:(\w+)", file.read_text())
        }
    assert used - set(shipped("kgrec").subjects(rdflib.RDFS.label)) == set()


def test_an_export_has_no_bookkeeping_and_may_be_compressed(demo, tmp_path):
    demo.exports.write(tmp_path / "all.nq.gz")
    content = gzip.decompress((tmp_path / "all.nq.gz").read_bytes())
    assert b"/template/samples> .\n" in content
    assert b"bookkeeping" not in content


def test_an_ontology_with_a_bad_language_tag_loads_and_exports_strictly(graph, write):
    file = write(
        "ex.owl",
        """
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
                 xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
          <owl:Class rdf:about="http://example.org/a"><rdfs:label xml:lang="lab.example">ear</rdfs:label></owl:Class>
          <owl:Class rdf:about="http://example.org/b"><rdfs:label>eye</rdfs:label></owl:Class>
        </rdf:RDF>""",
    )
    assert "lab.example" in graph.load_ontology(file).warnings[0]
    assert {str(label) for label in exported(graph, "nq").objects(None, rdflib.RDFS.label)} == {"ear", "eye"}


def test_own_graphs_keep_their_names_and_are_replaced_not_doubled(graph, write):
    file = write("notes.trig", "[] <urn:p> 1 . <http://example.org/g> { [] <urn:p> 2 }")
    added = graph.graphs.load(file).added
    assert added == ["http://example.org/g", "http://localhost:8000/graph/notes"]
    assert graph.graphs.load(file).replaced == added
    query = "SELECT ?g ?o { GRAPH ?g { ?s <urn:p> ?o } } ORDER BY ?o"
    assert graph.sparql(query).rows() == [{"g": added[1], "o": "1"}, {"g": added[0], "o": "2"}]
    graph.graphs.remove("notes")
    assert len(graph.sparql("CONSTRUCT WHERE { ?s ?p ?o }").graph()) == 1


@pytest.mark.parametrize("name", ["urn:kgrec:bookkeeping", "http://localhost:8000/template/samples"])
def test_own_graphs_cannot_touch_kgrecs(demo, write, name):
    with pytest.raises(InvalidFile, match="kgrec manages"):
        demo.graphs.load(write("x.nq", f"<urn:s> <urn:p> <urn:o> <{name}> ."))
    with pytest.raises(NotFound):
        demo.graphs.remove(name)


def test_a_file_that_cannot_be_written_or_read_is_named(graph, tmp_path):
    for write in (graph.exports.write, graph.backup):
        with pytest.raises(InvalidFile, match=r"all\.nq: .* no folder .*absent"):
            write(tmp_path / "absent" / "all.nq")
    with pytest.raises(InvalidFile, match="Is a directory"):
        graph.backup(tmp_path)
    with pytest.raises(InvalidFile, match=r"absent\.backup: it can't be read"):
        graph.restore(tmp_path / "absent.backup", tmp_path / "copy")
