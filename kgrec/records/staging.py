"""Writing many triples at once, which as one update would take gigabytes and stall other writers."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from kgrec.store.protocol import Store, Triples


@contextmanager
def staging(
    store: Store, scratch: Path | None, graph: str, first: str, triples: Iterable[str]
) -> Iterator[Triples]:
    """As `Store.stage`, from lines of N-Triples."""
    with TemporaryDirectory(dir=scratch) as folder:
        path = Path(folder, "triples.nt")
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(triples)
        with store.stage(graph, path, first) as staged:
            yield staged
