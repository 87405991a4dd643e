"""A store's folder: its format marker, its lock, and which generation of the database is current."""

import shutil
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from kgrec.model.errors import StoreError, StoreInUse
from kgrec.model.files import sync

FORMAT = 1
_MARKER = "kgrec.json"
_BEFORE_THE_MARKER = {"lock", "graph-0", "tmp", f"{_MARKER}.new", "lost+found", ".DS_Store"}


class _Version(msgspec.Struct):
    format: int


class _Marker(msgspec.Struct):
    format: int
    generation: int


class Folder:
    """Held by one process at a time. `cache` and `scratch` hold nothing that can't be made again."""

    def __init__(self, path: Path, create: bool) -> None:
        self.path = path.absolute()
        self.cache = self.path / "cache"
        self.scratch = self.path / "tmp"
        if self._marker() is None:
            self._create(create)
        self._lock = FileLock(self.path / "lock", thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise StoreInUse(f"Another process has the store at {self.path} open.") from None
        marker = self._marker()
        self.is_new = marker is None
        self.generation = marker.generation if marker else 0
        if marker and not self.database(self.generation).is_dir():
            self.release()
            raise StoreError(f"{self.database(self.generation)} is missing. Restore the store from a backup.")
        for leftover in {self.scratch, *self.path.glob("graph-*")} - {self.database(self.generation)}:
            shutil.rmtree(leftover, ignore_errors=True)
        self.scratch.mkdir(exist_ok=True)

    def database(self, generation: int) -> Path:
        return self.path / f"graph-{generation}"

    def switch(self, generation: int) -> None:
        """Make a generation the current one. A crash leaves either this one or the one before."""
        draft = self.path / f"{_MARKER}.new"
        draft.write_bytes(msgspec.json.encode(_Marker(FORMAT, generation)))
        sync(draft)
        sync(self.path)
        draft.replace(self.path / _MARKER)
        self.generation = generation
        sync(self.path)

    def release(self) -> None:
        self._lock.release()

    def _marker(self) -> _Marker | None:
        try:
            content = (self.path / _MARKER).read_bytes()
            if (format := msgspec.json.decode(content, type=_Version).format) == FORMAT:
                return msgspec.json.decode(content, type=_Marker)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError as error:
            raise StoreError(f"{self.path / _MARKER} is damaged: {error}.") from None
        raise StoreError(
            f"The store at {self.path} has format version {format}, and this kgrec reads only "
            f"version {FORMAT}. It was left untouched; open it with the kgrec that made it."
        )

    def _create(self, allowed: bool) -> None:
        if not allowed:
            raise StoreError(
                f"There is no store at {self.path}. `kgrec load` makes one, and --store names another."
            )
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if {entry.name for entry in self.path.iterdir()} - _BEFORE_THE_MARKER or any(self.scratch.glob("*")):
            raise StoreError(f"{self.path} holds other files and is not a store. Name a new or empty folder.")
