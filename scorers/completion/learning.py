"""Learning a completion table from MRSs, each with its DMRS and tree."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from grammar_io.delphin.additions import LABEL, SAME, Additions, Place
from hrg.extraction.trees import Tree
from hrg.hypergraph import AlignedGraph
from scorers.completion.context import Context
from scorers.completion.frames import Frame, PredicateUse, learn_frames, uses
from scorers.completion.relations import FactPattern, Relations, features, shortest_path
from scorers.completion.table import Completion

_LEAST_USES = 3
"""A pattern that the treebank shows less often is taken for noise."""
_FIT = 1.0
"""The inverse of the L1 penalty, chosen on development data."""


class GoldMrs(NamedTuple):
    """A gold analysis."""

    text: str
    graph: AlignedGraph
    tree: Tree
    additions: Additions


def learn(examples: Sequence[GoldMrs], advance: Callable[[], None] = lambda: None) -> Completion:
    """Return the table that best predicts the examples' additions. `advance` is called twice for each example."""
    frames: Counter[tuple[PredicateUse, Frame]] = Counter()
    patterns: Counter[FactPattern] = Counter()
    for example in examples:
        context = Context(example.graph, example.text, example.tree)
        own: dict[int, Frame] = defaultdict(tuple)
        for (node, role), variable in sorted(example.additions.unexpressed.items()):
            own[node] += ((role, variable),)
        frames.update((use, own[node]) for node, use in uses(context.scopes).items())
        patterns.update(_patterns(context, example.additions))
        advance()
    relations = Relations(tuple(sorted(each for each, times in patterns.items() if times >= _LEAST_USES)), {})
    families: dict[str, _Rows] = defaultdict(_Rows)
    for example in examples:
        context, true = Context(example.graph, example.text, example.tree), set(example.additions.facts)
        for candidate in relations.candidates(context, example.additions.unexpressed):
            fact, pattern, _ = candidate
            families[pattern.family].add(features(context, candidate), fact in true)
        advance()
    weights = {family: rows.fit() for family, rows in sorted(families.items())}
    return Completion(learn_frames(frames), Relations(relations.patterns, weights), len(examples))


def _patterns(context: Context, additions: Additions) -> Iterator[FactPattern]:
    """Yield a pattern for each constraint. A place that shares a variable needs only its nearest earlier partner."""
    partners: dict[Place, list[FactPattern]] = defaultdict(list)
    for relation, left, right in additions.facts:
        if (path := shortest_path(context, left.node, right.node)) is None:
            continue
        pattern = FactPattern(context.classes[left.node], path, relation, left.role, right.role)
        if relation != SAME:
            yield pattern
        elif context.scopes.may_join(left.node, right.node) if left.role == LABEL else right < left:
            partners[left].append(pattern)
    for options in partners.values():
        yield min(options, key=lambda pattern: (len(pattern.path), pattern))


class _Rows:
    """The candidates of one family, as a sparse matrix of features."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._columns, self._offsets, self._answers = array("i"), array("i", [0]), array("b")

    def add(self, names: Sequence[str], answer: bool) -> None:
        numbers = self._numbers
        self._columns.extend({numbers.setdefault(name, len(numbers)) for name in names})
        self._offsets.append(len(self._columns))
        self._answers.append(answer)

    def fit(self) -> dict[str, float]:
        """Return the weights of a logistic regression that are not 0. The empty name has the intercept."""
        from scipy.sparse import csr_matrix
        from sklearn.linear_model import LogisticRegression

        answers = np.asarray(self._answers)
        if answers.min() == answers.max():
            return {"": 1.0 if answers[0] else -1.0}
        matrix = csr_matrix((np.ones(len(self._columns), np.float32), self._columns, self._offsets))
        model = LogisticRegression(C=_FIT, l1_ratio=1, solver="liblinear", tol=1e-3, random_state=0)
        model.fit(matrix, answers)
        weights = zip(["", *self._numbers], [*model.intercept_, *model.coef_[0]], strict=True)
        return {name: rounded for name, weight in sorted(weights) if (rounded := round(float(weight), 2))}
