"""A user's own word vectors."""

import gzip
import re
import zlib
from collections.abc import Container, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from cxg.arrays import Floats
from cxg.corpus import normalise
from grammar_io.extras import require_gensim
from grammar_io.lines import numbered_lines
from hrg.errors import FormatError

MAX_VECTORS = 500_000
"""How many vectors are read from the top of a file, where the frequent words are."""

_CUT_BYTES = 48
"""word2vec cuts long words at a number of bytes, even in mid-character. A bad word this long is taken for one."""

_UNDECODED = re.compile(r"[\udc80-\udcff]")
_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")


def read_vectors(path: Path, words: Sequence[str]) -> dict[str, Floats]:
    """Return the vectors of those `words` that a word2vec, fastText `.vec` or GloVe file has, in the order given.

    A file named `*.bin` or `*.bin.gz` is in word2vec's binary form. Of forms that differ in case, the first counts.
    """
    found: dict[str, Floats] = {}
    read = _binary if path.name.endswith((".bin", ".bin.gz")) else _text
    for word, vector in read(path, set(words)):
        if not np.isfinite(vector).all():
            raise FormatError(f"{path}: the vector of {word!r} is not all finite numbers")
        found.setdefault(word, vector)
    if not found:
        raise FormatError(f"{path} has a vector for no word of the corpus")
    return {word: found[word] for word in words if word in found}


def _text(path: Path, wanted: Container[str]) -> Iterator[tuple[str, Floats]]:
    """Parse only the lines that are wanted: a published file has a hundred times more."""
    width = 0
    for number, line in islice(numbered_lines(path, None, "surrogateescape"), MAX_VECTORS):
        form, _, rest = line.replace("\t", " ").partition(" ")
        if not width and form.isdecimal() and rest.strip().isdecimal() and len(rest) < 9:  # word2vec's header.
            width = int(rest)
            continue
        if _UNDECODED.search(form):
            if len(form.encode(errors="surrogateescape")) < _CUT_BYTES:
                raise FormatError(f"{path} is not UTF-8 text: save it as UTF-8")
            continue
        width = width or len(rest.split())
        if not line or (word := normalise(form)) not in wanted:
            continue
        fields = rest.split()
        is_blank = len(fields) == width - 1 and _is_number(form)  # The word was white space, such as U+00A0.
        is_phrase = len(fields) > width and not _is_number(fields[0])  # GloVe has words with spaces in them.
        if not (is_blank or is_phrase):
            try:
                yield word, np.array(fields, float).reshape(max(width, 1))
            except ValueError:
                raise FormatError(f"{path}:{number}: expected a word and {width or 'some'} numbers") from None


def _is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def _binary(path: Path, wanted: Container[str]) -> Iterator[tuple[str, Floats]]:
    require_gensim()
    from gensim.models import KeyedVectors

    try:
        model = KeyedVectors.load_word2vec_format(
            str(path.absolute()), binary=True, limit=MAX_VECTORS, unicode_errors="replace"
        )
    except (EOFError, MemoryError, ValueError, gzip.BadGzipFile, zlib.error) as error:
        raise FormatError(f"{path} is not in word2vec's binary form (of fastText's files, give the .vec)") from error
    for form in model.index_to_key:
        if form and form.strip() and (word := normalise(form)) in wanted:
            yield word, model[form].astype(float)
