"""The joint decoder: a narrow search for every sentence, and a wide one where that finds no sound graph."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hrg.arrays import Floats, Ragged, ints
from hrg.compiled.rule_graphs import NO_TARGET
from hrg.compiled.tables import FALLBACK
from hrg.errors import HrgError, ModelError, NoParseError
from hrg.grammar import fill
from hrg.memo import memoized
from hrg.parsing import arcs
from hrg.parsing.candidates import Candidates
from hrg.parsing.cky import Cky
from hrg.parsing.decoded import Decoded, Instance, Shortlist
from hrg.parsing.search import Problem, search
from hrg.parsing.subgraphs import OF_CHILDREN, Graphs, Parts
from hrg.parsing.tree import Encoding, checked
from hrg.parsing.trees import HEAD, PRODUCTION, RIGHT, START, SYMBOL, TOLERANCE, TreeForest, Trees
from hrg.parsing.validity import ROLE_SETS, Constraints
from hrg.scoring import FactorScores, FactorState, PartQuery, PartScores, PartState, RuleQuery
from hrg.text.tokens import Token, join


class Effort(NamedTuple):
    """How much of a forest is searched. A margin is a distance below the best score."""

    tree_margin: float
    glue_margin: float
    """For the steps that fallback makes."""
    steps: int
    """The most steps for each token."""
    rule_margin: float
    rules: int
    """The most rules at a step."""
    arcs: int
    """The most arcs for each token."""
    slack: float
    """How far below the best of its item a subgraph may score, less the item's own deficit."""
    widening: int
    """The beam's width is multiplied by it."""


NARROW = Effort(tree_margin=6, glue_margin=0, steps=8, rule_margin=7, rules=6, arcs=14, slack=9, widening=1)
WIDE = Effort(tree_margin=11, glue_margin=3, steps=20, rule_margin=20, rules=10, arcs=80, slack=26, widening=2)
_MOST_TOKENS = 60
"""A longer sentence gets no more arcs in a wide search than one of this length, as dense role scores grow fast."""

_NO_QUERY = RuleQuery(ints([]), ints([], 2), ints([]), ints([], 2), Ragged.of([]), [])


