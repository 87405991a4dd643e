"""Writing files so that a crash leaves no half of one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from kgrec.model.errors import InvalidFile


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. A device or a pipe is written directly."""
    if path.exists() and not path.is_file():
        with _writing(path):
            file = path.open("wb")
        with file:
            yield file
        return
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    with _writing(path):
        draft.touch(target.stat().st_mode if target.exists() else 0o600 if private else 0o666)
    try:
        with _writing(path):
            file = draft.open("wb")
        with file:
            yield file
        sync(draft)
        draft.replace(target)
        sync(target.parent)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror if path.parent.is_dir() else f"There is no folder {path.parent}"
        raise InvalidFile.at(path, None, f"it can't be written: {cause}.") from None
