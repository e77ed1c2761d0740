"""The realizer as a scorer. It runs on the CPU, a graph at a time, so no sentence depends on its neighbours."""

from pathlib import Path

import numpy as np

from grammar_io.npz import load_arrays
from hrg.arrays import Floats, Ragged, ints
from hrg.compiled.tables import Tables
from hrg.errors import ModelError
from hrg.generation.search.orthography import CASES
from hrg.generation.search.sentences import SentenceSearch
from hrg.hypergraph import AlignedGraph
from hrg.scoring import WordQuery, WordScores
from scorers.devices import CPU
from scorers.neural import weights
from scorers.neural.manifest import member
from scorers.neural.sessions import Session
from scorers.realizer import features, files
from scorers.realizer.features import Describer
from scorers.realizer.files import Description


def load_realizer(model: Path, tables: Tables) -> "tuple[SentenceSearch, RealizerScorer] | None":
    """Return a model's trained generator, if it has one: the search, and the scorer that guides it."""
    if not (model / files.FOLDER).is_dir():
        return None
    description = Description.load(model, tables.grammar.settings.framework.naming)
    return SentenceSearch(tables, description.wording), RealizerScorer(model, description)


class RealizerScorer:
    """Its states answer `words`."""

    def __init__(self, model: Path, description: Description) -> None:
        stored, self.shape = load_arrays(member(model, files.WEIGHTS)), description.shape
        self.describer = Describer(description.wording, description.features, description.roles)
        try:
            self.start, self.step = (
                Session(member(model, name), {n: weights.fetch(stored, n) for n in description.networks[name]}, CPU)
                for name in (files.START, files.STEP)
            )
            self._features = weights.fetch(stored, "features")
            if len(self._features) != len(description.features):
                raise ValueError("their features differ")
        except (LookupError, ValueError, TypeError) as error:
            raise ModelError(f"the files of {model / files.FOLDER} do not belong together: {error}") from error
        self.empty_words = self.vectors(self.describer.empty_words)

    def vectors(self, bags: Ragged) -> Floats:
        """Return the sum of the features' vectors in each bag."""
        rows = np.concatenate([self._features[bags.values], np.zeros_like(self._features[:1])])
        sums: Floats = np.add.reduceat(rows, bags.offsets[:-1]) * (np.diff(bags.offsets) > 0)[:, None]
        return sums

    def encode_graph(self, graph: AlignedGraph) -> "_State":
        return _State(self, graph)


class _State:
    def __init__(self, scorer: RealizerScorer, graph: AlignedGraph) -> None:
        self._scorer, self._graph = scorer, graph

    def _begin(self, query: WordQuery) -> None:
        scorer = self._scorer
        described = scorer.describer.describe(self._graph, query.choices, {})
        self._slots = ints(np.concatenate([np.zeros(len(described.named)), described.slots]))
        self._distances = described.distances
        inputs = (
            scorer.vectors(described.nodes),
            described.relations.astype(np.int64),
            np.concatenate([scorer.empty_words, scorer.vectors(described.words)]),
            self._slots.astype(np.int64),
            np.pad(described.named, (0, len(described.slots))).astype(np.float32),
        )
        self._memory = [*scorer.start(*(each[None] for each in inputs)), inputs[3][None]]
        self._cells = np.zeros((1, scorer.shape.recurrences, 2 * scorer.shape.memory), np.float32)

    def words(self, query: WordQuery) -> WordScores:
        if not query.said.shape[1]:
            self._begin(query)
        said = self._slots[query.said]
        last = query.said[:, -1] if said.shape[1] else np.zeros(len(said))
        history = (last, features.last_slots(said)[:, -1], features.ages(self._distances, said)[:, -1])
        scores, styles, self._cells = self._scorer.step(
            *self._memory, *(each[None].astype(np.int64) for each in history), self._cells[query.parents]
        )
        return WordScores(scores, ints(styles[:, : len(CASES)].argmax(1)), ints(styles[:, len(CASES) :].argmax(1)))
