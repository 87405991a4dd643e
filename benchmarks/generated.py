"""Made-up records and terms in any quantity, the same on every run.

    python benchmarks/generated.py RECORDS

Each study follows the pattern of a random GEO study: its size, its filled fields, and how its values go together.
It has its own ID and titles, and some of its values are new, or come from other studies or the made-up ontology.
"""

import csv
import gzip
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import count, islice
from pathlib import Path
from random import Random

from measure import BUILD, DATA

TERMS = 250_000
_NEW, _BORROWED, _RETITLED = 0.15, 0.1, 0.25  # Shares of a study's values, and of the words in its titles.
_CLOSED = {"assay", "sex", "ethnicity"}
_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
_KINDS = ("disease", "syndrome", "carcinoma", "deficiency", "infection", "dysplasia", "fever", "disorder")
_TOKENS = re.compile(r"([A-Za-z]{3,}|[0-9]{3,})")


def word(number: int) -> str:
    """A different one for each number below 24 million."""
    return "".join(_SYLLABLES[number * 7_919 // 70**place % 70] for place in range(4))


def label(term: int) -> str:
    return f"{word(term)} {word(term // 40)} {_KINDS[term % 8]}"


def records(seed: int = 0) -> Iterator[list[str]]:
    """The header, and then rows without end."""
    with gzip.open(DATA / "records/geo_human.tsv.gz", "rt", encoding="utf-8") as file:
        header, *rows = csv.reader(file, dialect="excel-tab")
    yield header
    studies, used, random = defaultdict(list), defaultdict(list), Random(seed)
    for row in rows:
        studies[row[1]].append(row)
    patterns = list(studies.values())

    def value(field: str, text: str) -> str:
        draw = random.random()
        if not text or field in _CLOSED:
            return text
        if draw < _NEW:
            new = f"{word(random.randrange(10**6))} {text.split()[-1]}"
            text = label(random.randrange(TERMS)) if field == "disease" else new
        elif draw < _NEW + _BORROWED and used[field]:
            text = random.choice(used[field])
        used[field].append(text)
        return text

    def token(text: str) -> str:
        if text.isdigit():
            return str(random.randrange(10 ** len(text)))
        return word(random.randrange(10**5)) if random.random() < _RETITLED else text

    for study in count():
        own_value, own_token = cache(value), cache(token)
        for number, row in enumerate(random.choice(patterns)):
            parts = _TOKENS.split(row[3])
            parts[1::2] = map(own_token, parts[1::2])
            name = f"P{seed}-{study}"
            yield [f"{name}-{number}", name, row[2], "".join(parts), *map(own_value, header[4:], row[4:])]


def records_file(size: int) -> Path:
    if not (path := BUILD / f"generated-{size}.tsv").exists():
        BUILD.mkdir(parents=True, exist_ok=True)
        with (draft := path.with_suffix(".part")).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, dialect="excel-tab").writerows(islice(records(), size + 1))
        draft.rename(path)
    return path


def ontology_file() -> Path:
    """A tree with five children to a term. Each term has a synonym, and one in five has a second parent."""
    BUILD.mkdir(parents=True, exist_ok=True)
    with (path := BUILD / "made.obo").open("w") as file:
        file.write("ontology: made\n")
        for term in range(TERMS):
            parents = {(term - 1) // 5, *([term // 9] if term % 5 == 0 else [])} if term else ()
            file.write(f"\n[Term]\nid: MADE:{term:07}\nname: {label(term)}\n")
            file.write(f'synonym: "{_KINDS[term % 8]} of {word(TERMS + term)}" EXACT []\n')
            file.writelines(f"is_a: MADE:{parent:07}\n" for parent in sorted(parents))
    return path


if __name__ == "__main__":
    print(records_file(int(sys.argv[1])))
