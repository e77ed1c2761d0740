"""A sentence's gold analysis as the scorer protocol's own queries, each with its right answer.

The networks' targets are made from the same `Example`, and with the same counts.
"""

from collections import ChainMap, Counter
from collections.abc import Hashable, Mapping

import attrs
import numpy as np
from numpy.typing import NDArray

from hrg.arrays import Ints, ints
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import Tables, numbered
from hrg.derivation import Derivation, expand
from hrg.extraction.derive import Item
from hrg.frameworks import VIEWS, GraphKind
from hrg.grammar import Rule, Template, lexeme, without_properties
from hrg.memo import memoized
from hrg.parsing.candidates import RuleCandidates
from hrg.parsing.trees import PRODUCTION
from hrg.scoring import Annotation, GraphQuery, PartQuery, RuleQuery, Sentence
from hrg.text.tokens import Token, join
from hrg.traversal import postorder
from hrg.views import view_derivation, view_tables
from scorers.training.examples import Example, left_out

_RIVALS = 8
"""Of a node's candidates, how many add their predicates to the query of parts."""


@attrs.frozen(eq=False, repr=False)
class GoldQueries:
    """What a scorer is asked about a sentence's gold tree, and what it should answer."""

    id: str
    text: str
    tables: Tables
    """What a scorer for this grammar is made from."""
    sentence: Sentence
    derivation: Derivation
    productions: Ints
    """`[N]`: each node's production; negative at a leaf, or if the grammar lacks it."""
    rules: RuleQuery
    right_rules: NDArray[np.bool_]
    """For each of `rules.candidates.values`, whether it adds the gold subgraph. A node may have several, or none."""
    weights: NDArray[np.float64]
    """For each of the same, its weight in the grammar, less this sentence's own share if that is left out."""
    lexeme_weight: Mapping[str, float]
    """`tables.lexeme_weight`, likewise."""
    parts: PartQuery
    """The gold predicates, mixed with those of each node's likeliest candidates."""
    right_predicates: NDArray[np.bool_]
    right_roles: Ints
    """Rows of (source, target, role): the places in `PartScores.roles` that are right."""
    annotations: GraphQuery
    right_annotation: Annotation

    def __repr__(self) -> str:
        return f"<GoldQueries of {self.text!r}>"


class QueryBuilder:
    """Makes gold queries for one grammar, as a scorer for graphs of `kind` sees it."""

    def __init__(self, tables: Tables, kind: GraphKind | None, *, leave_out: bool) -> None:
        self._own, self._tables = tables, view_tables(tables, kind)
        self._view = VIEWS.get((tables.grammar.settings.graph, kind))
        self._leave_out, self._framework = leave_out, self._tables.grammar.settings.framework
        self._lexicon = Lexicon.of(tables)
        self._candidates = RuleCandidates(tables, self._lexicon)
        self._roles = numbered(self._tables.roles)
        self._subgraph = memoized(self._subgraph_of, 1 << 17)
        self._counted = memoized(self._counted_as, 1 << 17)

    def queries(self, item: Item, tokens: tuple[Token, ...], extracted: Derivation) -> GoldQueries:
        """Return the queries of an item, whose derivation was `extracted` for the grammar's own kind of graph."""
        derivation = view_derivation(extracted, self._view) if self._view else extracted
        tree = self._candidates.tree(extracted)
        places, query = self._candidates.question(tokens, {}, tree)
        leaves = [(step.start, step.end) for step in postorder(extracted) if not step.children]
        texts = ["" if step.children else join(tokens[step.start : step.end]) for step in postorder(extracted)]
        rows = [query.candidates.row(place).tolist() for place in range(len(texts))]
        right: list[bool] = []
        for step, text, row in zip(postorder(derivation), texts, rows, strict=True):
            gold = _subgraph(step.rule, text)
            right += [self._subgraph(number, text) == gold for number in row]
        own = self._own_rules(extracted, rows) if self._leave_out else []
        example = Example.of(tokens, derivation, item, lambda _rule: -1, self._framework)
        graph, steps = expand(derivation, tokens)
        nodes = [edge.nodes[0] for edge in graph.edges if self._framework.is_predicate(edge)]
        has_index = example.event >= 0 and self._framework.has_index
        bare = tuple([edge._replace(properties=()) for edge in graph.edges])
        return GoldQueries(
            item.id,
            item.text,
            self._tables,
            Sentence(tokens, ints(sorted({*self._lexicon.leaves(tokens), *leaves}), 2)),
            derivation,
            ints(np.where(query.splits < 0, -1, tree.steps[places >= 0, PRODUCTION])),
            query,
            np.array(right, np.bool_),
            left_out(self._tables, query.candidates.values, own),
            self._lexemes_without(own),
            *self._parts(example, query, texts, rows),
            GraphQuery(attrs.evolve(graph, edges=bare), ints([(step.start, step.end) for step in steps], 2)),
            Annotation(
                nodes[example.top] if example.top >= 0 else None,
                nodes[example.event] if has_index else None,
                {
                    place: edge.properties
                    for place, edge in enumerate(graph.edges)
                    if self._framework.is_predicate(edge)
                },
                {place: edge.constant for place, edge in enumerate(graph.edges) if edge.constant is not None},
            ),
        )

    def _subgraph_of(self, number: int, text: str) -> Hashable:
        return _subgraph(self._tables.grammar.rules[number], text)

    def _counted_as(self, number: int) -> Rule:
        return without_properties(self._own.grammar.rules[number])

    def _own_rules(self, extracted: Derivation, rows: list[list[int]]) -> list[int]:
        """Return the rule that each step was counted as, if the grammar has it."""
        golds = [without_properties(step.rule) for step in postorder(extracted)]
        return [
            number for gold, row in zip(golds, rows, strict=True) for number in row if self._counted(number) == gold
        ]

    def _lexemes_without(self, own: list[int]) -> Mapping[str, float]:
        weights, rules = self._tables.lexeme_weight, map(self._counted, own)
        uses = Counter(
            lexeme(rule, self._framework)
            for rule in rules
            if not (rule.nonterminals or isinstance(rule.symbols[0], Template))
        )
        return ChainMap({name: max(weights[name] - uses[name], 0) for name in uses if name in weights}, weights)

    def _parts(
        self, example: Example, rules: RuleQuery, texts: list[str], rows: list[list[int]]
    ) -> tuple[PartQuery, NDArray[np.bool_], Ints]:
        gold = [(each.start, each.end, each.label) for each in example.predicates]
        offered = {
            (start, end, edge.label)
            for (start, end), text, row in zip(rules.spans.tolist(), texts, rows, strict=True)
            for number in row[:_RIVALS]
            for edge in self._tables.grammar.rules[number].edges_for(text)
            if self._framework.is_predicate(edge)
        }
        places = numbered(sorted(offered.union(gold)))
        roles = [
            (places[gold[source]], places[gold[target]], self._roles[label])
            for source, label, target in example.roles
            if label in self._roles
        ]
        query = PartQuery([label for _, _, label in places], ints([place[:2] for place in places], 2))
        return query, np.array([place in gold for place in places], np.bool_), ints(roles, 3)


def _subgraph(rule: Rule, text: str) -> Hashable:
    """Return what a rule adds to the graph over a leaf's `text`, whatever its labels, words and properties."""
    edges = rule.edges_for(text) if rule.has_placeholders else rule.edges
    filled = rule.with_edges(edge._replace(properties=()) for edge in edges)
    return filled.rank, tuple([symbol.nodes for symbol in filled.nonterminals]), filled.edges
