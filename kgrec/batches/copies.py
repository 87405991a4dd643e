"""Workers can't open the store, so each opens a copy of it, with the views that are already built."""

import os
import shutil
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from kgrec.graph import KnowledgeGraph
from kgrec.store.folder import Folder
from kgrec.store.journal import new_token

_opening = threading.Lock()  # A Dask worker's threads share one graph.


@dataclass(frozen=True)
class Copy:
    """A store's folder, which nobody opens, and the name of the sentence model that goes with it."""

    folder: Path
    model: str

    @cache  # noqa: B019  # A local worker lives for one batch.
    def opened(self) -> KnowledgeGraph:
        """For a worker on this machine. The database's table files never change, so they are shared."""

        def share(source: str, target: str) -> None:
            (os.link if source.endswith(".sst") else shutil.copyfile)(source, target)

        own = shutil.copytree(self.folder, self.folder.with_name(new_token()), copy_function=share)
        return _open(own, self.model)


class Parcel:
    """A copy's files, for Dask to carry. Each worker unpacks it once, and deletes that when Dask lets it go."""

    def __init__(self, copy: Copy) -> None:
        paths = (path for path in copy.folder.rglob("*") if path.is_file())
        self._files = {path.relative_to(copy.folder).as_posix(): path.read_bytes() for path in paths}
        self._model = copy.model

    def __sizeof__(self) -> int:
        return sum(map(len, self._files.values()))

    def opened(self) -> KnowledgeGraph:
        from distributed import get_worker

        with _opening:
            if self not in _unpacked:
                folder = Path(mkdtemp(prefix="kgrec-", dir=get_worker().local_directory))
                weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
                for name, content in self._files.items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(content)
                _unpacked[self] = _open(folder, self._model)
                weakref.finalize(self, _unpacked[self].store.close)
            return _unpacked[self]


_unpacked: weakref.WeakKeyDictionary[Parcel, KnowledgeGraph] = weakref.WeakKeyDictionary()


@contextmanager
def copied(graph: KnowledgeGraph) -> Iterator[Copy]:
    """The store as it is now. Writes may go on meanwhile."""
    store = graph.store
    with TemporaryDirectory(dir=store.folder.scratch) as parent:
        folder = Folder(Path(parent, "store"), create=True)
        with suppress(FileNotFoundError, shutil.Error):  # A view that is missing is built again.
            shutil.copytree(store.folder.cache, folder.cache)  # First, so that none is ahead of the store.
        fork = store.fork(store.folder.scratch / new_token(), patience=0)
        fork.database.discard()
        store.abandon(fork)
        fork.database.oxigraph.backup(folder.database(0))
        del fork
        folder.switch(0)
        folder.release()
        yield Copy(folder.path, graph.embedder.name)


def _open(folder: Path, model: str) -> KnowledgeGraph:
    graph = KnowledgeGraph(folder, create=False)
    graph.embedder.name, graph.embedder.threads = model, 1
    return graph
