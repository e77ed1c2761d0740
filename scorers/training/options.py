"""The settings of a training run. This module does not import torch."""

from typing import Literal

import attrs

from hrg.errors import UsageError

ObjectiveName = Literal["likelihood", "margin"]
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def _positive(_schedule: object, field: "attrs.Attribute[float | None]", value: float | None) -> None:
    if value is not None and not value > 0:
        raise UsageError(f"{field.name} must be more than zero")


@attrs.frozen
class Schedule:
    """A run ends after `epochs` or `minutes`, whichever comes first; its learning rate reaches zero then."""

    epochs: float = attrs.field(default=10.0, validator=_positive)
    minutes: float | None = attrs.field(default=None, validator=_positive)
    seed: int = 0
    objective: ObjectiveName = "likelihood"
    batch_tokens: int = attrs.field(default=600, validator=_positive)
    encoder_rate: float = attrs.field(default=3e-4, validator=_positive)
    """The peak learning rate of a transformer."""
    rate_scale: float = attrs.field(default=1.0, validator=_positive)
    """Multiplies every learning rate."""
    checkpoint_minutes: float = attrs.field(default=5.0, validator=_positive)
