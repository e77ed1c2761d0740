"""Training a model's networks and tables on a dataset, and writing them into its folder."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import attrs

from grammar_io.treebanks import Record, gold_items, source_names
from grammar_io.treebanks.dictionary import read_dictionary
from grammar_io.treebanks.graphbank import StoredGraph
from hrg.extraction.derive import Item
from hrg.frameworks import DEFAULT_KIND, GraphKind, gives
from hrg.parsing.pipeline import Pipeline
from hrg.policy import DecoderName
from hrgkit.evaluation.accuracy import judge
from hrgkit.evaluation.report import Evaluation, add_outcomes
from hrgkit.parser import Parser
from hrgkit.progress import Progress
from hrgkit.runtime.batching import batch_size, batched
from hrgkit.runtime.parallel import Workers
from hrgkit.training.completion import learn_completion
from scorers.completion.table import KIND as COMPLETED_KIND
from scorers.devices import Device
from scorers.neural.manifest import COMPLETION, OF_A_MODEL, PROPERTIES, REALIZER, Manifest, member
from scorers.neural.model import Model
from scorers.neural.scorer import NeuralScorer
from scorers.training.dataset import Dataset
from scorers.training.fitting import fit_model
from scorers.training.model import choose_device
from scorers.training.options import TrainingOptions
from scorers.training.properties import learn_properties
from scorers.training.realizer.run import RealizerRun
from scorers.training.realizer.word_vectors import Embeddings
from scorers.training.run import TrainingRun
from scorers.training.trainer import Trainer

T = TypeVar("T")
Scores = dict[str, dict[str, float]]

_STATE, _GENERATOR_STATE = "state.pt", "generator.pt"
_SAMPLE = 200
"""How many development sentences are scored at a checkpoint."""
_TUNING_SAMPLE = 2500
"""The most of them that the decoder is tuned on."""
_LEAST_FOR_RETUNING = 1000
"""With fewer, a model that is tuned already keeps its decoder's weights and its confidences."""


