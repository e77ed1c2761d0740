"""Applying one rule to the subgraphs of its children.

The rest of a derivation sees a subgraph only through its *state*, which is a run of rows in a pool: a header, a row
for each external node, and a row for each role that still waits for a predicate at one end. An end is a predicate's
number, or `~node` while that node has none.
"""

from typing import NamedTuple

import numpy as np

from hrg.arrays import Floats, Ints, Longs, Ragged
from hrg.compiled.rule_graphs import NO_TARGET
from hrg.jit import dot_kernel, inner_kernel
from hrg.parsing.validity import EXISTS, MOST_ROLES, ROLE_SETS, SORT

RANK, WAITING = 0, 1
"""The columns of a header."""
PREDICATE, _BITS, _COMPONENT = range(3)
"""Of a node: its predicate or -1, the bits of its roles, and the first node that it is connected to."""
ROLE, FROM, TO = range(3)
"""Of a role: its number, and its two ends."""
COLUMNS = 3
OF_CHILDREN = -1
"""In place of a rank, inside a long rule: the children's external nodes, side by side."""


class GraphArrays(NamedTuple):
    """The arrays of `RuleGraphs`, and `Validity.role_bits`."""

    sizes: Ints
    attachments: Ragged
    edges: Ragged
    role_bits: Longs


class Parts(NamedTuple):
    """A sentence's predicates. Roles are scored by `table` or, if that is empty, as in `FactorScores`."""

    limits: Longs
    """Rows from `Validity.of`."""
    predicates: Floats
    table: Floats
    heads: Floats
    dependents: Floats
    sources: Floats
    targets: Floats
    relations: Ints
    relation_scores: Floats
    weight: float
    repeated: float
    flaw: float
    invalid: float


class Applied(NamedTuple):
    """What a rule adds to its children, besides its predicates."""

    roles: float
    """The score of the roles that now have both ends."""
    key: int
    """A sum of hashes of those roles, without their scope labels."""
    completed: int
    """How many they are."""
    repeats: int
    doubles: int
    """The predicates on a node that has one already."""
    flaws: int
    invalid: int
    """It is negative where a child's node counted as invalid under a predicate that it has now lost."""


@inner_kernel
def mixed(value: int) -> int:
    """Hash an integer, with the finaliser of SplitMix64."""
    bits = np.uint64(value) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(14))  # type: ignore[return-value]


@inner_kernel
def state_hash(pool: Longs, first: int, length: int) -> int:
    """Hash the rows of a state. Each is mixed in whole, or one row's bits could offset the next row's predicate."""
    name = 0
    for row in range(first, first + length):
        name = mixed(mixed(name + pool[row, 0] + (pool[row, 2] << 24)) + pool[row, 1])
    return name


@inner_kernel
def _misfits(limits: Longs, predicate: int, bits: int) -> int:
    """Return 1 if no further roles could make a node valid."""
    if predicate < 0:
        return 0
    for column in range(1, ROLE_SETS + 1):
        if not (bits | EXISTS) & ~limits[predicate, column]:
            return 0
    return 1


@inner_kernel
def _first(nodes: Longs, node: int) -> int:
    while nodes[node, _COMPONENT] != node:
        node = nodes[node, _COMPONENT]
    return node


@inner_kernel
def _connect(nodes: Longs, one: int, other: int) -> None:
    one, other = _first(nodes, one), _first(nodes, other)
    nodes[max(one, other), _COMPONENT] = min(one, other)


@inner_kernel
def _count_bits(bits: int) -> int:
    count = 0
    while bits:
        bits, count = bits & (bits - 1), count + 1
    return count


@dot_kernel
def role_score(parts: Parts, role: int, source: int, target: int) -> float:
    if parts.table.size:
        return float(parts.table[source, target, role])
    total = parts.relation_scores[role, parts.relations[source, target]]
    for column in range(parts.heads.shape[1]):
        total += parts.heads[source, column] * parts.dependents[target, column]
    for column in range(parts.targets.shape[1]):
        total += parts.sources[source, role, column] * parts.targets[target, column]
    return float(parts.weight * total)


