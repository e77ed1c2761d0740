"""A table of words: each row has a form, perhaps its inflection, and a stem or a predicate."""

import re
import unicodedata
from pathlib import Path

from grammar_io.files import read_text
from grammar_io.spreadsheets import Row, Sheet
from hrg.errors import FormatError
from hrg.spelling import ListedWord

INCOMPLETE = "expected a form, perhaps its inflection, and a stem or a predicate"
_COLUMNS = {
    "form": "form", "word": "form", "inflection": "inflection",
    "stem": "meaning", "lemma": "meaning", "predicate": "meaning",
}  # fmt: skip
"""The field of `ListedWord` that each name in a header stands for."""
_UNNAMED_COLUMNS = {2: ["form", "meaning"], 3: ["form", "inflection", "meaning"]}
_INFLECTIONS = {
    "N_PL": "plural", "V_3S-FIN": "present", "V_PST": "past", "V_PSP": "participle", "V_PAS": "participle",
    "V_PRP": "gerund",
}  # fmt: skip
"""The inflections that the ERG's lexical rules stand for, by the rules' names less `_RULE_VARIANT`."""
_RULE_VARIANT = re.compile(r"(?:(?<=N_PL|_PAS)-.*)?_OD?LR$")
_TITLE_LINES = 5
"""The first lines, among which a header is looked for."""


def read_words(path: Path) -> list[ListedWord]:
    """Return the rows of a table. Raises `FormatError` at the first that is incomplete."""
    rows = numbered_words(path)
    if bad := [line for line, row in rows.items() if row is None]:
        raise FormatError(f"{path}:{bad[0]}: {INCOMPLETE}")
    return [row for row in rows.values() if row]


def numbered_words(path: Path) -> dict[int, ListedWord | None]:
    """Read, by their lines, rows of a form, perhaps the name of its inflection, and a stem or a predicate.

    A header may order them otherwise. An incomplete row is `None`.
    A file named `*.csv`, or with commas in its header, is read as spreadsheets save it. Another is parted by tabs or,
    on a line with none, by spaces.
    Cells may be quoted, and a title above the table is skipped.
    """
    rows = _rows(path)
    header = rows.pop(0).cells if rows and _is_header(rows[0].cells) else []
    names = [_COLUMNS.get(cell.casefold(), "") for cell in header]
    if all(cells[0].isdigit() and len(cells) > max(len(header), 2) for _, cells in rows):  # R numbers its rows.
        rows = [Row(line, cells[1:]) for line, cells in rows]
    found = {}
    for line, cells in rows:
        filled = cells[: max((place for place, cell in enumerate(cells) if cell), default=0) + 1]
        columns = names if header else _UNNAMED_COLUMNS.get(len(filled), [])
        named = {
            column: " ".join(cell.split())
            for column, cell in zip(columns, filled, strict=False)
            if column and cell.strip()
        }
        is_whole = {"form", "meaning"} <= named.keys() and all(cell.isprintable() for cell in named.values())
        found[line] = _renamed(ListedWord(**named)) if is_whole else None
    if not found:
        raise FormatError(f"{path} lists no words")
    return found


def _renamed(row: ListedWord) -> ListedWord:
    return row._replace(inflection=_INFLECTIONS.get(_RULE_VARIANT.sub("", row.inflection), row.inflection))


def _is_header(cells: list[str]) -> bool:
    return {"form", "meaning"} <= {_COLUMNS.get(cell.casefold()) for cell in cells}


def _rows(path: Path) -> list[Row]:
    """Return the rows that are neither empty nor comments. The LKB's table is also one quoted string."""
    lines = _without_title(unicodedata.normalize("NFC", read_text(path)).split("\n"))
    has_commas = any(
        re.search('"[,;]"', line) or _is_header(re.split(r" *[,;] *", line.strip())) for line in lines[:_TITLE_LINES]
    )
    if has_commas or ".csv" in map(str.lower, path.suffixes):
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
