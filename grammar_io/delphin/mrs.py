"""From a DMRS graph, and what a DMRS leaves out, to a PyDelphin MRS.

PyDelphin's own conversion names labels in hash order, takes the wrong top when two nodes look alike, and fails on a
stray quantifier. A parser's output must be the same in every run, and must survive its own mistakes.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from delphin import mrs
from delphin.lnk import Lnk

from grammar_io.delphin.additions import CONSTANT, FREE, LABEL, SAME, Additions, Fact, Place, Variable
from grammar_io.delphin.dependencies import role_and_scope, sort_and_properties, writable_nodes
from hrg.frameworks.scopes import BODY, LABEL_ARGUMENT, MODIFIER, QEQ, SAME_LABEL, Scopes, partition
from hrg.frameworks.semi import INTRINSIC
from hrg.hypergraph import AlignedGraph

_TOP = "h0"


def to_mrs(graph: AlignedGraph, text: str | None = None, additions: Additions | None = None) -> Any:
    """Return the PyDelphin MRS of a DMRS graph. Without `additions`, it has only what the DMRS says.

    Raises `FormatError` if the graph is no DMRS.
    """
    nodes, scopes, numbers = writable_nodes(graph, "DMRS"), Scopes(graph), count(1)
    places = dict(zip(nodes, count()))
    links = [(edge.nodes[0], *role_and_scope(edge.label), edge.nodes[1]) for edge in graph.roles()]
    links.sort(key=lambda link: (places[link[0]], link[1]))
    unexpressed, facts = additions or Additions({}, ())
    equal = [(start, end) for start, _, post, end in links if post == SAME_LABEL]
    equal += [(fact.left.node, fact.right.node) for fact in facts if fact.left.role == LABEL]
    labels = _labels(list(nodes), partition(graph.hypergraph.size, equal), numbers)
    own, variables = {}, {}
    for node, (edge, _) in nodes.items():
        sort, properties = sort_and_properties(edge.properties)
        if node not in scopes.binds:
            own[node] = name = f"{sort or 'u'}{next(numbers)}"
            variables[name] = dict(properties)
    arguments = {node: {INTRINSIC: own.get(scopes.binds.get(node, node)) or f"x{next(numbers)}"} for node in nodes}
    constraints = [mrs.HCons.qeq(_TOP, labels[graph.top])] if graph.top in nodes else []
    for start, role, post, end in links:
        if post == QEQ:
            arguments[start][role] = hole = f"h{next(numbers)}"
            constraints.append(mrs.HCons.qeq(hole, labels[end]))
        elif role != MODIFIER:
            arguments[start][role] = labels[end] if post == LABEL_ARGUMENT else arguments[end][INTRINSIC]
    for node, (edge, _) in nodes.items():
        if node in scopes.binds:
            arguments[node].setdefault(BODY, f"h{next(numbers)}")
        if edge.constant is not None:
            arguments[node][CONSTANT] = edge.constant
    for group in _shared(unexpressed, facts):
        sort, properties = unexpressed[group[0]]
        variables[name := f"{sort}{next(numbers)}"] = dict(properties)
        for node, role in group:
            arguments[node][role] = name

    def variable(place: Place) -> str:
        if place.role.startswith(FREE):
            return f"{place.role.removeprefix(FREE)}{next(numbers)}"
        return arguments[place.node][place.role]

    def predication(node: int) -> Any:
        edge, span = nodes[node]
        return mrs.EP(edge.label, labels[node], arguments[node], lnk=span and Lnk.charspan(*span))

    return mrs.MRS(
        _TOP if graph.top in nodes else None,
        arguments[graph.index][INTRINSIC] if graph.index in nodes else None,
        list(map(predication, predication_order(scopes))),
        constraints,
        [mrs.ICons(variable(left), relation, variable(right)) for relation, left, right in facts if relation != SAME],
        variables,
        surface=text,
    )


def _labels(nodes: Sequence[int], scopes: Sequence[list[int]], numbers: Iterator[int]) -> dict[int, str]:
    labels: dict[int, str] = {}
    for node in nodes:
        if node not in labels:
            labels |= dict.fromkeys(scopes[node], f"h{next(numbers)}")
    return labels


def _shared(unexpressed: Mapping[Place, Variable], facts: Sequence[Fact]) -> list[list[Place]]:
    """Return the places of each unexpressed variable."""
    places = list(unexpressed)
    if all(fact.relation != SAME for fact in facts):
        return [[place] for place in places]
    number = {place: at for at, place in enumerate(places)}
    same = [(number[left], number[right]) for relation, left, right in facts if relation == SAME and left in number]
    groups = partition(len(places), same)
    return [[places[member] for member in sorted(group)] for at, group in enumerate(groups) if at == min(group)]


def predication_order(scopes: Scopes) -> list[int]:
    """Return a graph's nodes as its MRS lists them.

    That is the graph's order, but for each scope's heads, which come best first: PyDelphin takes the first of equals.
    """
    order = list(scopes.predicates)
    modifiers = {source for source, _, link in scopes.links if link.post == SAME_LABEL and link.role != MODIFIER}
    firsts = [members[0] for node in order if len(members := scopes.members[node]) > 1 and node not in modifiers]
    for first, others in Counter(firsts).items():
        heads = scopes.representatives(first) if others > 1 else []
        for place, head in zip(sorted(map(order.index, heads)), heads, strict=True):
            order[place] = head
    return order


def is_isomorphic(one: Any, other: Any) -> bool:
    """Tell whether two MRSs are the same but for their variables' names and their spans, as PyDelphin judges it."""
    return _outline(one) == _outline(other) and bool(mrs.is_isomorphic(one, other))


def _outline(structure: Any) -> Counter[object]:
    """Return what is cheap to compare, and spares most searches for a mapping that does not exist."""
    return Counter((each.predicate.lower(), each.carg, *sorted(each.args)) for each in structure.rels)