@inner_kernel
def apply(
    graphs: GraphArrays,
    graph: int,
    rank: int,
    predicates: Ints,
    parts: Parts,
    pool: Longs,
    children: tuple[int, int],
    result: int,
    nodes: Longs,
    completed: Longs,
) -> Applied:
    """Write the state of a rule over two children's states into `pool`, from the row `result` on.

    `predicates` numbers those of the rule's `graph`, and `nodes` is room to work in. The roles that now have both ends
    are written into `completed`. A graph that has no attachments passes its children's nodes up. A node counts as
    invalid as soon as nothing can mend it, and only once.
    """
    attachments, attached, bits_of = graphs.attachments.values, graphs.attachments.offsets[graph], graphs.role_bits
    below = pool[children[0], RANK] + pool[children[1], RANK]
    passes_up = graphs.attachments.offsets[graph + 1] - attached != below
    rank = below if rank == OF_CHILDREN else rank
    size = max(graphs.sizes[graph], rank, below if passes_up else 0)
    for node in range(size):
        nodes[node, PREDICATE], nodes[node, _BITS], nodes[node, _COMPONENT] = -1, 0, node
    repeats = doubles = flaws = invalid = place = 0
    first_role = last_role = result + 1 + rank

    for child in children:
        for row in range(child + 1, child + 1 + pool[child, RANK]):
            own, first = place + row - child - 1, place + pool[row, _COMPONENT]
            node = own if passes_up else attachments[attached + own]
            predicate, bits = pool[row, PREDICATE], pool[row, _BITS]
            invalid -= _misfits(parts.limits, predicate, bits)
            if nodes[node, PREDICATE] < 0:
                nodes[node, PREDICATE] = predicate
            elif predicate >= 0:
                doubles += 1
            repeats += _count_bits(nodes[node, _BITS] & bits)
            nodes[node, _BITS] |= bits
            _connect(nodes, node, first if passes_up else attachments[attached + first])
        for row in range(child + 1 + pool[child, RANK], child + 1 + pool[child, RANK] + pool[child, WAITING]):
            pool[last_role, ROLE] = pool[row, ROLE]
            for column in (FROM, TO):
                end = pool[row, column]
                if end < 0:
                    end = ~(place + ~end) if passes_up else ~attachments[attached + place + ~end]
                pool[last_role, column] = end
            last_role += 1
        place += pool[child, RANK]

    edges, named = graphs.edges.values, 0
    for edge in range(graphs.edges.offsets[graph], graphs.edges.offsets[graph + 1]):
        role, source, target = edges[edge, ROLE], edges[edge, FROM], edges[edge, TO]
        if target == NO_TARGET:
            if nodes[source, PREDICATE] < 0:
                nodes[source, PREDICATE] = predicates[named]
            else:
                doubles += 1
            named += 1
            continue
        for node, bit in ((source, bits_of[role, 0]), (target, bits_of[role, 1])):
            repeats += 1 if nodes[node, _BITS] & bit else 0
            nodes[node, _BITS] |= bit
        _connect(nodes, source, target)
        pool[last_role, ROLE], pool[last_role, FROM], pool[last_role, TO] = role, ~source, ~target
        last_role += 1

    score, key, count, kept = 0.0, 0, 0, first_role
    for row in range(first_role, last_role):
        role, source, target = pool[row, ROLE], pool[row, FROM], pool[row, TO]
        if source < 0 <= nodes[~source, PREDICATE]:
            source = nodes[~source, PREDICATE]
        if target < 0 <= nodes[~target, PREDICATE]:
            target = nodes[~target, PREDICATE]
        if source >= 0 and target >= 0:
            score += role_score(parts, role, source, target)
            if parts.limits[target, SORT] and role < MOST_ROLES:
                invalid += parts.limits[source, parts.limits[target, SORT]] >> role & 1
            key += mixed(mixed(mixed(bits_of[role, 2]) + source) + target) if bits_of[role, 2] else 0
            completed[count, ROLE], completed[count, FROM], completed[count, TO] = role, source, target
            count += 1
        elif min(source, target) >= -rank:
            pool[kept, ROLE], pool[kept, FROM], pool[kept, TO] = role, source, target
            kept += 1
        else:  # An internal node without a predicate will never have one.
            flaws += 1

    pool[result, RANK], pool[result, WAITING], pool[result, 2] = rank, kept - first_role, 0
    for node in range(size):
        predicate, bits = nodes[node, PREDICATE], nodes[node, _BITS]
        misfits = _misfits(parts.limits, predicate, bits)
        if node < rank:
            row = result + 1 + node
            pool[row, PREDICATE], pool[row, _BITS], pool[row, _COMPONENT] = predicate, bits, _first(nodes, node)
        else:
            flaws += 1 if nodes[node, _COMPONENT] == node else 0
            if predicate >= 0 and parts.limits[predicate, 0] & ~bits:
                misfits = 1
        invalid += misfits
    return Applied(score, key, count, repeats, doubles, flaws, invalid)
