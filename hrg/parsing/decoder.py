"""The one search for a derivation. The decoders `greedy`, `beam` and `joint` differ only in how much they prune."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import inf
from typing import Any, NamedTuple, cast

import numpy as np

from hrg.arrays import Ragged, ints
from hrg.compiled.lexicon import Leaves, Lexicon
from hrg.compiled.tables import FALLBACK, Tables
from hrg.derivation import Derivation
from hrg.errors import HrgError, LimitError, NoParseError, UsageError
from hrg.forest.packed import BUDGET, Budget
from hrg.parsing.arcs import Shortlist, best_arcs, cut
from hrg.parsing.candidates import ALL, RuleCandidates
from hrg.parsing.chart_scores import checked
from hrg.parsing.cky import Cky
from hrg.parsing.constraints import Constraint
from hrg.parsing.decoded import Decoded
from hrg.parsing.instances import InstanceFinder, Instances, checked_parts, part_query
from hrg.parsing.limits import BY_RULES, CHOOSING, EXHAUSTIVE, LISTING, NARROW, WIDE, WIDER, WIDEST, SearchLimits
from hrg.parsing.link_tests import NO_TESTS, LinkTests
from hrg.parsing.obeying import Guide
from hrg.parsing.search import SearchArcs, as_links, search
from hrg.parsing.subgraphs import GraphArrays, Parts
from hrg.parsing.trees import PRODUCTION, RIGHT, TOLERANCE, TreeForest, Trees
from hrg.policy import DecoderName
from hrg.scoring import (
    FactorScores,
    FactorState,
    PartScores,
    PartState,
    PruningState,
    RuleQuery,
    RuleState,
    SyntaxState,
)
from hrg.text.tokens import Token

DEFAULT_BEAM = 8


class EncodedBatch(NamedTuple):
    """Sentences as the scorers have read them."""

    tokens: Sequence[tuple[Token, ...]]
    leaves: Sequence[Leaves]
    charts: Sequence[Trees | NoParseError]
    """Empty if the trees are given."""
    state: RuleState
    syntax: SyntaxState | None = None
    guide: Guide | None = None
    """The constraints of a batch of one sentence."""
    budget: int = BUDGET
    """The most steps of a sentence's search, where it lists analyses or has constraints."""


_MOST_TOKENS = 60
"""A longer sentence gets no more arcs in a wide search than one of this length, as dense role scores grow fast."""
_MOST_ARCS = 12_000
"""Of any sentence, if arcs are limited at all: memory grows with the square of their predicates."""
_MOST_STEPS = 200_000
"""A pruned forest is read off its chart again, within half the margin, if it has more."""

_SHORTFALL = 0.75
"""The share of a search's margin that constraints may cost before a wider one is tried."""

_NO_QUERY = RuleQuery(ints([]), ints([], 2), ints([]), ints([], 2), Ragged.of([]), [])
_FORBIDDEN = "the scorer forbids every derivation"


