"""How long each method of `disambiguate` takes, and `mentions` on an article, with labels and corpora loaded."""

import gzip
import json
import random
from functools import partial

from measure import DATA, header, latencies, percentile, row, shown, timed
from senses_data import SENSES, loaded

from kgrec import ReadOptions, Scope, SenseMethod, SenseOptions
from kgrec.evaluate.senses import PAPER
from kgrec.formats.senses import read_examples

with loaded() as graph:
    graph.prepare()
    examples, _ = read_examples(SENSES, ReadOptions(), graph.terms.iri)
    nuclei = [each for each in examples if each.word == "nucleus"]
    random.Random(0).shuffle(nuclei)

    def ask(method, options, use):
        graph.disambiguate(use.context, use.start, use.end, [use.term], method, use.document, options)

    header("`disambiguate`, on 40 uses of `nucleus`", "First call", "Median", "95th percentile")
    for at, (name, variant) in enumerate({"AUTO": (SenseMethod.AUTO, SenseOptions()), **PAPER}.items()):
        first, *rest = latencies(partial(ask, *variant), nuclei[41 * at : 41 * at + 41])
        row(name, *map(shown, (first, percentile(rest, 50), percentile(rest, 95))))

    with gzip.open(DATA / "mentions" / "craft.jsonl.gz") as lines:
        articles = [json.loads(line)["text"] for line in lines][:21]
    mentions = partial(graph.mentions, scope=Scope(ontologies=("go",)))
    first, rest = timed(partial(mentions, articles[0])), latencies(mentions, articles[1:])
    row(
        "`mentions` on GO, 20 full articles", *map(shown, (first, percentile(rest, 50), percentile(rest, 95)))
    )
