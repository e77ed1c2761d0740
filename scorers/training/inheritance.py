"""Starting a network from a finished model's weights, whose grammar may be another."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from hrg.compiled.tables import numbered
from hrg.frameworks.naming import Naming
from scorers.neural import weights
from scorers.neural.model import Model
from scorers.neural.vocabulary import Vocabulary
from scorers.training.network import Heads, Network
from scorers.training.options import TrainingOptions

_OF_THE_ENCODER = ("spans.encoder.", "spans.opening.", "spans.closing.", "spans.splitting.")
_UNLIKELY = -6.0
"""How far a new label, a new set of properties or a new role scores below the mean of the old ones."""
_BIASES = ("leaf_bias", "phrase_bias", "property_bias", "role_distances")


def is_inherited(name: str, options: TrainingOptions) -> bool:
    """Whether a parameter comes from `options.init`. A new encoder has nothing to inherit."""
    return not (options.encoder and name.startswith(_OF_THE_ENCODER))


def inherit(network: Network, vocabulary: Vocabulary, earlier: Model, options: TrainingOptions, naming: Naming) -> None:
    """Copy the weights. Named rows follow their names, and a new row starts so that no parse changes for it."""
    for name, parameter, values, field in _pairs(network, earlier, options):
        if field is None:
            parameter.copy_(values)
        elif field == "predicates":  # A new predicate was scored as one of its class.
            parameter.copy_(values[[earlier.vocabulary.predicate_row(each, naming) for each in vocabulary.predicates]])
        else:
            rows, old_rows = _shared_rows(vocabulary, earlier.vocabulary, field)
            # Only the differences between scores are trained, so a row of zeros might outscore all the old ones.
            parameter[:] = 0 if field == "features" else values.mean(0) + _UNLIKELY * name.endswith(_BIASES)
            parameter[rows] = values[old_rows].to(parameter)


def average(network: Network, vocabulary: Vocabulary, earlier: Model, options: TrainingOptions) -> None:
    """Move what was inherited back towards the earlier weights, by the share `options.average`."""
    for _, parameter, values, field in _pairs(network, earlier, options):
        rows, old_rows = _shared_rows(vocabulary, earlier.vocabulary, field) if field else (..., ...)
        parameter[rows] = parameter[rows].lerp(values[old_rows].to(parameter), options.average)


def _pairs(network: Network, earlier: Model, options: TrainingOptions) -> Iterator[tuple[str, Tensor, Tensor, Any]]:
    """Yield each inherited parameter, its earlier values, and the field of `Vocabulary` that names its rows, if any."""
    stored = earlier.shipped_weights()
    for name, parameter in network.named_parameters():
        if name in stored and is_inherited(name, options):
            owner, _, *rest = name.split(".")
            field = Heads.ROWS.get(".".join(rest)) if owner == "heads" else None
            yield name, parameter.data, torch.from_numpy(weights.fetch(stored, name)), field


def _shared_rows(vocabulary: Vocabulary, earlier: Vocabulary, field: str) -> tuple[Any, Any]:
    """Return the rows of the names that both vocabularies have, in the one and in the other."""
    old = numbered(getattr(earlier, field))
    shared = {row: old[name] for row, name in enumerate(getattr(vocabulary, field)) if name in old}
    return list(shared), list(shared.values())
