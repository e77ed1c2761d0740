"""The scope readings of an MRS, as users meet them. PyDelphin is imported only when an MRS is wanted."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

from grammar_io.delphin.additions import CONSTANT, LABEL, Additions
from hrg.forest.scopings import Scopings
from hrg.frameworks.dominance import Placement
from hrg.frameworks.meanings.logic import formula
from hrg.frameworks.meanings.nodes import Nodes
from hrg.frameworks.meanings.scoping import ScopedGraph
from hrg.frameworks.scopes import BODY
from hrg.hypergraph import AlignedGraph


class ScopeReadings:
    """The scope readings of an MRS. Iterating makes them one at a time, the surface order first."""

    def __init__(self, graph: AlignedGraph, nodes: Nodes, additions: Additions | None, mrs: Callable[[], Any]) -> None:
        """`mrs` makes the MRS, in whose names readings are given. Of `additions`, only shared labels are needed."""
        facts = additions.facts if additions else ()
        shared = [(left.node, right.node) for _, left, right in facts if left.role == LABEL]
        self._nodes, self._scoped, self._mrs = nodes, ScopedGraph(graph, shared), mrs
        self.first = ScopeReading(self, self._scoped.surface_reading())

    @cached_property
    def _forest(self) -> Scopings:
        return Scopings(self._scoped.dominance)

    @property
    def count(self) -> int:
        """How many there are, found without listing them. `len` gives the same, but Python's stops at 2⁶³."""
        return self._forest.count

    def __len__(self) -> int:
        return self.count

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator["ScopeReading"]:
        yield self.first
        yield from (ScopeReading(self, each) for each in self._forest if each != self.first._placement)

    def __repr__(self) -> str:
        return f"<{self.count:,} scope reading{'s' * (self.count > 1)}>"


class ScopeReading:
    """One way to resolve the scopes of an MRS."""

    def __init__(self, readings: ScopeReadings, placement: Placement) -> None:
        self._readings, self._placement = readings, placement

    def logic(self) -> str:
        """Return the reading as a first-order formula that NLTK's `Expression.fromstring` reads."""
        return formula(self._readings._nodes, self._readings._scoped, self._placement)

    @cached_property
    def plugging(self) -> dict[str, str]:
        """For each hole of the MRS, its top too, the label that fills it."""
        from grammar_io.delphin.mrs import predication_order

        structure = self._readings._mrs()
        predications = dict(zip(predication_order(self._readings._scoped.scopes), structure.rels, strict=True))
        holes = {constraint.lo: constraint.hi for constraint in structure.hcons}
        plugging = {}
        for fragment, quantifiers in self._placement.items():
            chain = [predications[node] for node in (*quantifiers, fragment)]
            if chain[-1].label in holes:
                plugging[holes[chain[-1].label]] = chain[0].label
            plugging |= {outer.args[BODY]: inner.label for outer, inner in pairwise(chain)}
        return plugging

    def mrs(self) -> Any:
        """Return the scope-resolved PyDelphin MRS: labels stand in its holes, and it has no handle constraints."""
        structure, plugging = self._readings._mrs(), self.plugging
        structure.top, structure.hcons = plugging[structure.top], []
        for each in structure.rels:
            each.args |= {
                role: plugging[value] for role, value in each.args.items() if value in plugging and role != CONSTANT
            }
        structure.variables = {name: values for name, values in structure.variables.items() if name not in plugging}
        return structure

    def __repr__(self) -> str:
        """Nested predications, such as `_every_q(x4, _dog_n_1(x4), _bark_v_1(e5, x4))`."""
        structure = self.mrs()
        scopes: dict[str, list[Any]] = {}
        for each in structure.rels:
            scopes.setdefault(each.label, []).append(each)

        def argument(role: str, value: str) -> str:
            return f'"{value}"' if role == CONSTANT else scope(value) if value in scopes else value

        def scope(label: str) -> str:
            listed = [(each.predicate, sorted(each.args.items(), key=_role_order)) for each in scopes[label]]
            return " & ".join(f"{name}({', '.join(argument(*pair) for pair in pairs)})" for name, pairs in listed)

        return scope(structure.top)


def _role_order(argument: tuple[str, str]) -> tuple[bool, str]:
    return argument[0] == BODY, argument[0]
