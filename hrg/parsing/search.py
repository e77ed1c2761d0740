"""Beam search over a forest's arcs, from the leaves up (§4.2.2).

A *hypothesis* is an item with a state, and a *link* builds one from an arc and a hypothesis for each child. Links that
give the same state are all kept under one hypothesis, so the result is again a forest, in which the scores of
predicates and roles are local. Without pruning, the search is exact.
"""

from typing import NamedTuple

import numpy as np

from hrg.arrays import Bools, Doubles, Ints, Longs, Ragged
from hrg.jit import as_long, inner_kernel, kernel
from hrg.parsing.arcs import Shortlist
from hrg.parsing.cky_kernel import NOTHING
from hrg.parsing.link_tests import LinkTests, passes
from hrg.parsing.subgraphs import COLUMNS, RANK, WAITING, GraphArrays, Parts, apply, mixed, state_hash
from hrg.parsing.trees import HEAD, LEFT, RIGHT

ARC, KEY, CLASHES, INVALID, FIRST_ROLE, LAST_ROLE = range(3, 9)
"""The columns of a link after `HEAD`, `LEFT` and `RIGHT`, which are hypotheses.

The keys of a derivation's links add up to a hash of its predicates and roles. Clashes are repeated roles and flaws.
The last two bound the rows of the roles that the link completes.
"""
SCORE, ROLES = range(2)
"""What a link adds in all, and what its roles add."""
_STATE, _HASH, _LINK, _NUMBER = range(4)
_POOL, _ROLES, _LINKS, _KEPT = range(4)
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
    roles: Longs
    """Rows of (role, source instance, target instance)."""


class _Chart(NamedTuple):
    """Room for a search to work in."""

    beams: Longs
    """The first hypothesis of each item, and the end of its hypotheses."""
    pool: Longs
    nodes: Longs
    roles: Longs
    links: Longs
    scores: Doubles
    hypotheses: Longs
    """Rows of (state, its hash, best link, number among those kept). An item's candidates lie past the kept ones."""
    insides: Doubles
    met: Bools
    """The constraints that each hypothesis has met."""
    used: Longs
    """How many rows of the pool, roles, links and kept hypotheses are in use."""


def search(arcs: SearchArcs, graphs: GraphArrays, parts: Parts, tests: LinkTests, width: int) -> Search:
    """Keep at most `width` hypotheses of each item. If the goal gets none, there are no links."""
    room, goal = 16 * len(arcs.items) + 2 * width, arcs.items[-1, HEAD]
    while True:
        pool, nodes, roles = (np.empty((rows, COLUMNS), np.int64) for rows in (4 * room, room, room))
        links, hypotheses = np.empty((room, LAST_ROLE + 1), np.int64), np.empty((room, 4), np.int64)
        beams, used = np.zeros((goal + 1, 2), np.int64), np.array([1, 0, 0, 1], np.int64)
        scores, insides, met = np.empty((room, 2)), np.empty(room), np.zeros((room, tests.arcs.shape[1]), np.bool_)
        beams[NOTHING, 1], pool[0], hypotheses[NOTHING], insides[NOTHING] = 1, 0, 0, 0
        chart = _Chart(beams, pool, nodes, roles, links, scores, hypotheses, insides, met, used)
        if _fill(arcs, graphs, parts, tests, width, chart):
            break
        room *= 4
    count = used[_LINKS] if beams[goal, 1] > beams[goal, 0] else 0
    best_links = hypotheses[: used[_KEPT], _LINK]
    return Search(links[:count].copy(), scores[:count].copy(), best_links.copy(), roles[: used[_ROLES]].copy())


@kernel
def _fill(arcs: SearchArcs, graphs: GraphArrays, parts: Parts, tests: LinkTests, width: int, chart: _Chart) -> bool:
    """Link each item's arcs, and keep its best hypotheses. Tell whether the chart had room."""
    first = as_long(0)
    for last in range(1, len(arcs.items) + 1):
        if last == len(arcs.items) or arcs.items[last, HEAD] != arcs.items[first, HEAD]:
            links, found = _combine(arcs, graphs, parts, tests, width, chart, first, last)
            if links < 0:
                return False
            _keep(chart, arcs.items[first, HEAD], width, arcs.slacks[first], links, found)
            first = last
    return True


