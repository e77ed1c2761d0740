"""What a user knows of the words besides a treebank: a SEM-I, and a list of forms."""

import csv
import io
from collections import Counter
from os import PathLike
from pathlib import Path

from grammar_io.delphin import semi as semi_files
from grammar_io.files import read_text
from hrg.errors import FormatError
from hrg.extraction.lexicon import Dictionary, ListedWord
from hrg.frameworks.delphin import split_predicate

IRREGULAR_FORMS = "irregs.tab"
"""Where DELPH-IN grammars list them: beside the SEM-I, or one folder up."""
_MOST_STEMS = 50
"""A form of more stems is a dummy, which a grammar lists to block their regular forms."""


def read_dictionary(semi: str | PathLike[str] | None, words: str | PathLike[str] | None) -> Dictionary:
    """Read a SEM-I with its grammar's irregular forms, and a word list. Either may be left out.

    Raises:
        FormatError: A file is not what it should be.
    """
    lists = []
    if semi:
        beside = (folder / IRREGULAR_FORMS for folder in Path(semi).resolve().parents[:2])
        lists += [path for path in beside if path.is_file()][:1]
    if words:
        lists.append(Path(words))
    rows = dict.fromkeys(row for path in lists for row in read_words(path))
    stems = Counter(form for form, _ in {(row.form, row.meaning) for row in rows if not split_predicate(row.meaning)})
    rows = {row: None for row in rows if stems[row.form] <= _MOST_STEMS}
    return Dictionary(semi_files.load(Path(semi)) if semi else None, tuple(rows))


def read_words(path: Path) -> list[ListedWord]:
    """Read rows of a form, perhaps the name of its inflection, and a stem or a predicate.

    Columns are parted by commas in a file named `*.csv`, and else by tabs or, on a line that has none, by spaces.
    """
    text = read_text(path)
    if ".csv" in map(str.lower, path.suffixes):
        try:
            rows = list(csv.reader(io.StringIO(text)))
        except csv.Error as error:
            raise FormatError(f"{path} is not a table of words: {error}") from error
    else:
        rows = [line.split("\t" if "\t" in line.strip() else None) for line in text.split("\n")]
    found = []
    for number, row in enumerate(rows, 1):
        cells = [cell.strip() for cell in row if cell.strip()]
        if cells in ([], ['"']) or cells[0].startswith((";", "#")):  # The LKB reads its table as one quoted string.
            continue
        if len(cells) not in (2, 3) or not all(cell.isprintable() for cell in cells):
            raise FormatError(f"{path}:{number}: expected a form, perhaps its inflection, and a stem or a predicate")
        form, *inflection, meaning = cells
        found.append(ListedWord(form, meaning, *inflection))
    if not found:
        raise FormatError(f"{path} lists no words")
    return found
