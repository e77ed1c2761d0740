"""What a user knows of the words besides a treebank: a SEM-I, and a list of forms."""

from collections import Counter
from os import PathLike
from pathlib import Path

from grammar_io.delphin import semi as semi_files
from grammar_io.word_lists import read_words
from hrg.extraction.lexicon import Dictionary
from hrg.frameworks.naming import UNDERSCORED

IRREGULAR_FORMS = "irregs.tab"
"""Where DELPH-IN grammars list them: beside the SEM-I, or one folder up."""
_MOST_STEMS = 50
"""A form of more stems is a dummy, which a grammar lists to block their regular forms."""


def read_dictionary(semi: str | PathLike[str] | None, words: str | PathLike[str] | None) -> Dictionary:
    """Read a SEM-I with its grammar's irregular forms, and a word list. Either may be left out.

    Raises:
        FormatError: A file is not what it should be.
    """
    beside = (folder / IRREGULAR_FORMS for folder in (Path(semi).resolve().parents[:2] if semi else ()))
    lists = [*[path for path in beside if path.is_file()][:1], *([Path(words)] if words else [])]
    rows = dict.fromkeys(row for path in lists for row in read_words(path))
    stems = Counter(form for form, _ in {(row.form, row.meaning) for row in rows if not UNDERSCORED.split(row.meaning)})
    rows = {row: None for row in rows if stems[row.form] <= _MOST_STEMS}
    return Dictionary(semi_files.load(Path(semi)) if semi else None, tuple(rows))
