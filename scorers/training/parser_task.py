"""The parser's networks, batches and loss, as a task for the trainer."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import torch
from torch import Tensor

from scorers.training.batches import Batch
from scorers.training.examples import Example
from scorers.training.loader import Loader, Plan
from scorers.training.model import TrainableModel

_HEAD_RATE = 1.5e-3
_LSTM_RATE = 2e-3
_TRANSFORMER_RATE = 3e-4
_COUNT_RATE = 2e-2
"""The few weights of counts must grow to whole nats. At the heads' rate a run would end before they had."""
_ADAPTING = 0.4
"""The share of those rates for a run that goes on from a finished model."""


class Objective(Protocol):
    def __call__(self, model: TrainableModel, batch: Batch, examples: Sequence[Example], /) -> dict[str, Tensor]:
        """Return the terms of the loss of a batch of these examples, by name."""


class ParserTask:
    def __init__(self, model: TrainableModel, loader: Loader, objective: Objective, *, is_adapting: bool) -> None:
        self._model, self._loader, self._objective = model, loader, objective
        self.modules = torch.nn.ModuleDict({"network": model.network, "tagger": model.tagger})
        spans, share = model.network.spans, _ADAPTING if is_adapting else 1
        table = spans.encoder.words.weight
        encoder = [each for each in spans.encoder.parameters() if each.requires_grad and each is not table]
        others = {name: each for name, each in self.modules.named_parameters() if ".spans.encoder." not in name}
        counts = [others.pop(name) for name in list(others) if name.endswith("_counts")]
        encoder_rate = share * (_LSTM_RATE if spans.minus else _TRANSFORMER_RATE)
        groups = [
            {"params": encoder, "peak": encoder_rate},
            {"params": list(others.values()), "peak": share * _HEAD_RATE},
            {"params": counts, "peak": share * _COUNT_RATE},
        ]
        self.optimizers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
            torch.optim.SparseAdam([{"params": [table], "peak": 2 * encoder_rate}], betas=(0.9, 0.98)),
        ]

    def epoch(self, epoch: int) -> list[Plan]:
        return self._loader.epoch(epoch)

    def batches(self, plans: Iterable[Plan]) -> Iterator[tuple[Plan, Batch]]:
        return self._loader.batches(plans)

    def losses(self, plan: Plan, batch: Batch) -> dict[str, Tensor]:
        return self._objective(self._model, batch, [self._loader.examples[place] for place in plan.members])
