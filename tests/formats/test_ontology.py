import gzip
import json
import re
from collections import defaultdict
from contextlib import contextmanager, suppress
from functools import cache

import fastobo
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import BlankNode, RdfFormat, parse, serialize

from kgrec.formats.ontology import chunks, to_ntriples
from kgrec.model.errors import InvalidFile
from kgrec.model.progress import shown_by
from kgrec.model.shipped import ONTOLOGIES

OBO = r"""format-version: 1.2
data-version: releases/2020-01-01
ontology: ex
default-namespace: anatomy
subsetdef: slim "A few terms"
synonymtypedef: LATIN "Latin name" EXACT
idspace: EFO http://www.ebi.ac.uk/efo/EFO_
import: http://127.0.0.1:9/other.owl

[Term]
id: EX:1
name: Ménière's organ {source="EX:9"} ! a comment
def: "A \"thing\"!\nIt has {braces}." [PMID:1 "one, two", url:http\://e.org/a\,b]
synonym: "tummy" RELATED []
synonym: "organum" LATIN []
synonym: "thing" BROAD NEVER_DECLARED []
narrow_synonym: "old style" []
xref: MESH:D1 "its name"
alt_id: EX:5
alt_id: EX:2
subset: slim
is_a: EFO:1 ! not loaded
relationship: part_of EX:3
relationship: part_of EX:4 {gci_relation="part_of", gci_filler="NCBITaxon:9606"}
relationship: never_in_taxon NCBITaxon:10090
property_value: IAO:0000117 "7" xsd:integer

[Term]
id: EX:2
name: vT{2}
intersection_of: EX:3
intersection_of: has_part EX:1 {minCardinality="2"}

[Term]
id: EX:6
is_obsolete: true
replaced_by: EX:1
consider: EX:2

[Instance]
id: EX:7
instance_of: EX:1

[Typedef]
id: part_of
xref: OTHER:1
xref: BFO:0000050
is_transitive: true

[Typedef]
id: never_in_taxon
is_metadata_tag: true
"""
TURTLE = '''@prefix ex: <http://example.org/> .
ex:a ex:label "Niere"@de, """two
lines""" ; ex:p [ ex:q 1 ] .
'''
XML = """<?xml version="1.0"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:ex="http://example.org/">
<rdf:Description rdf:about="http://example.org/a">
%s
</rdf:Description>
</rdf:RDF>
"""
PURL = "http://purl.obolibrary.org/obo/"
GRAPHS = json.dumps(
    {
        "graphs": [
            {
                "id": f"{PURL}ex.owl",
                "nodes": [
                    {
                        "id": "EX:1",
                        "lbl": "abdomen",
                        "type": "CLASS",
                        "meta": {"synonyms": [{"pred": "hasBroadSynonym", "val": "tummy", "xrefs": None}]},
                    }
                ],
                "edges": [
                    {"sub": "EX:1", "pred": "is_a", "obj": f"{PURL}EX_2"},
                    {"sub": "EX:1", "pred": "BFO:0000050", "obj": "EX:3"},
                ],
            }
        ]
    },
    indent=1,
)


