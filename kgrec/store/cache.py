"""Derived views on disk, each under a stamp that says what it reflects. Deleting them loses nothing."""

import logging
import uuid
import zlib
from array import array
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar, cast
from weakref import WeakValueDictionary

import msgspec
import numpy as np

from kgrec.model.identifiers import digest

T = TypeVar("T")

# Raise this when a cached type, or the way that one is derived, changes.
_LAYOUT = 4
_NUMPY, _ARRAY, _PACKED = 1, 2, 3


class Packed(Generic[T]):
    """A part of a view that stays encoded until it is needed."""

    def __init__(self, content: T | bytes) -> None:
        self.content = content

    def open(self, kind: type[T]) -> T:
        return _decoded(self.content, kind) if isinstance(self.content, bytes) else self.content


class Cache:
    """Holds dataclasses and structs made of plain values, lists, dicts, NumPy arrays and `array`s."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # What its maker still holds is handed over without being read back.
        self._held: WeakValueDictionary[tuple[str, str], Any] = WeakValueDictionary()

    def get(self, name: str, stamp: str, kind: type[T], build: Callable[[], T]) -> T:
        view = self.load(name, stamp, kind)
        if view is None:
            view = build()
            self.save(name, stamp, view)
        return view

    def load(self, name: str, stamp: str, kind: type[T]) -> T | None:
        """None if the view is missing, damaged or under another stamp."""
        if (held := self._held.get((name, stamp))) is not None:
            return cast(T, held)
        with suppress(OSError, msgspec.DecodeError), self._path(name).open("rb") as file:
            header = _header(stamp)
            if file.read(len(header)) == header:
                checksum, content = file.read(4), file.read()
                if checksum == _checksum(content):
                    return _decoded(content, kind)
        return None

    def save(self, name: str, stamp: str, view: object) -> None:
        self._held[name, stamp] = view
        content = _encoded(view)
        draft = self._folder.with_name("tmp") / uuid.uuid4().hex
        try:
            self._folder.mkdir(exist_ok=True)
            with draft.open("wb") as file:
                file.writelines((_header(stamp), _checksum(content), content))
            draft.replace(self._path(name))
        except OSError as error:
            draft.unlink(missing_ok=True)
            logging.getLogger(__name__).warning("Could not cache %s, so it will be rebuilt: %s", name, error)

    def remove(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)

    def _path(self, name: str) -> Path:
        return self._folder / f"{name.partition('/')[0]}-{digest(name)}"


def _header(stamp: str) -> bytes:
    return digest(_LAYOUT, stamp).encode()


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


def _encoded(view: object) -> bytes:
    return msgspec.msgpack.encode(view, enc_hook=_encode)


def _decoded(content: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(content, type=kind, ext_hook=_decode, dec_hook=_as_it_is)


def _encode(value: object) -> msgspec.msgpack.Ext:
    if isinstance(value, Packed):
        return msgspec.msgpack.Ext(_PACKED, _encoded(value.content))
    if isinstance(value, np.ndarray):
        return msgspec.msgpack.Ext(
            _NUMPY, msgspec.msgpack.encode((value.dtype.str, value.shape, value.tobytes()))
        )
    if isinstance(value, array):
        return msgspec.msgpack.Ext(_ARRAY, value.typecode.encode() + value.tobytes())
    raise NotImplementedError(f"A view can't hold {type(value)}.")


def _decode(code: int, data: memoryview) -> object:
    if code == _PACKED:
        return Packed(bytes(data))
    if code == _ARRAY:
        numbers = array(chr(data[0]))
        numbers.frombytes(data[1:])
        return numbers
    dtype, shape, content = msgspec.msgpack.decode(data, type=tuple[str, tuple[int, ...], memoryview])
    return np.frombuffer(content, dtype).reshape(shape).copy()


def _as_it_is(_: type, value: object) -> object:
    return value
