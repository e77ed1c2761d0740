"""A log-linear model of each property, and the constants that words usually have."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path

import attrs
import numpy as np
from numpy.typing import NDArray

from grammar_io.npz import load_arrays, save_arrays
from hrg.arrays import Floats, Ints, Ragged, ints
from hrg.errors import ModelError
from hrg.hypergraph import Properties

UNIT = 0.1
"""The nats that one step of a stored weight stands for."""


@attrs.frozen(eq=False, slots=False)
class PropertyTable:
    """What a treebank shows of properties and constants."""

    values: Sequence[Sequence[str]]
    """Sorted pairs of a property and one of its values. The empty value is for a predicate that has none."""
    features: NDArray[np.uint32]
    """Sorted checksums, from `Surroundings.features`."""
    weights: NDArray[np.int8]
    """`[features, values]`."""
    constants: Mapping[str, str]
    """By a predicate and a word in lower case, its usual constant, where that has capitals."""
    fixed_constants: Mapping[str, str]
    """The same, for the words whose constant the treebank shows to be the same however they are written."""

    @cached_property
    def groups(self) -> Ints:
        """Where the values of each property begin, and where the last ones end."""
        return ints([*(place for place, (_, value) in enumerate(self.values) if not value), len(self.values)])

    def columns(self, properties: Properties) -> list[int]:
        """Return the place in `values` of what some properties say of each name. One never seen counts as none."""
        given = dict(properties)
        places = {name: place for place, (name, value) in enumerate(self.values) if value in ("", given.get(name))}
        return list(places.values())

    def rows(self, features: Sequence[Sequence[int]]) -> Ragged:
        """Return the rows of `weights` for each predicate's features, or -1 for those that have none."""
        wanted = np.fromiter(chain.from_iterable(features), np.uint32)
        places = self.features.searchsorted(wanted).clip(max=len(self.features) - 1)
        offsets = ints([0, *accumulate(map(len, features))])
        return Ragged(offsets, ints(np.where(self.features[places] == wanted, places, -1)))

    def scores(self, features: Sequence[Sequence[int]]) -> Floats:
        """`[predicates, values]`: log-probabilities, up to a constant for each property."""
        offsets, rows = self.rows(features)
        weights = self.weights[rows] * np.where(rows < 0, 0, UNIT).astype(np.float32)[:, None]
        return np.asarray(np.add.reduceat(weights, offsets[:-1]))

    def has_constant(self, label: str, word: str) -> bool:
        """Whether the treebank has this word, in any letter case, with a constant that the table keeps."""
        return (key := f"{label} {word.lower()}") in self.constants or key in self.fixed_constants

    def constant(self, label: str, word: str) -> str | None:
        """Return the constant that the treebank gives a word in place of its own spelling, as *Sony* for *sony*."""
        key = f"{label} {word.lower()}"
        return self.fixed_constants.get(key) or (self.constants.get(key) if word.islower() else None)

    def save(self, path: Path) -> None:
        header = json.dumps([self.values, self.constants, self.fixed_constants], separators=(",", ":"))
        encoded = np.frombuffer(header.encode(), np.uint8)
        save_arrays(path, {"header": encoded, "features": self.features, "weights": self.weights}, compress=True)

    @classmethod
    def load(cls, path: Path) -> "PropertyTable":
        arrays = load_arrays(path)
        try:
            values, constants, fixed = json.loads(arrays["header"].tobytes())
            table = cls(values, arrays["features"], arrays["weights"], dict(constants), dict(fixed))
            if len(table.features) and table.weights.shape == (len(table.features), table.groups[-1]):
                return table
        except (LookupError, TypeError, ValueError, RecursionError):
            pass
        raise ModelError(f"{path} is damaged")