def statements(path):
    """A strict parse, as short sentences: IRIs by their last segment, blank nodes written out in place."""
    described, mentioned = defaultdict(set), set()
    for quad in parse(path=path, format=RdfFormat.N_TRIPLES):
        described[quad.subject].add((quad.predicate, quad.object))
        mentioned.add(quad.object)

    @cache
    def short(node):
        if isinstance(node, BlankNode):
            return f"[{'; '.join(sorted(f'{short(p)} {short(o)}' for p, o in described.get(node, ())))}]"
        return re.sub(r"<(?:http://www.w3.org/[^#]*#|[^>]*/(?:oboInOwl#)?)([^>]*)>", r"\1", str(node))

    named = [node for node in described if not isinstance(node, BlankNode)]
    return {f"{short(s)} {short(p)} {short(o)}" for s in named for p, o in described[s]} | {
        short(node) for node in described.keys() - mentioned if isinstance(node, BlankNode)
    }


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ontology")

    def convert(content, name="file"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        converted = to_ntriples(folder / name, folder / "out.nt")
        return statements(folder / "out.nt"), converted

    return convert


def test_obo_becomes_owl(convert):
    found, converted = convert(OBO)
    axiom = "annotatedSource EX_1; annotatedTarget"
    assert {
        "ex.owl type Ontology",
        "ex.owl imports other.owl",
        "ex#slim subPropertyOf SubsetProperty",
        "EX_1 type Class",
        'EX_1 id "EX:1"',
        'EX_1 hasOBONamespace "anatomy"',
        'EX_1 label "Ménière\'s organ"',
        f'[annotatedProperty label; {axiom} "Ménière\'s organ"; source "EX:9"; type Axiom]',
        rf'[annotatedProperty IAO_0000115; {axiom} "A \"thing\"!\nIt has {{braces}}."; '
        'hasDbXref "PMID:1"; hasDbXref "url:http://e.org/a,b"; type Axiom]',
        'EX_1 hasRelatedSynonym "tummy"',
        'EX_1 hasExactSynonym "organum"',
        'EX_1 hasBroadSynonym "thing"',
        'EX_1 hasNarrowSynonym "old style"',
        'EX_1 hasDbXref "MESH:D1"',
        'EX_1 hasAlternativeId "EX:5"',
        "EX_5 IAO_0100001 EX_1",
        "EX_1 inSubset ex#slim",
        "EX_1 ex#never_in_taxon NCBITaxon_10090",
        'EX_1 IAO_0000117 "7"^^integer',
        'EX_2 label "vT{2}"',
        "EX_2 equivalentClass [intersectionOf [first EX_3; rest [first [minQualifiedCardinality "
        '"2"^^nonNegativeInteger; onClass EX_1; onProperty ex#has_part; type Restriction]; rest nil]]; '
        "type Class]",
        'EX_6 deprecated "true"^^boolean',
        "EX_6 IAO_0100001 EX_1",
        "EX_6 consider EX_2",
        "EX_7 type EX_1",
        "BFO_0000050 type TransitiveProperty",
    } - found == set()
    assert converted.prefixes == {"EFO": "http://www.ebi.ac.uk/efo/EFO_"}
    assert converted.warnings == []


def test_a_conditional_relationship_is_no_parent(convert):
    assert {line for line in convert(OBO)[0] if line.startswith("EX_1 subClassOf")} == {
        "EX_1 subClassOf EFO_1",
        "EX_1 subClassOf [onProperty BFO_0000050; someValuesFrom EX_3; type Restriction]",
    }


def about(convert, body, subject="EX_1"):
    """What the logical and other tags in `body` come to, and the warnings."""
    found, converted = convert(f"ontology: ex\n[Term]\nid: EX:1\n{body}\n")
    said = {line.removeprefix(f"{subject} ") for line in found if line.startswith(f"{subject} ")}
    return {line for line in said if not line.startswith(("id ", "type "))}, converted.warnings


@pytest.mark.parametrize("tag", ["is_a", "equivalent_to", "disjoint_from", "intersection_of"])
def test_no_conditional_statement_is_made_of_the_term_itself(convert, tag):
    assert about(convert, f'{tag}: EX:2 {{gci_relation="part_of", gci_filler="EX:9"}}') == (set(), [])


@pytest.mark.parametrize(
    ("qualifiers", "is_part"),
    [
        ('cardinality="1"', True),
        ('minCardinality="1", maxCardinality="2"', True),
        ('all_only="true", all_some="true"', True),
        ('cardinality="0"', False),
        ('maxCardinality="2"', False),
        ('all_only="true"', False),
    ],
)
def test_a_qualified_relationship_keeps_the_whole_that_it_implies(convert, qualifiers, is_part):
    said, _ = about(convert, f"relationship: part_of EX:2 {{{qualifiers}}}")
    assert ("subClassOf [onProperty ex#part_of; someValuesFrom EX_2; type Restriction]" in said) is is_part
    assert any("ardinality" in line or "allValuesFrom" in line for line in said)


@pytest.mark.parametrize("end", ["! the liver", "!liver", '{source="x"}', '{source="x"}! liver'])
def test_no_space_need_follow_an_id(convert, end):
    tags = f"is_a: EX:2{end}\nis_obsolete: true{end}\nreplaced_by: EX:3{end}\nalt_id: EX:4{end}"
    assert about(convert, tags) == (
        {"subClassOf EX_2", 'deprecated "true"^^boolean', "IAO_0100001 EX_3", 'hasAlternativeId "EX:4"'},
        [],
    )


@pytest.mark.parametrize(
    "line", ["is_a: EX:2 liver", "relationship: EX:2", 'relationship: part_of EX:2 {cardinality="some"}']
)
def test_a_logical_tag_of_the_wrong_shape_is_reported_and_not_guessed_at(convert, line):
    said, [warning] = about(convert, line)
    assert not said and "line 4" in warning


def test_the_stanzas_of_one_term_are_combined(convert):
    one = "[Term]\nid: EX:1\nnamespace: own\nintersection_of: EX:2\n"
    rest = "intersection_of: EX:3\n"
    whole, _ = convert(f"default-namespace: other\n{one}{rest}")
    assert (
        convert(f"default-namespace: other\n{one}[Term]\nid: EX:1\nintersection_of: EX:2\n{rest}")[0] == whole
    )
    assert any(line.startswith("EX_1 equivalentClass") for line in whole)


def test_a_typedef_becomes_property_axioms(convert):
    found, _ = convert(
        "ontology: ex\nidspace: MY http://example.org/\n[Typedef]\nid: r\nxref: OTHER:1\nxref: MY:rel\n"
        "intersection_of: a\nunion_of: b\ndisjoint_over: c\nis_anti_symmetric: true\n"
    )
    assert found >= {
        "rel subPropertyOf ex#a",
        "ex#b subPropertyOf rel",
        "rel disjoint_over ex#c",
        'rel IAO_0000427 "true"^^boolean',
    }


def test_an_alt_id_does_not_retire_a_live_term(convert):
    retired = {line.split()[0] for line in convert(OBO)[0] if " deprecated " in line}
    assert retired == {"EX_5", "EX_6"}


@pytest.mark.parametrize("typedef", ["", "[Typedef]\nid: part_of\nxref: OTHER:1\n"])
def test_part_of_keeps_its_name_unless_it_is_bfos(convert, typedef):
    found, _ = convert(f"[Term]\nid: EX:1\nrelationship: part_of EX:2\n{typedef}", "mine.obo")
    assert "EX_1 subClassOf [onProperty mine#part_of; someValuesFrom EX_2; type Restriction]" in found


def test_faulty_obo_lines_are_reported_and_the_rest_loads(convert):
    found, converted = convert("[Term]\nid: EX:a|b\nstray words\nsynonym: bare\nname: kept\n")
    assert {'EX_a%7Cb label "kept"', 'EX_a%7Cb hasRelatedSynonym "bare"'} <= found
    assert len(converted.warnings) == 3
    assert "line 3: 'stray words'" in converted.warnings[0]


def test_obo_graphs_become_owl(convert):
    assert convert(GRAPHS)[0] == {
        "ex.owl type Ontology",
        "EX_1 type Class",
        'EX_1 label "abdomen"',
        'EX_1 hasBroadSynonym "tummy"',
        "EX_1 subClassOf EX_2",
        "EX_1 subClassOf [onProperty BFO_0000050; someValuesFrom EX_3; type Restriction]",
    }


@pytest.mark.parametrize("syntax", ["RDF_XML", "TURTLE", "N_TRIPLES", "N_QUADS", "TRIG", "N3", "JSON_LD"])
def test_every_rdf_syntax_is_known_by_its_content_and_graphs_are_merged(convert, syntax):
    syntax = getattr(RdfFormat, syntax)
    prefix, triples = TURTLE.split("\n", 1)
    trig = f"{prefix} ex:g {{ {triples} }}" if syntax.supports_datasets else TURTLE
    found, converted = convert(serialize(parse(trig, RdfFormat.TRIG), format=syntax), "misnamed.owl")
    assert found == {'a label "Niere"@de', r'a label "two\nlines"', 'a p [q "1"^^integer]'}
    assert converted.warnings == []


@pytest.mark.parametrize(
    "content", [TURTLE, XML % "<ex:p/>", '{"@context": {"ex": "http://example.org/"}, "ex:p": 1}']
)
def test_declared_prefixes_are_returned(convert, content):
    assert convert(content)[1].prefixes["ex"] == "http://example.org/"


@pytest.mark.parametrize("content", [OBO, GRAPHS, TURTLE, XML % "<ex:label>two\nlines</ex:label>"])
def test_gzip_bom_and_crlf_change_nothing(convert, content):
    saved = gzip.compress(content.replace("\n", "\r\n").encode("utf-8-sig"))
    assert convert(saved) == convert(content)


def test_xml_may_declare_latin_1_and_entities(convert):
    prolog = """ encoding="ISO-8859-1"?><!DOCTYPE rdf:RDF [<!ENTITY ex 'http://example.org/'>]>"""
    content = (XML % '<ex:label>é</ex:label><ex:p rdf:resource="&ex;b"/>').replace("?>", prolog)
    assert convert(content.encode("latin-1"))[0] == {'a label "é"', "a p b"}


@pytest.mark.parametrize(
    "content",
    [
        XML % '<ex:l xml:lang="lab.example">x</ex:l><ex:l xml:lang="en_GB">y</ex:l>'
        '<ex:p rdf:resource="http://example.org/b c"/><ex:p rdf:resource="http://example.org:port/"/>',
        '<http://example.org/a> <http://example.org/l> "x"@lab.example, "y"@en_GB ;\n'
        "<http://example.org/p> <http://example.org/b c>, <http://example.org:port/> .",
        '{"@context": {"@vocab": "http://example.org/"}, "@id": "http://example.org/a", "l": ['
        '{"@value": "x", "@language": "lab.example"}, {"@value": "y", "@language": "en_GB"}], '
        '"p": [{"@id": "http://example.org/b c"}, {"@id": "http://example.org:port/"}]}',
    ],
)
def test_bad_iris_and_language_tags_are_mended_or_dropped(convert, content):
    found, converted = convert(content)
    assert found == {'a l "x"', 'a l "y"@en-gb', "a p b%20c"}
    assert len(converted.warnings) == 4
    assert "lab.example" in converted.warnings[0]


def test_mending_leaves_strings_alone_wherever_the_pieces_end(convert, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 7)
    found, _ = convert('<a> <l> "@a_b, c", """1\n"x"@a_b .\n2""", "y"@en_GB. # it\'s\n<a> <l> "z"@de.')
    assert found == {'a l "@a_b, c"', r'a l "1\n\"x\"@a_b .\n2"', 'a l "y"@en-gb', 'a l "z"@de'}


def test_a_prefixed_name_that_makes_no_iri_is_left_out(convert):
    assert convert("@prefix ex: <http://example.org/> . ex:a ex:p ex:b\U000e0001, ex:c .")[0] == {"a p c"}


def test_warnings_are_bounded(convert):
    found, converted = convert("".join(f"<http://e.org/a {n}> <p> 'x'@a_{n}_ .\n" for n in range(100)))
    assert len(found) == 100
    assert len(converted.warnings) == 21
    assert converted.warnings[-1].endswith("180 more faults.")


LONG_OBO = "".join(f"[Term]\nid: EX:{n}\nname: term {n}\nis_a: EX:{n + 1}\n\n" for n in range(500))
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
BALLOON = XML.replace("?>", f'?><!DOCTYPE rdf:RDF [<!ENTITY e0 "balloon">{ENTITIES}]>')
REFUSED = {
    "the file is empty": " \n",
    "line 1: this is a web page": "<!DOCTYPE html>\n<title>502</title>",
    "line 2: this is a web page": '<?xml version="1.0"?>\n<html xmlns="http://www.w3.org/1999/xhtml"/>',
    "line 1: this is OWL/XML": '<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>',
    "line 2: this is OWL functional syntax": "# mine\nPrefix(:=<http://example.org/>)",
    "line 1: this is OWL Manchester syntax": "Prefix: : <http://example.org/>",
    "line 1: this looks like a table": "id,tissue type\n1,liver\n",
    "this looks like a table": '"id"\t"tissue"\r\n',
    "XML, but not RDF/XML": '<?xml version="1.0"?><Error/>',
    "no [Term] stanza": "Error: try later\n",
    "holds no triples": '{"message": "Not Found"}',
    "@context is remote": '{"@context": "http://127.0.0.1:9/context", "name": "x"}',
    "line 12: this is not UTF-8": OBO.encode("latin-1"),
    "line 1: this is not UTF-8": OBO.encode("utf-16"),
    "gzip data is cut short": gzip.compress(OBO.encode())[:-20],
    "line 14: the file ends in the middle of a line": OBO[: OBO.index("ummy")],
    "line 1503: the file ends in the middle of a line": LONG_OBO[: LONG_OBO.index("rm 300")].replace(
        "is_a: EX:1\n", "is_a: EX:499\n"
    ),
    "line 5: the XML is cut short": XML[: XML.index("</rdf:Desc")] % "<ex:p/>",
    "the JSON is cut short": GRAPHS[:-10],
    "line 3: it can't be read as Turtle": TURTLE[:-8],
    "line 4: it can't be read as RDF/XML": XML % "stray<ex:p/>",
    "line 4: bad XML: mismatched tag": XML % "<ex:p></ex:q>",
    "$.graphs[0].nodes[0]": '{"graphs": [{"nodes": [{"lbl": "x"}]}]}',
    "line 3: this [Term] has no id": "[Term]\nid: EX:1\n[Term]\nname: x\n",
    "line 4: this is a second id": "[Term]\nid: EX:1\n\nid: EX:2\n",
    "nested too deeply": '{"http://e.org/p":' * 20_000 + "1" + "}" * 20_000,
    "it is nested too deeply": "<a> <p> " + "<<( <a> <p> " * 100_000 + "1" + ")>>" * 100_000 + ".",
    "nested over 5,000 deep": XML % ("<ex:p><ex:C>" * 3000),
    "expands to more memory": BALLOON % "<ex:p/>",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(convert, cause):
    with pytest.raises(InvalidFile, match=rf"bad\.owl.*{re.escape(cause)}"):
        convert(REFUSED[cause], "bad.owl")


def test_progress_adds_up_to_the_whole_file(convert):
    amounts = []

    @contextmanager
    def display(description, total):
        yield amounts.append
        assert sum(amounts) == total

    with shown_by(display):
        convert(gzip.compress(OBO.encode()))
    assert amounts


def damaged(content):
    """The content with a few stretches replaced by what has meaning in some syntax."""
    pieces = st.sampled_from([*'"\\{}[]<>!#%:,=@_ \n\t\0', "null", "http://", "&e;"]) | st.text(max_size=3)
    edits = st.tuples(st.sampled_from(range(len(content))), st.integers(0, 6), pieces)

    def apply(changes):
        result = content
        for start, length, piece in changes:
            result = result[:start] + piece + result[start + length :]
        return result

    return st.lists(edits, min_size=1, max_size=5).map(apply)


@settings(max_examples=200)
@given(damaged(OBO) | damaged(GRAPHS))
def test_damaged_obo_gives_strict_triples_or_a_refusal(tmp_path, content):
    (tmp_path / "file").write_bytes(content.encode())
    with suppress(InvalidFile):
        to_ntriples(tmp_path / "file", tmp_path / "out.nt")
        assert list(parse(path=tmp_path / "out.nt"))


@settings(max_examples=20)
@given(damaged(TURTLE) | damaged(XML % '<ex:l xml:lang="en">x</ex:l>') | st.binary())
def test_damaged_rdf_gives_strict_triples_or_a_refusal(convert, content):
    try:
        assert convert(content)[0]
    except InvalidFile as error:
        assert "the parser failed" not in str(error)


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from('"\\{}![]\n'), min_size=1))
def test_any_definition_that_fastobo_writes_comes_back(tmp_path_factory, definition):
    source, target = (tmp_path_factory.getbasetemp() / name for name in ("definition.obo", "definition.nt"))
    source.write_text(f"[Term]\nid: EX:1\n{fastobo.term.DefClause(definition)}\n", encoding="utf-8")
    to_ntriples(source, target)
    assert [q.object.value for q in parse(path=target) if "IAO_0000115" in q.predicate.value] == [definition]


