"""From tokens to an encoder's inputs."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from hrg.arrays import Longs
from hrg.memo import memoized
from hrg.text import words
from hrg.text.tokens import Token

_CASES = {"x": 1, "Xx": 2, "X": 3, "d": 4}
_MIXED, _WITH_DIGITS, _MARK, _CASELESS = 5, 6, 7, 8
SHAPES = 4 * (_CASELESS + 1)
SUFFIXES = 512
_MOST_PIECES = 4


class Split(NamedTuple):
    """One sentence's word pieces, between two boundary marks."""

    rows: list[tuple[int, int, int]]
    """The piece, its token's shape, and its token's suffix."""
    sizes: list[int]
    """How many each token or mark has."""


class Encoded(NamedTuple):
    """A padded batch of `B` sentences, with `P` word pieces and `N` tokens, the two boundary marks included."""

    pieces: Longs
    """`[B, P, 3]`: the piece, its token's shape, and its token's suffix."""
    mask: Longs
    """`[B, P]`."""
    ends: Longs
    """`[B, N, 2]`: each token's first and last piece, counted through the whole batch."""


class Pieces:
    """Splits tokens into an encoder's word pieces."""

    def __init__(self, tokenizer: Tokenizer, opening: int, closing: int) -> None:
        self.tokenizer, self.opening, self.closing = tokenizer, opening, closing
        self._rows = memoized(self._split, 1 << 14)

    def _split(self, text: str, glued: bool, caseless: bool) -> list[tuple[int, int, int]]:
        text = words.plain(text)
        shape = words.shape(text)
        if caseless and "X" in shape.upper():
            text, case = text.lower(), _CASELESS
        else:
            case = _CASES.get(shape) or (_WITH_DIGITS if "d" in shape else _MIXED if "X" in shape.upper() else _MARK)
        ids = self.tokenizer.encode(text[:64] if glued else " " + text[:64], add_special_tokens=False).ids
        ids = ids[: _MOST_PIECES - 1] + ids[_MOST_PIECES - 1 :][-1:] or [self.closing]
        suffix = zlib.crc32(text[-2:].lower().encode(errors="replace")) % SUFFIXES
        return [(piece, 4 * case + 2 * glued + (place > 0), suffix) for place, piece in enumerate(ids)]

    def is_word(self, text: str) -> bool:
        """Whether the encoder has this word as one piece."""
        return len(self.tokenizer.encode(" " + text, add_special_tokens=False).ids) == 1

    def split(self, tokens: Sequence[Token], caseless: bool = False) -> Split:
        """Return a sentence's pieces. One in capitals throughout is read as `caseless`: its capitals say nothing."""
        caseless = caseless or (len(tokens) > 2 and "".join([token.text for token in tokens]).isupper())
        own = [self._rows(token.text, token.glued, caseless) for token in tokens]
        rows = [(self.opening, 0, 0), *(row for rows in own for row in rows), (self.closing, 0, 0)]
        return Split(rows, [1, *map(len, own), 1])

    def encode(self, batch: Sequence[Sequence[Token]], caseless: Sequence[bool] = ()) -> Encoded:
        """Return several sentences' pieces, padded to one length."""
        sentences = list(map(self.split, batch, caseless or [False] * len(batch)))
        width = max(len(rows) for rows, _ in sentences)
        pieces = np.zeros((len(batch), width, 3), np.int64)
        mask = np.zeros((len(batch), width), np.int64)
        ends = np.zeros((len(batch), max(len(sizes) for _, sizes in sentences), 2), np.int64)
        for place, (rows, sizes) in enumerate(sentences):
            stops = place * width + np.cumsum(sizes)
            pieces[place, : len(rows)], mask[place, : len(rows)] = rows, 1
            ends[place, : len(sizes), 0], ends[place, : len(sizes), 1] = stops - sizes, stops - 1
        return Encoded(pieces, mask, ends)
