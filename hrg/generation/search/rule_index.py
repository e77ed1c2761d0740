"""An extracted grammar's rules, looked up by the graphs that they add."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby, permutations, product
from typing import NamedTuple

import numpy as np

from hrg.compiled.lexicon import Lexicon
from hrg.compiled.rule_graphs import NO_TARGET
from hrg.compiled.tables import Tables
from hrg.frameworks.base import GraphView
from hrg.hypergraph import Edge
from hrg.memo import memoized

Nodes = tuple[int, ...]
Role = tuple[int, int, str]
"""Source, target and label."""
_USUAL = 0.1
"""The least weight of a usual value, as a share of the commonest one's."""


class Body(NamedTuple):
    """What a binary rule adds. Its nodes are numbered: the left child's, the right child's, and then its own."""

    left: int
    right: int
    """The children's ranks."""
    predicates: tuple[str, ...]
    """Those of its own nodes, sorted."""
    roles: tuple[Role, ...]
    """Sorted."""


class Crossing(NamedTuple):
    """The ranks of a rule's two children, and the roles that it adds between them, sorted."""

    left: int
    right: int
    roles: tuple[Role, ...]


def crossing(left: int, right: int, roles: Iterable[Role]) -> Crossing:
    """Keep those of some roles that lead from one child to the other."""
    across = (role for role in roles if min(role[:2]) < left <= max(role[:2]) < left + right)
    return Crossing(left, right, tuple(sorted(across)))


Addition = tuple[str, tuple[Role, ...]]
"""A predicate that a rule adds, and its roles with the children's nodes. Its own node is numbered -1."""


def addition(predicate: str, node: int, attached: int, roles: Sequence[Role]) -> Addition:
    """Describe a `node` of a rule whose children have the first `attached` nodes."""
    own = [(-1, target, role) for source, target, role in roles if source == node and target < attached]
    own += [(source, -1, role) for source, target, role in roles if target == node and source < attached]
    return predicate, tuple(sorted(own))


class Head(NamedTuple):
    """A rule, once its graph is known to fit."""

    label: int
    score: float
    rule: int


class WordBody(NamedTuple):
    """What some lexical rules add. The first `rank` nodes are external."""

    rank: int
    predicates: tuple[tuple[str, str | None], ...]
    """Each node's label, and its constant in lower case."""
    roles: frozenset[Role]


Productions = dict[int, dict[int, list[Head]]]
"""By the left child's label, and the right child's."""


