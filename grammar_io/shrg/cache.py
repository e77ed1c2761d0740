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
from grammar_io.shrg.folders import Disk, read_grammar_text
from hrg.compiled.tables import Tables, compile_grammar
from hrg.errors import HrgError
from hrg.grammar import Grammar
from hrg.jit.dispatch import announce_compiling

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


def _with_files(source: str, files: Sequence[tuple[str, str]]) -> str:
    return f"{source} {hashlib.sha256(json.dumps(files).encode()).hexdigest()}"


def _remember(source: str, tables: Tables, files: Sequence[tuple[str, str]] = ()) -> None:
    """Rules that are shown as written depend on the names and texts of all their `files`, the grammar's own first."""
    with suppress(OSError):  # Without a cache, loading is only slower.
        _place(source).parent.mkdir(parents=True, exist_ok=True)
        compiled.save_tables(_place(source), tables, _with_files(source, files))
        write_text(_place(source).with_suffix(".json"), json.dumps([name for name, _ in files[1:]] if files else None))


def _recall(source: str, path: Path, encoding: str) -> Tables | None:
    """Return cached tables, if none of the files that they depend on has changed."""
    try:
        others = json.loads(read_text(_place(source).with_suffix(".json")))
        files = [] if others is None else [(name, Disk(encoding).read(name)) for name in (str(path), *others)]
    except (OSError, HrgError, TypeError, ValueError):
        return None
    return compiled.load_tables(_place(source), _with_files(source, files))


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
    source = fingerprint(path, encoding) if path.is_file() else None  # A pipe can be read only once.
    if source and (tables := (shipped and compiled.load_tables(shipped, source)) or _recall(source, path, encoding)):
        return tables
    if say and path.stat().st_size >= _WORTH_CACHING:
        say(f"compiling {path}; later runs will load it from a cache")
    from grammar_io.shrg import reader

    grammar, _, files, _ = reader.locate(
        read_grammar_text(path, encoding), str(path), None if shipped else Disk(encoding)
    )
    tables = compile_grammar(grammar)
    if source and (shipped or len(tables.weights) >= _RULES_WORTH_CACHING or path.stat().st_size >= _WORTH_CACHING):
        _remember(source, tables, files if grammar.rules[0].origin else ())
    return tables


def save_grammar(grammar: Grammar, path: Path) -> None:
    """Write a `.shrg` file, and cache it so that even its first load is quick."""
    writer.dump(grammar, path)
    if path.stat().st_size >= _WORTH_CACHING and not any(rule.origin or rule.features for rule in grammar.rules):
        _remember(fingerprint(path), compile_grammar(grammar))
