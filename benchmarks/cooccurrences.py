"""How long `cooccurrences` takes on GO with 110,741 papers."""

import random
from functools import partial

from measure import header, latencies, percentile, row, shown
from senses_data import loaded

with loaded() as graph:
    graph.prepare()
    corpus = graph.corpora.get("go")
    used = [iri for iri, uses in zip(corpus.iris, corpus.direct.sum(axis=0), strict=True) if uses]
    asked = {
        "100 random terms that papers have": random.Random(0).sample(used, 100),
        "`nucleus`, 3 times": ["GO:0005634"] * 3,
        "`transport`, 3 times": ["GO:0006810"] * 3,
    }
    header("Co-occurrences on GO", "Inferred, median", "Inferred, 95th percentile", "Direct, median")
    for name, terms in asked.items():
        inferred, direct = (
            latencies(partial(graph.cooccurrences, corpus="go", inferred=each), terms)
            for each in (True, False)
        )
        row(name, *map(shown, (percentile(inferred, 50), percentile(inferred, 95), percentile(direct, 50))))
