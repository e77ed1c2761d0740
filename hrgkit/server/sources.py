"""The files of the grammar or model that is served."""

from pathlib import Path

from grammar_io.files import read_text
from grammar_io.shrg.source import Source
from hrg.errors import HrgError

_LARGEST = 500_000
"""Characters of a grammar that opens in the playground's editor. A larger one only parses."""


def _source_files(path: Path, encoding: str) -> list[tuple[Path, str]]:
    """Return a small grammar's file and those that it names, or if it has an error, its own file alone."""
    if not path.is_file() or path.stat().st_size >= _LARGEST or path.suffix == ".gz":
        return []
    try:
        return [(Path(file.name), file.text) for file in Source.load(path, encoding).files]
    except HrgError:
        return [(path, read_text(path, encoding))]


def grammar_texts(path: Path, encoding: str) -> list[tuple[str, str]]:
    """Return the names and texts of a grammar's files, or none unless they are small and all under its folder."""
    files = _source_files(path, encoding)
    is_inside = all(
        file.is_relative_to(path.parent) and ".." not in file.relative_to(path.parent).parts for file, _ in files
    )
    if not is_inside or sum(len(text) for _, text in files) >= _LARGEST:
        return []
    return [(file.relative_to(path.parent).as_posix(), text) for file, text in files]


def watched(path: Path, encoding: str) -> list[Path]:
    """Return the files whose change makes a grammar or model another."""
    if path.is_dir():
        return [file for file in path.rglob("*") if file.is_file()]
    return [file for file, _ in _source_files(path, encoding)] or [path]


def stamp(file: Path) -> object:
    """Return a value that changes when a file does."""
    return (file.stat().st_mtime_ns, file.stat().st_size) if file.exists() else None
