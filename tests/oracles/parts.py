"""The score of a derivation's predicates, roles and flaws, read off the finished graph: the searches' oracle."""

from collections import Counter
from itertools import count
from typing import NamedTuple

from hrg.hypergraph import Edge, Hypergraph


class Parts(NamedTuple):
    predicates: list
    """Each as (label, start, end)."""
    roles: list
    """Each as (source predicate, target predicate, label)."""
    repeats: int
    flaws: int
    waiting: int
    """The roles that lack a predicate only at external nodes."""
    graph: list
    """Its edges."""
    first: dict
    """The label of each node's first predicate."""
    outside: tuple
    """All that the rest of a derivation can tell of this one."""


def parts(derivation):
    """The ends of a role are the first predicates of its nodes, in the lowest subtree around it that has any."""
    fresh = count(derivation.rule.rank)
    edges = []

    def walk(step, external):
        nodes = [*external, *[next(fresh) for _ in range(step.rule.size - step.rule.rank)]]
        named, roles = [], []
        for child, symbol in zip(step.children, step.rule.nonterminals, strict=True):
            below = walk(child, [nodes[node] for node in symbol.nodes])
            named, roles = named + below[0], roles + below[1]
        for edge in (edge.moved(nodes) for edge in step.rule.edges):
            edges.append(edge)
            if len(edge.nodes) == 1:
                named.append((edge.nodes[0], (edge.label, step.start, step.end)))
            else:
                roles.append((*edge.nodes, edge.label))
        first = dict(reversed(named))
        return named, [(first.get(source, source), first.get(target, target), label) for source, target, label in roles]

    external = range(derivation.rule.rank)
    named, roles = walk(derivation, external)
    whole = [role for role in roles if not any(isinstance(end, int) for end in role)]
    stranded = [role for role in roles if any(isinstance(end, int) and end not in external for end in role)]
    used = Counter((edge.nodes[0], edge.label.partition("/")[0]) for edge in edges if len(edge.nodes) == 2)
    joins = tuple(Edge("", edge.nodes) for edge in edges)
    cut_off = [nodes for nodes in Hypergraph(next(fresh), joins).components(isolated=True) if nodes[0] not in external]
    flaws = len(named) - len(dict(named)) + len(stranded) + len(cut_off)
    predicates, first = [predicate for _, predicate in named], {node: each[0] for node, each in reversed(named)}
    waiting = len(roles) - len(whole) - len(stranded)
    pieces = Hypergraph(next(fresh), joins).components(isolated=True)
    outside = (
        tuple(dict(reversed(named)).get(node) for node in external),
        frozenset(each for each in used if each[0] in external),
        frozenset(edge.nodes[1] for edge in edges if edge.label.startswith("RSTR") and edge.nodes[1] in external),
        tuple(sorted((role for role in roles if role not in whole and role not in stranded), key=repr)),
        frozenset(tuple(node for node in piece if node in external) for piece in pieces),
    )
    return Parts(predicates, whole, used.total() - len(used), flaws, waiting, edges, first, outside)
