"""The test that the search makes of each link, where a sentence has constraints."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hrg.arrays import Bools, Longs
from hrg.jit import inner_kernel
from hrg.parsing.subgraphs import FROM, PREDICATE, RANK, ROLE, TO, WAITING, mixed

MEETS, DUE, SOURCE, TARGET = 1, 2, 4, 8
"""The flags of an arc: that it meets a constraint, that no later arc can, and that its item holds a role's ends."""


class LinkTests(NamedTuple):
    """Each array has a column for each constraint."""

    arcs: NDArray[np.int8]
    instances: NDArray[np.int8]
    """Whether each may be the `SOURCE` or the `TARGET` of a constraint's role."""
    roles: Bools
    required: int
    """How many of the constraints, from the first, are required. The others are forbidden."""
    bans_clashes: bool
    """Whether no node may get a second predicate or a role twice, since repairing that might lose what is required."""


NO_TESTS = LinkTests(np.zeros((0, 0), np.int8), np.zeros((0, 0), np.int8), np.zeros((0, 0), np.bool_), 0, False)


@inner_kernel
def passes(tests: LinkTests, arc: int, met: Bools, hypotheses: tuple[int, int, int], state: Longs, roles: Longs) -> int:
    """Return a hash of the constraints that a link has met, or -1 if no derivation with it can obey them all.

    `hypotheses` are the rows of `met` for its head, which is filled here, and for its children. It completes `roles`.
    """
    head, left, right = hypotheses
    name = 0
    for column in range(tests.arcs.shape[1]):
        is_met = met[left, column] | met[right, column] | (tests.arcs[arc, column] & MEETS != 0)
        for row in range(len(roles)):
            ends = tests.instances[roles[row, FROM], column] & SOURCE | tests.instances[roles[row, TO], column] & TARGET
            is_met |= tests.roles[roles[row, ROLE], column] & (ends == SOURCE | TARGET)
        met[head, column] = is_met
        if column >= tests.required:
            name = -1 if is_met else name
        elif is_met:
            name = mixed(name + column)
        elif tests.arcs[arc, column] & ~_open_ends(tests, column, state):
            name = -1
        if name < 0:
            break
    return name


@inner_kernel
def _open_ends(tests: LinkTests, column: int, state: Longs) -> int:
    """Return the ends of a constraint's role that the rest of a derivation can still reach."""
    flags, rank = 0, state[0, RANK]
    for row in range(1, 1 + rank + state[0, WAITING]):
        if row <= rank:
            flags |= tests.instances[state[row, PREDICATE], column] if state[row, PREDICATE] >= 0 else 0
        elif tests.roles[state[row, ROLE], column]:
            flags |= tests.instances[state[row, FROM], column] & SOURCE if state[row, FROM] >= 0 else 0
            flags |= tests.instances[state[row, TO], column] & TARGET if state[row, TO] >= 0 else 0
    return flags
