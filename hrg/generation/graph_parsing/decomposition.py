"""Rule bodies as networks of binary joins, for parsing graphs.

Each body is split along a tree decomposition, found by eliminating the internal node with the fewest neighbours
first. A join puts two matched fragments together, and forgets the nodes that the rest of the rule does not touch. Rules
that begin alike share their joins.
"""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import attrs

from hrg.forest.packed import Use
from hrg.grammar import Label
from hrg.hypergraph import Properties

UNBOUND = -1
"""Stands for a rule's node that no edge of the fragment touches yet, so that it is matched to no graph node."""

Nodes = tuple[int, ...]
_PORTS = count()


class Merge(NamedTuple):
    """How two fragments join. Places count the left fragment's nodes and then the right's."""

    left: Nodes
    right: Nodes
    """Where each fragment has the nodes that they share."""
    same: tuple[Nodes, ...]
    """The places of each node that has several."""
    keep: Nodes
    forget: Nodes
    repeats: bool
    """Whether one fragment has some node twice."""


class Port(NamedTuple):
    """Some of a fragment's nodes, by which other fragments join it."""

    number: int
    fragment: "Fragment"
    places: Nodes
    partners: dict[int, list[tuple[Merge, "Fragment", bool]]]
    """By the other port's number: the merge, what it makes, and whether this is its left side."""


class RuleCompletion(NamedTuple):
    """A rule whose whole body is some fragment."""

    prior: float
    score: float
    use: Use
    head: "Fragment"
    places: Nodes
    """Where the fragment has each external node."""


@attrs.define(eq=False)
class Fragment:
    """A terminal edge, a nonterminal or a part of some rule bodies."""

    label: Label | None = None
    """Of a nonterminal."""
    prior: float = -math.inf
    """The log of the share that the commonest use of the fragment has in the grammar's weight. It guides pruning."""
    ports: dict[Nodes, Port] = attrs.field(factory=dict)
    completions: list[RuleCompletion] = attrs.field(factory=list)

    def port(self, places: Nodes) -> Port:
        if places not in self.ports:
            self.ports[places] = Port(next(_PORTS), self, places, {})
        return self.ports[places]


class JoinPlan(NamedTuple):
    """The order in which the parts of one rule body are joined."""

    joins: tuple[tuple[int, int, Merge], ...]
    """Fragments are numbered: the atoms, the empty fragment, then the result of each join."""
    places: Nodes
    order: Nodes
    """For each nonterminal, how many others are joined to its left."""


@lru_cache(maxsize=1 << 16)
def plan(external: Nodes, atoms: tuple[Nodes, ...], nonterminals: int) -> JoinPlan:
    """JoinPlan the joins of a body whose `atoms` are its terminal edges and then its nonterminals."""
    terminals = len(atoms) - nonterminals
    nodes = [*atoms, ()]
    held: list[Nodes] = [*[()] * terminals, *[(at,) for at in range(nonterminals)], ()]
    users = Counter([*external, *(node for atom in atoms for node in set(atom))])
    joins = []

    def join(left: int, right: int) -> int:
        both = nodes[left] + nodes[right]
        places = {node: tuple([at for at, other in enumerate(both) if other == node]) for node in both}
        shared = [node for node in places if node in nodes[left] and node in nodes[right]]
        users.subtract(shared)
        kept = [node for node in places if users[node] > 1]
        merge = Merge(
            tuple(map(nodes[left].index, shared)),
            tuple(map(nodes[right].index, shared)),
            tuple([own for own in places.values() if len(own) > 1]),
            tuple([places[node][0] for node in kept]),
            tuple([own[0] for node, own in places.items() if users[node] <= 1]),
            len(both) > len(places) + len(shared),
        )
        joins.append((left, right, merge))
        nodes.append(tuple(kept))
        held.append(held[left] + held[right])
        return len(nodes) - 1

    def join_all(group: list[int]) -> int:
        """Begin with a terminal edge, and always add the fragment that is most closely attached."""
        whole = min(group, key=lambda fragment: (len(held[fragment]), -len(nodes[fragment])))
        rest = [fragment for fragment in group if fragment != whole]
        while rest:
            mine = set(nodes[whole])
            rest.sort(key=lambda fragment: (mine.isdisjoint(nodes[fragment]), len(set(nodes[fragment]) - mine)))
            whole = join(whole, rest.pop(0))
        return whole

    fragments = list(range(len(atoms)))
    while True:
        buckets: dict[int, list[int]] = {}
        for fragment in fragments:
            for node in dict.fromkeys(nodes[fragment]):
                if users[node] > 1 and node not in external:
                    buckets.setdefault(node, []).append(fragment)
        if not buckets:
            break
        bucket = min(buckets.values(), key=lambda group: len({node for fragment in group for node in nodes[fragment]}))
        fragments = [*(fragment for fragment in fragments if fragment not in bucket), join_all(bucket)]
    whole = join_all(fragments) if fragments else len(atoms)
    if whole < len(atoms) and len(set(nodes[whole]).intersection(external)) < len(nodes[whole]):
        whole = join(whole, len(atoms))
    places = tuple([nodes[whole].index(node) if node in nodes[whole] else UNBOUND for node in external])
    return JoinPlan(tuple(joins), places, tuple(map(held[whole].index, range(nonterminals))))


class JoinNetwork:
    """The fragments of a set of rules, linked by their joins. Equal fragments are shared."""

    def __init__(self) -> None:
        self.empty = Fragment(prior=0.0)
        self.terminals: dict[Hashable, dict[Properties, Fragment]] = {}
        """By what an edge must have, and then by what it should have."""
        self._joined: dict[tuple[Fragment, Fragment, Merge], Fragment] = {}

    def terminal(self, required: Hashable, preferred: Properties = ()) -> Fragment:
        variants = self.terminals.setdefault(required, {})
        return variants.get(preferred) or variants.setdefault(preferred, Fragment())

    def add(
        self, atoms: Sequence[Fragment], joins: Sequence[tuple[int, int, Merge]], completion: RuleCompletion
    ) -> Fragment:
        """Return the fragment that is the rule's whole body."""
        fragments = [*atoms, self.empty]
        for left, right, merge in joins:
            key = (fragments[left], fragments[right], merge)
            if (made := self._joined.get(key)) is None:
                made = self._joined[key] = Fragment()
                one, other = fragments[left].port(merge.left), fragments[right].port(merge.right)
                one.partners.setdefault(other.number, []).append((merge, made, True))
                other.partners.setdefault(one.number, []).append((merge, made, False))
            made.prior = max(made.prior, completion.prior)
            fragments.append(made)
        body = fragments[-1 if joins else 0]
        body.completions.append(completion)
        return body
