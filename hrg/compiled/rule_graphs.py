"""The graph sides of a grammar's rules as arrays, so that a search needs no `Rule` objects."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import attrs
import numpy as np

from hrg.arrays import Floats, Ints, Ragged, ints
from hrg.frameworks import Framework
from hrg.grammar import Nonterminal, Rule
from hrg.hypergraph import VARIABLE_TYPE

NO_TARGET = -1
"""In place of an edge's second node: it is a predicate."""
_ALWAYS, _NEVER = 0.9, 0.02
"""The shares of its rules' weight at which a predicate counts as always an instance, and as never one."""


@attrs.frozen(eq=False, slots=False)
class RuleGraphs:
    """A graph for each rule, and then two for made-up rules: the empty one, and that of an unknown word."""

    sizes: Ints
    attachments: Ragged
    """The nodes of each graph's nonterminals, one after the other."""
    edges: Ragged
    """Rows of (role, source node, target node) and of (predicate, node, `NO_TARGET`). Other edges are left out."""
    predicates: tuple[str, ...]
    """As written, with their placeholders."""
    instance_shares: Floats
    """For each predicate, how much of the weight of its rules gives it the sort that a quantifier binds."""

    @property
    def empty(self) -> int:
        return len(self.sizes) - 2

    @property
    def unknown_word(self) -> int:
        return len(self.sizes) - 1

    @cached_property
    def _shares(self) -> dict[str, float]:
        return dict(zip(self.predicates, self.instance_shares.tolist(), strict=True))

    def is_instance(self, predicate: str, default: bool | None = None) -> bool | None:
        """Tell whether a quantifier must bind a predicate or must not; `None` if the rules have it both ways."""
        share = self._shares.get(predicate)
        if share is None:
            return default
        return None if _NEVER < share < _ALWAYS else share >= _ALWAYS


def rule_graphs(rules: Iterable[Rule], roles: Sequence[str], framework: Framework) -> RuleGraphs:
    """Index the graphs of `rules`, whose edges of rank 2 have the labels `roles`."""
    role_numbers = {role: number for number, role in enumerate(roles)}
    instance = (VARIABLE_TYPE, framework.bound_sort)
    predicates: dict[str, int] = {}
    sizes, attachment_ends, edge_ends = [], [0], [0]
    attachments: list[int] = []
    edges: list[int] = []
    uses: list[float] = []
    for rule in (*rules, Rule.of("", (), (), ()), Rule.of("", (0,), (), [framework.unknown_word])):
        for edge in rule.edges:
            if framework.is_predicate(edge):
                number = predicates.setdefault(edge.label, len(predicates))
                edges += number, edge.nodes[0], NO_TARGET
                uses += number, rule.weight, instance in edge.properties
            elif len(edge.nodes) == 2:
                edges += role_numbers[edge.label], *edge.nodes
        sizes.append(rule.size)
        attachments += [node for child in rule.symbols if type(child) is Nonterminal for node in child.nodes]
        attachment_ends.append(len(attachments))
        edge_ends.append(len(edges) // 3)
    numbers, weights, instances = np.reshape(uses, (-1, 3)).T
    shares = np.bincount(ints(numbers), weights * instances) / np.bincount(ints(numbers), weights).clip(min=1e-30)
    ragged = Ragged(ints(attachment_ends), ints(attachments)), Ragged(ints(edge_ends), ints(edges, 3))
    return RuleGraphs(ints(sizes), *ragged, tuple(predicates), shares.astype(np.float32))