class RuleIndex:
    """Holds the rules in which no two children share a node. With a `view`, their edges are that view's."""

    def __init__(self, tables: Tables, lexicon: Lexicon, view: GraphView | None) -> None:
        self.tables, self._lexicon, self._view = tables, lexicon, view
        self.phrases: dict[Body, dict[Nodes, Productions]] = defaultdict(dict)
        """By body, and by the external nodes."""
        self.roots: dict[int, list[Head]] = defaultdict(list)
        """By the child's label: the start symbol's rules that add nothing."""
        self._log_totals: list[float] = np.log(tables.label_weights.clip(min=1e-300)).tolist()
        self._index_phrases()
        self.additions: dict[Crossing, set[tuple[Addition, ...]]] = defaultdict(set)
        """Each sorted list of predicates that a phrase adds, and each part of one."""
        for left, right, predicates, roles in self.phrases:
            own = sorted(addition(name, n, left + right, roles) for n, name in enumerate(predicates, left + right))
            parts = (part for size in range(len(own) + 1) for part in combinations(own, size))
            self.additions[crossing(left, right, roles)].update(parts)
        self._entry_rules = memoized(self._rules_by_predicate, 1 << 12)
        self.words = memoized(self._words, 1 << 15)
        self.values = memoized(self._values, 1 << 12)

    def _head(self, label: int, rule: int) -> Head:
        return Head(label, math.log(self.tables.weights.item(rule)) - self._log_totals[label], rule)

    def _index_phrases(self) -> None:
        tables, graphs = self.tables, self.tables.rule_graphs
        known: dict[tuple[int, int, bytes, bytes], list[Productions]] = {}
        for production in np.flatnonzero(np.diff(tables.production_children.offsets)).tolist():
            label, children = tables.production_labels.item(production), tables.production_children.row(production)
            left, *right = children.tolist()
            ranks = tables.labels[label].rank, tables.labels[left].rank
            for rule in tables.production_rules.row(production).tolist():
                attached, rows = graphs.attachments.row(rule), graphs.edges.row(rule)
                if not right and not len(rows) and label in tables.start_labels:
                    self.roots[left].append(self._head(label, rule))
                elif len(right) == 1:
                    key = (*ranks, attached.tobytes(), rows.tobytes())
                    if key not in known:
                        bodies = dict.fromkeys(self._bodies(*ranks, attached.tolist(), rows.tolist()))
                        known[key] = [self.phrases[body].setdefault(external, {}) for body, external in bodies]
                    for productions in known[key]:
                        productions.setdefault(left, {}).setdefault(right[0], []).append(self._head(label, rule))

    def _bodies(self, rank: int, left: int, attached: list[int], rows: list[list[int]]) -> Iterator[tuple[Body, Nodes]]:
        """Yield the body under each order of its own nodes that have the same predicate."""
        tables = self.tables
        own = sorted((tables.rule_graphs.predicates[name], node) for name, node, target in rows if target == NO_TARGET)
        edges = [Edge(tables.roles[role], (source, target)) for role, source, target in rows if target != NO_TARGET]
        orders = [permutations([node for _, node in same]) for _, same in groupby(own, lambda pair: pair[0])]
        for order, roles in product(product(*orders), self._viewed(edges)):
            nodes = [*attached, *(node for group in order for node in group)]
            number = {node: place for place, node in enumerate(nodes)}
            if len(number) == len(nodes) and number.keys() >= {*range(rank), *(n for e in roles for n in e.nodes)}:
                listed = sorted((number[edge.nodes[0]], number[edge.nodes[1]], edge.label) for edge in roles)
                body = Body(left, len(attached) - left, tuple([name for name, _ in own]), tuple(listed))
                yield body, tuple([number[node] for node in range(rank)])

    def _viewed(self, edges: Sequence[Edge]) -> list[list[Edge]]:
        """Return the edges as they may show: only a whole graph tells a view whether a repeatable role does."""
        if self._view is None:
            return [list(edges)]
        framework = self.tables.grammar.settings.framework
        single = [edge for edge in edges if len(edge.nodes) != 2 or framework.role_name(edge.label)]
        return [list(filter(None, self._view.rule_edges(each))) for each in (edges, single)]

    def _words(self, text: str, predicate: str | None) -> dict[WordBody, list[Head]]:
        """Return the rules for a word that add this predicate, or that add nothing."""
        tables = self.tables
        found: dict[WordBody, list[Head]] = defaultdict(list)
        for entry in self._lexicon.entries(text, len(tables.grammar.settings.tokenizer(text)) == 1):
            for written, rules in self._entry_rules(entry).items():
                if written == predicate or (predicate and written and _may_be(written, predicate)):
                    for label, number in rules:
                        for body in self._word_bodies(number, text):
                            found[body].append(self._head(label, number))
        return found

    def _values(self, text: str, predicate: str, name: str) -> set[str | None]:
        """Return the usual values that a word's rules give a property of a predicate. `None` is for no value."""
        weights: dict[str | None, float] = defaultdict(float)
        for number in {head.rule for heads in self.words(text, predicate).values() for head in heads}:
            rule = self.tables.grammar.rules[number]
            for edge in rule.edges:
                if edge.label == predicate:
                    weights[dict(edge.properties).get(name)] += rule.weight
        return {value for value, weight in weights.items() if weight >= _USUAL * max(weights.values())}

    def _rules_by_predicate(self, entry: int) -> dict[str | None, list[tuple[int, int]]]:
        """Return the labels and numbers of an entry's rules, by each predicate as written, or `None`."""
        tables, graphs = self.tables, self.tables.rule_graphs
        found: dict[str | None, list[tuple[int, int]]] = defaultdict(list)
        for label, production in tables.entry_steps.row(entry).tolist():
            for number in tables.production_rules.row(production).tolist() if production >= 0 else ():
                names = [graphs.predicates[n] for n, _, end in graphs.edges.row(number).tolist() if end == NO_TARGET]
                for name in dict.fromkeys(names or [None]):
                    found[name].append((label, number))
        return found

    def _word_bodies(self, number: int, text: str) -> set[WordBody]:
        rule = self.tables.grammar.rules[number]
        edges = rule.edges_for(text) if rule.has_placeholders else rule.edges
        own = sorted((e.nodes[0], e.label, e.constant and e.constant.lower()) for e in edges if len(e.nodes) == 1)
        if [node for node, _, _ in own] != list(range(rule.size)):
            return set()
        predicates = tuple([(label, constant) for _, label, constant in own])
        return {
            WordBody(rule.rank, predicates, frozenset((e.nodes[0], e.nodes[1], e.label) for e in roles))
            for roles in self._viewed([edge for edge in edges if len(edge.nodes) == 2])
        }


def _may_be(written: str, predicate: str) -> bool:
    """Whether a label's placeholders could be filled to give the predicate."""
    return "{" in written and predicate.endswith(written.rpartition("}")[2])