class Joint:
    """Finds the derivation with the best sum of tree, rule, predicate and role scores in a pruned forest."""

    def __init__(self, cky: Cky, candidates: Candidates, width: int) -> None:
        self._cky, self._candidates, self._width = cky, candidates, width
        self._tables = tables = candidates.tables
        self._constraints = Constraints(tables)
        graphs = tables.rule_graphs
        self._graphs = Graphs(graphs.sizes, graphs.attachments, graphs.edges, self._constraints.role_bits)
        inner = len(tables.unary_steps.offsets) - 1 - len(tables.labels)
        self._ranks = ints([*(label.rank for label in tables.labels), *[OF_CHILDREN] * inner, 0])
        """Of each symbol, and last of the goal."""
        self._filled = memoized(self._fill, 1 << 11)

    def charts(self, encoding: Encoding) -> list[Trees | NoParseError]:
        """Return each sentence's chart of trees, or why it has none."""
        found: list[Trees | NoParseError] = []
        for sentence in zip(encoding.batch, encoding.leaves, encoding.syntax, strict=True):
            try:
                chart, scores = self._cky.chart(*sentence)
                found.append(Trees(chart, self._cky.steps, scores))
            except NoParseError as error:
                found.append(error.with_traceback(None))
        return found

    def decode(self, encoding: Encoding, charts: Sequence[Trees | NoParseError]) -> list[Decoded | NoParseError]:
        """Search each chart. The scorer is asked each query once for the batch, and once for its wide searches."""
        live = {number: trees for number, trees in enumerate(charts) if isinstance(trees, Trees)}
        found = self.search(encoding, live, NARROW)
        if unsound := {n: trees for n, trees in live.items() if n not in found or not found[n].is_sound}:
            wider = self.search(encoding, unsound, WIDE)
            found |= {
                n: each for n, each in wider.items() if n not in found or each.score >= found[n].score - TOLERANCE
            }
        forbidden = NoParseError("the scorer forbids every derivation")
        return [each if isinstance(each, NoParseError) else found.get(n, forbidden) for n, each in enumerate(charts)]

    def widened(
        self, encoding: Encoding, charts: Sequence[Trees | HrgError], searches: Sequence[Decoded | HrgError]
    ) -> list[Decoded | None]:
        """Return a wide search of each sentence that `decode` has found a derivation for."""
        found = {number: each for number, each in enumerate(searches) if isinstance(each, Decoded)}
        narrow = {n: trees for n, trees in enumerate(charts) if isinstance(trees, Trees)}
        if narrow := {n: narrow[n] for n, each in found.items() if not each.is_wide}:
            found |= self.search(encoding, narrow, WIDE)
        return [found.get(number) for number in range(len(searches))]

    def search(self, encoding: Encoding, charts: Mapping[int, Trees], effort: Effort) -> dict[int, Decoded]:
        """Search some sentences of a batch, by their places in it. One with no allowed derivation is left out."""
        batch, state = encoding.batch, encoding.state
        forests = {number: _forest(trees, effort, len(batch[number])) for number, trees in charts.items()}
        questions = {n: arcs.question(self._candidates, encoding.leaves[n], forest) for n, forest in forests.items()}
        answers = state.rules([questions[n].query if n in questions else _NO_QUERY for n in range(len(batch))])
        shortlists = {}
        for number, question in questions.items():
            scores = checked(answers[number], question.query.candidates.values.shape, "rule scores")
            if shortlist := self._shortlist(batch[number], forests[number], question, scores, effort):
                shortlists[number] = shortlist
        queries = [_part_query(shortlists[n].instances if n in shortlists else {}) for n in range(len(batch))]
        parts: Sequence[FactorScores | PartScores | None] = [None] * len(batch)
        if isinstance(state, FactorState):
            parts = state.factors(queries)
        elif isinstance(state, PartState):
            parts = state.parts(queries)
        decoded = {number: self._search(each, parts[number], effort) for number, each in shortlists.items()}
        return {number: each for number, each in decoded.items() if len(each.search.links)}

    def _shortlist(
        self, tokens: Sequence[Token], forest: TreeForest, question: arcs.Question, scores: Floats, effort: Effort
    ) -> Shortlist | None:
        """Choose the arcs, and list the predicates that they add."""
        most = max(effort.arcs * min(len(tokens), _MOST_TOKENS), NARROW.arcs * len(tokens))
        chosen = arcs.shortlist(forest, question, scores, effort.rule_margin, effort.rules, most)
        if not len(chosen.steps):
            return None
        table, heads = self._tables.rule_graphs, forest.items[forest.steps[chosen.steps, HEAD]]
        graphs = np.where(chosen.rules == arcs.MADE_UP, table.empty, chosen.rules)
        if any(question.query.fallback):
            is_leaf = question.query.splits[question.nodes[chosen.steps]] < 0
            is_word = is_leaf & (question.nodes[chosen.steps] >= 0) & (self._ranks[heads[:, SYMBOL]] > 0)
            graphs[is_word & (graphs == table.empty)] = table.unknown_word
        edges = table.edges.take(graphs)
        named = edges.values[:, 2] == NO_TARGET
        owners = edges.owners()[named]
        instances: dict[Instance, int] = {}
        numbers: list[int] = []
        constraints: list[tuple[int, ...]] = []
        for predicate, graph, (start, end) in zip(
            edges.values[named, 0].tolist(), graphs[owners].tolist(), heads[owners, START:].tolist(), strict=True
        ):
            label = written = table.predicates[predicate]
            if "{" in written:
                label = self._filled(graph, written, join(tokens[start:end]))
            numbers.append(instances.setdefault((label, start, end), len(instances)))
            if len(constraints) < len(instances):
                constraints.append(self._constraints.of(label, written))
        predicates = Ragged(ints(owners.searchsorted(np.arange(len(graphs) + 1))), ints(numbers))
        limits = np.array(constraints, np.int64).reshape(-1, 1 + ROLE_SETS)
        return Shortlist(tokens, forest, question, chosen, graphs, instances, predicates, limits)

    def _fill(self, graph: int, written: str, text: str) -> str:
        tables = self._tables
        if graph == tables.rule_graphs.unknown_word or "{lemma}" not in written:
            return fill(written, text, text)
        template = tables.rule_word(graph).template
        return fill(written, text, template.lemma(text) if template else text)

    def _search(self, shortlist: Shortlist, answer: FactorScores | PartScores | None, effort: Effort) -> Decoded:
        parts = _parts(answer, shortlist, len(self._tables.roles))
        forest, chosen, predicates = shortlist.forest, shortlist.arcs, shortlist.predicates
        items = forest.steps[chosen.steps, : RIGHT + 1]
        own = np.bincount(predicates.owners(), parts.predicates[predicates.values], len(items))
        scores = forest.scores[chosen.steps] + chosen.rule_scores + own
        ranks = self._ranks[forest.items[items[:, HEAD], SYMBOL]]
        problem = Problem(
            np.ascontiguousarray(items), shortlist.graphs, ranks, predicates, scores, effort.slack - chosen.deficits
        )
        found = search(problem, self._graphs, parts, self._width * effort.widening)
        return Decoded(self._candidates, shortlist, parts, found, effort == WIDE)


