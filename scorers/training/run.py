"""One training run: its model, its loop and checkpoints, and the export. Importing this module imports torch."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import attrs

from scorers.devices import Device
from scorers.neural.manifest import Tuning
from scorers.neural.model import Model
from scorers.neural.scorer import Bundle
from scorers.training import export, margin
from scorers.training.dataset import Dataset
from scorers.training.inheritance import average
from scorers.training.likelihood import likelihood_losses
from scorers.training.loader import Loader
from scorers.training.model import build_encoder, build_model, choose_device
from scorers.training.options import PATHS, TrainingOptions
from scorers.training.parser_task import ParserTask
from scorers.training.trainer import Trainer


class Checkpoint(NamedTuple):
    """What a run has just saved."""

    epoch: int
    tokens: int
    loss: float
    """For a token, since the checkpoint before."""
    bundle: Bundle


def check_options(options: TrainingOptions, earlier: Model | None, device: Device) -> None:
    """Raise, before the long extraction, whatever a run would raise for its options alone."""
    choose_device(device)
    build_encoder(options, earlier, [])
    if options.vectors:
        Path(options.vectors).stat()


class TrainingRun:
    """Trains on a dataset, going on from the file `state` if it exists. A GPU is fed by `jobs` processes."""

    def __init__(
        self, dataset: Dataset, options: TrainingOptions, earlier: Model | None, device: Device, jobs: int, state: Path
    ) -> None:
        self.device, self._options, self._state = choose_device(device), options, state
        self._earlier, self._sentences = earlier, len(dataset.examples)
        is_margin = options.objective == "margin"
        tuning = earlier.manifest.tuning if earlier and earlier.manifest.tuning.normalised else Tuning()
        self._tuning = margin.TUNING if is_margin else tuning
        self.is_tuned = bool(earlier and earlier.manifest.calibration and not options.encoder and not is_margin)
        """Whether the model that it goes on from has a decoder's weights and confidences that fit this one."""
        self.model = model = build_model(dataset, options, earlier, self.device)
        loader = Loader(model.builder, model.pieces, dataset.examples, options, jobs if self.device == "cuda" else 0)
        objective = margin.margin_losses if is_margin else likelihood_losses
        self.trainer = Trainer(ParserTask(model, loader, objective, options), options)
        if state.exists():
            self.trainer.load(state)

    def steps(self) -> Iterator[Checkpoint | None]:
        """Train to the end. After each batch, yield the checkpoint that it led to, if any."""
        for loss in self.trainer.saved_steps(self._state):
            epoch, tokens = self.trainer.position.epoch + 1, self.trainer.position.tokens
            yield None if loss is None else Checkpoint(epoch, tokens, loss, export.bundle(self.model, self._tuning))

    def export(self, folder: Path, treebanks: list[str]) -> None:
        """Write the model, with a record of the run that names no path."""
        if self._earlier and self._options.average:
            average(self.model.network, self.model.builder.described.vocabulary, self._earlier, self._options)
        record = {
            **{name: value for name, value in self._options.as_dict().items() if name not in (*PATHS, "encoder")},
            "treebanks": treebanks,
            "sentences": self._sentences,
            **self.trainer.record(self.device),
            "init": self._earlier.manifest.training if self._earlier else None,
        }
        manifest = export.export(self.model, folder, self._tuning, record, self._options.graphs[0])
        if self._earlier and self.is_tuned:
            old = self._earlier.manifest
            manifest = attrs.evolve(manifest, decoder=old.decoder, calibration=old.calibration)
        manifest.save(folder)  # It comes last, so a folder that has one is whole.
