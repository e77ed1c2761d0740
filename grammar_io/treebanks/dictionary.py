"""What a user knows of the words besides a treebank: a SEM-I, and a list of forms."""

import re
import unicodedata
from collections import Counter
from os import PathLike
from pathlib import Path

from grammar_io.delphin import semi as semi_files
from grammar_io.files import read_text
from grammar_io.spreadsheets import Row, Sheet
from hrg.errors import FormatError
from hrg.extraction.lexicon import Dictionary, ListedWord
from hrg.frameworks.naming import UNDERSCORED

IRREGULAR_FORMS = "irregs.tab"
"""Where DELPH-IN grammars list them: beside the SEM-I, or one folder up."""
_INFLECTIONS = {
    "N_PL": "plural", "V_3S-FIN": "present", "V_PST": "past", "V_PSP": "participle", "V_PAS": "participle",
    "V_PRP": "gerund",
}  # fmt: skip
"""The inflections that the ERG's lexical rules stand for, by the rules' names less `_RULE_VARIANT`."""
_RULE_VARIANT = re.compile(r"(?:(?<=N_PL|_PAS)-.*)?_OD?LR$")
_MOST_STEMS = 50
"""A form of more stems is a dummy, which a grammar lists to block their regular forms."""
_COLUMNS = {
    "form": "form", "word": "form", "inflection": "inflection",
    "stem": "meaning", "lemma": "meaning", "predicate": "meaning",
}  # fmt: skip
"""The field of `ListedWord` that each name in a header stands for."""
_TITLE_LINES = 5
"""The first lines, among which a header is looked for."""
_UNNAMED_COLUMNS = {2: ["form", "meaning"], 3: ["form", "inflection", "meaning"]}


def read_dictionary(semi: str | PathLike[str] | None, words: str | PathLike[str] | None) -> Dictionary:
    """Read a SEM-I with its grammar's irregular forms, and a word list. Either may be left out.

    Raises:
        FormatError: A file is not what it should be.
    """
    listed = []
    if semi:
        beside = (folder / IRREGULAR_FORMS for folder in Path(semi).resolve().parents[:2])
        listed += [
            _renamed(row) for path in [each for each in beside if each.is_file()][:1] for row in read_words(path)
        ]
    if words:
        listed += read_words(Path(words))
    rows = dict.fromkeys(listed)
    stems = Counter(form for form, _ in {(row.form, row.meaning) for row in rows if not UNDERSCORED.split(row.meaning)})
    rows = {row: None for row in rows if stems[row.form] <= _MOST_STEMS}
    return Dictionary(semi_files.load(Path(semi)) if semi else None, tuple(rows))


def _renamed(row: ListedWord) -> ListedWord:
    return row._replace(inflection=_INFLECTIONS.get(_RULE_VARIANT.sub("", row.inflection), row.inflection))


def read_words(path: Path) -> list[ListedWord]:
    """Read rows of a form, perhaps the name of its inflection, and a stem or a predicate; or as a header orders them.

    A file named `*.csv` is read as spreadsheets save it. Another is parted by tabs or, on a line with none, by spaces.
    Cells may be quoted, and a title above the table is skipped.
    """
    rows = _rows(path)
    header = rows.pop(0).cells if rows and _is_header(rows[0].cells) else []
    names = [_COLUMNS.get(cell.casefold(), "") for cell in header]
    if all(cells[0].isdigit() and len(cells) > max(len(header), 2) for _, cells in rows):  # R numbers its rows.
        rows = [Row(line, cells[1:]) for line, cells in rows]
    found = []
    for line, cells in rows:
        filled = cells[: max((place for place, cell in enumerate(cells) if cell), default=0) + 1]
        columns = names if header else _UNNAMED_COLUMNS.get(len(filled), [])
        named = {column: cell for column, cell in zip(columns, filled, strict=False) if column and cell}
        if not ({"form", "meaning"} <= named.keys() and all(cell.isprintable() for cell in named.values())):
            raise FormatError(f"{path}:{line}: expected a form, perhaps its inflection, and a stem or a predicate")
        found.append(ListedWord(**named))
    if not found:
        raise FormatError(f"{path} lists no words")
    return found


def _is_header(cells: list[str]) -> bool:
    return {"form", "meaning"} <= {_COLUMNS.get(cell.casefold()) for cell in cells}


def _rows(path: Path) -> list[Row]:
    """Return the rows that are neither empty nor comments. The LKB's table is also one quoted string."""
    lines = _without_title(unicodedata.normalize("NFC", read_text(path)).split("\n"))
    if ".csv" in map(str.lower, path.suffixes) or re.search('"[,;]"', "".join(lines[:_TITLE_LINES])):
        rows = list(Sheet("\n".join(lines), str(path)).rows())
    else:
        rows = [Row(number, _cells(line.strip())) for number, line in enumerate(lines, 1)]
    return [row for row in rows if (whole := "".join(row.cells)) not in ("", '"') and not whole.startswith((";", "#"))]


def _cells(line: str) -> list[str]:
    cells = re.split(r"\s*\t\s*", line) if "\t" in line else re.findall(r'"[^"]*"(?!\S)|\S+', line)
    return [re.sub(r'^"(.*)"$', r"\1", cell) for cell in cells]


def _without_title(lines: list[str]) -> list[str]:
    """Blank what stands above the header or, if there is none, a first line that alone has no delimiter."""
    filled = [number for number, line in enumerate(lines) if line.strip() and not line.startswith("sep=")]
    cells = {number: re.findall(r'[^\t,;"]+', lines[number].strip()) for number in filled}
    headers = [n for n in filled[:_TITLE_LINES] if _is_header(cells[n]) or _is_header(lines[n].split())]
    if headers:
        title = filled[: filled.index(headers[-1])]
    else:
        undivided = [number for number in filled if len(cells[number]) < 2]
        title = undivided if undivided == filled[:1] != filled else []
    return ["" if number in title else line for number, line in enumerate(lines)]
