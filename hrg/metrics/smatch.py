"""Smatch (Cai and Knight 2013), by the hill climbing of its authors' library."""

import math
from random import Random
from threading import Lock
from typing import Any, NamedTuple

import smatch as library

from hrg.canonical import canonical
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from hrg.metrics.edm import Match

RESTARTS = 16
"""Climbs after the first."""

_Triple = tuple[str, str, str]
_Pair = tuple[int, int]
_ONE_AT_A_TIME = Lock()
"""The library keeps a table of its own for the pair at hand."""


class _Triples(NamedTuple):
    instances: list[_Triple]
    attributes: list[_Triple]
    relations: list[_Triple]


def _triples(graph: AlignedGraph | None) -> _Triples:
    """As in the library's reader, the top is an attribute, and `mod` is the inverse of `domain`."""
    if graph is None:
        return _Triples([], [], [])
    edges = graph.hypergraph.edges
    names = {node: f"n{place}" for place, node in enumerate(dict.fromkeys(n for edge in edges for n in edge.nodes))}
    concepts: dict[int, str] = {}
    attributes = [("TOP", names[graph.top], "top")] if graph.top in names else []
    for edge, _ in graph.predicates():
        if edge.constant is None and edge.nodes[0] not in concepts:
            concepts[edge.nodes[0]] = edge.label
        else:
            attributes.append((edge.label, names[edge.nodes[0]], edge.constant or ""))
    relations = []
    for edge in graph.roles():
        source, target = (names[node] for node in edge.nodes)
        relations.append(("domain", target, source) if edge.label == "mod" else (edge.label, source, target))
    instances = [("instance", name, concepts.get(node, "")) for node, name in names.items()]
    return _Triples(instances, list(dict.fromkeys(attributes)), list(dict.fromkeys(relations)))


def smatch(gold: AlignedGraph, found: AlignedGraph | None) -> Match:
    """Count the triples of two graphs, and those that they share under the best mapping of nodes that is found.

        The library climbs import math
    from random mappings, which seldom line up a chain of equal concepts, and it reseeds Python's
        global generator. So the starts are made here, and the result repeats.
    """
    wanted, got = _triples(gold), _triples(found)
    sizes = sum(map(len, wanted)), sum(map(len, got))
    if sizes[0] == sizes[1] and _canonical(wanted) == _canonical(got):
        return Match(*sizes, sizes[0])
    random, best = Random(0), 0
    with _ONE_AT_A_TIME:
        candidates, weights = library.compute_pool(*got, *wanted, "n", "n")
        for attempt in range(1 + RESTARTS):
            library.match_triple_dict.clear()
            mapping = _grown_mapping(len(candidates), weights, random, from_best=attempt == 0)
            shared = library.compute_match(mapping, weights)
            while True:
                gain, mapping = library.get_best_gain(mapping, candidates, weights, len(wanted.instances), shared)
                if gain <= 0:
                    break
                shared += gain
            if (best := max(best, shared)) >= min(sizes):
                break
        library.match_triple_dict.clear()
    return Match(*sizes, min(best, *sizes))


def _canonical(triples: _Triples) -> Hypergraph:
    number = {name: place for place, (_, name, _) in enumerate(triples.instances)}
    edges = [Edge(label, (number[name],), value) for label, name, value in (*triples.instances, *triples.attributes)]
    edges += [Edge(label, (number[source], number[target])) for label, source, target in triples.relations]
    return canonical(Hypergraph(len(number), tuple(edges)))


def _grown_mapping(size: int, weights: dict[_Pair, dict[Any, int]], random: Random, *, from_best: bool) -> list[int]:
    """Begin with the best pair of nodes or a random one, and keep adding the pair that shares the most new triples.

    `weights[pair]` has the triples that a pair shares by itself, under -1, and with each other pair.
    """
    noise = 0.5 if from_best else random.uniform(0.5, 3)
    gains = {pair: weights[pair].get(-1, 0) + random.random() * noise for pair in sorted(weights)}
    if gains and not from_best:
        gains[random.choice([pair for pair in gains if gains[pair] >= 1] or list(gains))] = math.inf
    mapping = [-1] * size
    while gains:
        node, other = max(gains, key=gains.__getitem__)
        mapping[node] = other
        gains = {pair: gain for pair, gain in gains.items() if pair[0] != node and pair[1] != other}
        for pair, shared in weights[node, other].items():
            if pair in gains:
                gains[pair] += shared
    return mapping
