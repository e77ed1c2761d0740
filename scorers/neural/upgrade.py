"""Bringing the files of an older model folder up to date as they are read. No other code knows of an older format."""

from typing import Any

import numpy as np

from grammar_io.npz import Arrays

_TUNING_OF_FORMAT_1 = dict.fromkeys(["invalid", "sorts", "absent_word", "needless_guess", "own_properties"], 0.0)
"""The scores that format 1 did not add."""
_COUNT_FEATURES = {"rule_counts": 15, "word_counts": 6}
"""Format 1 had only the first few."""


def upgraded_manifest(fields: dict[str, Any], version: int) -> dict[str, Any]:
    """Return the fields of a manifest of format `version`, as the newest format has them."""
    if version < 2:
        fields = {**fields, "tuning": _TUNING_OF_FORMAT_1 | fields["tuning"]}
    if version < 3:
        int8 = fields["networks"].get("encoder-int8")
        # Without zero points, its products make ONNX Runtime before version 1.30 abort on some CPUs.
        is_safe = int8 and any(name.endswith(":zero") for name in int8)
        fields = {**fields, "cpu_encoder": "packed" if int8 is None else "encoder-int8" if is_safe else "encoder"}
    return fields


def upgraded_weights(stored: Arrays) -> Arrays:
    """A feature that a model was not trained with gets the weight 0."""
    for name, values in stored.items():
        if size := _COUNT_FEATURES.get(name.rpartition(".")[2]):
            stored[name] = np.pad(values, (0, max(size - len(values), 0)))
    return stored
