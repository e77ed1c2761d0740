"""Making a search obey constraints.

The search itself tests every link, so no derivation breaks one. So that its pruning keeps the derivations that obey,
the spans, leaf labels and rules that plainly cannot are taken out before their scores are compared.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hrg.arrays import Bools, Floats, Ints, ints
from hrg.compiled.lexicon import Leaves
from hrg.errors import UsageError
from hrg.frameworks import VIEWS
from hrg.hypergraph import Span
from hrg.parsing.arcs import Shortlist
from hrg.parsing.candidates import RuleCandidates
from hrg.parsing.chart_scores import ChartScores
from hrg.parsing.cky_kernel import START
from hrg.parsing.constraints import Constraint
from hrg.parsing.instances import InstanceFinder, Instances
from hrg.parsing.link_tests import DUE, MEETS, SOURCE, TARGET, LinkTests
from hrg.parsing.trees import HEAD
from hrg.scoring import RuleQuery
from hrg.text.tokens import Token, join
from hrg.views import view_role


class Guide:
    """One sentence's constraints, as each stage of the search needs them. The required ones come first."""

    def __init__(
        self,
        constraints: Sequence[Constraint],
        tokens: Sequence[Token],
        candidates: RuleCandidates,
        finder: InstanceFinder,
    ) -> None:
        self.constraints, self._tokens, self._candidates, self._finder = constraints, tokens, candidates, finder
        self._tables = tables = candidates.tables
        self._roles = np.zeros((len(tables.roles), len(constraints)), np.bool_)
        for column, each in enumerate(constraints):
            self._roles[:, column] = each.is_role and self._matching_roles(each)
        self._predicates: dict[Span, list[Constraint]] = {}
        """Only where a span has one step, and so one rule that could give the predicate."""
        if (
            tables.grammar.settings.policy.prunes
            and np.isin(tables.unary_steps.values[:, 0], tables.start_labels).all()
        ):
            for each in constraints:
                if each.label and not each.is_role:
                    self._predicates.setdefault(each.spans[0], []).append(each)
        self._leaf_labels: dict[Span, list[int]] = {}

    def _matching_roles(self, constraint: Constraint) -> list[bool]:
        """A role may be named with or without its scope label, or as a view of the grammar's graphs names it."""
        settings = self._tables.grammar.settings
        views = [view for (kind, _), view in VIEWS.items() if kind == settings.graph]
        names = [
            {role, name, *(view_role(role, view) or role for view in views)}
            if (name := settings.framework.role_name(role))
            else {role}
            for role in self._tables.roles
        ]
        if not any(found := [any(map(constraint.matches, own)) for own in names]):
            known = ", ".join(sorted({min(own, key=len) for own in names})[:30]) or "none"
            raise UsageError(f"in the constraint {constraint.written}, the grammar has no such role: it has {known}")
        return found

    @cached_property
    def closed(self) -> Bools:
        """For each start and end, whether no constituent can have them."""
        ends = np.arange(len(self._tokens) + 1)
        starts, closed = ends[:, None], np.zeros((len(ends), len(ends)), np.bool_)
        for each in self.constraints:
            crossing = [
                (starts < first) & (first < ends) & (ends < last) | (first < starts) & (starts < last) & (last < ends)
                for first, last in each.spans
            ]
            if each.is_required:
                closed |= np.any(crossing, axis=0) if each.label else np.all(crossing, axis=0)
            elif not each.label:
                closed[tuple(ints(each.spans).T)] = True
        return closed

    def narrowed(self, scores: ChartScores, leaves: Leaves) -> ChartScores:
        """Take the closed spans out of a chart's scores, and each leaf label that has no rule that obeys."""
        table = np.broadcast_to(scores.leaves, (len(leaves), scores.leaves.shape[1])).copy()
        for row, (span, entries) in enumerate(leaves.items()):
            if self.closed[span]:
                table[row] = -np.inf
            elif span in self._predicates:
                table[row, self._failing_labels(span, entries)] = -np.inf
        return scores._replace(label_rows=ints(np.where(self.closed, -1, scores.label_rows)), leaves=table)

    def _failing_labels(self, span: Span, entries: tuple[int, ...]) -> list[int]:
        if span not in self._leaf_labels:
            symbols = np.unique(np.concatenate([self._tables.entry_steps.row(entry)[:, 0] for entry in entries]))
            labels = symbols[symbols < len(self._tables.labels)].tolist()
            rows = [
                self._candidates.of_leaf(entries, label) or [self._tables.rule_graphs.unknown_word] for label in labels
            ]
            owners = np.repeat(labels, list(map(len, rows)))
            obeys = self._obeying(ints([rule for row in rows for rule in row]), span)
            self._leaf_labels[span] = np.setdiff1d(labels, owners[obeys]).tolist()
        return self._leaf_labels[span]

    def _obeying(self, rules: Ints, span: Span) -> Bools:
        """Tell which rules obey the constraints on the predicates of a span."""
        owners, labels = self._finder.predicates(rules, join(self._tokens[slice(*span)]))
        obeys = np.ones(len(rules), np.bool_)
        for each in self._predicates[span]:
            matching = set(filter(each.matches, set(labels)))
            has_it = np.bincount(owners, [label in matching for label in labels], len(rules)) > 0
            obeys &= has_it == each.is_required
        return obeys

    def rule_scores(self, query: RuleQuery, scores: Floats) -> Floats:
        """Forbid the candidates that do not obey."""
        scores, owners = scores.copy(), query.candidates.owners()
        is_unary = (query.splits >= 0) & (query.children[:, 1] < 0)
        for span in self._predicates:
            places = np.flatnonzero(((query.spans == span).all(axis=1) & ~is_unary)[owners])
            scores[places[~self._obeying(query.candidates.values[places], span)]] = -np.inf
        return scores

    def link_tests(self, shortlist: Shortlist, instances: Instances) -> LinkTests:
        """Return the constraints as the search's kernel tests them."""
        _, forest, question, arcs = shortlist
        heads, named = forest.steps[arcs.steps, HEAD], list(instances.numbers)
        spans, is_node = forest.items[heads, START:], question.nodes[arcs.steps] >= 0
        places = ints([instance[1:] for instance in named], 2)
        of_arcs, of_instances = (np.zeros((len(each), len(self.constraints)), np.int8) for each in (heads, named))
        for column, each in enumerate(self.constraints):
            is_on = [(spans == span).all(axis=1) for span in each.spans]
            is_past = [(spans[:, 0] <= first) & (last <= spans[:, 1]) for first, last in each.spans]
            flags = DUE * (heads == heads[-1])
            if each.is_role:
                for flag, span, on, past in zip((SOURCE, TARGET), each.spans, is_on, is_past, strict=True):
                    of_instances[(places == span).all(axis=1), column] |= flag
                    flags |= flag * (past & ~on)
            else:
                meets = is_node & np.any(is_on, axis=0)
                if each.label:
                    found = [
                        n
                        for n, (label, *span) in enumerate(named)
                        if tuple(span) == each.spans[0] and each.matches(label)
                    ]
                    meets = (
                        np.bincount(instances.of_arcs.owners(), np.isin(instances.of_arcs.values, found), len(heads))
                        > 0
                    )
                flags |= MEETS * meets | DUE * (is_past[0] & ~np.any(is_on, axis=0))
            of_arcs[:, column] = flags
        settings, required = self._tables.grammar.settings, sum(each.is_required for each in self.constraints)
        may_be_lost = any(each.is_required and each.label for each in self.constraints)
        bans_clashes = may_be_lost and settings.fallback and settings.framework.has_roles
        return LinkTests(of_arcs, of_instances, self._roles, required, bans_clashes)
