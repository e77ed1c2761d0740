"""From treebanks to a model folder. Torch is imported only once the run begins."""

import shutil
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import attrs

from grammar_io.extras import require
from grammar_io.treebanks import Record, Treebanks, as_sources, bank_kind, gold_items, read_treebanks, source_names
from hrg.errors import FormatError, UsageError, check_choice
from hrg.frameworks import DEFAULT_KIND, VIEWS, GraphKind, gives
from hrg.grammar import Recipe
from hrgkit.progress import SILENT, Progress
from hrgkit.runtime.parallel import Workers
from hrgkit.training.datasets import treebank_dataset, with_readings, with_text
from hrgkit.training.distillation import labelled_readings, labelled_text
from scorers.devices import Device
from scorers.neural.manifest import (
    MANIFEST,
    Manifest,
)
from scorers.neural.model import Model
from scorers.training.dataset import DATASET_FILES, Dataset
from scorers.training.options import TrainingOptions
from scorers.training.resuming import resumed_options, save_options

CHECKPOINT = "checkpoint"
_OPTIONS = "options.json"
_KINDS: tuple[GraphKind, ...] = next((DEFAULT_KIND, own) for own, view in VIEWS if own and view == DEFAULT_KIND)
"""What is learned by default: the default kind of graph, and the kind that it is a view of."""
_SAMPLE = 200
"""How many items are looked through for a kind of graph."""


def train(
    treebanks: Treebanks,
    dev: Treebanks | None,
    output: str | PathLike[str],
    options: TrainingOptions | None = None,
    *,
    resume: bool = False,
    device: Device = "auto",
    workers: Workers | None = None,
    progress: Progress = SILENT,
) -> dict[str, dict[str, float]]:
    """Train a model, and write its folder.

    Args:
        treebanks: What the grammar is extracted from, and the networks are trained on: paths, or pairs.
        dev: Held-out items, on which the model is tuned and scored. A run that goes on from a model may have
            none; it is then scored on the treebanks, and keeps its tuning.
        output: A folder that is new, empty, or holds this run's checkpoint.
        options: The encoder, the objective, the lexicon and the length of the run.
        resume: Whether to go on from the checkpoint in `output`.
        device: Where the networks are trained.
        workers: Where items are extracted. On a GPU, as many processes prepare its batches.
        progress: Told of each stage and checkpoint.

    Returns:
        The model's scores on `dev`, for each kind of graph.

    Raises:
        UsageError: The options do not fit together or the checkpoint, or `output` is in use.
        FormatError: A treebank, SEM-I or table of words cannot be read.
        ModelError: The encoder, the device or the model to go on from cannot be used.
    """
    check_choice("device", device, Device)
    require("train", "torch", "transformers", "onnx", "scipy")
    from hrgkit.training.building import ModelBuilder
    from scorers.training.run import check_options

    folder, options, workers = Path(output), options or TrainingOptions(), workers or Workers()
    sources, checkpoint = as_sources(treebanks, options.graphs[-1] if options.graphs else None), folder / CHECKPOINT
    started = (checkpoint / _OPTIONS).is_file()
    if resume and not started and (folder / MANIFEST).is_file():
        progress.note(f"{folder} is already finished")
        return dict(Manifest.load(folder).training.get("dev", {}))
    _check_unused(folder, started=started, resume=resume)
    options = (
        resumed_options(checkpoint / _OPTIONS, options, source_names(sources))
        if started
        else _completed(options, bank_kind(sources))
    )
    if dev is None and (not options.init or options.encoder or options.layers):
        raise UsageError("a new model needs held-out items to be tuned on: add --dev")
    held_out = list(read_treebanks(sources if dev is None else dev, options.graphs[-1]))
    if not held_out:
        raise FormatError("the --dev treebank has no analyses")
    kind, earlier = _learned(options, held_out)
    check_options(options, earlier, device)
    if started:
        progress.stage("Reading the checkpoint")
        dataset = Dataset.load(checkpoint)
    else:
        dataset = treebank_dataset(sources, kind, options, earlier, workers, progress)
        checkpoint.mkdir(parents=True, exist_ok=True)
        dataset.save(checkpoint)
    save_options(checkpoint / _OPTIONS, options, source_names(sources))
    teacher = options.teacher or options.init
    if options.text and teacher:
        dataset = with_text(dataset, labelled_text(options.text, teacher, checkpoint, device, workers, progress))
    if options.readings and teacher:
        dataset = with_readings(dataset, labelled_readings(options.readings, teacher, checkpoint, device, progress))
    builder = ModelBuilder(folder, checkpoint, sources, dataset, options, earlier, device, workers, progress)
    scores = builder.build(held_out, is_dev=dev is not None)
    shutil.rmtree(checkpoint)
    return scores


def _check_unused(folder: Path, *, started: bool, resume: bool) -> None:
    if started and not resume:
        raise UsageError(f"{folder} holds an unfinished run: add --resume, or choose another folder")
    ours = {folder / CHECKPOINT, *(folder / CHECKPOINT / name for name in DATASET_FILES)}  # Of a run that was stopped.
    if not started and not ours.issuperset(folder.rglob("*")):
        raise UsageError(f"{folder} is not empty: choose another folder, and give a model to go on from with --init")


def _completed(options: TrainingOptions, kind: GraphKind | None) -> TrainingOptions:
    """Fill in what is left to the model that the run starts from, and to the `kind` of a graph bank."""
    options = attrs.evolve(options, graphs=options.graphs or ([kind] if kind else ()))
    if options.init is None:
        return attrs.evolve(options, graphs=options.graphs or _KINDS)
    model = Model(Path(options.init))
    recipe = model.tables.grammar.settings.recipe or Recipe()
    if options.recipe not in (Recipe(), recipe):
        raise UsageError("--init brings its own labels, style and trees: leave those options out")
    given = [kind for kind in _KINDS if any(gives(own, kind) for own in model.manifest.graphs)]
    return attrs.evolve(options, graphs=options.graphs or given, recipe=recipe)


def _learned(options: TrainingOptions, records: Sequence[Record]) -> tuple[GraphKind, Model | None]:
    """Return the kind of the one grammar that gives all the kinds wanted, and the model to go on from.

    If that model gives the kind wanted only as a view, its own kind is kept, provided that the treebank has it.
    """
    kind = next((kind for kind in options.graphs if all(gives(kind, other) for other in options.graphs)), None)
    if kind is None:
        raise UsageError(f"no one grammar gives {' and '.join(options.graphs)}: train a model for each")
    if options.init is None:
        return kind, None
    own = Manifest.load(Path(options.init)).graphs
    earlier = Model(Path(options.init), kind if kind in own else own[0])
    keeps_kind = gives(earlier.kind, kind) and gold_items(records[:_SAMPLE], earlier.kind, lambda _: None)
    return earlier.kind if keeps_kind else kind, earlier
