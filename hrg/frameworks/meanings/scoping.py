"""The dominance graph of the MRS that a DMRS stands for."""

from collections.abc import Iterable

from hrg.errors import NoReadingError
from hrg.frameworks.dominance import DominanceGraph, Placement, ScopeFragment
from hrg.frameworks.scopes import LABEL_ARGUMENT, MODIFIER, RESTRICTION, SAME_LABEL, Scopes, partition
from hrg.hypergraph import AlignedGraph


class ScopedGraph:
    """A DMRS as fragments: the predicates that share a label. Raises `NoReadingError` if they fit no tree.

    `shared` has the pairs of nodes that share a label in the MRS, although the DMRS does not show it.
    """

    def __init__(self, graph: AlignedGraph, shared: Iterable[tuple[int, int]] = ()) -> None:
        self.scopes = scopes = Scopes(graph)
        self.starts = {edge.nodes[0]: span[0] if span else 0 for edge, span in graph.predicates()}
        if graph.top not in scopes.predicates:
            raise NoReadingError("it has no top")
        equal = [(source, target) for source, target, link in scopes.links if link.post == SAME_LABEL]
        self.members = partition(graph.hypergraph.size, [*equal, *shared])
        self.fragment = [next((n for n in group if n in scopes.binds), group[0]) for group in self.members]
        """For each node, the one that numbers its fragment. That is a quantifier if the fragment has one."""
        self.binder = {instance: quantifier for quantifier, instance in scopes.binds.items()}
        if clash := [node for node in scopes.binds if self.fragment[node] != node]:
            raise NoReadingError(f"{self._name(clash[0])} shares its label with another quantifier")
        if clash := [node for node, instance in scopes.binds.items() if self.binder[instance] != node]:
            raise NoReadingError(f"{self._name(scopes.binds[clash[0]])} has two quantifiers")
        holes: dict[int, list[int]] = {self.fragment[node]: [] for node in scopes.predicates}
        uses: dict[int, set[int]] = {number: set() for number in holes}
        self.holders: dict[int, tuple[int, str, int]] = {}
        """For each fragment, the node and role that take it as an argument, and the node that they point to."""
        fixed = set()
        for instance, quantifier in self.binder.items():
            uses[self.fragment[instance]].add(quantifier)
        for source, target, link in scopes.links:
            if link.is_scopal:
                holes[self.fragment[source]].append(self.fragment[target])
                self.holders[self.fragment[target]] = source, link.role, target
                fixed |= {self.fragment[target]} if link.post == LABEL_ARGUMENT else set()
            elif link.role != MODIFIER and (quantifier := self.binder.get(scopes.binds.get(target, target), -1)) >= 0:
                uses[self.fragment[source]].add(quantifier)
        fragments = {
            number: ScopeFragment(
                self._name(number), holes[number], uses[number], number in scopes.binds, number in fixed
            )
            for number in holes
        }
        if (top := self.fragment[graph.top]) in scopes.binds:
            raise NoReadingError(f"its top is the quantifier {self._name(top)}")
        self.dominance = DominanceGraph(fragments, top)

    def _name(self, node: int) -> str:
        return f"{self.scopes.predicates[node].label} at {self.starts[node]}"

    def surface_reading(self) -> Placement:
        """Return the reading in which what is said first scopes widest, and no quantifier leaves its clause.

        So a subject outscopes a negation, modal or adverb that follows it. Raises `NoReadingError` if there is none.
        """
        starts = self.starts
        arguments = [source for source, _, link in self.scopes.links if link.role != MODIFIER]

        def rises(quantifier: int, fragment: int) -> bool:
            holder, role, head = self.holders[fragment]
            is_operator = role == RESTRICTION or (arguments.count(holder) == 1 and starts[holder] <= starts[head])
            return is_operator and starts[quantifier] < starts[holder]

        return self.dominance.first_reading(starts.__getitem__, rises)
