"""A grammar, its tables and its derivations, as another framework sees them. Every rule keeps its number."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import overload

import attrs

from hrg.compiled.tables import Tables
from hrg.derivation import Derivation
from hrg.frameworks import VIEWS, GraphKind
from hrg.frameworks.base import GraphView
from hrg.grammar import Grammar, Rule
from hrg.hypergraph import Edge
from hrg.traversal import pop_last, postorder


def view_rule(rule: Rule, view: GraphView) -> Rule:
    """Return a rule with the view's edges."""
    edges = tuple([edge for edge in view.rule_edges(rule.edges) if edge])
    return rule if edges == rule.edges else rule.with_edges(edges)


def view_role(role: str, view: GraphView) -> str | None:
    """Return what the view calls a role that is alone in its rule."""
    (edge,) = view.rule_edges([Edge(role, (0, 1))])
    return edge.label if edge else None


def view_derivation(derivation: Derivation, view: GraphView) -> Derivation:
    """Return the same derivation with the view's rules."""
    stack: list[Derivation] = []
    for step in postorder(derivation):
        stack.append(attrs.evolve(step, rule=view_rule(step.rule, view), children=pop_last(stack, len(step.children))))
    return stack[0]


class _ViewedRules(Sequence[Rule]):
    """Each rule is converted when it is used, so that a large grammar opens at once."""

    def __init__(self, rules: Sequence[Rule], view: GraphView) -> None:
        self._rules, self._view = rules, view
        self._rule = lru_cache(maxsize=1 << 15)(lambda number: view_rule(rules[number], view))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._rules, self._view)

    def __len__(self) -> int:
        return len(self._rules)

    def __iter__(self) -> Iterator[Rule]:
        return (view_rule(rule, self._view) for rule in self._rules)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Rule]: ...
    def __getitem__(self, index: int | slice) -> Rule | Sequence[Rule]:
        numbers = range(len(self))[index]
        return self._rule(numbers) if isinstance(numbers, int) else [self._rule(number) for number in numbers]


def view_grammar(grammar: Grammar, kind: GraphKind | None) -> Grammar:
    """Return the grammar as one of `kind`, if it has such a view, and else as it is."""
    if (view := VIEWS.get((grammar.settings.graph, kind))) is None:
        return grammar
    settings = attrs.evolve(grammar.settings, graph=kind)
    return attrs.evolve(grammar, rules=_ViewedRules(grammar.rules, view), settings=settings)


def view_tables(tables: Tables, kind: GraphKind | None) -> Tables:
    """Return the tables of `view_grammar`. Only the rules' edges and the list of roles differ."""
    if (view := VIEWS.get((tables.grammar.settings.graph, kind))) is None:
        return tables
    roles = sorted({viewed for role in tables.roles if (viewed := view_role(role, view))})
    return attrs.evolve(tables, grammar=view_grammar(tables.grammar, kind), roles=tuple(roles), stored_graphs=None)
