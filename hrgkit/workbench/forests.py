"""The forests of strings, graphs and pairs under a grammar's own rules and weights."""

from functools import cache, cached_property

import attrs

from hrg.compiled.tables import compile_grammar
from hrg.errors import HrgError
from hrg.features import rule_as_written, without_features
from hrg.forest.packed import BUDGET, Budget, Forest, Use
from hrg.generation.graph_parsing.graph_parser import GraphParser
from hrg.grammar import Grammar
from hrg.hypergraph import Hypergraph
from hrg.parsing.pipeline import Pipeline
from hrg.text.tokens import Token, join
from hrgkit.options import ParserOptions
from hrgkit.runtime.loading import load_pipeline


def forest_as_written(forest: Forest, plain: Grammar) -> Forest:
    """Return a forest of a plain grammar with the names and numbers of the author's rules."""
    if not plain.written:
        return forest

    @cache
    def written(use: Use | None) -> Use | None:
        return use and attrs.evolve(use, number=plain.sources[use.number], rule=rule_as_written(use.rule))

    return attrs.evolve(forest, arcs=[[arc._replace(use=written(arc.use)) for arc in arcs] for arcs in forest.arcs])


class Forests:
    """Each method raises `NoParseError` or `LimitError` where there is no forest. None falls back."""

    def __init__(self, grammar: Grammar, budget: int = BUDGET) -> None:
        self._grammar = without_features(attrs.evolve(grammar, settings=attrs.evolve(grammar.settings, fallback=False)))
        self._budget = budget

    @cached_property
    def pipeline(self) -> Pipeline:
        return load_pipeline(ParserOptions(), compile_grammar(self._grammar))[0]

    @cached_property
    def _graphs(self) -> GraphParser:
        return GraphParser(self._grammar)

    @cached_property
    def _pairs(self) -> GraphParser:
        return GraphParser(self._grammar, pairs=True)

    def _tokens(self, text: str) -> tuple[Token, ...]:
        """Plain parsing says best why a sentence has no tree."""
        tokens = self.pipeline.tokenize(text)
        if isinstance(tokens, HrgError):
            raise tokens
        if isinstance(found := self.pipeline.parse([tokens])[0], HrgError):
            raise found
        return tokens

    def of_string(self, text: str) -> Forest:
        forest = self.pipeline.forest(self.pipeline.encode([self._tokens(text)], self._budget))
        return forest_as_written(forest, self._grammar)

    def of_graph(self, graph: Hypergraph) -> Forest:
        return forest_as_written(self._graphs.parse(graph, Budget(self._budget)), self._grammar)

    def of_pair(self, text: str, graph: Hypergraph) -> Forest:
        tokens = self._tokens(text)
        spans = {(start, end): join(tokens[start:end]) for start, end in self.pipeline.leaves(tokens)}
        return forest_as_written(self._pairs.parse(graph, Budget(self._budget), spans), self._grammar)
