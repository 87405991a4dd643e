"""Times text2term or OAK for annotate_speed.py, in the peers' environment."""

import json
import logging
import sys
import time
import warnings
from pathlib import Path


def text2term(names, _):
    from text2term.term import OntologyTerm
    from text2term.tfidf_mapper import TFIDFMapper

    terms = {
        id: OntologyTerm(id, {label}, synonyms=set(synonyms)) for id, (label, *synonyms) in names.items()
    }
    mapper = TFIDFMapper(terms)
    return lambda texts: mapper.map(texts, list(map(str, range(len(texts)))))


def oak(names, folder):
    from oaklib import get_adapter

    with (folder / "names.obo").open("w", encoding="utf-8") as file:
        for id, (label, *synonyms) in names.items():
            file.write(f"\n[Term]\nid: {id}\nname: {label}\n")
            file.writelines(
                f"synonym: {json.dumps(each, ensure_ascii=False)} EXACT []\n" for each in synonyms
            )
    adapter = get_adapter(f"simpleobo:{folder / 'names.obo'}")
    return lambda texts: [list(adapter.annotate_text(text)) for text in texts]


def main(tool, folder):
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    names, texts = json.loads((folder / "task.json").read_text())
    annotate = {"text2term": text2term, "OAK": oak}[tool](names, folder)
    if tool == "OAK":
        texts = texts[:: 1 + len(texts) // 300]

    def seconds(asked):
        start = time.process_time()
        annotate(asked)
        return time.process_time() - start

    seconds(["leaf"])
    overhead = min(seconds(["liver"]) for _ in range(2))  # text2term indexes the names again in each call.
    whole = seconds(texts)
    print(json.dumps([len(texts) / whole, len(texts) / (whole - overhead)]))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