@attrs.frozen
class ModelBuilder:
    """Builds the model in `folder`, going on from `earlier` if there is one, and from the states in `checkpoint`."""

    folder: Path
    checkpoint: Path
    sources: Sequence[Path | StoredGraph]
    dataset: Dataset
    options: TrainingOptions
    earlier: Model | None
    device: Device
    workers: Workers
    progress: Progress

    @property
    def _kind(self) -> GraphKind:
        return self.dataset.tables.grammar.settings.graph or DEFAULT_KIND

    def build(self, held_out: Sequence[Record], *, is_dev: bool) -> Scores:
        """Return the model's scores on `held_out`. Unless those items are a development set, nothing is tuned."""
        if self.earlier and not self.options.parser:
            self._add_generator()
            _copy_parser(self.earlier, self.folder)
            return dict(self.earlier.manifest.training.get("dev", {}))
        self.progress.stage("Preparing the networks")
        run = TrainingRun(
            self.dataset, self.options, self.earlier, self.device, self.workers.jobs, self.checkpoint / _STATE
        )
        items = gold_items(held_out[:: 1 + len(held_out) // _TUNING_SAMPLE], self._kind, lambda _: None)
        self._train_parser(run, items[:: max(1, len(items) // _SAMPLE)][:_SAMPLE])
        if self.options.generator:
            self._add_generator()
        self._add_properties()
        if self._kind == COMPLETED_KIND:
            self._add_completion()
        self.progress.stage("Exporting")
        run.export(self.folder, [Path(source).name for source in source_names(self.sources)])
        keeps_tuning = run.is_tuned and (not is_dev or run.is_adaptation or len(items) < _LEAST_FOR_RETUNING)
        if self.options.objective == "likelihood" and not keeps_tuning:
            self.progress.stage("Tuning the decoder")
            fit_model(self.folder, items)
        return self._scored(held_out, "--dev" if is_dev else "the treebanks")

    def _shown(self, trainer: Trainer, steps: Iterable[T | None], stage: str) -> Iterator[tuple[float, T]]:
        """Take the steps of a run under a progress bar. At each checkpoint, yield it with the share that is done."""
        self.progress.stage(stage, 100)
        shown = 0.0
        for checkpoint in steps:
            done = min(trainer.done, 1)
            self.progress.advance(100 * (done - shown))
            shown = done
            if checkpoint is not None:
                yield done, checkpoint

    def _train_parser(self, run: TrainingRun, sample: Sequence[Item]) -> None:
        self.progress.note(f"training on {run.device}, from {run.trainer.done:.0%} of the run")
        decoder: DecoderName = "joint" if self.options.objective == "likelihood" else "beam"
        for done, checkpoint in self._shown(run.trainer, run.steps(), "Training"):
            scorer = NeuralScorer(checkpoint.bundle, structured=True)
            parser, evaluation = Parser(Pipeline(checkpoint.bundle.tables, scorer, scorer, decoder)), Evaluation("dev")
            add_outcomes(evaluation, judge(parser, sample))
            measure, score = _main_measure(evaluation.scores)
            self.progress.note(
                f"{done:.0%}: epoch {checkpoint.epoch}, {checkpoint.tokens} tokens, loss {checkpoint.loss:.3f}, "
                f"{measure} {score:.2f} on {len(sample)} dev sentences; saved"
            )

    def _add_generator(self) -> None:
        """A generator knows no rule by its number, so an earlier model's serves the new grammar too."""
        options, earlier = self.options, self.earlier
        has_one = earlier and earlier.kind == self._kind and (earlier.grammar_folder / REALIZER).is_dir()
        init = earlier.grammar_folder if earlier and has_one else None
        if init and options.parser:
            (self.folder / REALIZER).mkdir(exist_ok=True)
            for path in (init / REALIZER).iterdir():
                shutil.copyfile(member(init, f"{REALIZER}/{path.name}"), self.folder / REALIZER / path.name)
        elif self.dataset.tables.grammar.settings.framework.is_learned:
            self.progress.note("no generator is trained, as that is for EDS and DMRS: the grammar alone generates")
        elif options.recipe.style == "lexicalized":
            self.progress.note("no generator is trained: it needs a grammar of --style construction")
        else:
            self.progress.stage("Preparing the generator")
            listed, device = read_dictionary(options.semi, options.words).words, choose_device(self.device)
            state, embeddings = self.checkpoint / _GENERATOR_STATE, Embeddings.of(earlier) if earlier else None
            run = RealizerRun(self.dataset, listed, init, embeddings, options, device, self.workers.jobs, state)
            for done, loss in self._shown(run.trainer, run.steps(), "Training the generator"):
                self.progress.note(f"generator {done:.0%}: loss {loss:.3f}; saved")
            run.export(self.folder)

    def _add_properties(self) -> None:
        table = self.earlier.properties if self.earlier else None
        if self.options.readings or not (table and self.options.grammar_of):
            self.progress.stage("Learning properties and constants")
            table = learn_properties(self.dataset.tables.grammar, self.dataset.examples, table)
        if table:
            (self.folder / self._kind).mkdir(exist_ok=True)
            table.save(self.folder / self._kind / PROPERTIES)

    def _add_completion(self) -> None:
        """An earlier table stands, unless the treebanks are larger than its own or have a predicate that it lacks."""
        old = self.earlier.completion if self.earlier else None
        gold = [example for example in self.dataset.examples if example.is_counted]
        predicates = {predicate.label for example in gold for predicate in example.predicates}
        stands = old and len(gold) <= old.sentences and predicates <= old.frames.role_sets.keys()
        table = None if stands else learn_completion(self.sources, self.options.recipe, self.workers, self.progress)
        if table := table.merged(old) if table and old else table or old:
            (self.folder / COMPLETED_KIND).mkdir(exist_ok=True)
            table.save(self.folder / COMPLETED_KIND / COMPLETION)

    def _scored(self, held_out: Sequence[Record], where: str) -> Scores:
        """Write the finished model's scores into its manifest, and compare them with the earlier model's."""
        scores = {str(kind): self._score(self.folder, kind, held_out) for kind in self.options.graphs}
        manifest, first = Manifest.load(self.folder), self.options.graphs[0]
        attrs.evolve(manifest, training={**manifest.training, "dev": scores}).save(self.folder)
        if self.earlier and gives(self.earlier.kind, first):
            before, (measure, after) = self._score(self.earlier.folder, first, held_out), _main_measure(scores[first])
            self.progress.note(f"{measure} on {where}: {before.get(measure, 0):.2f} before, {after:.2f} after")
        return scores

    def _score(self, folder: Path, kind: GraphKind, records: Sequence[Record]) -> dict[str, float]:
        """Score a finished model as a user would."""
        parser, evaluation = Parser.load(folder, graph=kind, device="cpu"), Evaluation("dev")
        items = gold_items(records, kind, self.progress.note)
        self.progress.stage(f"Scoring {kind}", len(items))
        for batch in batched(items, batch_size()):
            add_outcomes(evaluation, judge(parser, batch))
            self.progress.advance(len(batch))
        return evaluation.scores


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
