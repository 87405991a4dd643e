"""The peers' side of terms.py: mean seconds a call, after one call to warm up, for at most three seconds a task.

Neither peer's Lin similarity runs on an OBO file without a corpus, so it is computed from their ancestors and
descendants, with the same two caches that kgrec has.
"""

import json
import sys
import time
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice
from math import log
from pathlib import Path
from typing import Any

import pronto
from oaklib import get_adapter
from oaklib.datamodels.search import SearchConfiguration
from oaklib.datamodels.search_datamodel import SearchProperty, SearchTermSyntax
from oaklib.datamodels.vocabulary import IS_A
from oaklib.implementations import ProntoImplementation
from oaklib.resource import OntologyResource

Walk = Callable[[str], Iterable[str]]
AS_YOU_TYPE = SearchConfiguration(
    syntax=SearchTermSyntax.STARTS_WITH, properties=[SearchProperty.LABEL, SearchProperty.ALIAS]
)


def mean(work: Callable[[Any], object], inputs: list[Any]) -> float:
    work(inputs[-1])
    start, done = time.perf_counter(), 0
    while done < len(inputs) - 1 and time.perf_counter() - start < 3:
        work(inputs[done])
        done += 1
    return (time.perf_counter() - start) / done


def lin(ancestors: Walk, descendants: Walk, total: int) -> Callable[[list[str]], float]:
    content = cache(lambda id: log(total / len(set(descendants(id)))))
    lineage = cache(lambda id: frozenset(ancestors(id)))

    def similarity(pair: list[str]) -> float:
        shared = max(map(content, lineage(pair[0]) & lineage(pair[1])), default=0)
        return shared and 2 * shared / sum(map(content, pair))

    return similarity


def oak(adapter: Any) -> dict[str, Callable[[Any], object]]:
    def up(id: str) -> list[str]:
        return list(adapter.ancestors(id, [IS_A]))

    return {
        "search": lambda text: list(islice(adapter.basic_search(text, AS_YOU_TYPE), 10)),
        "ancestors": up,
        "similarity": lin(up, lambda id: adapter.descendants(id, [IS_A]), len(list(adapter.entities()))),
    }


def systems(file: str) -> Iterable[tuple[str, dict[str, Callable[[Any], object]]]]:
    yield "OAK simpleobo", oak(get_adapter(f"simpleobo:{file}"))
    try:
        ontology = pronto.Ontology(file, import_depth=0)
    except (SyntaxError, KeyError, ValueError):  # It refuses some real files.
        return

    def up(id: str) -> list[str]:
        return [term.id for term in ontology.get_term(id).superclasses()]

    def down(id: str) -> frozenset[str]:
        return ontology.get_term(id).subclasses().to_set().ids

    yield "pronto", {"ancestors": up, "similarity": lin(up, down, len(ontology.terms()))}
    yield "OAK pronto", oak(ProntoImplementation(OntologyResource(), wrapped_ontology=ontology))


if __name__ == "__main__":
    inputs = json.loads(Path(sys.argv[2]).read_text())
    print(
        json.dumps(
            {
                system: {task: mean(work, inputs[task]) for task, work in tasks.items() if inputs[task]}
                for system, tasks in systems(sys.argv[1])
            }
        )
    )
