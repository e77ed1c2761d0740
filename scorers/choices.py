"""How users name the scorers that they want. This module is light."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from hrg.errors import UsageError

if TYPE_CHECKING:
    from hrg.scoring import GraphScorer, Scorer

ScorerChoice: TypeAlias = "str | Callable[..., Scorer] | Scorer"
"""A name; a class, or anything else that makes a scorer from tables; or a scorer that is made already."""
GraphScorerChoice: TypeAlias = "str | Callable[..., GraphScorer] | GraphScorer"
"""The same, for generation."""
AddedChoices: TypeAlias = "ScorerChoice | Mapping[Any, float] | Iterable[ScorerChoice | tuple[ScorerChoice, float]]"


BUILT_IN = ("count", "span", "embedding", "structured")
"""`span` and `embedding` are two names for the networks without the structured model's factors."""


def built_in(choice: ScorerChoice) -> bool:
    """Tell whether a scorer comes with the package."""
    return isinstance(choice, str) and choice in BUILT_IN


def is_neural(choice: ScorerChoice) -> bool:
    """Tell whether a scorer runs a model's networks."""
    return built_in(choice) and choice != "count"


def name_of(choice: object) -> str:
    """Return what messages and tables call a scorer."""
    return choice if isinstance(choice, str) else getattr(choice, "__name__", type(choice).__name__)


class Added(NamedTuple):
    """A scorer whose scores, times `weight`, are added to the others'."""

    scorer: ScorerChoice
    weight: float


def added_scorers(choices: "AddedChoices | None") -> tuple[Added, ...]:
    """Take one scorer, a mapping from scorers to weights, or a list of scorers, pairs and `NAME=WEIGHT` texts."""
    if choices is None:
        return ()
    if isinstance(choices, Mapping):
        return tuple(map(_added, choices.items()))
    is_pair = isinstance(choices, tuple) and len(choices) == 2 and isinstance(choices[1], Real)
    if is_pair or hasattr(choices, "encode") or not isinstance(choices, Iterable):
        return (_added(choices),)
    return tuple(map(_added, choices))


def _added(choice: Any) -> Added:
    scorer, weight = choice, 1.0
    if isinstance(choice, tuple | list) and len(choice) == 2:
        scorer, weight = choice
    elif isinstance(choice, str) and "=" in choice.rpartition(":")[2]:
        scorer, _, weight = choice.rpartition("=")  # type: ignore[assignment]
    try:
        number = float(weight)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise UsageError(f"the weight of the scorer {name_of(scorer)} must be a finite number, not {weight!r}")
    return Added(scorer, number)
