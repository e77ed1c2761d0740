"""Training options from their names in `hrg train`, as a command line or a configuration gives them."""

from collections.abc import Mapping
from typing import Any

from hrg.grammar import Recipe
from hrgkit.options import find_source
from scorers.training.options import MODELS, TrainingOptions

_RECIPE = ("labels", "style", "trees")
SETTINGS: dict[str, type] = {
    **dict.fromkeys(["graph", "text"], list),
    **dict.fromkeys([*_RECIPE, *MODELS, "encoder", "vectors", "objective", "semi", "words", "syntax", "readings"], str),
    **dict.fromkeys(["layers", "adapters", "tokens", "seed", "batch_tokens"], int),
    **dict.fromkeys(["epochs", "minutes", "rate", "checkpoint_minutes", "dropout", "average"], float),
    **dict.fromkeys(["new_grammar", "trim_pieces", "parser", "generator"], bool),
}
"""The type of each option."""


def training_options(settings: Mapping[str, Any]) -> TrainingOptions:
    """Return the options that some `SETTINGS` give. A model may be named as a bundled one."""
    fields = dict(settings)
    if recipe := {name: fields.pop(name) for name in _RECIPE if name in fields}:
        fields["recipe"] = Recipe(**recipe, seed=fields.get("seed", 0) if recipe.get("trees") == "fuzzy" else 0)
    if "graph" in fields:
        fields["graphs"] = fields.pop("graph")
    fields |= {name: find_source(fields[name]) for name in MODELS if name in fields}
    return TrainingOptions(**fields)
