"""Several scorers as one, whose scores add up."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import attrs
import numpy as np

from hrg.arrays import Floats, ints
from hrg.errors import ModelError
from hrg.scoring import Annotation, PartScores, PruningState, Scorer, Sentence, SyntaxScores

QUERIES = ("syntax", "rules", "parts", "annotations")


class Term(NamedTuple):
    """One scorer of a sum."""

    name: str
    scorer: Scorer
    weight: float = 1.0
    queries: tuple[str, ...] = QUERIES
    """What it is asked, as far as it can answer."""


class WeightedSum:
    """Answers each query that any of its terms does. What one forbids stays forbidden, whatever its weight.

    The first term to answer `syntax` settles the chart's width and fallback. Later annotations replace earlier ones.
    """

    def __init__(self, terms: Sequence[Term]) -> None:
        self._terms = terms
        choosing = [term.scorer for term in terms if "rules" in term.queries]
        self.scores_forests = all(getattr(scorer, "scores_forests", False) for scorer in choosing)

    def encode(self, sentences: Sequence[Sentence]) -> object:
        """Encode with each scorer once, though it may be several terms."""
        scorers = {id(term.scorer): term.scorer for term in self._terms}
        return self._state({key: scorer.encode(sentences) for key, scorer in scorers.items()}, len(sentences))

    def _widened(self, states: Mapping[int, object], count: int, *how: Any) -> object:
        wider = {key: each.widened(*how) if isinstance(each, PruningState) else each for key, each in states.items()}
        return self._state(wider, count)

    def _state(self, states: Mapping[int, object], count: int) -> object:
        asked: dict[str, list[tuple[Term, Callable[..., Any]]]] = {}
        for term in self._terms:
            state = states[id(term.scorer)]
            if not any(hasattr(state, query) for query in term.queries):
                raise ModelError(f"{term.name}'s state answers none of {', '.join(term.queries)}")
            for query in term.queries:
                if hasattr(state, query):
                    asked.setdefault(query, []).append((term, getattr(state, query)))
        methods = {query: partial(_answers, query, own, count) for query, own in asked.items()}
        with_parts = [term for term, _ in asked.get("parts", ())]
        is_alone = len(with_parts) == 1 and with_parts[0].weight == 1  # Then its parts need not be multiplied out.
        if is_alone and (factors := getattr(states[id(with_parts[0].scorer)], "factors", None)):
            methods["factors"] = factors
        return SimpleNamespace(**methods, widened=partial(self._widened, states, count))


def _answers(query: str, asked: Sequence[tuple[Term, Callable[..., Any]]], count: int, *queries: object) -> list[Any]:
    scale, add = _ARITHMETIC[query]
    totals: list[Any] = []
    for term, method in asked:
        answers = [answer if term.weight == 1 else scale(answer, term.weight) for answer in method(*queries)]
        if len(answers) != count:
            raise ModelError(f"{term.name}'s {query}() must give one answer for each sentence of the batch")
        try:
            totals = list(map(add, totals, answers)) if totals else answers
        except ModelError as error:
            raise ModelError(f"the scorer {term.name} does not fit the grammar: {query}() gave {error}") from error
    return totals


def _times(scores: Any, weight: float) -> Any:
    if scores is None:
        return None
    scores = np.asarray(scores, np.float32)
    return np.where(scores == -np.inf, scores, scores * np.float32(weight))


def _plus(first: Any, second: Any) -> Any:
    """`None` scores 0."""
    if first is None or second is None:
        return second if first is None else first
    if np.shape(first) != np.shape(second):
        raise ModelError(f"the shape {np.shape(second)}, not {np.shape(first)}")
    return np.add(first, second, dtype=np.float32)


def _scaled_syntax(scores: SyntaxScores, weight: float) -> SyntaxScores:
    names = ("productions", "leaves", "labels", "outlook")
    return attrs.evolve(scores, **{name: _times(getattr(scores, name), weight) for name in names})


def _added_syntax(first: SyntaxScores, second: SyntaxScores) -> SyntaxScores:
    """A span may be a phrase only if both allow it."""
    spans, labels = (second.spans, second.labels) if first.spans is None else (first.spans, first.labels)
    if first.spans is not None and second.spans is not None:
        if second.labels is not None and len(second.labels) != len(second.spans):
            raise ModelError(f"{len(second.labels)} rows of labels for {len(second.spans)} spans")
        theirs = {tuple(span): row for row, span in enumerate(ints(second.spans, 2).tolist())}
        ours = enumerate(map(tuple, ints(first.spans, 2).tolist()))
        rows = ints([(row, theirs[span]) for row, span in ours if span in theirs], 2)
        spans = ints(first.spans, 2)[rows[:, 0]]
        labels = _plus(_rows(first.labels, rows[:, 0]), _rows(second.labels, rows[:, 1]))
    sums = {name: _plus(getattr(first, name), getattr(second, name)) for name in ("productions", "leaves", "outlook")}
    return attrs.evolve(first, spans=spans, labels=labels, **sums)


def _rows(scores: Floats | None, rows: Any) -> Floats | None:
    return None if scores is None else np.asarray(scores)[rows]


def _fields(scores: PartScores) -> tuple[Any, ...]:
    return attrs.astuple(scores, recurse=False)


def _parts(fields: Sequence[Any]) -> PartScores:
    predicates, roles, *penalties = fields
    return PartScores(predicates, roles, *map(float, penalties))


def _scaled_parts(scores: PartScores, weight: float) -> PartScores:
    return _parts([_times(field, weight) for field in _fields(scores)])


def _added_parts(first: PartScores, second: PartScores) -> PartScores:
    return _parts(list(map(_plus, _fields(first), _fields(second))))


def _overlaid(first: Annotation, second: Annotation) -> Annotation:
    return Annotation(
        first.top if second.top is None else second.top,
        first.index if second.index is None else second.index,
        first.properties | second.properties,
        first.constants | second.constants,
    )


_ARITHMETIC: dict[str, tuple[Callable[[Any, float], Any], Callable[[Any, Any], Any]]] = {
    "syntax": (_scaled_syntax, _added_syntax),
    "rules": (_times, _plus),
    "parts": (_scaled_parts, _added_parts),
    "annotations": (lambda annotation, _weight: annotation, _overlaid),
}
"""For each query, how an answer is weighted and how two are added."""
