"""Weights stored small, and given to each network in the form that it wants.

A large matrix is stored as int8 with a scale for each row, and the rest as float16. A network asks for `NAME`, which
is widened to float32, or for the stored form: `NAME:rows`, `NAME:columns` (transposed), `NAME:scale`
and `NAME:zero`. The matrices that the packed encoder and the generator's steps multiply by use seven bits, so that no
processor's sums overflow.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grammar_io.npz import Arrays
from hrg.arrays import Floats

WORDS = "spans.encoder.words.weight"
_LARGE = 30_000
"""Elements."""


def is_large(values: Floats) -> bool:
    """Whether a parameter is a matrix that is worth storing in int8."""
    return values.ndim == 2 and values.size >= _LARGE


def shrink(parameters: Mapping[str, Floats], multiplied: Collection[str] = (), fine: Iterable[str] = ()) -> Arrays:
    """Return the parameters as they are stored.

    Those that are `multiplied` lie in memory as their products want, and `fine` ones are float16 whatever their size.
    """
    stored: Arrays = {}
    fine = {*fine, *(name for name in parameters if name.endswith("_scores"))}  # Those end in a column of biases.
    for name, values in parameters.items():
        if name in multiplied or name == WORDS or (is_large(values) and name not in fine):
            scale = np.maximum(np.abs(values).max(axis=1), np.float32(1e-12)) / (63 if name in multiplied else 127)
            small = np.rint(values / scale[:, None]).astype(np.int8, order="F" if name in multiplied else "C")
            stored[name], stored[f"{name}:scale"] = small, scale
        else:
            stored[name] = values.astype(np.float16)
    return stored


def fetch(stored: Arrays, request: str) -> NDArray[Any]:
    name, _, form = request.partition(":")
    if form == "columns":
        return np.ascontiguousarray(stored[name].T)
    if form == "zero":
        return np.zeros(1, np.int8)
    if form:
        return stored[name if form == "rows" else request]
    values = stored[name].astype(np.float32, order="C")
    if f"{name}:scale" in stored:
        values *= stored[f"{name}:scale"][:, None]
    return values
