"""The predicates that a sentence's arcs add, and the scorer's answer about them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hrg.arrays import Ints, Longs, Ragged, ints
from hrg.compiled.rule_graphs import NO_TARGET
from hrg.compiled.tables import Tables
from hrg.errors import ModelError
from hrg.grammar import fill
from hrg.memo import memoized
from hrg.parsing.arcs import Shortlist
from hrg.parsing.candidates import MADE_UP
from hrg.parsing.chart_scores import checked
from hrg.parsing.cky_kernel import START, SYMBOL
from hrg.parsing.subgraphs import OF_CHILDREN, Parts
from hrg.parsing.trees import HEAD, LEFT
from hrg.parsing.validity import LIMITS, Validity
from hrg.scoring import FactorScores, PartQuery, PartScores
from hrg.text.tokens import join

Instance = tuple[str, int, int]
"""A predicate on a span of tokens."""


class Instances(NamedTuple):
    """What the arcs of one sentence add to its graph."""

    graphs: Ints
    """The graph of each arc, in `RuleGraphs`."""
    ranks: Ints
    """The rank of each arc's head."""
    numbers: dict[Instance, int]
    of_arcs: Ragged
    """The instances of each arc."""
    limits: Longs
    """For each instance, a row from `Validity.of`."""


def part_query(instances: Sequence[Instance]) -> PartQuery:
    return PartQuery([label for label, _, _ in instances], ints([instance[1:] for instance in instances], 2))


class InstanceFinder:
    """Finds the instances of shortlists, for one grammar."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self.validity = tables, Validity(tables)
        self._ranks = ints([label.rank for label in tables.labels])
        self._filled = memoized(self._fill, 1 << 11)

    def of(self, shortlist: Shortlist) -> Instances:
        tokens, forest, question, arcs = shortlist
        table, steps = self._tables.rule_graphs, forest.steps[arcs.steps]
        heads, is_node = forest.items[steps[:, HEAD]], question.nodes[arcs.steps] >= 0
        ranks = np.append(self._ranks, ints([label.rank for label in forest.labels[len(self._ranks) :]]))
        ranks = np.where(is_node, ranks.take(heads[:, SYMBOL], mode="clip"), OF_CHILDREN)
        ranks[steps[:, HEAD] == steps[-1, HEAD]] = 0
        graphs = np.where(arcs.rules == MADE_UP, table.empty, arcs.rules)
        graphs[(graphs == table.empty) & (steps[:, LEFT] == 0) & (ranks > 0)] = table.unknown_word
        edges = table.edges.take(graphs)
        named = edges.values[:, 2] == NO_TARGET
        owners = edges.owners()[named]
        instances: dict[Instance, int] = {}
        numbers: list[int] = []
        limits: list[tuple[int, ...]] = []
        for predicate, graph, (start, end) in zip(
            edges.values[named, 0].tolist(), graphs[owners].tolist(), heads[owners, START:].tolist(), strict=True
        ):
            label = written = table.predicates[predicate]
            if "{" in written:
                label = self._filled(graph, written, join(tokens[start:end]))
            numbers.append(instances.setdefault((label, start, end), len(instances)))
            if len(limits) < len(instances):
                limits.append(self.validity.of(label, written))
        of_arcs = Ragged(ints(owners.searchsorted(np.arange(len(graphs) + 1))), ints(numbers))
        return Instances(graphs, ranks, instances, of_arcs, np.array(limits, np.int64).reshape(-1, LIMITS))

    def predicates(self, graphs: Ints, text: str) -> tuple[Ints, list[str]]:
        """Return the predicates that some graphs have over `text`, and the place of each one's graph."""
        table = self._tables.rule_graphs
        edges = table.edges.take(graphs)
        named = edges.values[:, 2] == NO_TARGET
        owners, written = edges.owners()[named], [table.predicates[each] for each in edges.values[named, 0].tolist()]
        pairs = zip(graphs[owners].tolist(), written, strict=True)
        return owners, [self._filled(graph, each, text) if "{" in each else each for graph, each in pairs]

    def _fill(self, graph: int, written: str, text: str) -> str:
        tables = self._tables
        if graph == tables.rule_graphs.unknown_word or "{lemma}" not in written:
            return fill(written, text, text)
        template = tables.rule_word(graph).template
        return fill(written, text, template.lemma(text) if template else text)


def checked_parts(answer: FactorScores | PartScores | None, instances: Instances, roles: int) -> Parts:
    """Check a scorer's answer, as the kernel checks no bounds. Without one, every part scores 0."""
    count = len(instances.numbers)
    table = np.zeros((0, 0, 0), np.float32)
    if not isinstance(answer, FactorScores):
        table = checked(answer.roles, (count, count, roles), "role scores") if answer else table
        answer, none = answer or PartScores(np.zeros(count, np.float32), table), np.zeros((count, 0), np.float32)
        answer = FactorScores(
            answer.predicates,
            *(none, none, np.zeros((count, roles, 0), np.float32), none),
            *(np.zeros((count, count), np.int32), np.zeros((roles, 1), np.float32), 1.0),
            *(answer.repeated, answer.flaw, answer.invalid),
        )
    joining, labelling, classes = answer.heads.shape[-1], answer.targets.shape[-1], answer.relation_scores.shape[-1]
    relations = np.require(answer.relations, np.int32, ["C", "W"])
    if relations.shape != (count, count) or (count and not 0 <= relations.min() <= relations.max() < classes):
        raise ModelError("the scorer's relations between predicates do not fit its scores for them")
    return Parts(
        instances.limits,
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
