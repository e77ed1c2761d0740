"""Training a model's generator, with checkpoints, and writing it into the model's folder."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from hrg.extraction.lexicon import ListedWord
from scorers.realizer import files
from scorers.training.dataset import Dataset
from scorers.training.options import DEFAULT_EPOCHS, TrainingOptions
from scorers.training.realizer.corpus import RealizerCorpus
from scorers.training.realizer.task import RealizerTask
from scorers.training.realizer.word_vectors import Embeddings
from scorers.training.trainer import Trainer

_MORE_EPOCHS, _SHARE_OF_MINUTES = 3, 1 / 3
"""Its limits, against those of a parser that trains first. It begins with nothing, and its epochs are quicker."""


class RealizerRun:
    """Trains on a dataset, from nothing or from the realizer of the model folder `earlier`.

    It resumes from the file `state` if that exists. A GPU is fed by `jobs` processes.
    """

    def __init__(
        self,
        dataset: Dataset,
        listed: Sequence[ListedWord],
        earlier: Path | None,
        embeddings: Embeddings | None,
        options: TrainingOptions,
        device: str,
        jobs: int,
        state: Path,
    ) -> None:
        if options.parser:
            epochs = options.epochs or (None if options.tokens else DEFAULT_EPOCHS)
            minutes = options.minutes and options.minutes * _SHARE_OF_MINUTES
            options = attrs.evolve(options, epochs=epochs and epochs * _MORE_EPOCHS, minutes=minutes, rate=1.0)
        naming = dataset.tables.grammar.settings.framework.naming
        manifest = files.RealizerManifest.load(earlier, naming) if earlier else None
        self._syntax = Path(options.syntax) if options.syntax else earlier and files.syntax_file(earlier)
        corpus = RealizerCorpus(dataset, listed, manifest, files.load_syntax(self._syntax))
        self._task = RealizerTask(corpus, earlier, embeddings, options, device, jobs if device == "cuda" else 0)
        self.trainer, self._device, self._state = Trainer(self._task, options), device, state
        if state.exists():
            self.trainer.load(state)

    def steps(self) -> Iterator[float | None]:
        """Train to the end, and yield as `Trainer.saved_steps` does."""
        return self.trainer.saved_steps(self._state)

    def export(self, folder: Path) -> None:
        """Write the generator's files into a model folder."""
        self._task.export(folder, self.trainer.record(self._device))
        if self._syntax:
            shutil.copyfile(self._syntax, folder / files.SYNTAX)