@inner_kernel
def _combine(
    arcs: SearchArcs,
    graphs: GraphArrays,
    parts: Parts,
    tests: LinkTests,
    width: int,
    chart: _Chart,
    first: int,
    last: int,
) -> tuple[int, int]:
    """Link the arcs `first:last` of one item. Return the ends of its links and candidates, or -1 if out of room."""
    beams, pool, nodes, roles, links, scores, hypotheses, insides, met, used = chart
    count, base = used[_LINKS], used[_KEPT] + width
    is_goal, slack, best, found = last == len(arcs.items), arcs.slacks[first], -np.inf, base
    for arc in range(first, last):
        lefts, rights, graph = beams[arcs.items[arc, LEFT]], beams[arcs.items[arc, RIGHT]], arcs.graphs[arc]
        predicates = arcs.predicates.values[arcs.predicates.offsets[arc] : arcs.predicates.offsets[arc + 1]]
        own_roles = graphs.edges.offsets[graph + 1] - graphs.edges.offsets[graph] - len(predicates)
        key = 0
        for place in range(len(predicates)):
            key += mixed(as_long(predicates[place]))
        for left in range(lefts[0], lefts[1]):
            for right in range(rights[0], min(rights[1], rights[0] + 2 * width // (1 + left - lefts[0]))):
                below, rows = insides[left] + insides[right], used[_POOL]
                states = (hypotheses[left, _STATE], hypotheses[right, _STATE])
                waiting = own_roles + pool[states[0], WAITING] + pool[states[1], WAITING]
                if below + arcs.scores[arc] + _ROLE_GAIN * waiting < best - slack and not is_goal:
                    continue
                size = (
                    2 + waiting + graphs.sizes[graph] + arcs.ranks[arc] + pool[states[0], RANK] + pool[states[1], RANK]
                )
                if rows + size > len(pool) or used[_ROLES] + size > len(roles) or count + found >= len(links):
                    return -1, -1
                completed = roles[used[_ROLES] :]
                done = apply(graphs, graph, arcs.ranks[arc], predicates, parts, pool, states, rows, nodes, completed)
                flaws = done.doubles + done.flaws
                flaws = abs(flaws - 1) if is_goal else flaws  # A whole graph is one piece.
                score = arcs.scores[arc] + done.roles
                score += parts.repeated * done.repeats if done.repeats else 0.0
                score += parts.flaw * flaws if flaws else 0.0
                score += parts.invalid * done.invalid if done.invalid > 0 or parts.invalid > -np.inf else 0.0
                if not (below + score >= best - slack and below + score > -np.inf):
                    continue
                name = passes(tests, arc, met, (found, left, right), pool[rows:], completed[: done.completed])
                if name < 0 or (tests.bans_clashes and done.repeats + done.doubles > 0):
                    continue
                best, length = max(best, below + score), 1 + pool[rows, RANK] + pool[rows, WAITING]
                name += state_hash(pool, rows, length)
                head = base
                while head < found and hypotheses[head, _HASH] != name:
                    head += 1
                if head == found:
                    hypotheses[head, _STATE], hypotheses[head, _HASH], hypotheses[head, _NUMBER] = rows, name, -1
                    insides[head], used[_POOL], found = -np.inf, rows + length, found + 1
                if below + score > insides[head]:
                    insides[head], hypotheses[head, _LINK] = below + score, count
                links[count, HEAD], links[count, LEFT], links[count, RIGHT], links[count, ARC] = head, left, right, arc
                links[count, KEY], links[count, CLASHES] = key + done.key, done.repeats + flaws
                links[count, INVALID], scores[count, SCORE], scores[count, ROLES] = done.invalid, score, done.roles
                links[count, FIRST_ROLE] = used[_ROLES]
                links[count, LAST_ROLE] = used[_ROLES] = used[_ROLES] + done.completed
                count += 1
    return count, found


@inner_kernel
def _keep(chart: _Chart, item: int, width: int, slack: float, added: int, found: int) -> None:
    """Keep the best of an item's candidates, which end at `found`, and their links, which end at `added`."""
    beams, _, _, _, links, scores, hypotheses, insides, met, used = chart
    count, kept, base = used[_LINKS], used[_KEPT], used[_KEPT] + width
    beams[item, 0], floor = kept, -np.inf
    for place in range(min(width, found - base)):
        best = -1
        for candidate in range(base, found):
            if hypotheses[candidate, _NUMBER] < 0 and (best < 0 or insides[candidate] > insides[best]):
                best = candidate
        floor = floor if place else insides[best] - slack
        if insides[best] < floor:
            break
        hypotheses[kept, _STATE], hypotheses[best, _NUMBER], insides[kept] = (
            hypotheses[best, _STATE],
            kept,
            insides[best],
        )
        for column in range(met.shape[1]):
            met[kept, column] = met[best, column]
        kept += 1
    for link in range(count, added):
        candidate = links[link, HEAD]
        head, is_best = hypotheses[candidate, _NUMBER], hypotheses[candidate, _LINK] == link
        total = insides[links[link, LEFT]] + insides[links[link, RIGHT]] + scores[link, SCORE]
        if head >= 0 and (is_best or total >= floor):
            for column in range(links.shape[1]):
                links[count, column] = links[link, column]
            links[count, HEAD], scores[count, SCORE], scores[count, ROLES] = head, scores[link, 0], scores[link, 1]
            if is_best:
                hypotheses[head, _LINK] = count
            count += 1
    beams[item, 1], used[_LINKS], used[_KEPT] = kept, count, kept


def as_links(shortlist: Shortlist) -> Search:
    """Return what the search comes to where no part is scored: each item is one hypothesis, and each arc one link."""
    forest, arcs = shortlist.forest, shortlist.arcs
    tails, is_built = forest.steps[arcs.steps, : RIGHT + 1], np.zeros(len(forest.items), np.bool_)
    kept = np.arange(len(tails))
    is_built[tails[:, HEAD]] = is_built[NOTHING] = True
    if not (is_built[tails].all() and (tails[:, HEAD] > tails[:, LEFT]).all()):  # There are dead ends, or cycles.
        is_built[NOTHING + 1 :], is_kept = False, np.zeros(len(tails), np.bool_)
        while (is_new := is_built[tails[:, LEFT]] & is_built[tails[:, RIGHT]] & ~is_kept).any():
            is_kept[is_new] = is_built[tails[is_new, HEAD]] = True
        kept = kept[is_kept]
    links, scores = np.zeros((len(kept), LAST_ROLE + 1), np.int64), np.zeros((len(kept), 2))
    links[:, :ARC], links[:, ARC] = (is_built.cumsum() - 1)[tails[kept]], kept
    scores[:, SCORE] = (forest.scores[arcs.steps] + arcs.rule_scores)[kept]
    return Search(
        links, scores, links[:, HEAD].searchsorted(np.arange(is_built.sum())), np.zeros((0, COLUMNS), np.int64)
    )
