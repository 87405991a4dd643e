import pytest


@pytest.fixture
def load(graph, write):
    """Loads stanzas, written with `;` between their lines, as an ontology."""

    def load(*stanzas, name="ex", header=""):
        body = "".join("\n[Term]\nid: " + stanza.replace("; ", "\n") + "\n" for stanza in stanzas)
        return graph.load_ontology(
            write(f"{name}.obo", f"format-version: 1.4\nontology: {name}\n{header}\n{body}")
        )

    return load
