"""Syntactic parsing (§4.1): the chart of the trees that the grammar's productions allow."""

from collections.abc import Sequence

import numpy as np

from hrg.arrays import Ints, ints
from hrg.compiled.lexicon import Leaves
from hrg.compiled.tables import Tables
from hrg.errors import NoParseError
from hrg.parsing import cky_kernel
from hrg.parsing.chart_scores import chart_scores
from hrg.parsing.obeying import Guide
from hrg.parsing.trees import Trees
from hrg.scoring import SyntaxScores
from hrg.text.tokens import Token, join


class Cky:
    """Runs the chart kernel for one grammar."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        children = np.flatnonzero(np.bincount(tables.production_children.values))
        glued = (children if len(children) else range(len(tables.labels))) if tables.grammar.settings.fallback else ()
        arrays = (tables.entry_steps, tables.binary_groups, tables.binary_steps, tables.unary_steps)
        self._steps = cky_kernel.Steps(*arrays, tables.start_labels, ints(glued))
        self._is_start = np.isin(np.arange(len(tables.unary_steps.offsets)), tables.start_labels)

    def parse(
        self, tokens: Sequence[Token], leaves: Leaves, given: SyntaxScores, guide: Guide | None = None
    ) -> Trees | NoParseError:
        """Return a chart that has a tree, or why there is none."""
        for floor in (None, given.fallback) if self._tables.grammar.settings.fallback else (None,):
            scores = chart_scores(self._tables, len(tokens), leaves, given, floor)
            scores = guide.narrowed(scores, leaves) if guide else scores
            chart = cky_kernel.fill_chart(len(tokens), self._steps, scores)
            first, last = chart.bounds[0, -1].tolist()
            roots = ints(first + np.flatnonzero(self._is_start[chart.members[first:last, 0]]))
            if len(roots) or (len(self._steps.glued) and len(self._steps.starts) and chart.best_members[0, -1]):
                return Trees(chart, self._steps, scores, self._tables.labels, roots)
        found = chart.members[chart.best_members, 0]
        return NoParseError(self._explain(tokens, leaves, found))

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
