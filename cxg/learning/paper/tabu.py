"""The search of section 6: a random start, then tabu searches over samplers and over constructions."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from hashlib import blake2b
from math import inf
from random import Random
from typing import TypeVar

import attrs
import numpy as np

from cxg.arrays import Flags, Longs
from cxg.learning.paper.objective import PaperObjective
from cxg.learning.paper.sampler import Sampler, SamplerSpace, moved

TENURE = 7
"""For how many turns a changed measure or construction may not change again."""

PATIENCE = 2 * TENURE
"""How many turns without a new best grammar end a search."""

RANDOM_STARTS = 500
DIRECT_MOVES = 8
"""How many sets a turn of the direct search tries to remove, and how many to add."""

DIRECT_POOL = 30
"""From how many of the most promising flips those sets are drawn."""

DIRECT_FLIPS = 5
"""The most constructions in such a set."""

State = TypeVar("State")


@attrs.frozen(eq=False)
class SearchResult:
    """What a search found, and how."""

    chosen: Longs
    """The numbers of the candidates in the grammar."""
    curves: dict[str, list[float]]
    """For each phase, the objective after each turn."""


def tabu_search(
    start: State,
    neighbours: Callable[[State], Iterable[tuple[Collection[int], State]]],
    evaluate: Callable[[State, float], float],
) -> tuple[State, list[float]]:
    """Return the best state seen, and the value after each turn.

    `neighbours` gives what each move changes and where it leads. `evaluate` may return infinity for a state
    that is no better than its second argument. Each turn takes the best available move, even uphill. A move
    that changes something recently changed is available only if it beats the best state yet (aspiration).
    """
    state = best = start
    curve = [evaluate(start, inf)]
    least = curve[0]
    recent: deque[Collection[int]] = deque(maxlen=TENURE)
    idle = 0
    while idle < PATIENCE:
        tabu = {part for changed in recent for part in changed}
        taken: Collection[int] = ()
        value = inf
        for changed, neighbour in list(neighbours(state)):
            bound = value if tabu.isdisjoint(changed) else min(value, least)
            if (found := evaluate(neighbour, bound)) < bound:
                taken, state, value = changed, neighbour, found
        recent.append(taken)
        curve.append(value if taken else curve[-1])
        idle += 1
        if value < least:
            best, least, idle = state, value, 0
    return best, curve


def random_search(space: SamplerSpace, objective: PaperObjective, random: Random, draws: int) -> tuple[Sampler, float]:
    """Return the best of many random samplers, with its MDL."""
    best, least = space.draw(random), inf
    for number in range(draws):
        sampler = space.draw(random) if number else best
        if (value := objective(space.members(space.select(sampler)), least)) < least:
            best, least = sampler, value
    return best, least


def indirect_search(space: SamplerSpace, objective: PaperObjective, random: Random) -> tuple[Longs, list[float]]:
    """Search over thresholds on the association measures, from the best of many random states."""

    def neighbours(sampler: Sampler) -> Iterator[tuple[Collection[int], Sampler]]:
        return ((move, moved(sampler, move)) for move in space.moves(sampler, random))

    known: dict[bytes, float] = {}  # Many samplers pick the same grammar.

    def evaluate(sampler: Sampler, bound: float) -> float:
        selection = space.select(sampler)
        key = blake2b(selection, digest_size=16).digest()
        if known.get(key, inf) == inf:
            known[key] = objective(space.members(selection), bound)
        return known[key]

    start, _ = random_search(space, objective, random, RANDOM_STARTS)
    best, curve = tabu_search(start, neighbours, evaluate)
    return space.members(space.select(best)), curve


def direct_search(start: Longs, objective: PaperObjective, random: Random) -> tuple[Longs, list[float]]:
    """Search by flipping small random sets of constructions out of the grammar, or of candidates into it.

    Among tens of thousands of candidates a blind flip is nearly always useless, so the sets are drawn from the
    flips that promise most.
    """

    def neighbours(kept: Flags) -> Iterator[tuple[Collection[int], Flags]]:
        prospects = objective.prospects(kept)
        for side in (np.flatnonzero(kept), np.flatnonzero(~kept)):
            promising = side[np.argsort(-prospects[side], kind="stable")[:DIRECT_POOL]].tolist()
            most = min(DIRECT_FLIPS, len(promising))
            for _ in range(DIRECT_MOVES if promising else 0):
                flips = random.sample(promising, random.randint(1, most))
                flipped = kept.copy()
                flipped[flips] ^= True
                yield flips, flipped

    kept = np.isin(np.arange(len(objective.costs)), start)
    best, curve = tabu_search(kept, neighbours, lambda kept, bound: objective(np.flatnonzero(kept), bound))
    return np.flatnonzero(best), curve


def search(space: SamplerSpace, objective: PaperObjective, random: Random) -> SearchResult:
    """Run the whole search once."""
    pool, indirect = indirect_search(space, objective, random)
    chosen, direct = direct_search(pool, objective, random)
    return SearchResult(chosen, {"indirect": indirect, "direct": direct})
