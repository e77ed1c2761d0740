"""Distributions that learn as a message goes by, and the three things that can be done with a message.

A code is written once, as a series of calls to `Channel.send`. Measuring, encoding and decoding run the same
series, so they cannot disagree.
"""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Mapping
from math import log
from typing import Any

import numpy as np

from cxg.arrays import Floats

DISCOUNT = 0.8
STRENGTH = 2.0


class Table:
    """A distribution over numbers that backs off to a parent's: interpolated Kneser-Ney, updated at each symbol."""

    __slots__ = ("_counts", "_parent", "_places", "_symbols", "_total")

    def __init__(self, parent: "Table | int") -> None:
        """Back off to a table or, given a number, to equal shares for the symbols below it."""
        self._parent = parent
        self._places: dict[int, int] = {}
        self._symbols, self._counts = array("q"), array("q")
        self._total = 0

    def probability(self, symbol: int) -> float:
        """Return the probability that `symbol` comes next."""
        parent, place = self._parent, self._places.get(symbol)
        inherited = (symbol < parent) / parent if isinstance(parent, int) else parent.probability(symbol)
        own = 0 if place is None else self._counts[place] - DISCOUNT
        return (own + (STRENGTH + DISCOUNT * len(self._places)) * inherited) / (self._total + STRENGTH)

    def probabilities(self, size: int) -> Floats:
        """Return `probability` for every symbol below `size`."""
        parent = self._parent
        shares = (np.arange(size) < parent) / parent if isinstance(parent, int) else parent.probabilities(size)
        shares *= STRENGTH + DISCOUNT * len(self._places)
        shares[np.array(self._symbols)] += np.array(self._counts) - DISCOUNT
        return shares / (self._total + STRENGTH)

    def observe(self, symbol: int) -> None:
        """Count a symbol. The parent hears only of its first occurrence here."""
        self._total += 1
        if symbol in self._places:
            self._counts[self._places[symbol]] += 1
            return
        self._places[symbol] = len(self._symbols)
        self._symbols.append(symbol)
        self._counts.append(1)
        if isinstance(self._parent, Table):
            self._parent.observe(symbol)


class Boosted:
    """A table with weight added to some symbols. The table's own weight is 1."""

    def __init__(self, table: Table, boosts: Mapping[int, float]) -> None:
        self._table, self._boosts, self._total = table, boosts, 1 + sum(boosts.values())

    def probability(self, symbol: int) -> float:
        """Return the probability that `symbol` comes next."""
        return (self._table.probability(symbol) + self._boosts.get(symbol, 0)) / self._total

    def probabilities(self, size: int) -> Floats:
        """Return `probability` for every symbol below `size`."""
        shares = self._table.probabilities(size)
        shares[list(self._boosts)] += list(self._boosts.values())
        return shares / self._total


Distribution = Table | Boosted


class Contexts:
    """Tables by context. A context is a tuple, and backs off to the tuple without its last member."""

    def __init__(self, root: Table | int) -> None:
        self._tables: dict[tuple[object, ...], Table] = {(): root if isinstance(root, Table) else Table(root)}

    def given(self, *context: object) -> Table:
        """Return the table of a context."""
        if context not in self._tables:
            self._tables[context] = Table(self.given(*context[:-1]))
        return self._tables[context]


class Channel(ABC):
    """Where a message's symbols go, or come from."""

    @abstractmethod
    def send(self, table: Distribution, size: int, symbol: int) -> int:
        """Pass a symbol below `size`, and return it. A decoder ignores the symbol given and returns the true one."""

    def learn(self, table: Table, size: int, symbol: int) -> int:
        """Pass a symbol, and count it."""
        symbol = self.send(table, size, symbol)
        table.observe(symbol)
        return symbol


class Meter(Channel):
    """Adds up the length of a message."""

    nats = 0.0

    def send(self, table: Distribution, size: int, symbol: int) -> int:
        self.nats -= log(table.probability(symbol))
        return symbol


class RangeEncoder(Channel):
    """Writes a message with constriction's range coder."""

    def __init__(self) -> None:
        self._coder = _stream().queue.RangeEncoder()

    def send(self, table: Distribution, size: int, symbol: int) -> int:
        self._coder.encode(symbol, _model(table, size))
        return symbol

    def finish(self) -> bytes:
        """Return the message."""
        return bytes(self._coder.get_compressed().astype("<u4").tobytes())


class RangeDecoder(Channel):
    """Reads what a `RangeEncoder` wrote."""

    def __init__(self, message: bytes) -> None:
        self._coder = _stream().queue.RangeDecoder(np.frombuffer(message, "<u4").astype(np.uint32))

    def send(self, table: Distribution, size: int, symbol: int) -> int:
        return int(self._coder.decode(_model(table, size)))


def send_number(channel: Channel, number: int) -> int:
    """Pass a whole number in base 3, with a fourth digit to end it."""
    value, weight = 0, 1
    while (digit := channel.send(Table(4), 4, number // weight % 3 if number >= weight else 3)) != 3:
        value += digit * weight
        weight *= 3
    return value


def _stream() -> Any:
    import constriction

    return constriction.stream


def _model(table: Distribution, size: int) -> Any:
    return _stream().model.Categorical(table.probabilities(max(size, 2)), perfect=False)
