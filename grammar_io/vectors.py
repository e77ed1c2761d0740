"""Word vectors as text: a word and its numbers on each line, with or without word2vec's header."""

from pathlib import Path

import numpy as np

from grammar_io.files import open_text
from hrg.arrays import Floats
from hrg.errors import FormatError


def read_vectors(path: Path) -> dict[str, Floats]:
    """Return the vector of each word, in lower case; of words that differ only in case, the first."""
    vectors: dict[str, Floats] = {}
    width = 0
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            word, *values = line.split() or [""]
            if not word or (number == 1 and word.isdigit() and len(values) == 1):
                continue
            width = width or len(values)
            try:
                vectors.setdefault(word.lower(), np.array(values, np.float32).reshape(max(width, 1)))
            except ValueError as error:
                raise FormatError(f"{path}:{number}: expected a word and {width or 'some'} numbers") from error
    if not vectors:
        raise FormatError(f"{path} has no word vectors")
    return vectors
