import json

import pytest

from kgrec import KnowledgeGraph

# A label, then its synonyms and its parent. EX:1 is the first.
TERMS = [
    "ear",
    "heart",
    "liver",
    "protease",
    "abscess",
    "acute lymphoblastic leukemia; EXACT ALL",
    "Wiskott-Aldrich syndrome; EXACT WAS",
    "loss of appetite",
    "appetite",
    "cough",
    "rash",
    "multiple sclerosis; EXACT MS; def A disease in which myelin is lost, with lesions and relapses in patients.",
    "mass spectrometry; EXACT MS; def A technique by which ions of peptides are measured.",
    "phenotypic abnormality",
    "ear anomaly; is_a 14",
    "aplastic nails; is_a 14",
    "hypoplastic nails; is_a 14",
    "hypoplastic teeth; is_a 14",
    "kidney hypoplasia; is_a 14",
    "type 2 diabetes; is_a 14",
    "Ménière's disease",
    "embryonic stem cell",
    "limb development",
    "bundle of His",
    "HER2",
    "in situ hybridization",
    "transforming growth factor beta",
    "anatomical system; BROAD system",
    "hand",
    "nucleus",
    "tumor",
    "testis",
    "absent speech; is_a 14",
    "basilar artery; RELATED BA",
    "gene expression",
    "regulation of gene expression",
    "negative regulation of gene expression",
    "gene expression noise",
    "fever",
    "embryo",
    "animal",
    "mammal; is_a 41",
    "carnivore; is_a 42",
    "lion; is_a 43",
    "sea lion; is_a 43",
    "Asiatic lion; is_a 44",
    "kidney",
    "hearing impairment; EXACT deafness; is_a 14",
    "profound hearing impairment; is_a 48",
    "absence fever; is_a 14",
    "Achilles tendonitis; is_a 14",
    "radioulnar synostosis; EXACT fused ulnar bone; is_a 14",
    "neoplasm of the pituitary gland; is_a 14",
    "long philtrum; is_a 14",
    "smooth philtrum; is_a 14",
    "preaxial polydactyly; EXACT axial extra digit; is_a 14",
    "postaxial polydactyly; is_a 14",
    "hair loss; is_a 14",
    "nevus; EXACT naevus; is_a 14",
    "numerous nevi; is_a 14",
    "abnormal ossicle; EXACT ossicular anomaly; is_a 14",
    "skin abnormality; is_a 14",
    "dermatosis; RELATED skin problem; is_a 14",
]


def stanza(number, source):
    label, *rest = source.split("; ")
    lines = ["[Term]", f"id: EX:{number}", f"name: {label}"]
    for kind, _, value in (each.partition(" ") for each in rest):
        tags = {"is_a": f"is_a: EX:{value}", "def": f'def: "{value}" []'}
        lines.append(tags.get(kind, f'synonym: "{value}" {kind} []'))
    return "\n".join(lines)


@pytest.fixture(scope="session")
def ontology(tmp_path_factory):
    path = tmp_path_factory.mktemp("mentions") / "ex.obo"
    path.write_text("\n\n".join(["ontology: ex", *(stanza(*each) for each in enumerate(TERMS, 1))]), "utf-8")
    return path


@pytest.fixture(scope="session")
def ex(ontology):
    """For tests that only read."""
    with KnowledgeGraph(ontology.with_name("store")) as graph:
        graph.load_ontology(ontology)
        yield graph


@pytest.fixture
def own(graph, ontology):
    graph.load_ontology(ontology)
    return graph


@pytest.fixture
def found():
    """Each mention's text with its term's label."""
    return lambda graph, text, **options: [
        (each.text, each.term and each.term.label) for each in graph.mentions(text, **options)
    ]


@pytest.fixture
def annotated(write):
    """Writes documents, each a text and the terms of the first uses of some phrases."""

    def annotated(*documents, name="notes.jsonl"):
        def annotation(text, phrase, id):
            return {"id": id, "spans": [[text.index(phrase), text.index(phrase) + len(phrase)]]}

        rows = (
            {
                "doc_id": f"d{n}",
                "text": text,
                "annotations": [annotation(text, *each) for each in marks.items()],
            }
            for n, (text, marks) in enumerate(documents)
        )
        return write(name, "".join(json.dumps(row) + "\n" for row in rows))

    return annotated
