"""A file's text, piece by piece."""

import codecs
import gzip
import io
import zlib
from collections.abc import Generator
from contextlib import nullcontext
from pathlib import Path

from kgrec.model.errors import InvalidFile
from kgrec.model.progress import task

CHUNK_BYTES = 1 << 18
MAX_BYTES = 32 << 30


def chunks(
    source: Path, description: str | None = None, encoding: str = "utf-8-sig"
) -> Generator[str, None, None]:
    """The text, unzipped and with plain newlines. With a `description`, progress is shown."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    line, done = 1, 0
    try:
        with (
            source.open("rb") as raw,
            gzip.open(raw) if raw.peek(2).startswith(b"\x1f\x8b") else nullcontext(raw) as stream,
            task(description, source.stat().st_size) if description else nullcontext(int) as advance,
        ):
            while data := stream.read(CHUNK_BYTES):
                if stream.tell() > MAX_BYTES:
                    raise InvalidFile.at(source, None, f"it is over the limit of {MAX_BYTES >> 30} GB.")
                yield (text := decoder.decode(data))
                line += text.count("\n")
                advance(raw.tell() - done)
                done = raw.tell()
            yield decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        line += error.object.count(b"\n", 0, error.start)
        raise InvalidFile.at(source, line, "this is not UTF-8 text. Save the file as UTF-8.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InvalidFile.at(source, None, "the gzip data is cut short or damaged.") from None
    except OSError as error:
        raise InvalidFile.at(source, None, f"it can't be read: {error.strerror}.") from None
