"""A user's own word vectors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cxg.arrays import Floats
from cxg.corpus import normalise
from grammar_io.files import open_text
from hrg.errors import FormatError

MAX_VECTORS = 500_000
"""How many vectors are read from the top of a file, where the frequent words are."""


def read_vectors(path: Path, words: Sequence[str]) -> dict[str, Floats]:
    """Return the vectors of those `words` that a word2vec, fastText `.vec` or GloVe file has, in the order given.

    A file named `*.bin` or `*.bin.gz` is in word2vec's binary form. Of forms that differ in case, the first counts.
    """
    from gensim.models import KeyedVectors

    binary = ".bin" in path.suffixes[-2:]
    header = True
    if not binary:
        with open_text(path) as stream:
            header = all(field.isdigit() for field in stream.readline(100).split())
    try:
        model = KeyedVectors.load_word2vec_format(
            str(path.absolute()), binary=binary, no_header=not header, limit=MAX_VECTORS
        )
    except (EOFError, IndexError, MemoryError, ValueError) as error:
        raise FormatError(f"{path} is not a UTF-8 file of word2vec or GloVe vectors: {error}") from error
    forms = {normalise(form): form for form in reversed(model.index_to_key) if form is not None}
    vectors = {word: model[forms[word]] for word in words if word in forms}
    if not vectors:
        raise FormatError(f"{path} has a vector for no word of the corpus")
    if not all(np.isfinite(vector).all() for vector in vectors.values()):
        raise FormatError(f"{path} has a vector that is not all finite numbers")
    return vectors
