"""From treebanks to a model folder. Torch is imported only once the run begins."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import attrs

from grammar_io.extras import require
from grammar_io.treebanks import Record, Treebanks, as_sources, bank_kind, gold_items, read_treebanks, source_names
from grammar_io.treebanks.dictionary import read_dictionary
from hrg.errors import FormatError, UsageError, check_choice
from hrg.extraction.derive import Item
from hrg.frameworks import DEFAULT_KIND, VIEWS, GraphKind, gives
from hrg.grammar import Recipe
from hrg.parsing.pipeline import Pipeline
from hrgkit.evaluation.accuracy import judge
from hrgkit.evaluation.report import Evaluation, add_outcomes
from hrgkit.parser import Parser
from hrgkit.progress import SILENT, Progress
from hrgkit.runtime.batching import batch_size, batched
from hrgkit.runtime.parallel import Workers
from hrgkit.training.completion import learn_completion
from hrgkit.training.datasets import treebank_dataset, with_readings, with_text
from hrgkit.training.distillation import labelled_readings, labelled_text
from scorers.completion.table import KIND as COMPLETED_KIND
from scorers.devices import Device
from scorers.neural.manifest import (
    COMPLETION,
    GRAMMAR,
    MANIFEST,
    OF_A_MODEL,
    PROPERTIES,
    REALIZER,
    TABLES,
    Manifest,
    member,
)
from scorers.neural.model import Model
from scorers.neural.scorer import NeuralScorer
from scorers.training.dataset import DATASET_FILES, Dataset
from scorers.training.options import TrainingOptions
from scorers.training.properties import learn_properties
from scorers.training.resuming import resumed_options, save_options

if TYPE_CHECKING:
    from scorers.training.run import TrainingRun
    from scorers.training.trainer import Trainer

T = TypeVar("T")

CHECKPOINT = "checkpoint"
_OPTIONS, _STATE, _GENERATOR_STATE = "options.json", "state.pt", "generator.pt"
_KINDS: tuple[GraphKind, ...] = next((DEFAULT_KIND, own) for own, view in VIEWS if own and view == DEFAULT_KIND)
"""What is learned by default: the default kind of graph, and the kind that it is a view of."""
_SAMPLE = 200
"""How many development sentences are scored at a checkpoint."""
_TUNING_SAMPLE = 2500
"""The most of them that the decoder is tuned on."""
_LEAST_FOR_RETUNING = 1000
"""With fewer, a model that is tuned already keeps its decoder's weights and its confidences."""
Scores = dict[str, dict[str, float]]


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
) -> Scores:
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
    from scorers.training.fitting import fit_model
    from scorers.training.model import choose_device
    from scorers.training.run import TrainingRun, check_options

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
    if dev is None and not (options.init and not options.encoder):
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
    add_generator = partial(
        _add_generator, folder, dataset, options, earlier, choose_device(device), workers.jobs, progress
    )
    if earlier and not options.parser:
        add_generator()
        _copy_parser(earlier, folder)
        scores: Scores = earlier.manifest.training.get("dev", {})
    else:
        progress.stage("Preparing the networks")
        run = TrainingRun(dataset, options, earlier, device, workers.jobs, checkpoint / _STATE)
        items = gold_items(held_out[:: 1 + len(held_out) // _TUNING_SAMPLE], kind, lambda _: None)
        _train(run, items[:: max(1, len(items) // _SAMPLE)][:_SAMPLE], progress)
        if options.generator:
            add_generator()
        _add_properties(folder / kind, dataset, options, earlier, progress)
        if kind == COMPLETED_KIND:
            _add_completion(folder, sources, dataset, options, earlier, workers, progress)
        progress.stage("Exporting")
        run.export(folder, [Path(source).name for source in source_names(sources)])
        if options.grammar_of:  # The very file, since a model that shares it knows it by its hash.
            for name in (f"{kind}/{GRAMMAR}", f"{kind}/{TABLES}"):
                shutil.copyfile(member(Model(Path(options.grammar_of), kind).grammar_folder, name), folder / name)
        keeps_tuning = run.is_tuned and (dev is None or run.is_adaptation or len(items) < _LEAST_FOR_RETUNING)
        if options.objective == "likelihood" and not keeps_tuning:
            progress.stage("Tuning the decoder")
            fit_model(folder, items)
        scores = _score(folder, options.graphs, held_out, progress)
        manifest = Manifest.load(folder)
        attrs.evolve(manifest, training={**manifest.training, "dev": scores}).save(folder)
        if earlier and gives(earlier.kind, options.graphs[0]):
            before = _score(earlier.folder, options.graphs[:1], held_out, progress)[options.graphs[0]]
            measure, after = _main_measure(scores[options.graphs[0]])
            where = "the treebanks" if dev is None else "--dev"
            progress.note(f"{measure} on {where}: {before.get(measure, 0):.2f} before, {after:.2f} after")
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


def _shown(trainer: "Trainer", steps: Iterable[T | None], stage: str, progress: Progress) -> Iterator[tuple[float, T]]:
    """Take the steps of a run under a progress bar. At each checkpoint, yield it with the share that is done."""
    progress.stage(stage, 100)
    shown = 0.0
    for checkpoint in steps:
        done = min(trainer.done, 1)
        progress.advance(100 * (done - shown))
        shown = done
        if checkpoint is not None:
            yield done, checkpoint


def _train(run: "TrainingRun", sample: Sequence[Item], progress: Progress) -> None:
    progress.note(f"training on {run.device}, from {run.trainer.done:.0%} of the run")
    for done, checkpoint in _shown(run.trainer, run.steps(), "Training", progress):
        scorer = NeuralScorer(checkpoint.bundle, structured=True)
        parser, evaluation = Parser(Pipeline(checkpoint.bundle.tables, scorer, scorer, "joint")), Evaluation("dev")
        add_outcomes(evaluation, judge(parser, sample))
        measure, score = _main_measure(evaluation.scores)
        progress.note(
            f"{done:.0%}: epoch {checkpoint.epoch}, {checkpoint.tokens} tokens, loss {checkpoint.loss:.3f}, "
            f"{measure} {score:.2f} on {len(sample)} dev sentences; saved"
        )


def _main_measure(scores: dict[str, float]) -> tuple[str, float]:
    return next(iter(scores.items()), ("edm", 0.0))


def _copy_parser(earlier: Model, folder: Path) -> None:
    """Copy all of a model but its generator. A grammar that it shares is copied too."""
    for source in (earlier.grammar_folder / earlier.kind, earlier.folder):
        for path in source.rglob("*"):
            name = path.relative_to(source if source == earlier.folder else earlier.grammar_folder)
            if path.suffix in OF_A_MODEL and name.parts[0] != REALIZER:
                (folder / name).parent.mkdir(exist_ok=True)
                shutil.copyfile(path, folder / name)
    attrs.evolve(earlier.manifest, shares=None).save(folder)


def _add_generator(
    folder: Path,
    dataset: Dataset,
    options: TrainingOptions,
    earlier: Model | None,
    device: str,
    jobs: int,
    progress: Progress,
) -> None:
    """A generator knows no rule by its number, so an earlier model's serves the new grammar too."""
    from scorers.training.realizer.run import RealizerRun

    has_one = (
        earlier
        and earlier.kind == dataset.tables.grammar.settings.graph
        and (earlier.grammar_folder / REALIZER).is_dir()
    )
    if earlier and has_one and options.parser:
        (folder / REALIZER).mkdir(exist_ok=True)
        for path in (earlier.grammar_folder / REALIZER).iterdir():
            shutil.copyfile(member(earlier.grammar_folder, f"{REALIZER}/{path.name}"), folder / REALIZER / path.name)
    elif dataset.tables.grammar.settings.framework.is_learned:
        progress.note("no generator is trained, as that is for EDS and DMRS: the grammar alone generates")
    elif options.recipe.style == "lexicalized":
        progress.note("no generator is trained: it needs a grammar of --style construction")
    else:
        progress.stage("Preparing the generator")
        listed = read_dictionary(options.semi, options.words).words
        init = earlier.grammar_folder if earlier and has_one else None
        run = RealizerRun(dataset, listed, init, options, device, jobs, folder / CHECKPOINT / _GENERATOR_STATE)
        for done, loss in _shown(run.trainer, run.steps(), "Training the generator", progress):
            progress.note(f"generator {done:.0%}: loss {loss:.3f}; saved")
        run.export(folder)


def _add_properties(
    folder: Path, dataset: Dataset, options: TrainingOptions, earlier: Model | None, progress: Progress
) -> None:
    table = earlier.properties if earlier else None
    if not (table and options.grammar_of):
        progress.stage("Learning properties and constants")
        table = learn_properties(dataset.tables.grammar, dataset.examples, table)
    if table:
        folder.mkdir(exist_ok=True)
        table.save(folder / PROPERTIES)


def _add_completion(
    folder: Path,
    sources: Treebanks,
    dataset: Dataset,
    options: TrainingOptions,
    earlier: Model | None,
    workers: Workers,
    progress: Progress,
) -> None:
    """An earlier table stands, unless the treebanks are larger than its own or have a predicate that it lacks."""
    old, gold = earlier.completion if earlier else None, [each for each in dataset.examples if each.is_counted]
    predicates = {predicate.label for example in gold for predicate in example.predicates}
    stands = old and len(gold) <= old.sentences and predicates <= old.frames.role_sets.keys()
    table = None if stands else learn_completion(sources, options.recipe, workers, progress)
    if table := table.merged(old) if table and old else table or old:
        (folder / COMPLETED_KIND).mkdir(exist_ok=True)
        table.save(folder / COMPLETED_KIND / COMPLETION)


def _score(folder: Path, kinds: Sequence[GraphKind], dev: Sequence[Record], progress: Progress) -> Scores:
    """Score a finished model as a user would."""
    scores: Scores = {}
    for kind in kinds:
        parser, evaluation = Parser.load(folder, graph=kind, device="cpu"), Evaluation("dev")
        items = gold_items(dev, kind, progress.note)
        progress.stage(f"Scoring {kind}", len(items))
        for batch in batched(items, batch_size()):
            add_outcomes(evaluation, judge(parser, batch))
            progress.advance(len(batch))
        scores[kind] = evaluation.scores
    return scores
