"""Training options from their names in `hrg train`, as a command line or a configuration gives them."""

from collections.abc import Mapping
from typing import Any

from hrg.grammar import Recipe
from hrgkit.options import find_source
from scorers.training.options import TrainingOptions

RECIPE = ("labels", "style", "trees")


def training_options(settings: Mapping[str, Any]) -> TrainingOptions:
    """`init` and `teacher` may name a bundled model."""
    fields = dict(settings)
    if recipe := {name: fields.pop(name) for name in RECIPE if name in fields}:
        fields["recipe"] = Recipe(**recipe, seed=fields.get("seed", 0) if recipe.get("trees") == "fuzzy" else 0)
    if "graph" in fields:
        fields["graphs"] = fields.pop("graph")
    fields |= {name: find_source(fields[name]) for name in ("init", "teacher") if name in fields}
    return TrainingOptions(**fields)