def test_the_three_forms_of_one_release_agree(data, convert):
    obo, owl, graphs = (
        convert((data / f"ontologies/so.{form}.gz").read_bytes())[0] for form in ("obo", "owl", "json")
    )
    assert obo - owl == set()
    assert all(re.match(r"\S+ (type AnnotationProperty|label )", line) for line in owl - obo)
    core = re.compile(r"SO_\d+ (type|label|IAO_\d+|has\w+|subClassOf|equivalentClass|deprecated|consider) ")
    assert set(filter(core.match, obo)) == set(filter(core.match, owl)) == set(filter(core.match, graphs))
    assert sum("Synonym " in line for line in filter(core.match, obo)) > 4000


def test_names_and_parents_are_those_that_fastobo_reads(data, convert):
    content = gzip.decompress((data / "ontologies/pato.obo.gz").read_bytes())
    expected = set()
    for frame in fastobo.loads(content.decode()):
        if isinstance(frame, fastobo.term.TermFrame):
            for clause in frame:
                subject = str(frame.id).replace(":", "_")
                if clause.raw_tag() == "name":
                    expected.add(f'{subject} label "{clause.name}"')
                elif clause.raw_tag() == "is_a":
                    expected.add(f"{subject} subClassOf {str(clause.term).replace(':', '_')}")
                elif clause.raw_tag() == "synonym":
                    expected.add(
                        f'{subject} has{clause.synonym.scope.title()}Synonym "{clause.synonym.desc}"'
                    )
    kept = re.compile(r"PATO_\d+ (label|has\w+Synonym|subClassOf) [^[]")
    assert set(filter(kept.match, convert(content)[0])) == expected