def _forest(trees: Trees, effort: Effort, length: int) -> TreeForest:
    forest = trees.within(effort.tree_margin)
    margins = np.where(forest.steps[:, PRODUCTION] == FALLBACK, effort.glue_margin, effort.tree_margin)
    return forest.where(
        forest.deficits <= np.minimum(margins, arcs.cut(forest.deficits, effort.steps * length)) + TOLERANCE
    )


def _part_query(instances: Mapping[Instance, int]) -> PartQuery:
    return PartQuery([label for label, _, _ in instances], ints([instance[1:] for instance in instances], 2))


def _parts(answer: FactorScores | PartScores | None, shortlist: Shortlist, roles: int) -> Parts:
    """Check a scorer's answer, as the kernel checks no bounds."""
    count = len(shortlist.instances)
    table = np.zeros((0, 0, 0), np.float32)
    if not isinstance(answer, FactorScores):
        if answer is not None:
            table = checked(answer.roles, (count, count, roles), "role scores")
        given, none = answer or PartScores(np.zeros(count, np.float32), table), np.zeros((count, 0), np.float32)
        answer = FactorScores(
            given.predicates,
            *(none, none, np.zeros((count, roles, 0), np.float32), none),
            *(np.zeros((count, count), np.int32), np.zeros((roles, 1), np.float32), 1.0),
            *(given.repeated, given.flaw, given.invalid),
        )
    joining, labelling, classes = answer.heads.shape[-1], answer.targets.shape[-1], answer.relation_scores.shape[-1]
    relations = np.array(answer.relations, np.int32, order="C")
    if relations.shape != (count, count) or (count and not 0 <= relations.min() <= relations.max() < classes):
        raise ModelError("the scorer's relations between predicates do not fit its scores for them")
    return Parts(
        shortlist.constraints,
        checked(answer.predicates, (count,), "predicate scores"),
        table,
        checked(answer.heads, (count, joining), "heads"),
        checked(answer.dependents, (count, joining), "dependents"),
        checked(answer.sources, (count, roles, labelling), "sources"),
        checked(answer.targets, (count, labelling), "targets"),
        relations,
        checked(answer.relation_scores, (roles, classes), "relation scores"),
        *map(float, (answer.weight, answer.repeated, answer.flaw, answer.invalid)),
    )
