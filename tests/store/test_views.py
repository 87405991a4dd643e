"""After any writes, restarts and damage to the cache, the views say what the store says."""

import shutil
import tempfile
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from kgrec import Binding, Field, FieldValue, KnowledgeGraph, ReadOptions, Template
from kgrec.model.curation import Verdict
from kgrec.model.errors import InvalidInput, NotFound
from kgrec.store.sparql import query

IDS = st.sampled_from(["a", "b", "c/d", "é"])
TEXTS = st.sampled_from(["liver", "Liver ", "lung", "skin", "n/a"])
VALUES = st.lists(
    st.builds(
        FieldValue,
        st.sampled_from(["tissue", "note"]),
        TEXTS,
        st.sampled_from([None, None, "EX:1"]),
        st.just(()),
    ),
    max_size=3,
)
RELEASES = [
    "[Term]\nid: EX:1\nname: liver\n\n[Term]\nid: EX:2\nname: lung\n",
    "[Term]\nid: EX:2\nname: skin\nalt_id: EX:1\n",
]
TEMPLATE = Template("t", (Field("tissue", multiple=True), Field("note", multiple=True)))


def records(graph):
    return graph.records.page("t", first=1000).records


class Views(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.graph = KnowledgeGraph(self.folder / "store")
        self.graph.templates.save(TEMPLATE)
        self.expected = {}

    def teardown(self):
        self.graph.close()
        shutil.rmtree(self.folder)

    @rule(id=IDS, values=VALUES, study=st.sampled_from([None, "s 1"]))
    def save(self, id, values, study):
        self.graph.records.save("t", values, id, study)
        self.expected[id] = {
            name: [v.value for v in values if v.field == name] for name in ("tissue", "note")
        }

    @rule(id=IDS)
    def delete(self, id):
        self.graph.records.delete("t", id)
        self.expected.pop(id, None)

    @rule(rows=st.dictionaries(IDS, TEXTS, min_size=1), bound=st.booleans())
    def load_records(self, rows, bound):
        file = self.folder / "rows.csv"
        file.write_text("id,tissue\n" + "".join(f"{id},{text}\n" for id, text in rows.items()), "utf-8")
        self.graph.load_records(
            file, "t", ReadOptions(id_column="id"), {"tissue": Binding(("ex",) * bound)}, global_ids=True
        )
        for id, text in rows.items():
            self.expected.setdefault(id, {"note": []})["tissue"] = [text]

    @rule(release=st.sampled_from(RELEASES))
    def load_ontology(self, release):
        (self.folder / "ex.obo").write_text(f"format-version: 1.4\nontology: ex\n\n{release}")
        self.graph.load_ontology(self.folder / "ex.obo")

    @rule(field=st.sampled_from(["tissue", "note"]), bound=st.booleans())
    def bind(self, field, bound):
        self.graph.templates.bind("t", {field: Binding(("ex",) * bound)})

    @rule(text=TEXTS, term=st.sampled_from([None, "EX:2"]), verdict=st.sampled_from(list(Verdict)))
    def curate(self, text, term, verdict):
        with suppress(InvalidInput, NotFound):  # Its ontology is not loaded, or it rejects no term.
            self.graph.curate(text, term, verdict)

    @rule(harm=st.sampled_from(["none", "delete", "flip", "truncate"]))
    def restart(self, harm):
        before = (
            records(self.graph),
            self.graph.templates.all(),
            self.graph.ontologies.all(),
            self.graph.revision,
        )
        self.graph.close()
        for file in filter(Path.is_file, list((self.folder / "store" / "cache").rglob("*"))):
            content = file.read_bytes()
            if harm == "delete":
                file.unlink()
            elif harm != "none":
                file.write_bytes(content[:-9] + (bytes([content[-9] ^ 1]) + content[-8:]) * (harm == "flip"))
        self.graph = graph = KnowledgeGraph(self.folder / "store")
        assert (records(graph), graph.templates.all(), graph.ontologies.all(), graph.revision) == before

    @invariant()
    def records_are_as_written(self):
        found = {
            record.id: {
                name: [v.value for v in record.values if v.field == name] for name in ("tissue", "note")
            }
            for record in records(self.graph)
        }
        assert found == self.expected

    @invariant()
    def counts_and_links_equal_the_stores(self):
        table, iris, linker = self.graph.tables.get("t"), self.graph.journal.iris, self.graph.linker()
        used = [value for value, uses in zip(table.values, table.uses, strict=True) if uses]
        assert used == [linker.relinked("t", table.template.field(v.field), v) for v in used]
        nodes = self.graph.store.select("SELECT ?v { GRAPH ?g { ?v <urn:kgrec:ofField> ?f } }")
        assert len(list(nodes)) == len(used)
        rows = self.graph.store.select(
            query("majority", template=iris.template("t"), field=iris.field("t", "tissue"))
        )
        pools = (
            {v.pool for v, _ in table.placed(row) if v.field == "tissue" and v.pool}
            for row in table.rows.values()
        )
        assert {pool: int(count) for pool, count in rows} == Counter(pool for each in pools for pool in each)


TestViews = Views.TestCase
TestViews.settings = settings(max_examples=12, stateful_step_count=20, phases=[Phase.generate])


def test_concurrent_writers_and_loads_lose_nothing(store, write):
    with KnowledgeGraph(store) as graph:
        graph.templates.save(Template("t", (Field("tissue", Binding(("ex",))),)))

        def save(writer):
            for n in range(40):
                graph.records.save("t", [FieldValue("tissue", "liver")], f"{writer}-{n}")
                graph.records.save("t", [FieldValue("tissue", f"own {writer} {n}")], "shared")

        writers = [threading.Thread(target=save, args=(n,)) for n in range(4)]
        for writer in writers:
            writer.start()
        for n in range(3):
            graph.load_ontology(write("ex.obo", f"ontology: ex\n\n{RELEASES[n % 2]}"))
            graph.load_records(
                write("rows.csv", f"id,tissue\nloaded{n},liver\n"), "t", ReadOptions(id_column="id")
            )
        for writer in writers:
            writer.join()
        before = records(graph)
        assert len(before) == 164
        assert sum(bool(record.values[0].term) for record in before) == 163
        assert len(graph.sparql("SELECT ?text { ?value rdf:value ?text }").rows()) == 2
    shutil.rmtree(store / "cache")
    with KnowledgeGraph(store) as graph:
        assert records(graph) == before


def test_many_changes_are_cached_on_closing_and_not_replayed(store):
    with KnowledgeGraph(store) as graph:
        graph.templates.save(TEMPLATE)
        for n in range(250):
            graph.records.save("t", [FieldValue("note", str(n))], str(n % 10))
        before = records(graph)
    with KnowledgeGraph(store) as graph:
        assert records(graph) == before
        assert graph.tables.get("t").base == len(graph.tables.get("t").ids) == 10
