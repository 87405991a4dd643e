"""Writing many triples at once, which as one update would take gigabytes and stall other writers."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from kgrec.store.protocol import Store, Triples


@contextmanager
def triples_file(scratch: Path | None, triples: Iterable[str]) -> Iterator[Path]:
    """Lines of N-Triples in a temporary file."""
    with TemporaryDirectory(dir=scratch) as folder:
        path = Path(folder, "triples.nt")
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(triples)
        yield path


@contextmanager
def staging(
    store: Store, scratch: Path | None, graph: str, first: str, triples: Iterable[str]
) -> Iterator[Triples]:
    """As `Store.stage`, from lines of N-Triples."""
    with triples_file(scratch, triples) as file, store.stage(graph, file, first) as staged:
        yield staged
