"""Backups: all of a store's quads in one gzipped N-Quads file, which any Oxigraph version can read."""

import gzip
import shutil
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, cast

import pyoxigraph as ox

from kgrec.model import progress
from kgrec.model.errors import Conflict, InvalidFile
from kgrec.model.files import replacing
from kgrec.store.embedded import EmbeddedStore
from kgrec.store.folder import FORMAT
from kgrec.store.journal import BOOKKEEPING, PROVENANCE, new_token
from kgrec.store.opening import open_store
from kgrec.store.protocol import Store
from kgrec.store.remote.address import Address, locate
from kgrec.store.sparql import drop

_HEADER = b"# kgrec backup, format "


def back_up(store: Store, file: Path) -> None:
    """Writes may go on meanwhile. An earlier file of that name stays until this one is whole and synced."""
    fork = store.fork(store.folder.scratch / new_token(), patience=0)
    fork.database.discard()
    store.abandon(fork)
    fork.database.oxigraph.remove_graph(ox.NamedNode(PROVENANCE))
    with (
        progress.task(f"Writing {file.name}"),
        replacing(file, private=True) as target,
        gzip.GzipFile("", "wb", 1, target) as compressed,
    ):
        compressed.write(b"%s%d\n" % (_HEADER, FORMAT))
        fork.database.oxigraph.dump(cast(IO[bytes], compressed), ox.RdfFormat.N_QUADS)


def restore(file: Path, address: Address) -> None:
    """Into a new store, or one that holds nothing. All of the backup is restored, or none."""
    with _opened(file) as quads:
        store, journal, remote = open_store(address, create=True)

        def fill(empty: ox.Store) -> None:
            with _reading(file):  # Unlike `bulk_load`, this keeps the labels of blank nodes.
                empty.bulk_extend(ox.parse(quads, ox.RdfFormat.N_QUADS, lenient=True))

        with closing(store), progress.task(f"Restoring {file.name}"):
            if journal.editions:
                raise Conflict(
                    f"The store at {locate(address)} holds data, so it was left as it is. Name a new one."
                )
            shutil.rmtree(store.folder.cache, ignore_errors=True)
            if remote:
                return remote.replace_all(fill)
            assert isinstance(store, EmbeddedStore)
            with store.stage(BOOKKEEPING, None, drop(BOOKKEEPING)) as staged:
                fill(staged.fork.database.oxigraph)
                return staged.update("")


@contextmanager
def _opened(file: Path) -> Iterator[IO[bytes]]:
    try:
        content = gzip.open(file)  # noqa: SIM115
    except OSError as error:
        raise InvalidFile.at(file, None, f"it can't be read: {error.strerror}.") from None
    with content:
        with _reading(file):
            first = content.readline(100)
        if not first.startswith(_HEADER):
            raise InvalidFile.at(file, None, "`kgrec backup` did not write this file.")
        if (format := first.removeprefix(_HEADER).strip().decode(errors="replace")) != str(FORMAT):
            raise InvalidFile.at(
                file, None, f"its format version is {format}, and this kgrec reads only {FORMAT}."
            )
        yield cast(IO[bytes], content)


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, SyntaxError, gzip.BadGzipFile, zlib.error) as error:
        raise InvalidFile.at(file, None, f"it is damaged, or not from `kgrec backup` ({error}).") from None
