"""The training loop: the learning rate, and checkpoints."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, Protocol

import attrs
import torch
from torch import Tensor

from grammar_io.files import replacing
from hrg.errors import ModelError
from scorers.training.loader import Plan
from scorers.training.options import DEFAULT_EPOCHS, TrainingOptions

_WARM_UP = 0.02
_HOLD = 0.3
"""The rate rises until `_WARM_UP` of the run, holds until `_HOLD`, then falls to zero."""
_LARGEST_GRADIENT = 5.0

# On a CPU, PyTorch and oneDNN each keep 1,024 kernels, one for each shape. Nearly every batch has new shapes, so a
# long run would hold many gigabytes that it never uses again. Both read these before their first product.
os.environ.setdefault("LRU_CACHE_CAPACITY", "32")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")


class Task(Protocol):
    """Some networks, with their batches and their loss."""

    optimizers: list[torch.optim.Optimizer]
    """Each group of parameters has its `peak` rate. The gradients of the first optimiser are clipped."""

    @property
    def modules(self) -> torch.nn.Module: ...

    def epoch(self, epoch: int) -> list[Plan]: ...

    def batches(self, plans: Iterable[Plan]) -> Iterator[tuple[Plan, Any]]: ...

    def losses(self, plan: Plan, batch: Any, /) -> dict[str, Tensor]:
        """Return the terms of a batch's loss, by name."""


@attrs.define
class Position:
    """How far a run has got."""

    seconds: float = 0.0
    epoch: int = 0
    batch: int = 0
    tokens: int = 0


@contextmanager
def _quick_products() -> Iterator[None]:
    """Let float32 matrices be multiplied at a lower precision, where the device can."""
    precision = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(precision)


class Trainer:
    """Runs one schedule of learning rates, which a checkpoint takes up exactly where it stopped."""

    def __init__(self, task: Task, options: TrainingOptions) -> None:
        self._task, self._options, self.position = task, options, Position()
        self._modules, self._optimizers = task.modules, task.optimizers
        self._dense = [each for group in task.optimizers[0].param_groups for each in group["params"]]
        self._epoch_batches = len(task.epoch(0))

    @property
    def done(self) -> float:
        """The share of the run that is over, by whichever limit is nearer."""
        position, options = self.position, self._options
        epochs = position.epoch + min(position.batch / self._epoch_batches, 1)
        most_epochs = options.epochs or (None if options.tokens else DEFAULT_EPOCHS)
        limits = [(epochs, most_epochs), (position.tokens, options.tokens), (position.seconds / 60, options.minutes)]
        return max(spent / limit for spent, limit in limits if limit)

    def steps(self) -> Iterator[dict[str, Tensor]]:
        """Train, yielding each batch's losses a token. Time spent between steps is not charged to the budget."""
        position = self.position
        batches = self._task.batches(self._plans(position.epoch, position.batch))
        while self.done < 1:
            began = time.monotonic()
            plan, batch = next(batches)
            losses = self._step(plan, batch)
            position.epoch, position.batch = plan.epoch, plan.number + 1
            position.seconds += time.monotonic() - began
            yield losses

    def saved_steps(self, path: Path) -> Iterator[float | None]:
        """Train to the end, with checkpoints at `path`.

        After each batch, yield `None` or, if a checkpoint was just saved, the loss a token since the one before.
        """
        total: Any = 0.0
        batches, saved = 0, time.monotonic()
        for terms in self.steps():
            total, batches = total + sum(terms.values()), batches + 1
            if time.monotonic() - saved < 60 * self._options.checkpoint_minutes or self.done >= 1:
                yield None
                continue
            self.save(path)
            yield float(total) / batches
            total, batches, saved = 0.0, 0, time.monotonic()
        self.save(path)

    def record(self, device: str) -> dict[str, Any]:
        """Say how much was trained, for a model's files."""
        minutes = round(self.position.seconds / 60, 1)
        return {"tokens_seen": self.position.tokens, "minutes_spent": minutes, "device": device}

    def _plans(self, first_epoch: int, first_batch: int) -> Iterator[Plan]:
        yield from self._task.epoch(first_epoch)[first_batch:]
        for epoch in count(first_epoch + 1):
            yield from self._task.epoch(epoch)

    def _step(self, plan: Plan, batch: object) -> dict[str, Tensor]:
        torch.manual_seed(plan.seed)
        self._modules.train()
        with _quick_products():
            losses = self._task.losses(plan, batch)
            (torch.stack(list(losses.values())).sum() / self._options.batch_tokens).backward()
        torch.nn.utils.clip_grad_norm_(self._dense, _LARGEST_GRADIENT, foreach=True)
        share = min(self.done / _WARM_UP + 0.02, 1, (1 - self.done) / (1 - _HOLD))
        share *= self._options.rate
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * share
            optimizer.step()
            optimizer.zero_grad()
        self.position.tokens += plan.tokens
        return {name: loss.detach() / plan.tokens for name, loss in losses.items()}

    def _trained(self) -> dict[str, torch.nn.Parameter]:
        return {name: each for name, each in self._modules.named_parameters() if each.requires_grad}

    def save(self, path: Path) -> None:
        state = {
            "modules": {name: each.data for name, each in self._trained().items()},
            "optimizers": [optimizer.state_dict() for optimizer in self._optimizers],
            "position": attrs.asdict(self.position),
        }
        with replacing(path) as scratch, scratch.open("wb") as stream:
            torch.save(state, stream)

    def load(self, path: Path) -> None:
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
            for name, parameter in self._trained().items():
                parameter.data.copy_(state["modules"][name].view(parameter.shape))
            for optimizer, saved in zip(self._optimizers, state["optimizers"], strict=True):
                optimizer.load_state_dict(saved)
            self.position = Position(**state["position"])
        except Exception as error:  # torch raises many kinds for a damaged file.
            raise ModelError(f"the checkpoint {path} is damaged, or belongs to another run") from error
