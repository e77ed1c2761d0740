"""Array types, and lists of lists as two flat arrays."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Longs = NDArray[np.int64]
Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]


def ints(values: object, columns: int | None = None) -> Ints:
    """Return `values` as a vector or, even when there are none, as a matrix of so many `columns`."""
    array = np.asarray(values, dtype=np.int32)
    return array if columns is None else array.reshape(-1, columns)


class Ragged(NamedTuple):
    """Row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Ints
    values: Ints

    @classmethod
    def of(cls, rows: Sequence[Sequence[object]], columns: int | None = None) -> "Ragged":
        return cls(ints([0, *accumulate(map(len, rows))]), ints(list(chain.from_iterable(rows)), columns))

    def row(self, index: int) -> Ints:
        return self.values[self.offsets.item(index) : self.offsets.item(index + 1)]

    def owners(self) -> Ints:
        """Return the row of each value."""
        return np.arange(len(self.offsets) - 1, dtype=np.int32).repeat(self.offsets[1:] - self.offsets[:-1])

    def take(self, rows: Ints) -> "Ragged":
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        offsets = np.zeros(len(lengths) + 1, np.int32)
        lengths.cumsum(out=offsets[1:])
        return Ragged(offsets, self.values[(starts - offsets[:-1]).repeat(lengths) + np.arange(offsets[-1])])
