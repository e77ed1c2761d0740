"""EDS and DMRS, and how DELPH-IN grammars name their predicates: `_lemma_pos_sense`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from hrg.frameworks.base import Framework, GraphView, IsTaken
from hrg.frameworks.scopes import INSTANCE, MODIFIER, RESTRICTION, Scopes, partition, split_link
from hrg.hypergraph import VARIABLE_TYPE, AlignedGraph, Edge, Hypergraph

_SURFACE_PREDICATE = re.compile(r"_([^_]+?)((?:/[^_/]+(?=_.*unknown))?_.+)")
BOUND_VARIABLE, MODIFIED = "BV", "ARG1"
"""In EDS, the role from a quantifier to what it binds, and the one that joins *nearly* to *every*."""


class SurfacePredicate(NamedTuple):
    """A predicate that is named for a word."""

    lemma: str
    rest: str
    """All that follows the lemma, such as `_v_1` or `/nn_u_unknown`."""

    @property
    def is_unknown(self) -> bool:
        """Whether it stands for a word that the grammar lacks, whose form is then its lemma."""
        return bool(self.tag) or self.rest.endswith("_unknown")

    @property
    def tag(self) -> str:
        """An unknown word's part-of-speech tag, if it has one. The slash in `_on/off_a_1` is part of the lemma."""
        return self.rest.partition("_")[0].removeprefix("/")

    @property
    def part_of_speech(self) -> str:
        return self.rest.split("_")[1]

    @property
    def sense(self) -> str:
        """What follows the part of speech. It may name a word that the predicate absorbs, as in `_look_v_up`."""
        return "_".join(self.rest.split("_")[2:])


def is_surface(label: str) -> bool:
    """Whether a predicate is named for a word, and not for a construction."""
    return label.startswith("_")


def split_predicate(label: str) -> SurfacePredicate | None:
    """Return the parts of a predicate that is named for a word."""
    found = _SURFACE_PREDICATE.fullmatch(label)
    return SurfacePredicate(*found.groups()) if found else None


def is_unknown(label: str) -> bool:
    """Whether a predicate stands for a word that the grammar lacks."""
    found = split_predicate(label)
    return found is not None and found.is_unknown


def prefix_of(label: str) -> str:
    """Return the prefix that a predicate stands for, if any: `_re-_a_again` stands for *re*."""
    lemma = lemma_of(label)
    return lemma[:-1] if lemma.endswith("-") else ""


def with_lemma(predicate: SurfacePredicate, lemma: str) -> str:
    """Return the label of the same sense of another lemma."""
    return f"_{lemma}{predicate.rest}"


def lemma_of(predicate: str) -> str:
    """`_walk_v_1` has the lemma `walk`; an abstract predicate stands for itself."""
    return predicate.split("_", 2)[1] if predicate[:1] == "_" else predicate


def predicate_class(label: str) -> str:
    """Return what stands for a rare predicate: `_walk_v_1` is `_*_v_1`."""
    if not is_surface(label):
        return label
    lemma = lemma_of(label)
    return "_*" + lemma[len(lemma.rpartition("/")[0] or lemma) :] + label[len(lemma) + 1 :]


def is_conjunction(label: str) -> bool:
    """Whether a predicate's name marks it as a conjunction: `_and_c`, `_and_c_btwn`, `implicit_conj`."""
    return label.endswith(("_c", "_conj")) or "_c_" in label


def is_quantifier(label: str) -> bool:
    """Whether a predicate's name marks it as a quantifier: `_the_q`, `udef_q`, `_this_q_dem`."""
    return label.endswith("_q") or "_q_" in label


def _first_verb(graph: Hypergraph) -> int | None:
    """Go down from the top through scopal modifiers, such as negation, to the first verb."""
    if not graph.external:
        return None
    predicates = {edge.nodes[0]: edge.label for edge in graph.edges if len(edge.nodes) == 1}
    scopal = {edge.nodes[0]: edge.nodes[1] for edge in graph.edges if edge.label == "ARG1/H" and len(edge.nodes) == 2}
    node = graph.external[0]
    while node in scopal and "_v_" not in predicates.get(node, ""):
        node = scopal.pop(node)
    return node


