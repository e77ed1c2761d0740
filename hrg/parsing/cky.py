"""Syntactic parsing (§4.1): the best tree that the grammar's productions allow."""

from collections.abc import Sequence

import numpy as np

from hrg.arrays import Ints, ints
from hrg.compiled.lexicon import Leaves
from hrg.compiled.tables import INNER, Tables
from hrg.errors import NoParseError
from hrg.parsing import cky_kernel
from hrg.parsing.cky_kernel import Chart
from hrg.parsing.tree import ChartScores, Tree, TreeNode, chart_scores
from hrg.scoring import SyntaxScores
from hrg.text.tokens import Token, join
from hrg.traversal import pop_last


class Cky:
    """Runs the chart kernel for one grammar."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        children = np.flatnonzero(np.bincount(tables.production_children.values))
        glued = (children if len(children) else range(len(tables.labels))) if tables.grammar.settings.fallback else ()
        arrays = (tables.entry_steps, tables.binary_groups, tables.binary_steps, tables.unary_steps)
        self.steps = cky_kernel.Steps(*arrays, tables.start_labels, ints(glued))

    def chart(self, tokens: Sequence[Token], leaves: Leaves, given: SyntaxScores) -> tuple[Chart, ChartScores]:
        """Return a chart that has a tree, and the scores that filled it, or raise `NoParseError`."""
        scores = chart_scores(self._tables, len(tokens), leaves, given)
        chart = cky_kernel.fill_chart(len(tokens), self.steps, scores)
        if not len(chart.nodes) and self._tables.grammar.settings.fallback:
            scores = chart_scores(self._tables, len(tokens), leaves, given, floor=given.fallback)
            chart = cky_kernel.fill_chart(len(tokens), self.steps, scores)
        if not len(chart.nodes):
            found = np.where(chart.best_members > 0, chart.symbols[chart.best_members], -1)
            raise NoParseError(self._explain(tokens, leaves, found))
        return chart, scores

    def parse(self, tokens: Sequence[Token], leaves: Leaves, scores: SyntaxScores) -> Tree:
        """Return the best tree, or raise `NoParseError`."""
        chart, _ = self.chart(tokens, leaves, scores)
        nodes: list[TreeNode] = []
        stack: list[tuple[int, ...]] = []
        for symbol, start, end, production, count in chart.nodes.tolist():
            children = sum(pop_last(stack, count), ())
            if production != INNER:
                nodes.append(TreeNode(self._tables.labels[symbol], start, end, children, production))
                children = (len(nodes) - 1,)
            stack.append(children)
        return Tree(nodes, float(chart.total))

    def _explain(self, tokens: Sequence[Token], leaves: Leaves, found: Ints) -> str:
        covered = {place for (start, end), entries in leaves.items() if entries for place in range(start, end)}
        unknown = list(dict.fromkeys(repr(token.text) for place, token in enumerate(tokens) if place not in covered))
        if unknown:
            return f"unknown {'words' if len(unknown) > 1 else 'word'} {', '.join(unknown)}"
        phrases = []
        start = 0
        while start < len(tokens):
            end = max((end for end in range(start + 1, len(tokens) + 1) if found[start, end] >= 0), default=start + 1)
            text = join(tokens[start:end])
            phrases.append(f"[{self._tables.labels[found[start, end]]} {text}]" if found[start, end] >= 0 else text)
            start = end
        wanted = self._tables.grammar.settings.start
        return f"no {wanted} covers the sentence; the parse got as far as {' '.join(phrases)}"
