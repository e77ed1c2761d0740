"""The contract that every scorer must keep, as checks that a plug-in's own tests can run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any

import attrs
import numpy as np

from hrg.errors import HrgError, ModelError
from hrg.parsing.pipeline import Analysis, Pipeline
from hrg.scoring import Scorer, Sentence, SyntaxState
from hrgkit.options import ParserOptions
from hrgkit.runtime.loading import load_pipeline
from scorers.choices import ScorerChoice, name_of
from scorers.weighted import QUERIES

_TOLERANCE = 1e-3


def check_scorer(
    name: ScorerChoice,
    source: str | PathLike[str] | None,
    sentences: Sequence[str],
    *,
    scorer_options: Mapping[str, object] | None = None,
) -> None:
    """Check that a scorer, given by name, class or instance, keeps its contract under every decoder.

    `source` is a grammar or model, as for `Parser.load`, and must parse at least two of the `sentences`.
    Raises `ModelError`, which names the first promise broken.
    """
    base = load_pipeline(ParserOptions(source, scorer=name, device="cpu", scorer_options=scorer_options))[0]
    name = name_of(name)
    batch = [base.tables.grammar.settings.tokenizer(text) for text in [*sentences, "\N{SNOWMAN}"]]
    tables = [array.copy() for array in _arrays(attrs.astuple(base.tables, recurse=False)[1:])]
    watched = _Watched(base.scorer)
    probe = base.scorer.encode([Sentence(batch[-1], np.array([[0, 1]], np.int32))])
    if not any(hasattr(probe, query) for query in QUERIES):
        raise ModelError(f"{name}'s state answers none of {', '.join(QUERIES)}")
    syntax = watched if isinstance(probe, SyntaxState) else base.syntax
    scorer = watched if hasattr(probe, "rules") else load_pipeline(ParserOptions(source, device="cpu"))[0].scorer
    for decoder in ("greedy", "beam"):
        pipeline = Pipeline(base.tables, syntax, scorer, decoder)
        together = pipeline.parse(batch)
        if sum(isinstance(result, Analysis) for result in together[:-1]) < 2:
            raise ModelError(f"with {name}, fewer than two of the sentences parse")
        _agree(together, pipeline.parse(batch), "the same batch must get the same scores again")
        _agree(together, pipeline.parse(batch[::-1])[::-1], "scores must not depend on the order of a batch")
        _agree(
            together, [pipeline.parse([tokens])[0] for tokens in batch], "scores must not depend on the rest of a batch"
        )
    if not all(map(np.array_equal, tables, _arrays(attrs.astuple(base.tables, recurse=False)[1:]))):
        raise ModelError("a scorer must not change the grammar's tables")


def _agree(first: Sequence[Analysis | HrgError], second: Sequence[Analysis | HrgError], promise: str) -> None:
    for one, other in zip(first, second, strict=True):
        if isinstance(one, Analysis) and isinstance(other, Analysis):
            if one.graph != other.graph or abs(one.score - other.score) > _TOLERANCE * max(1, abs(one.score)):
                raise ModelError(promise)
        elif isinstance(one, Analysis) or isinstance(other, Analysis):
            raise ModelError(promise)


def _arrays(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, list | tuple) or attrs.has(type(value)):
        for part in value if isinstance(value, list | tuple) else attrs.astuple(value, recurse=False):
            yield from _arrays(part)


@attrs.frozen
class _Watched:
    """A scorer whose answers are checked as they pass."""

    scorer: Scorer

    def encode(self, sentences: Sequence[Sentence]) -> object:
        state = self.scorer.encode(sentences)
        methods = {
            query: _checked(query, getattr(state, query), len(sentences)) for query in QUERIES if hasattr(state, query)
        }
        return type("State", (), {query: staticmethod(method) for query, method in methods.items()})()


def _checked(query: str, method: Callable[..., Any], count: int) -> Callable[..., Any]:
    def answer(*queries: object) -> Any:
        before = [array.copy() for array in _arrays(queries)]
        answers = list(method(*queries))
        if len(answers) != count:
            raise ModelError(f"{query}() must give one answer for each sentence of the batch")
        if not all(map(np.array_equal, before, _arrays(queries))):
            raise ModelError(f"{query}() must not change its queries")
        if not all((array < np.inf).all() for array in _arrays(answers)):
            raise ModelError(f"{query}() must give no NaN and no positive infinity")
        return answers

    return answer
