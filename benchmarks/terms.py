"""Times search, ancestors and Lin similarity in process, beside OAK and pronto, on the same seeded inputs.

Searches are names cut at a random place, one in five with two letters swapped. Each input is asked once.
"""

import gzip
import json
from random import Random
from statistics import fmean

from measure import BUILD, DATA, header, latencies, peer, percentile, row, shown

from kgrec import KnowledgeGraph, Scope


def typed(random: Random, name: str) -> str:
    text = name[: random.randint(min(3, len(name)), len(name))]
    if len(text) > 5 and random.random() < 0.2:
        at = random.randrange(1, len(text) - 1)
        return text[:at] + text[at + 1] + text[at] + text[at + 2 :]
    return text


def compare(name: str, title: str, hierarchy: bool) -> None:
    file, random = BUILD / f"{name}.obo", Random(1)
    with gzip.open(DATA / f"ontologies/{name}.obo.gz", "rt", encoding="utf-8") as lines:
        file.write_text("".join(line for line in lines if not line.startswith("import:")), "utf-8")
    with KnowledgeGraph(BUILD / f"{name}-terms") as graph:
        graph.load_ontology(file)
        terms = graph.terms
        own = random.sample(terms.mask(Scope((name,))).nonzero()[0].tolist(), 6_000)
        ids = [terms.prefixes.compress(terms.iris[number]) for number in own]
        inputs = {
            "search": [typed(random, terms.entry(number).names[0].text) for number in own[:2_000]],
            "ancestors": ids[:2_000] * hierarchy,
            "similarity": list(zip(ids[2_000:4_000], ids[4_000:], strict=True)) * hierarchy,
        }
        ours = {
            "ancestors": latencies(terms.ancestors, inputs["ancestors"]),
            "similarity": latencies(lambda pair: terms.similarity(pair[:1], pair[1:]), inputs["similarity"]),
            "search": latencies(terms.search, inputs["search"]),
        }
    (BUILD / "terms.json").write_text(json.dumps(inputs))
    peers = peer("terms_peers.py", file, BUILD / "terms.json")
    for task, seconds in ours.items():
        if seconds:
            others = {system: found[task] for system, found in peers.items() if task in found}
            row(
                f"{task.capitalize()}, {title}",
                shown(fmean(seconds)),
                shown(percentile(seconds, 95)),
                "; ".join(f"{system} {shown(mean)}" for system, mean in others.items()),
                f"{min(others.values()) / fmean(seconds):,.1f}×" if others else "",
            )


if __name__ == "__main__":
    BUILD.mkdir(parents=True, exist_ok=True)
    header("Task", "Mean", "95th percentile", "Peers' means", "Against the fastest")
    compare("go", "GO", hierarchy=True)
    compare("mondo_converted", "MONDO", hierarchy=False)
