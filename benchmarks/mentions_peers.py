"""Runs in the peers' environment: TOOL FOLDER. Prints its times, and its mentions in the first set of texts."""

import json
import sys
import time
import warnings
from pathlib import Path

ROOT = "HP:0000118"


def fasthpocr(folder):
    from FastHPOCR.HPOAnnotator import HPOAnnotator
    from FastHPOCR.IndexHPO import IndexHPO

    index = folder / "fasthpocr"
    if not (index / "seconds").exists():
        index.mkdir(exist_ok=True)
        start = time.process_time()
        IndexHPO(str(folder / "hp.obo"), str(index)).index()
        (index / "seconds").write_text(str(time.process_time() - start))
    annotator = HPOAnnotator(str(index / "hp.index"))

    def find(text):
        return [
            (each.getStartOffset(), each.getEndOffset(), each.getHPOUri())
            for each in annotator.annotate(text)
        ]

    return find, float((index / "seconds").read_text())


def gilda(folder):
    import pronto
    from gilda import Grounder, Term
    from gilda.ner import annotate
    from gilda.process import normalize

    phenotypes = pronto.Ontology(str(folder / "hp.obo"))[ROOT].subclasses()
    names = [(t, name) for t in phenotypes for name in (t.name, *(each.description for each in t.synonyms))]
    start = time.perf_counter()
    grounder = Grounder(
        [
            Term(normalize(n), n, "HP", t.id, t.name, "name" if n == t.name else "synonym", "hp")
            for t, n in names
        ]
    )
    grounder.adeft_disambiguators, grounder.gilda_disambiguators = {}, {}  # Its models would be downloaded.

    def find(text):
        return [(each.start, each.end, each.matches[0].term.id) for each in annotate(text, grounder=grounder)]

    return find, time.perf_counter() - start


def oak(folder):
    from oaklib import get_adapter

    adapter = get_adapter(f"simpleobo:{folder / 'hp.obo'}")
    start = time.perf_counter()
    list(adapter.annotate_text("fever"))

    def find(text):
        return [
            (each.subject_start - 1, each.subject_end, each.object_id) for each in adapter.annotate_text(text)
        ]

    return find, time.perf_counter() - start


def main(tool, folder):
    warnings.simplefilter("ignore")
    find, indexing = {"FastHPOCR": fasthpocr, "Gilda": gilda, "OAK": oak}[tool](folder)
    find("fever")
    speeds, mentions = [], None
    for texts in json.loads((folder / f"texts-{tool}.json").read_text()):
        start = time.perf_counter()
        found = [find(text) for text in texts]
        speeds.append(sum(map(len, texts)) / (time.perf_counter() - start))
        mentions = mentions or found
    print(json.dumps({"indexing": indexing, "speeds": speeds, "mentions": mentions}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