def test_every_real_ontology_converts_cleanly(data, tmp_path):
    for source in sorted((data / "ontologies").iterdir()):
        assert to_ntriples(source, tmp_path / "out.nt").warnings == []
        assert sum(1 for _ in parse(path=tmp_path / "out.nt")) > 1000


@pytest.mark.parametrize("name", ["uberon", "doid", "cl", "pato", "hp"])
def test_the_demo_says_only_what_its_source_does(data, name):
    def terms(content):
        stanzas = (stanza.split("\n\n")[0] for stanza in content.split("[Term]\nid: ")[1:])
        return {stanza.split()[0]: stanza for stanza in stanzas}

    def above(term, tags):
        parents = re.findall(rf"^(?:{tags}) (\S+)(?!.*gci_)", real.get(term, ""), re.MULTILINE)
        return set(parents).union(*(above(parent, tags) for parent in parents))

    real = terms(gzip.decompress((data / f"ontologies/{name}.obo.gz").read_bytes()).decode())
    for term, stanza in terms((ONTOLOGIES / "demo" / f"{name}.obo").read_text(encoding="utf-8")).items():
        facts = re.compile(
            r'^(?:name: .*|synonym: ".*?" \w+|is_obsolete: true|replaced_by: \S+)', re.MULTILINE
        )
        assert set(facts.findall(stanza)) <= set(facts.findall(real[term]))
        assert set(re.findall(r"is_a: (\S+)", stanza)) <= above(term, "is_a:")
        assert set(re.findall(r"part_of (\S+)", stanza)) <= above(term, "is_a:|relationship: part_of")
