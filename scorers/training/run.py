"""One training run: its model, its loop and checkpoints, and the export. Importing this module imports torch."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import attrs

from grammar_io.chosen_readings import read_chosen_readings
from scorers.devices import Device
from scorers.neural.manifest import Tuning
from scorers.neural.model import Model
from scorers.neural.scorer import Bundle
from scorers.realizer.files import load_syntax
from scorers.training import adaptation, export, margin
from scorers.training.dataset import Dataset
from scorers.training.inheritance import average
from scorers.training.likelihood import likelihood_losses
from scorers.training.loader import Loader
from scorers.training.model import build_encoder, build_model, choose_device
from scorers.training.options import PATHS, TrainingOptions
from scorers.training.parser_task import ParserTask, optimizers
from scorers.training.trainer import Trainer

_STEPS_BETWEEN_CHECKS = 4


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
    if options.readings:
        read_chosen_readings(Path(options.readings))
    if options.syntax:
        load_syntax(Path(options.syntax))


class TrainingRun:
    """Trains on a dataset, going on from the file `state` if it exists. A GPU is fed by `jobs` processes."""

    def __init__(
        self, dataset: Dataset, options: TrainingOptions, earlier: Model | None, device: Device, jobs: int, state: Path
    ) -> None:
        self.is_adaptation = adaptation.is_adaptation(dataset, options)
        if earlier and self.is_adaptation:
            (dataset, options), earlier = adaptation.adapted(dataset, options), adaptation.MergedModel(earlier)
        self.device, self._options, self._state = choose_device(device), options, state
        self._earlier, self._examples = earlier, dataset.shown
        is_margin = options.objective == "margin"
        tuned = earlier.manifest if earlier and earlier.manifest.calibration and not is_margin else None
        self._tuning = margin.TUNING if is_margin else tuned.tuning if tuned else Tuning()
        self.is_tuned = bool(tuned and not (options.encoder or options.layers))
        """Whether the model that it goes on from has a decoder's weights and confidences that fit this one."""
        self.model = model = build_model(dataset, options, earlier, self.device)
        loader = Loader(model.builder, model.pieces, self._examples, options, jobs if self.device == "cuda" else 0)
        objective = margin.margin_losses if is_margin else likelihood_losses
        own = adaptation.optimizers(model, self._examples) if self.is_adaptation else optimizers(model, options)
        self.trainer = Trainer(ParserTask(model, loader, objective, own), options)
        if state.exists():
            self.trainer.load(state)

    def steps(self) -> Iterator[Checkpoint | None]:
        """Train to the end. After each batch, yield the checkpoint that it led to, if any."""
        earlier = self._earlier if self.is_adaptation else None
        if earlier and earlier.kind == self.model.kind and adaptation.gets_right(earlier.bundle, self._examples):
            return
        was_right = False
        for step, loss in enumerate(self.trainer.saved_steps(self._state), 1):
            epoch, tokens = self.trainer.position.epoch + 1, self.trainer.position.tokens
            yield None if loss is None else Checkpoint(epoch, tokens, loss, export.bundle(self.model, self._tuning))
            if self.is_adaptation and step % _STEPS_BETWEEN_CHECKS == 0:
                is_right = adaptation.gets_right(export.bundle(self.model, self._tuning), self._examples)
                if was_right and is_right:  # The steps in between leave a margin, for the rounding of the weights.
                    return
                was_right = is_right

    def export(self, folder: Path, treebanks: list[str]) -> None:
        """Write the model, with a record of the run that names no path."""
        if self._earlier and self._options.average:
            average(self.model.network, self.model.builder.described.vocabulary, self._earlier, self._options)
        record = {
            **{name: value for name, value in self._options.as_dict().items() if name not in (*PATHS, "encoder")},
            "treebanks": treebanks,
            "sentences": len(self._examples),
            **self.trainer.record(self.device),
            "init": self._earlier.manifest.training if self._earlier else None,
        }
        view, shared = self._options.graphs[0], self._options.grammar_of
        owner = Model(Path(shared), self.model.kind).grammar_folder if shared else None
        manifest = export.export(
            self.model, folder, self._tuning, record, view, fine_heads=self.is_adaptation, owner=owner
        )
        if self._earlier and self.is_tuned:
            old = self._earlier.manifest
            manifest = attrs.evolve(manifest, decoder=old.decoder, calibration=old.calibration)
        manifest.save(folder)  # It comes last, so a folder that has one is whole.
