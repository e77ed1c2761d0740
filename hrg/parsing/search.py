"""Beam search over a forest's arcs, from the leaves up (§4.2.2).

A *hypothesis* is an item with a state, and a *link* builds one from an arc and a hypothesis for each child. Links that
give the same state are all kept under one hypothesis, so the result is again a forest, in which the scores of
predicates and roles are local. Without pruning, the search is exact.
"""

from typing import NamedTuple

import numpy as np

from hrg.arrays import Doubles, Ints, Longs, Ragged
from hrg.jit import as_long, inner_kernel, kernel
from hrg.parsing.arcs import Shortlist
from hrg.parsing.cky_kernel import NOTHING
from hrg.parsing.subgraphs import COLUMNS, RANK, WAITING, GraphArrays, Parts, apply, mixed, state_hash
from hrg.parsing.trees import HEAD, LEFT, RIGHT

ARC, KEY, CLASHES, INVALID = range(3, 7)
"""The columns of a link after `HEAD`, `LEFT` and `RIGHT`, which are hypotheses.

The keys of a derivation's links add up to a hash of its predicates and roles. Clashes are repeated roles and flaws.
"""
SCORE, ROLES = range(2)
"""What a link adds in all, and what its roles add."""
_STATE, _HASH, _LINK, _NUMBER = range(4)
_ROLE_GAIN = 1.5
"""A guess at the most that a role adds, by which a hopeless link is passed over before it is scored."""


class SearchArcs(NamedTuple):
    """The arcs of a sentence, sorted by head."""

    items: Ints
    """Rows of (head, left, right)."""
    graphs: Ints
    ranks: Ints
    predicates: Ragged
    scores: Doubles
    """Of the step, its rule and its predicates."""
    slacks: Doubles
    """For the first arc of each item, how far below the item's best a link may score."""


class Search(NamedTuple):
    """Links come after those of their children. Hypothesis 0 is `NOTHING`, and the last is the goal's."""

    links: Longs
    scores: Doubles
    best_links: Longs
    """The last link of each hypothesis's best derivation."""


@kernel
def _grown(array: np.ndarray, rows: int) -> np.ndarray:
    if rows <= len(array):
        return array
    larger = np.empty((2 * rows, array.shape[1]), array.dtype)
    for row in range(len(array)):
        for column in range(array.shape[1]):
            larger[row, column] = array[row, column]
    return larger


@kernel
def search(arcs: SearchArcs, graphs: GraphArrays, parts: Parts, width: int) -> Search:
    """Keep at most `width` hypotheses of each item. If the goal gets none, there are no links."""
    items, goal = arcs.items, arcs.items[-1, HEAD]
    beams = np.zeros((goal + 1, 3), np.int64)  # The first and last hypothesis of each item, and its longest state.
    beams[NOTHING, 1] = 1
    pool, nodes = np.zeros((1024, COLUMNS), np.int64), np.empty((16, COLUMNS), np.int64)
    links, scores = np.empty((1024, INVALID + 1), np.int64), np.empty((1024, 2))
    hypotheses, insides = np.zeros((256, 4), np.int64), np.zeros((256, 1))
    rows, count, kept, first = as_long(1), as_long(0), as_long(1), as_long(0)
    while first < len(items):
        head, last, room, longest = items[first, HEAD], first, as_long(0), as_long(0)
        while last < len(items) and items[last, HEAD] == head:
            left, right, graph = items[last, LEFT], items[last, RIGHT], arcs.graphs[last]
            room += (beams[left, 1] - beams[left, 0]) * (beams[right, 1] - beams[right, 0])
            own = 1 + max(graphs.sizes[graph], arcs.ranks[last]) + graphs.edges.offsets[graph + 1]
            longest = max(longest, own - graphs.edges.offsets[graph] + beams[left, 2] + beams[right, 2])
            last += 1
        pool, nodes = _grown(pool, rows + (room + 1) * longest), _grown(nodes, longest)
        links, scores = _grown(links, count + room), _grown(scores, count + room)
        hypotheses, insides = _grown(hypotheses, kept + 2 * room), _grown(insides, kept + 2 * room)
        chart = _Chart(beams, pool, nodes, links, scores, hypotheses, insides)
        rows, added, found = _combine(arcs, graphs, parts, width, chart, first, last, rows, count, kept + room)
        count, kept = _keep(chart, head, width, arcs.slacks[first], count, added, kept, kept + room, found)
        first = last
    count = count if beams[goal, 1] > beams[goal, 0] else 0
    return Search(links[:count], scores[:count], hypotheses[:kept, _LINK].copy())


class _Chart(NamedTuple):
    beams: Longs
    pool: Longs
    nodes: Longs
    links: Longs
    scores: Doubles
    hypotheses: Longs
    """Rows of (state, its hash, best link, number among those kept). An item's candidates lie past the kept ones."""
    insides: Doubles


