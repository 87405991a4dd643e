"""Finding mentions: on HPO beside FastHPOCR, Gilda and OAK, on GO with disambiguation, and as the text grows.

The first run also builds FastHPOCR's index, which takes about a quarter of an hour.
"""

import gzip
import json
import statistics

from measure import DATA, KGREC, header, latencies, row, run_command, shown, timed
from mentions_sets import FILES, FOLDER, SCOPES, ask, opened

from kgrec import Scope
from kgrec.mentions.dictionary import Dictionary

PEERS = {"FastHPOCR": None, "Gilda": 8, "OAK": 2}  # How many articles the slower ones get.


def texts(corpus: str) -> list[str]:
    content = (DATA / "mentions" / FILES[corpus]).read_bytes()
    lines = (gzip.decompress(content) if corpus == "CRAFT" else content).splitlines()
    return [json.loads(line)["text"] for line in lines]


def beside_peers(abstracts: list[str], articles: list[str]) -> None:
    """kgrec remembers the words that it has met, so each set is timed twice."""
    header("Characters a second, on HPO", "Index", "67 articles", "Again", "22 abstracts", "Again")

    def report(tool: str, indexing: float, speeds: list[float]) -> None:
        row(tool, shown(indexing), *(f"{speed / 1e6:.2f}M" for speed in speeds))

    with opened("GSC+") as graph:
        indexing = timed(lambda: Dictionary.of(graph.terms))

        def find(text: str) -> object:
            return graph.mentions(text, SCOPES["GSC+"]["HP"], nested=True)

        find("fever")
        passes = (articles, articles, abstracts, abstracts * 10)
        report("kgrec", indexing, [sum(map(len, each)) / sum(latencies(find, each)) for each in passes])
        for tool, count in PEERS.items():
            passes = (articles[:count], articles[:count], abstracts, abstracts * (1 if count else 10))
            measured = ask(tool, graph, SCOPES["GSC+"]["HP"], *passes)
            report(tool, measured["indexing"], measured["speeds"])


def on_go(articles: list[str]) -> None:
    header("A full article, with disambiguation", "Median", "Slowest")
    for name, scope in (("GO", Scope(("go",))), ("GO, CL, UBERON and SO", None)):
        with opened("CRAFT") as graph:
            graph.mentions("nucleus", scope)
            seconds = latencies(lambda text, scope=scope: graph.mentions(text, scope), articles)
        row(name, shown(statistics.median(seconds)), shown(max(seconds)))


def growth(articles: list[str]) -> None:
    header("`kgrec mentions` on one text, with GO", "Time", "Peak memory")
    file, whole = FOLDER / "long.txt", "\n\n".join(articles * 4)
    for size in (1_000, 2_500_000, 5_000_000, 10_000_000):
        file.write_text(whole[:size], "utf-8")
        options = "--ontology", "go", "--store", FOLDER / "craft", "-o", FOLDER / "long.tsv"
        done = run_command(*KGREC, "mentions", file, *options)
        row(f"{size:,} characters", shown(done.seconds), f"{done.megabytes:.0f} MB")


if __name__ == "__main__":
    beside_peers(texts("GSC+"), texts("CRAFT"))
    on_go(texts("CRAFT"))
    growth(texts("CRAFT"))
