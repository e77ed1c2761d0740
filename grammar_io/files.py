"""Reading text files, and writing any file atomically."""

import gzip
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO
from uuid import uuid4

from hrg.errors import FormatError, LimitError, UsageError

DEFAULT_ENCODING = "utf-8-sig"
"""UTF-8, with or without a byte-order mark."""
LONGEST_TEXT = 512 << 20
"""The characters of a file that is read whole, once it is decompressed."""


@contextmanager
def decoding(name: object, encoding: str) -> Iterator[None]:
    """Turn the failures of decompressing and decoding `name` into one message."""
    try:
        yield
    except UnicodeError as error:
        shown = encoding.removesuffix("-sig").upper()
        raise FormatError(f"{name} is not {shown} text: save it as UTF-8, or give its --encoding") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FormatError(f"{name} is a damaged gzip file: {error}") from error


def check_encoding(encoding: str) -> None:
    """Refuse the name of an encoding that Python does not know."""
    try:
        b" ".decode(encoding, "ignore")
    except LookupError as error:
        raise UsageError(f"unknown text encoding {encoding!r}") from error


@contextmanager
def open_text(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[TextIO]:
    """Open a text file, gzipped if it is named `*.gz`, with any line ends."""
    check_encoding(encoding)
    with (
        decoding(path, encoding),
        gzip.open(path, "rt", encoding=encoding) if path.suffix == ".gz" else path.open(encoding=encoding) as stream,
    ):
        yield stream


def read_text(path: Path, encoding: str = DEFAULT_ENCODING) -> str:
    """Return the whole of a text file."""
    with open_text(path, encoding) as stream:
        parts = list(islice(iter(partial(stream.read, 1 << 20), ""), (LONGEST_TEXT >> 20) + 1))
    if sum(map(len, parts)) > LONGEST_TEXT:
        raise LimitError(f"{path} is past the limit of {LONGEST_TEXT >> 20} million characters: split it")
    return "".join(parts)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block ends well."""
    if path.exists() and not path.is_file():  # A device or a pipe is written to, never replaced.
        yield path
        return
    target = path.resolve()
    scratch = target.with_name(f".{uuid4().hex[:8]}.{target.name}")
    try:
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically, gzipped if the file is named `*.gz`."""
    data = text.encode()
    with replacing(path) as scratch:
        scratch.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)


def check_writable(path: Path, *in_use: Path | None) -> None:
    """Refuse, before long work, an output that could not be written after it, or that would replace a file `in_use`."""
    for other in filter(None, in_use):
        if other.resolve() == path.resolve() or (other.is_file() and path.is_file() and other.samefile(path)):
            raise UsageError(f"the output would replace {other}, which this command also uses: give it another name")
    if path.is_dir():
        raise UsageError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
    if (path.is_file() or not path.exists()) and not os.access(path.resolve().parent, os.W_OK):
        raise UsageError(f"cannot write {path}: its folder is read-only")
