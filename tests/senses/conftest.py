import json

import pytest

THRUSHES = """
[Term]
id: EX:thing
name: entity

[Term]
id: EX:bird
name: bird
is_a: EX:thing

[Term]
id: EX:songbird
name: songbird
def: "A small bird that sings and builds nests in trees." []
is_a: EX:bird

[Term]
id: EX:thrush
name: thrush nightingale
def: "A brown songbird that migrates in autumn and sings at night." []
synonym: "thrush" EXACT []
is_a: EX:songbird

[Term]
id: EX:swallow
name: swallow
is_a: EX:songbird

[Term]
id: EX:disease
name: disease
is_a: EX:thing

[Term]
id: EX:mouth
name: mouth disease
is_a: EX:disease

[Term]
id: EX:candidiasis
name: oral candidiasis
def: "A fungal infection that leaves white patches on the tongue." []
synonym: "thrush" EXACT []
is_a: EX:mouth

[Term]
id: EX:ulcer
name: oral ulcer
is_a: EX:mouth
"""
BIRDS = ["nest", "feathers", "song", "forest", "eggs", "wings"]
MOUTHS = ["tongue", "infant", "fungus", "patches", "antibiotics", "gums"]


def sentence(words, number, term):
    first, second = words[number % 6], words[(number + 1 + number // 6) % 6]
    return f"The thrush was noted with {first} and {second}{f', beside a {term}' * (number % 3 == 0)}."


@pytest.fixture
def thrushes(graph, write):
    """The paper's example: `thrush` is a songbird or oral candidiasis."""
    graph.load_ontology(write("ex.obo", THRUSHES))
    return graph


@pytest.fixture
def corpus(write):
    pairs = [("thrush", "swallow")] * 2 + [("candidiasis", "ulcer")] * 2 + [("disease", "thing")] * 4
    return write(
        "c.tsv", "document\tterms\n" + "".join(f"{n}\tEX:{a}|EX:{b}\n" for n, (a, b) in enumerate(pairs))
    )


@pytest.fixture
def rows():
    """Occurrences of `thrush`, true where it is the bird. A third of them name another term."""
    return [
        {"context": sentence(words, n, term), "start": 4, "end": 10, "term": "EX:thrush", "label": label}
        | {"doc_id": f"{term} {n}", "journal": journal, "year": year}
        for words, term, label, journal, year in [
            (BIRDS, "swallow", True, "Birds", 1975),
            (MOUTHS, "oral ulcer", False, "Dentistry", 2005),
        ]
        for n in range(15)
    ]


@pytest.fixture
def jsonl(write):
    return lambda rows, name="uses.jsonl": write(name, "\n".join(map(json.dumps, rows)))


@pytest.fixture
def without_model(monkeypatch, tmp_path):
    """List it before `graph`."""
    monkeypatch.setenv("KGREC_SENTENCE_MODEL", str(tmp_path))
