"""The export format that DeepBank ships: records end in a form feed, and blank lines separate their blocks."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from grammar_io.treebanks.erg import GoldAnalysis
from grammar_io.treebanks.udf import keep_offsets
from hrg.errors import FormatError

_START = re.compile(r"(?:^|(?<=\f))\[\d+\] \(\d+ of ", re.MULTILINE)
_HEADER = re.compile(r"^\[(\d+)\] \(\d+ of \d+\) \{\d+\} `((?s:.*?))'[ \t]*(?:\[.*\])?$", re.MULTILINE)
_RESULT = re.compile(r"^\[(\d+):\d+\] \((\w+)\)$", re.MULTILINE)
_DERIVATION = re.compile(r"\((?:[^\s()]+\s+\()?\d+ \S+ \S+ \d+ \d+\s")
_MRS = re.compile(r"\[\s+L?TOP:")


def is_export(text: str) -> bool:
    return _START.search(text) is not None


def read_export(text: str, path: Path) -> Iterator[GoldAnalysis]:
    """Yield the first active result of each record that has one."""
    starts = [header.start() for header in _START.finditer(text)]
    for start, end in pairwise([*starts, len(text)]):
        record = "\n".join(line.rstrip() for line in text[start:end].replace("\f", "\n").split("\n"))
        header, (_, *parts) = _HEADER.match(record), _RESULT.split(record)
        if header is None or {*parts[::3]} - {header[1]}:
            line = text.count("\n", 0, start) + 1
            whose = "" if header is None else " for each item after this one"
            raise FormatError(f"{path}:{line}: expected a header like [1] (1 of 1) {{1}} `The sentence.'{whose}")
        results = [body for state, body in zip(parts[1::3], parts[2::3], strict=True) if state == "active"]
        if results:
            blocks = [block.strip() for block in results[0].split("\n\n")]
            derivation, mrs = (next(filter(kind.match, blocks), "") for kind in (_DERIVATION, _MRS))
            yield GoldAnalysis(path.name, header[1], header[2].replace("\n", " "), keep_offsets(derivation), mrs)
