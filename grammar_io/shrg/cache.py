"""Compiled grammars, cached by the content of their files. The cache is safe to delete."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs

from grammar_io.files import DEFAULT_ENCODING, read_text, write_text
from grammar_io.shrg import compiled, writer
from grammar_io.shrg.folders import Disk
from hrg.compiled.tables import Tables, compile_grammar
from hrg.errors import HrgError
from hrg.grammar import Grammar
from hrg.jit import announce_compiling

_LAYOUT = 1
"""Raise this whenever the same file would compile to other tables."""
_WORTH_CACHING = 50_000
"""Bytes: a smaller file is read in less time than its cache."""
_RULES_WORTH_CACHING = 2000
"""Of a grammar whose features, shorthand and tables are expanded."""


def fingerprint(path: Path, encoding: str = DEFAULT_ENCODING) -> str:
    with path.open("rb") as stream:
        return f"{_LAYOUT}-{hashlib.file_digest(stream, lambda: hashlib.sha256(encoding.encode())).hexdigest()[:40]}"


def cache_folder() -> Path:
    return Path(os.environ.get("HRG_CACHE") or platformdirs.user_cache_dir("hrgkit"))


def _place(source: str) -> Path:
    return cache_folder() / "tables" / f"{source}.npz"


def _remember(source: str, tables: Tables) -> None:
    with suppress(OSError):  # Without a cache, loading is only slower.
        _place(source).parent.mkdir(parents=True, exist_ok=True)
        compiled.save_tables(_place(source), tables, source)


def load_tables(
    path: Path,
    encoding: str = DEFAULT_ENCODING,
    *,
    shipped: Path | None = None,
    say: Callable[[str], None] | None = None,
) -> Tables:
    """Return the tables of a `.shrg` file: those `shipped` with it, or cached ones, or else new ones.

    `say` hears of any slow compiling: of the grammar now, or of the kernels that will run on it.
    """
    if say:
        announce_compiling(say)
    with suppress(ValueError):
        path = path.relative_to(Path.cwd())  # Rules are shown with the names of their files.
    if not shipped and (known := _recall_files(path, encoding)):
        return known
    source = None
    if shipped or path.stat().st_size >= _WORTH_CACHING:
        source = fingerprint(path, encoding)
        if tables := (shipped and compiled.load_tables(shipped, source)) or compiled.load_tables(
            _place(source), source
        ):
            return tables
        if say:
            say(f"compiling {path}; later runs will load it from a cache")
    from grammar_io.shrg import reader

    located = reader.locate(read_text(path, encoding), str(path), None if shipped else Disk(encoding))
    tables = compile_grammar(located.grammar)
    if not located.grammar.rules[0].origin:
        if source:
            _remember(source, tables)
    elif len(tables.weights) >= _RULES_WORTH_CACHING and path.is_file():
        _remember(_files_fingerprint(located.files), tables)
        with suppress(OSError):
            write_text(_listing(path), json.dumps([file.name for file in located.files]))
    return tables


def _files_fingerprint(files: Sequence[tuple[str, str]]) -> str:
    """Rules that are shown as written hold the names of their files, so those count beside the texts."""
    return f"{_LAYOUT}-{hashlib.sha256(json.dumps(files).encode()).hexdigest()[:40]}"


def _listing(path: Path) -> Path:
    """Return the place of the list of files that a grammar read when it was last compiled."""
    return _place(_files_fingerprint([(str(path), str(path.absolute()))])).with_suffix(".json")


def _recall_files(path: Path, encoding: str) -> Tables | None:
    """Return the cached tables of a grammar that may name other files, if none of them has changed."""
    try:
        names = json.loads(read_text(_listing(path)))
        source = _files_fingerprint([(name, Disk(encoding).read(name)) for name in names])
    except (OSError, HrgError, TypeError, ValueError):
        return None
    return compiled.load_tables(_place(source), source)


def save_grammar(grammar: Grammar, path: Path) -> None:
    """Write a `.shrg` file, and cache it so that even its first load is quick."""
    writer.dump(grammar, path)
    if path.stat().st_size >= _WORTH_CACHING and not any(rule.origin or rule.features for rule in grammar.rules):
        _remember(fingerprint(path), compile_grammar(grammar))