def eds_rule_edges(edges: Sequence[Edge]) -> list[Edge | None]:
    """Return what each edge of a DMRS rule is in EDS. `MOD/EQ` stays, as `ARG1`, only if the rule has no other role."""
    roles = {split_link(edge.label).role for edge in edges if len(edge.nodes) == 2}
    names = {RESTRICTION: BOUND_VARIABLE, MODIFIER: MODIFIED if len(roles) == 1 else None}
    viewed: list[Edge | None] = []
    for edge in edges:
        role = split_link(edge.label).role if len(edge.nodes) == 2 else None
        label = edge.label if role is None else names.get(role, role)
        viewed.append(None if label is None else edge._replace(label=label))
    return viewed


def eds_graph(graph: AlignedGraph, is_taken: IsTaken | None = None) -> AlignedGraph:
    """Return the EDS that PyDelphin's `eds.from_mrs` makes of a DMRS's MRS, on the same nodes."""
    scopes = Scopes(graph)
    binds, links = scopes.binds, iter(scopes.links)
    edges, spans, modified = [], [], []
    for edge, span in zip(graph.hypergraph.edges, graph.spans, strict=True):
        if len(edge.nodes) == 2:
            source, target, (role, _, is_scopal) = next(links)
            if role == MODIFIER:
                modified.append(target)
                continue
            if role == RESTRICTION:
                role, target = BOUND_VARIABLE, binds[source]
            elif source in binds:
                continue
            else:
                target = scopes.representative(target) if is_scopal else binds.get(target, target)
            edge = Edge(role, (source, target))
        edges.append(edge)
        spans.append(span)
    if modified:
        added = _predicate_modifiers(scopes, modified, edges, is_taken)
        edges += added
        spans += [None] * len(added)
    external = graph.hypergraph.external
    top = (scopes.representative(external[0]),) if len(external) == 1 else external
    return AlignedGraph(Hypergraph(graph.hypergraph.size, tuple(edges), top), tuple(spans))


def _predicate_modifiers(
    scopes: Scopes, modified: list[int], edges: list[Edge], is_taken: IsTaken | None
) -> list[Edge]:
    """Return an edge to the head of a scope from each other head that only their label connects to it."""
    pieces = partition(len(scopes.members), [edge.nodes for edge in edges if len(edge.nodes) == 2])
    added = []
    for scope in {id(scopes.members[node]): scopes.members[node] for node in modified}.values():
        if all(pieces[member] is pieces[scope[0]] for member in scope):
            continue
        filled = {edge.nodes[0] for edge in edges if edge.label == MODIFIED}
        heads = scopes.representatives(scope[0])
        joined = heads[:1]
        for head in heads[1:]:
            is_apart = not any(pieces[head] is pieces[other] for other in joined)
            if is_apart and head not in filled and not (is_taken and is_taken(head, MODIFIED)):
                added.append(Edge(MODIFIED, (head, heads[0])))
                joined.append(head)
    return added


EDS_VIEW = GraphView(eds_rule_edges, eds_graph)
EDS = Framework(
    unknown_word=Edge("_{lower}_u_unknown", (0,), None, ((VARIABLE_TYPE, "i"),)),
    repeatable=frozenset({MODIFIER}),
    scope_mark="/",
    binding_role=BOUND_VARIABLE,
    bound_sort=INSTANCE,
    is_quantifier=is_quantifier,
    is_conjunction=is_conjunction,
)
DMRS = attrs.evolve(EDS, has_index=True, guess_index=_first_verb, binding_role=RESTRICTION)
PLAIN = attrs.evolve(EDS, is_dependency=False, has_roles=False, has_index=True, binding_role=None, bound_sort=None)
"""Any hypergraph. In `.shrg` format 1, a grammar without `%graph` shares DELPH-IN's roles and unknown word."""
