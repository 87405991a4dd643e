"""Runs in the peers' environment: TOOL FOLDER. Prints its times, and its mentions in the first set of texts."""

import json
import sys
import time
import warnings
from pathlib import Path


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
    from gilda import Grounder, Term
    from gilda.ner import annotate
    from gilda.process import normalize

    names = json.loads((folder / "names.json").read_text())
    start = time.perf_counter()
    grounder = Grounder(
        [
            Term(
                normalize(name),
                name,
                id.partition(":")[0],
                id,
                label,
                "name" if name == label else "synonym",
                "obo",
            )
            for id, label, name in names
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
    for texts in json.loads((folder / "texts.json").read_text()):
        start = time.perf_counter()
        found = [find(text) for text in texts]
        speeds.append(sum(map(len, texts)) / (time.perf_counter() - start))
        mentions = mentions or found
    print(json.dumps({"indexing": indexing, "speeds": speeds, "mentions": mentions}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
