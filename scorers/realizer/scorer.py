"""The realizer as a scorer. It runs on the CPU, and no sentence depends on the others in its batch."""

from collections.abc import Sequence
from pathlib import Path

import attrs
import numpy as np

from grammar_io.npz import load_arrays
from hrg.arrays import Floats
from hrg.compiled.tables import Tables
from hrg.errors import ModelError
from hrg.extraction.inflections import morphology_of
from hrg.generation.search.sentences import SentenceSearch
from hrg.grammar import Grammar
from hrg.hypergraph import AlignedGraph
from hrg.morphology import Morphology
from hrg.scoring import WordQuery, WordScores
from scorers.neural.manifest import REALIZER, member
from scorers.realizer import files
from scorers.realizer.features import Describer, count_relations
from scorers.realizer.files import RealizerManifest
from scorers.realizer.network import BeamRows, EncodedGraph, RealizerNetwork


def morphology_for(grammar: Grammar) -> Morphology:
    """Return a grammar's morphology. One that was stored without any gets what its rules show."""
    return grammar.settings.morphology or morphology_of(grammar)


def load_realizer(model: Path, tables: Tables) -> "tuple[SentenceSearch, RealizerScorer] | None":
    """Return a model's trained generator, if it has one: the search, and the scorer that guides it."""
    if not (model / REALIZER).is_dir():
        return None
    manifest = RealizerManifest.load(model, tables.grammar.settings.framework.naming)
    search = SentenceSearch(
        tables, morphology_for(tables.grammar), manifest.wording, files.load_syntax(files.syntax_file(model))
    )
    return search, RealizerScorer(model, manifest)


@attrs.define
class RealizerState:
    """One graph, and what the network remembers of its last beam."""

    graph: AlignedGraph
    encoded: EncodedGraph | None = None
    cells: Floats | None = None


class RealizerScorer:
    """Answers queries about words, for many graphs at once."""

    def __init__(self, model: Path, manifest: RealizerManifest) -> None:
        self._describer = Describer(manifest.wording, manifest.features, manifest.roles)
        stored, shape = load_arrays(member(model, files.WEIGHTS)), manifest.shape
        try:
            self._network = RealizerNetwork(stored, shape, len(manifest.features), count_relations(manifest.roles))
        except (LookupError, ValueError, TypeError) as error:
            raise ModelError(f"the files of {model / REALIZER} do not belong together: {error}") from error
        self._first_cells = np.zeros((1, shape.recurrences, 2, shape.memory), np.float32)

    @staticmethod
    def state(graph: AlignedGraph) -> RealizerState:
        return RealizerState(graph)

    def words(self, states: Sequence[RealizerState], queries: Sequence[WordQuery]) -> list[WordScores]:
        """Answer a query for each state. A graph is encoded at its first one, which gives its choices."""
        new = [(state, query) for state, query in zip(states, queries, strict=True) if state.encoded is None]
        described = [self._describer.describe(state.graph, query.choices, {}) for state, query in new]
        for (state, _), encoded in zip(new, self._network.encode(described) if new else (), strict=True):
            state.encoded = encoded
        beams = []
        for state, query in zip(states, queries, strict=True):
            assert state.encoded is not None
            cells = state.cells if state.cells is not None and query.said.shape[1] else self._first_cells
            beams.append(BeamRows(state.encoded, query.said, cells[query.parents]))
        answers = self._network.step(beams)
        for state, (_, cells) in zip(states, answers, strict=True):
            state.cells = cells
        return [scores for scores, _ in answers]
