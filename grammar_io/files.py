"""Turning bytes into text, which happens nowhere else, and writing any file atomically.

We replace only what the user named (`check_writable`), or what we made (`check_ours`).
"""

import codecs
import gzip
import hashlib
import io
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO
from uuid import uuid4

from hrg.errors import FormatError, LimitError, UsageError

STANDARD_INPUT = Path("-")
DEFAULT_ENCODING = "utf-8-sig"
"""UTF-8, with or without a byte-order mark."""
LONGEST_TEXT = 512 << 20
"""The characters of a file that is read whole, once it is decompressed."""
_NEVER_IN_CORPORA = (".shrg", ".cxg", ".html")
"""Our own outputs, which may be written again inside a folder of inputs."""
_CHUNK = 1 << 16


def source_name(path: Path) -> str:
    """Return what messages call an input."""
    return "standard input" if path == STANDARD_INPUT else str(path)


@contextmanager
def decoding(name: object, encoding: str | None = None, flag: str = "--encoding") -> Iterator[None]:
    """Turn the failures of decompressing and decoding `name` into one message. The rest is as for `read_chunks`."""
    try:
        yield
    except UnicodeError as error:
        shown = (encoding or DEFAULT_ENCODING).removesuffix("-sig").upper()
        advice = f", or give its {flag}" if encoding else ""
        raise FormatError(f"{name} is not {shown} text: save it as UTF-8{advice}") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FormatError(f"{name} is a damaged gzip file: {error}") from error


def _open_bytes(path: Path) -> io.BufferedIOBase:
    """Standard input gets a stream of its own: Python cannot exit while a thread waits on `sys.stdin`."""
    if path == STANDARD_INPUT:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def read_chunks(
    path: Path, encoding: str | None = None, errors: str = "strict", flag: str = "--encoding"
) -> Iterator[str]:
    """Yield the text of a file or of standard input as it arrives, with every line end as a line feed.

    A byte-order mark is dropped, and a file named `*.gz` is decompressed.
    An `encoding` of `None` is for files that are always UTF-8; for others, a message names the `flag` that sets it.
    Raises `FormatError` for bytes that are not such text, unless `errors` names another of Python's handlers.
    """
    codec = encoding or DEFAULT_ENCODING
    try:
        b" ".decode(codec, "ignore")
    except LookupError as error:
        raise UsageError(f"unknown text encoding {codec!r}") from error
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(codec)(errors), translate=True)
    is_first = True
    with decoding(source_name(path), encoding, flag), _open_bytes(path) as stream:
        while True:
            chunk = stream.read1(_CHUNK)
            text = decoder.decode(chunk, final=not chunk)
            if "\0" in text:  # UTF-16 without a byte-order mark is valid UTF-8.
                raise UnicodeError
            yield text.removeprefix("\ufeff") if is_first else text
            is_first = is_first and not text
            if not chunk:
                return


def read_text(path: Path, encoding: str | None = None, *, limit: int = LONGEST_TEXT) -> str:
    """Return the whole of what `read_chunks` reads. Raises `LimitError` past `limit` characters."""
    return joined(read_chunks(path, encoding), source_name(path), limit)


def file_digest(path: Path) -> str:
    """Return the SHA-256 of a file."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def joined(chunks: Iterable[str], source: str, limit: int = LONGEST_TEXT) -> str:
    """Return the whole of a text that comes in chunks. Raises `LimitError` past `limit` characters."""
    kept, size = [], 0
    for chunk in chunks:
        if (size := size + len(chunk)) > limit:
            raise LimitError(f"{source} is past the limit of {limit:,} characters")
        kept.append(chunk)
    return "".join(kept)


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
        if error.filename is None or scratch.name in str(error.filename):
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def writing(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[TextIO]:
    """Yield a stream of text that becomes `path` if the block ends well, gzipped if it is named `*.gz`."""
    with replacing(path) as scratch, scratch.open("wb") as raw:
        packed = gzip.GzipFile("", "wb", fileobj=raw, mtime=0) if path.suffix == ".gz" else raw
        with io.TextIOWrapper(packed, encoding.removesuffix("-sig"), "backslashreplace", newline="\n") as stream:
            yield stream


def write_text(path: Path, text: str, encoding: str = DEFAULT_ENCODING) -> None:
    """Write a whole text as `writing` does."""
    with writing(path, encoding) as stream:
        stream.write(text)


def _holds(folder: Path, path: Path) -> bool:
    """Whether writing `path` would replace or hide a file that may be read from `folder`, directly or by a link."""
    if path.suffix in _NEVER_IN_CORPORA:
        return False
    twins = [twin for twin in (path, path.with_name(f"{path.name}.gz")) if twin.is_file()]
    if twins and path.parent.resolve().is_relative_to(folder.resolve()):
        return True
    return bool(twins) and any(_leads_to(member, twin) for member in folder.rglob("*") for twin in twins)


def _leads_to(member: Path, path: Path) -> bool:
    if member.is_dir():
        return member.is_symlink() and path.resolve().is_relative_to(member.resolve())
    return member.is_file() and member.samefile(path)


def check_writable(path: Path, *in_use: Path | None) -> None:
    """Refuse, before long work, an output that could not be written after it, or that would replace a file `in_use`."""
    for other in filter(None, in_use):
        if other.resolve() == path.resolve() or (other.is_file() and path.is_file() and other.samefile(path)):
            raise UsageError(f"the output would replace {other}, which this command also uses: give it another name")
        if other.is_dir() and _holds(other, path):
            raise UsageError(
                f"the output would replace {path} in {other}, which this command reads: give it another name"
            )
    if path.is_dir():
        raise UsageError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
    if (path.is_file() or not path.exists()) and not os.access(path.resolve().parent, os.W_OK):
        raise UsageError(f"cannot write {path}: its folder is read-only")


def check_ours(path: Path, is_ours: Callable[[Path], bool], advice: str) -> None:
    """Refuse to replace a file that the user did not name, unless it is empty or `is_ours` finds that we made it."""
    if path.is_dir() or (path.is_file() and path.stat().st_size and not is_ours(path)):
        raise UsageError(f"{path} would be replaced, and it is not as hrg wrote it: {advice}")
