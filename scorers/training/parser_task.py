"""The parser's networks, batches and loss, as a task for the trainer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import torch
from torch import Tensor

from scorers.neural.weights import WORDS
from scorers.training.batches import Batch
from scorers.training.examples import Example
from scorers.training.inheritance import is_inherited
from scorers.training.loader import Loader, Plan
from scorers.training.model import TrainableModel
from scorers.training.options import TrainingOptions

_HEAD_RATE = 1.5e-3
_LSTM_RATE = 2e-3
_TRANSFORMER_RATE = 3e-4
_ADAPTER_RATE = 6e-4
_COUNT_RATE = 2e-2
"""The few weights of counts must grow to whole nats. At the heads' rate a run would end before they had."""
_GOING_ON = 0.4
"""The share of those rates for weights that come from a finished model."""


class Objective(Protocol):
    def __call__(self, model: TrainableModel, batch: Batch, examples: Sequence[Example], /) -> dict[str, Tensor]:
        """Return the terms of the loss of a batch of these examples, by name."""


def optimizers(model: TrainableModel, options: TrainingOptions) -> list[torch.optim.Optimizer]:
    """Return the optimiser of the dense parameters, and that of the word pieces unless they are frozen."""
    peaks: dict[float, list[Tensor]] = defaultdict(list)
    table = model.network.spans.encoder.words.weight
    for name, parameter in [*model.network.named_parameters(), *model.tagger.named_parameters()]:
        if parameter.requires_grad and parameter is not table:
            peaks[_peak(name, model, options)].append(parameter)
    groups = [{"params": parameters, "peak": peak} for peak, parameters in peaks.items()]
    dense = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    words = [{"params": [table], "peak": 2 * _peak(WORDS, model, options)}]
    return [dense, torch.optim.SparseAdam(words, betas=(0.9, 0.98))] if table.requires_grad else [dense]


def _peak(name: str, model: TrainableModel, options: TrainingOptions) -> float:
    """Return the highest learning rate of a parameter."""
    spans = model.network.spans
    if not name.startswith("spans.encoder."):
        rate = _COUNT_RATE if name.endswith("_counts") else _HEAD_RATE
    else:
        rate = _LSTM_RATE if spans.minus else _ADAPTER_RATE if "adapters" in spans.encoder.spec else _TRANSFORMER_RATE
    return rate * _GOING_ON if options.init and is_inherited(name, options) else rate


class ParserTask:
    def __init__(
        self, model: TrainableModel, loader: Loader, objective: Objective, optimizers: list[torch.optim.Optimizer]
    ) -> None:
        self._model, self._loader, self._objective, self.optimizers = model, loader, objective, optimizers
        self.modules = torch.nn.ModuleDict({"network": model.network, "tagger": model.tagger})

    def epoch(self, epoch: int) -> list[Plan]:
        return self._loader.epoch(epoch)

    def batches(self, plans: Iterable[Plan]) -> Iterator[tuple[Plan, Batch]]:
        return self._loader.batches(plans)

    def losses(self, plan: Plan, batch: Batch) -> dict[str, Tensor]:
        return self._objective(self._model, batch, [self._loader.examples[place] for place in plan.members])