class GraphDecoder:
    """Finds the derivation with the best sum of tree, rule, predicate and role scores (§4.2).

    `greedy` takes the best tree and the best rule at each node. `beam` takes the best tree too, and weighs several
    rules at each node by their predicates and roles. `joint` does that over all the trees that score nearly as well.
    """

    def __init__(self, tables: Tables, name: DecoderName = "greedy", width: int = DEFAULT_BEAM) -> None:
        if width < 1:
            raise UsageError(f"a beam must be at least 1 wide, not {width}")
        self.name, self._tables, self._width = name, tables, width
        self.candidates, self._cky = RuleCandidates(tables, Lexicon.of(tables)), Cky(tables)
        self._one_tree = SearchLimits(rules=1 if name == "greedy" else width, arcs=4 * width)

    @cached_property
    def _instances(self) -> InstanceFinder:
        return InstanceFinder(self._tables)

    def guide(self, constraints: Sequence[Constraint], tokens: Sequence[Token]) -> Guide:
        return Guide(constraints, tokens, self.candidates, self._instances)

    def charted(self, batch: EncodedBatch, breadth: float = 1) -> EncodedBatch:
        """Fill a batch's charts. Scorers that prune are asked to do that less, by `breadth`."""
        guide = batch.guide if self._tables.grammar.settings.policy.prunes else None
        state, syntax = (
            cast(Any, each.widened(breadth, guide and [guide.closed]) if isinstance(each, PruningState) else each)
            for each in (batch.state, batch.syntax)
        )
        sentences = zip(batch.tokens, batch.leaves, syntax.syntax(), strict=True)
        return batch._replace(charts=[self._cky.parse(*each, guide) for each in sentences], state=state)

    def obeying(self, batch: EncodedBatch, score: float, least: SearchLimits = LISTING) -> Decoded | None:
        """Search a sentence under its constraints, from the `least` width on, until a sound graph obeys them.

        `score` is that of a derivation that is known. A search may have missed the best if its own lies far below that.
        """
        best, ladder = None, (LISTING, CHOOSING, WIDER, WIDEST)
        for limits in ladder[ladder.index(least) :] if self._tables.grammar.settings.policy.prunes else (EXHAUSTIVE,):
            if best and limits is WIDEST:
                break
            charted = self.charted(batch, limits.breadth)
            if isinstance(chart := charted.charts[0], NoParseError):
                continue
            if found := self._search(charted, {0: _forest(chart, limits, batch.budget)}, limits).get(0):
                best = found if not best or found.score >= best.score - TOLERANCE else best
                is_near = found.score >= score - _SHORTFALL * limits.tree_margin
                if found.score >= score - TOLERANCE or (found.is_sound and (is_near or limits is not LISTING)):
                    break
        return best

    def decode(self, batch: EncodedBatch, trees: Sequence[Derivation] | None = None) -> list[Decoded | NoParseError]:
        """Search each sentence's chart or, if `trees` are given, its tree."""
        charts = {number: chart for number, chart in enumerate(batch.charts) if isinstance(chart, Trees)}
        if trees:
            found = self._search(batch, dict(enumerate(map(self.candidates.tree, trees))), self._one_tree)
        elif self.name != "joint":
            found = self._search(batch, {number: chart.best() for number, chart in charts.items()}, self._one_tree)
        else:
            found = self._search(batch, {n: _forest(chart, NARROW) for n, chart in charts.items()}, NARROW)
            unsound = {n: _forest(chart, WIDE) for n, chart in charts.items() if not (n in found and found[n].is_sound)}
            for number, wide in self._search(batch, unsound, WIDE).items():
                if number not in found or wide.score >= found[number].score - TOLERANCE:
                    found[number] = wide
        errors = {number: chart for number, chart in enumerate(batch.charts) if isinstance(chart, NoParseError)}
        return [found.get(n) or errors.get(n, NoParseError(_FORBIDDEN)) for n in range(len(batch.tokens))]

    def widened(self, batch: EncodedBatch, limits: SearchLimits = LISTING) -> list[Decoded | HrgError]:
        """Search each sentence widely enough to list its analyses."""
        has_parts, budget = self._scores_parts(batch), batch.budget
        limits = limits if has_parts or self.name == "joint" else BY_RULES
        limits = limits if self._tables.grammar.settings.policy.prunes else EXHAUSTIVE
        batch = self.charted(batch, limits.breadth) if limits.breadth > 1 else batch
        results: dict[int, Decoded | HrgError] = {}
        forests = {}
        for number, chart in enumerate(batch.charts):
            if isinstance(chart, NoParseError):
                results[number] = chart
                continue
            try:
                forests[number] = _forest(chart, limits, budget, cycles=not has_parts)
            except LimitError as error:
                results[number] = error.with_traceback(None)
        for number, found in self._search(batch, forests, limits).items():
            results[number] = Budget(budget).error() if len(found.search.links) > budget else found
        return [results.get(number, NoParseError(_FORBIDDEN)) for number in range(len(batch.tokens))]

    def _scores_parts(self, batch: EncodedBatch) -> bool:
        return self.name != "greedy" and isinstance(batch.state, FactorState | PartState)

    def _search(
        self, batch: EncodedBatch, forests: Mapping[int, TreeForest], limits: SearchLimits
    ) -> dict[int, Decoded]:
        """Search some sentences of a batch, by their places in it. One with no allowed derivation is left out."""
        if not forests:
            return {}
        shortlists, state = self._shortlists(batch, forests, limits), batch.state
        if not (self._scores_parts(batch) or batch.guide):
            return {number: Decoded(self.candidates, each, as_links(each)) for number, each in shortlists.items()}
        instances = {number: self._instances.of(each) for number, each in shortlists.items()}
        roles = len(self._tables.roles)
        queries = [part_query(list(instances[n].numbers) if n in instances else []) for n in range(len(batch.tokens))]
        answers: Sequence[FactorScores | PartScores | None] = [None] * len(queries)
        if self._scores_parts(batch):
            answers = (
                state.factors(queries) if isinstance(state, FactorState) else cast(PartState, state).parts(queries)
            )
        found = {}
        for number, own in instances.items():
            tests = batch.guide.link_tests(shortlists[number], own) if batch.guide else NO_TESTS
            parts = checked_parts(answers[number], own, roles)
            found[number] = self._with_parts(shortlists[number], own, parts, tests, limits)
        return {number: each for number, each in found.items() if len(each.search.links)}

    def _shortlists(
        self, batch: EncodedBatch, forests: Mapping[int, TreeForest], limits: SearchLimits
    ) -> dict[int, Shortlist]:
        """Ask the scorer about the rules that fit the forests, once for the batch, and keep the best."""
        most = limits.candidates if self._tables.grammar.settings.policy.prunes else ALL
        asked = {n: self.candidates.question(batch.tokens[n], batch.leaves[n], own, most) for n, own in forests.items()}
        answers = batch.state.rules([asked[n].query if n in asked else _NO_QUERY for n in range(len(batch.tokens))])
        shortlists = {}
        for number, question in asked.items():
            tokens, forest = batch.tokens[number], forests[number]
            scores = checked(answers[number], question.query.candidates.values.shape, "rule scores")
            scores = batch.guide.rule_scores(question.query, scores) if batch.guide else scores
            room = max(limits.arcs * min(len(tokens), _MOST_TOKENS), NARROW.arcs * len(tokens))
            room = min(room, _MOST_ARCS) if limits.arcs < ALL else room
            arcs = best_arcs(forest, question, scores, limits.rule_margin, limits.rules, room)
            if len(arcs.steps):
                shortlists[number] = Shortlist(tokens, forest, question, arcs)
        return shortlists

    def _with_parts(
        self, shortlist: Shortlist, instances: Instances, parts: Parts, tests: LinkTests, limits: SearchLimits
    ) -> Decoded:
        forest, arcs, of_arcs, table = shortlist.forest, shortlist.arcs, instances.of_arcs, self._tables.rule_graphs
        items = np.ascontiguousarray(forest.steps[arcs.steps, : RIGHT + 1])
        own = np.bincount(of_arcs.owners(), parts.predicates[of_arcs.values], len(items))
        scores = forest.scores[arcs.steps] + arcs.rule_scores + own
        given = SearchArcs(items, instances.graphs, instances.ranks, of_arcs, scores, limits.slack - arcs.deficits)
        graphs = GraphArrays(table.sizes, table.attachments, table.edges, self._instances.validity.role_bits)
        found = search(given, graphs, parts, tests, self._width * limits.widening)
        return Decoded(self.candidates, shortlist, found, instances, parts)


def _forest(chart: Trees, limits: SearchLimits, budget: int = BUDGET, *, cycles: bool = False) -> TreeForest:
    """Return the steps that `limits` keeps. Raises `LimitError` if it keeps them all, and they are past `budget`."""
    margin = limits.tree_margin
    while (forest := chart.within(margin, budget if margin == inf else _MOST_STEPS)) is None:
        if margin == inf:
            raise Budget(budget).error()
        if (margin := margin / 2) < TOLERANCE:
            return chart.best()
    steps, length = forest.steps, len(chart.chart.bounds) - 1
    margins = np.where(steps[:, PRODUCTION] == FALLBACK, limits.glue_margin, margin)
    is_kept = forest.deficits <= np.minimum(margins, cut(forest.deficits, limits.steps * length)) + TOLERANCE
    return forest.where(is_kept) if cycles and margin == inf else forest.where(is_kept).without_cycles()
