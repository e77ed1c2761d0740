"""Samplers: thresholds on the association measures that pick a grammar from the candidates (section 6)."""

from enum import Enum
from random import Random
from typing import NamedTuple

import numpy as np

from cxg.arrays import Floats, Longs

STEPS = 100
"""The number of thresholds on each measure."""

OR_MOVES = 2
"""How many OR moves a turn has above, and below, each measure's threshold."""

AND_MOVES = 25
AND_PARTNERS = 5
"""The most other measures that an AND move changes."""

AND_REACH = 10
"""How many steps an AND move may shift a threshold."""


class Mode(Enum):
    """The part that a measure plays."""

    OFF = "OFF"
    AND = "AND"
    OR = "OR"


class Parameter(NamedTuple):
    """One measure's part in a sampler."""

    mode: Mode
    step: int


Sampler = tuple[Parameter, ...]
Move = dict[int, Parameter]
"""New parameters, by measure."""


class SamplerSpace:
    """All the samplers over one set of candidates."""

    def __init__(self, association: Floats) -> None:
        """Take the measures of each candidate, of shape (candidates, measures).

        Thresholds run from a measure's least value to its greatest. The measures have long tails, so each
        step keeps a fixed share of the candidates that the step before kept.
        """
        self._size, self.measures = association.shape
        ranks = self._size - np.geomspace(self._size, 1, STEPS).round().astype(int)
        self._passing = np.stack(
            [np.packbits(values >= np.sort(values)[ranks, None], axis=1) for values in association.T]
        )

    def select(self, sampler: Sampler) -> bytes:
        """Return a bit for each candidate: whether it passes every AND threshold, or any OR threshold."""
        every = self._passing[0, 0].copy()
        some = np.zeros_like(every)
        for measure, (mode, step) in enumerate(sampler):
            if mode is Mode.AND:
                every &= self._passing[measure, step]
            elif mode is Mode.OR:
                some |= self._passing[measure, step]
        return bytes(every | some)

    def members(self, selection: bytes) -> Longs:
        """Return the numbers of the candidates in a selection."""
        return np.flatnonzero(np.unpackbits(np.frombuffer(selection, np.uint8)).view(bool))

    def draw(self, random: Random) -> Sampler:
        """Return a random sampler with few measures in use: one with many picks nothing, or everything."""
        sampler = [Parameter(Mode.OFF, 0)] * self.measures
        for number, measure in enumerate(random.sample(range(self.measures), random.randint(1, AND_PARTNERS + 1))):
            mode = random.choice([Mode.AND, Mode.OR]) if number else Mode.AND
            sampler[measure] = Parameter(mode, random.randrange(STEPS))
        return tuple(sampler)

    def moves(self, sampler: Sampler, random: Random) -> list[Move]:
        """Return one turn's OFF, OR and AND moves."""
        moves: list[Move] = []
        for measure, (_, step) in enumerate(sampler):
            moves.append({measure: Parameter(Mode.OFF, 0)})
            for low, high in [(0, step), (step, STEPS - 1)] * OR_MOVES:
                moves.append({measure: Parameter(Mode.OR, random.randint(low, high))})
            others = [other for other in range(self.measures) if other != measure]
            for _ in range(AND_MOVES):
                group = [measure, *random.sample(others, random.randint(1, AND_PARTNERS))]
                moves.append({each: Parameter(Mode.AND, _near(sampler[each].step, random)) for each in group})
        changes = ({measure: new for measure, new in move.items() if new != sampler[measure]} for move in moves)
        return [move for move in changes if move]


def moved(sampler: Sampler, move: Move) -> Sampler:
    """Return the sampler that a move leads to."""
    return tuple(move.get(measure, parameter) for measure, parameter in enumerate(sampler))


def _near(step: int, random: Random) -> int:
    return min(max(step + random.randint(-AND_REACH, AND_REACH), 0), STEPS - 1)
