"""A user's file as bytes or lines, unzipped and decoded."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from kgrec.formats.records.options import ReadOptions
from kgrec.model.errors import InvalidFile, InvalidInput

HEAD_BYTES = 8 << 20  # How a file was saved is judged from this much of it.
MAX_LINE = 64 << 20
# A compressed file may grow to FREE_BYTES, or to MAX_EXPANSION times its size if that is more.
FREE_BYTES = 16 << 20
MAX_EXPANSION = 300
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


@dataclass
class Source:
    """Whatever is opened from a source is closed by its `stack`."""

    path: Path
    options: ReadOptions
    stack: ExitStack
    warnings: list[str] = field(default_factory=list)

    def error(self, line: int | None, cause: str) -> InvalidFile:
        return InvalidFile.at(self.path, line, cause)

    def warn(self, line: int | None, cause: str) -> None:
        self.warnings.append(str(self.error(line, cause)))

    @property
    def name(self) -> Path:
        """The file's name once unzipped."""
        return Path(self.path.stem if self.path.suffix.lower() == ".gz" else self.path.name)

    @property
    def is_zip(self) -> bool:
        """A workbook is, and has no text to tell a format from."""
        return self.head.startswith(b"PK\x03\x04")

    def check_expansion(self, size: int, zipped: int) -> None:
        if size > FREE_BYTES and size > MAX_EXPANSION * zipped:
            raise self.error(None, f"it unzips to over {MAX_EXPANSION} times its size, which is the limit.")

    def bytes(self) -> io.BufferedReader:
        """A new stream of the content."""
        with _reading(self):
            if self.path.exists() and not self.path.is_file():
                raise self.error(None, "this is a folder or a pipe. Name a file.")
            raw = self.stack.enter_context(self.path.open("rb"))
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        return self.stack.enter_context(io.BufferedReader(_Content(self, stream, raw), 1 << 16))

    @cached_property
    def head(self) -> bytearray:
        """The first bytes, ending on a whole character."""
        stream = self.bytes()
        head = bytearray(stream.read(HEAD_BYTES))
        is_wide = b"\0" in head  # As in UTF-16, whose characters HEAD_BYTES doesn't cut in two.
        return head if is_wide else head + stream.readline(HEAD_BYTES)

    @cached_property
    def encoding(self) -> str:
        if self.options.encoding:
            return self.options.encoding
        # The library's score of a text's style misleads in a table of codes and units. So it rules nothing
        # out, and the first of the encodings that fits all the bytes wins.
        fitting = from_bytes(self.head, 1, 1, inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
        match = min(fitting, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
        if match is None:
            raise self.error(None, "this is not text in a known encoding. If it is text, give --encoding.")
        if match.encoding == "cp1252":
            self.warn(None, "read as Windows-1252. If accents look wrong, give --encoding.")
        return match.encoding

    @cached_property
    def start(self) -> str:
        """The first text, from which the format is told."""
        try:
            text = self.head.decode(self.encoding, "replace").lstrip("\ufeff")
        except (LookupError, ValueError):
            raise InvalidInput(f"--encoding {self.encoding!r} is not a known text encoding.") from None
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            cause = "there is a NUL character, so this is binary data or needs an --encoding like utf-16-le."
            raise self.error(line, cause)
        return text

    def lines(self) -> Iterator[str]:
        """The lines, with their endings as written."""
        if not self.start:
            return
        stream = self.stack.enter_context(io.TextIOWrapper(self.bytes(), self.encoding, newline=""))
        number = 1
        try:
            line = stream.readline(MAX_LINE).lstrip("\ufeff")
            while line:
                if len(line) >= MAX_LINE - 1:
                    raise self.error(number, f"the line is over the limit of {MAX_LINE >> 20} MB.")
                yield line
                number += 1
                line = stream.readline(MAX_LINE)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object.count(b"\n", 0, error.start)
            cause = f"this is not {self.encoding} text. Give the file's --encoding, such as cp1252."
            raise self.error(number, cause) from None


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise source.error(None, "the gzip data is cut short or damaged.") from None
    except OSError as error:
        raise source.error(None, f"it can't be read: {error.strerror}.") from None


class _Content(io.RawIOBase):
    """A stream whose faults are the file's, whichever parser meets them."""

    def __init__(self, source: Source, stream: io.BufferedIOBase, file: io.BufferedReader) -> None:
        self._source, self._stream, self._file = source, stream, file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _reading(self._source):
            count = self._stream.readinto(buffer)
            self._source.check_expansion(self._stream.tell(), self._file.tell())
        return count
