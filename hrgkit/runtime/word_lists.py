"""Adding a user's list of words to a grammar's tables."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from grammar_io.shrg import cache
from grammar_io.word_lists import INCOMPLETE, numbered_words
from hrg.compiled.tables import Tables
from hrg.compiled.teaching import NewWords
from hrg.errors import FormatError, GrammarError
from hrg.extraction.inflections import morphology_of
from hrg.spelling import ListedWord
from hrgkit.options import WordRows, find_source
from scorers.neural.model import Model


def _placed_rows(words: Path | WordRows) -> Iterator[tuple[str, ListedWord | None]]:
    if isinstance(words, Path):
        return ((f"{words}:{line}", row) for line, row in numbered_words(words).items())
    return ((f"row {number}", ListedWord(*row)) for number, row in enumerate(words, 1))


def _taken(tables: Tables, words: Path | WordRows, say: Callable[[str], None]) -> tuple[NewWords, WordRows]:
    """Return the rows that can be used. `say` hears of each other one, unless none can be used."""
    new, usable, faults = NewWords(tables, morphology_of(tables.grammar)), [], []
    for place, row in _placed_rows(words):
        try:
            if row is None:
                raise GrammarError(INCOMPLETE)
            new.add(row)
            usable.append(row)
        except GrammarError as error:
            faults.append(f"{place}: {error}")
    if faults and not usable:
        raise FormatError(f"no row of the list of words can be used; {faults[0]}")
    for fault in faults:
        say(f"skipped {fault}")
    return new, tuple(usable)


def usable_rows(path: Path, source: Path | None, encoding: str, say: Callable[[str], None]) -> WordRows:
    """Return the rows of a file that a grammar or model can use, so that workers need not name the others again."""
    place = find_source(source)
    tables = Model(place, say=say).tables if place.is_dir() else cache.load_tables(place, encoding, say=say)
    return _taken(tables, path, say)[1]


def with_words(tables: Tables, words: Path | WordRows) -> Tables:
    """Return the tables with a list's words. Each row that cannot be used is named in a warning."""
    new, usable = _taken(tables, words, warnings.warn)
    return new.tables() if usable else tables
