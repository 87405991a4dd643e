"""Answers that were costly to get, kept on disk under a digest of their question."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from kgrec.model.errors import StoreError
from kgrec.model.progress import task
from kgrec.text.embedder import Embedder, Vectors

_TEXTS_A_STEP = 256


def user_cache() -> Path:
    """Where the vectors of terms are kept, for all of a user's stores."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "kgrec")
    return Path(os.environ.get("KGREC_CACHE") or default)


class Memo:
    """Threads and processes may share one file. Deleting it loses nothing but time."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def get(self, questions: Iterable[str]) -> Iterator[bytes | None]:
        with self._opened() as memo:
            for question in questions:
                row = memo.execute("SELECT answer FROM memo WHERE digest = ?", [_digest(question)]).fetchone()
                yield row[0] if row else None

    def put(self, answers: Iterable[tuple[str, bytes]]) -> None:
        with self._opened() as memo:
            memo.executemany("REPLACE INTO memo VALUES (?, ?)", [(_digest(q), a) for q, a in answers])

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._file, timeout=60)) as memo, memo:
                memo.execute("CREATE TABLE IF NOT EXISTS memo (digest BLOB PRIMARY KEY, answer BLOB)")
                memo.execute("BEGIN")
                yield memo
        except (OSError, sqlite3.Error) as error:
            raise StoreError(
                f"The cache {self._file} can't be used: {error}. It is safe to delete."
            ) from error


def _digest(question: str) -> bytes:
    return hashlib.blake2b(question.encode(errors="replace"), digest_size=16).digest()


def remembered_vectors(embedder: Embedder, texts: Sequence[str], folder: Path, description: str) -> Vectors:
    """The texts' vectors. Each is computed once for a model, so an interrupted run or a new release of an
    ontology pays only for what is new."""
    memo = Memo(folder / f"vectors-{_digest(embedder.identity).hex()}.sqlite")
    known = {text: vector for text, vector in zip(texts, memo.get(texts), strict=True) if vector}
    if missing := sorted({*texts} - known.keys(), key=len):
        with task(description, sum(map(len, missing))) as advance:
            for start in range(0, len(missing), _TEXTS_A_STEP):
                step = missing[start : start + _TEXTS_A_STEP]
                new = dict(
                    zip(step, map(np.ndarray.tobytes, embedder.embed(step).astype(np.float16)), strict=True)
                )
                memo.put(new.items())
                known |= new
                advance(sum(map(len, step)))
    packed = b"".join(map(known.__getitem__, texts))
    known.clear()
    return np.frombuffer(packed, np.float16).astype(np.float32).reshape(len(texts), -1)