@inner_kernel
def _combine(
    arcs: SearchArcs,
    graphs: GraphArrays,
    parts: Parts,
    width: int,
    chart: _Chart,
    first: int,
    last: int,
    rows: int,
    count: int,
    base: int,
) -> tuple[int, int, int]:
    """Link the arcs `first:last`, with candidates from `base` on. Return the ends of pool, links and those."""
    beams, pool, nodes, links, scores, hypotheses, insides = chart
    is_goal, slack, best, found = last == len(arcs.items), arcs.slacks[first], -np.inf, base
    for arc in range(first, last):
        lefts, rights, graph = beams[arcs.items[arc, LEFT]], beams[arcs.items[arc, RIGHT]], arcs.graphs[arc]
        predicates = arcs.predicates.values[arcs.predicates.offsets[arc] : arcs.predicates.offsets[arc + 1]]
        roles = graphs.edges.offsets[graph + 1] - graphs.edges.offsets[graph] - len(predicates)
        key = 0
        for predicate in predicates:
            key += mixed(predicate)
        for left in range(lefts[0], lefts[1]):
            for right in range(rights[0], min(rights[1], rights[0] + 2 * width // (1 + left - lefts[0]))):
                below = insides[left, 0] + insides[right, 0]
                states = (hypotheses[left, _STATE], hypotheses[right, _STATE])
                gain = _ROLE_GAIN * (roles + pool[states[0], WAITING] + pool[states[1], WAITING])
                if below + arcs.scores[arc] + gain < best - slack and not is_goal:
                    continue
                done = apply(graphs, graph, arcs.ranks[arc], predicates, parts, pool, states, rows, nodes)
                flaws = abs(done.flaws - 1) if is_goal else done.flaws  # A whole graph is one piece.
                score = arcs.scores[arc] + done.roles
                score += parts.repeated * done.repeats if done.repeats else 0.0
                score += parts.flaw * flaws if flaws else 0.0
                score += parts.invalid * done.invalid if done.invalid > 0 or parts.invalid > -np.inf else 0.0
                if not (below + score >= best - slack and below + score > -np.inf):
                    continue
                best, length = max(best, below + score), 1 + pool[rows, RANK] + pool[rows, WAITING]
                name = state_hash(pool, rows, length)
                head = base
                while head < found and hypotheses[head, _HASH] != name:
                    head += 1
                if head == found:
                    hypotheses[head, _STATE], hypotheses[head, _HASH], hypotheses[head, _NUMBER] = rows, name, -1
                    insides[head, 0], rows, found = -np.inf, rows + length, found + 1
                if below + score > insides[head, 0]:
                    insides[head, 0], hypotheses[head, _LINK] = below + score, count
                links[count, HEAD], links[count, LEFT], links[count, RIGHT], links[count, ARC] = head, left, right, arc
                links[count, KEY], links[count, CLASHES] = key + done.key, done.repeats + flaws
                links[count, INVALID], scores[count, SCORE], scores[count, ROLES] = done.invalid, score, done.roles
                count += 1
    return rows, count, found


@inner_kernel
def _keep(
    chart: _Chart, item: int, width: int, slack: float, count: int, added: int, kept: int, base: int, found: int
) -> tuple[int, int]:
    """Keep the best of the candidates `base:found`, and their links among `count:added`. Return the two new ends."""
    beams, pool, _, links, scores, hypotheses, insides = chart
    beams[item, 0], floor = kept, -np.inf
    for place in range(min(width, found - base)):
        best = -1
        for candidate in range(base, found):
            if hypotheses[candidate, _NUMBER] < 0 and (best < 0 or insides[candidate, 0] > insides[best, 0]):
                best = candidate
        floor = floor if place else insides[best, 0] - slack
        if insides[best, 0] < floor:
            break
        state = hypotheses[kept, _STATE] = hypotheses[best, _STATE]
        hypotheses[best, _NUMBER], insides[kept, 0] = kept, insides[best, 0]
        beams[item, 2] = max(beams[item, 2], pool[state, RANK] + pool[state, WAITING])
        kept += 1
    beams[item, 1] = kept
    for link in range(count, added):
        candidate = links[link, HEAD]
        head, is_best = hypotheses[candidate, _NUMBER], hypotheses[candidate, _LINK] == link
        total = insides[links[link, LEFT], 0] + insides[links[link, RIGHT], 0] + scores[link, SCORE]
        if head >= 0 and (is_best or total >= floor):
            for column in range(links.shape[1]):
                links[count, column] = links[link, column]
            links[count, HEAD], scores[count, SCORE], scores[count, ROLES] = head, scores[link, 0], scores[link, 1]
            if is_best:
                hypotheses[head, _LINK] = count
            count += 1
    return count, kept


def as_links(shortlist: Shortlist) -> Search:
    """Return what the search comes to where no part is scored: each item is one hypothesis, and each arc one link."""
    forest, arcs = shortlist.forest, shortlist.arcs
    tails, is_kept = forest.steps[arcs.steps, : RIGHT + 1], np.zeros(len(arcs.steps), np.bool_)
    is_built = np.arange(len(forest.items)) == NOTHING
    if np.isin(tails[:, LEFT:], np.append(tails[:, HEAD], NOTHING)).all() and (tails[:, HEAD] > tails[:, LEFT]).all():
        is_kept[:] = is_built[tails[:, HEAD]] = True
    while (is_new := is_built[tails[:, LEFT]] & is_built[tails[:, RIGHT]] & ~is_kept).any():  # Pruning left dead ends.
        is_kept[is_new] = is_built[tails[is_new, HEAD]] = True
    kept = is_kept.nonzero()[0]
    links, scores = np.zeros((len(kept), INVALID + 1), np.int64), np.zeros((len(kept), 2))
    links[:, :ARC], links[:, ARC] = (is_built.cumsum() - 1)[tails[kept]], kept
    scores[:, SCORE] = (forest.scores[arcs.steps] + arcs.rule_scores)[kept]
    return Search(links, scores, links[:, HEAD].searchsorted(np.arange(is_built.sum())))
