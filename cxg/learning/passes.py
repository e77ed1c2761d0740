"""One pass of learning, in steps that a caller can spread over workers and resume between."""

from collections.abc import Sequence
from random import Random
from statistics import fmean

import attrs
import numpy as np

from cxg.arrays import Floats, Ints, Longs
from cxg.code.lengths import CodedText
from cxg.corpus import Corpus
from cxg.grammar import Construction, Grammar, Level
from cxg.lattice import Alphabet, Lattice
from cxg.learning.candidates import SequenceCounts, as_array
from cxg.learning.paper.association import MEASURES, associate
from cxg.learning.paper.objective import PaperObjective
from cxg.learning.paper.sampler import SamplerSpace
from cxg.learning.paper.tabu import search
from cxg.learning.paper.units import head_phrases, tag_fusions
from cxg.learning.segments import RESTARTS, Segments
from cxg.learning.settings import Goal, Settings
from cxg.learning.true_code.coding import Coded, learn_by_code
from cxg.matching import find_matches
from cxg.mdl import agreement, describe, slot_costs, stability
from cxg.trie import NONE, build_trie

COHESION = 0.5
"""Words may be fused only if each predicts the next, or each the one before, with at least this ΔP.

The paper's measure rewards nearly any frequent pair, and fusing "and a" would hide both words from later passes.
"""

_MEAN, _MINIMUM = (
    [MEASURES.index(f"{family} {direction} plain") for direction in ("left-to-right", "right-to-left")]
    for family in ("mean", "minimum")
)


@attrs.frozen(eq=False)
class Candidates:
    """A fold's candidates, as rows of the pass's symbols, with their association measures."""

    patterns: Ints
    association: Floats


@attrs.frozen
class Run:
    """The grammar that one restart of one fold found."""

    level: Level
    fold: int
    restart: int
    constructions: tuple[Construction, ...]
    candidates: int
    curves: dict[str, list[float]]
    """For each phase of the search, the objective on the restart's own text after each turn."""
    mdl: float
    """The objective on the text that all four runs are compared on."""


@attrs.frozen(eq=False)
class Pass:
    """The learning of one level by the paper's measure, given the grammar of the passes before."""

    grammar: Grammar
    level: Level
    segments: Segments
    settings: Settings

    def alphabet(self) -> Alphabet:
        """Return the numbering that this pass's candidates use."""
        return Alphabet(self.grammar, self.segments.corpus.vocabulary)

    def counting(self, fold: int) -> tuple[Lattice, int, int]:
        """Return the units in which a fold counts candidates, their floor, and the number of words."""
        text = self.segments.candidates(fold)
        lattice = self.alphabet().lattice(text, self.level, barriers=True)
        return lattice, self.settings.floor_at(self.level, text.size), text.size

    def candidates(self, counts: SequenceCounts, words: int) -> Candidates:
        """Score the frequent sequences of a text of so many words."""
        patterns = counts.candidates()
        association = associate(patterns, counts, words)
        kept = association[:, _MINIMUM].max(axis=1) >= (COHESION if self.level is Level.LEXICAL else -1)
        return Candidates(as_array(patterns)[kept], association[kept])

    def objective(self, candidates: Candidates, text: Corpus) -> PaperObjective:
        """Return the paper's measure of subsets of the candidates on a text."""
        alphabet, costs = self.alphabet(), slot_costs(self.grammar, self.level)
        matches = find_matches(alphabet.lattice(text, self.level), build_trie(candidates.patterns))
        by_symbol = np.array([*(costs[slot.kind] for slot in alphabet.slots), 0])
        return PaperObjective(matches, by_symbol[candidates.patterns].sum(axis=1), len(text.words), text.size)

    def run(self, candidates: Candidates, fold: int, restart: int) -> Run:
        """Search once, and measure the result on the text for selection."""
        chosen: Longs = np.empty(0, np.int64)
        curves: dict[str, list[float]] = {}
        if len(candidates.patterns):
            random = Random(f"{self.settings.seed} {self.level} {fold} {restart}")
            objective = self.objective(candidates, self.segments.restart(fold, restart))
            outcome = search(SamplerSpace(candidates.association), objective, random)
            chosen, curves = _by_precedence(outcome.chosen, candidates, self.level), outcome.curves
        constructions = self.alphabet().decode(candidates.patterns[chosen])
        mdl = describe(self.grammar.having(self.level, constructions), self.level, self.segments.selection()).mdl
        return Run(self.level, fold, restart, constructions, len(candidates.patterns), curves, mdl)

    def conclude(self, runs: Sequence[Run]) -> Grammar:
        """Return the grammar with the best run's constructions, typed to be units of the next pass."""
        constructions = min(runs, key=lambda run: run.mdl).constructions
        if self.level is Level.LEXICAL:
            constructions = tag_fusions(constructions, self.segments.training())
        elif self.level is Level.SYNTACTIC:
            constructions = head_phrases(constructions)
        return self.grammar.having(self.level, constructions)


@attrs.frozen(eq=False)
class CodePass:
    """Learning by the true code. It pays for every parameter, so its grammar is learned from all the text.

    The four runs, on the two halves of each fold, show how stable that grammar is.
    """

    grammar: Grammar
    segments: Segments
    settings: Settings
    level = Level.FULL

    def run(self, fold: int, restart: int) -> Run:
        """Learn from a restart's text, and measure the result on the text for selection."""
        constructions, candidates, curve = self._learn(self.segments.half(fold, restart))
        mdl = CodedText.of(self.grammar.having(self.level, constructions), self.segments.selection()).nats()
        return Run(self.level, fold, restart, constructions, candidates, {"grow and prune": curve}, mdl)

    def conclude(self) -> Grammar:
        """Return the grammar of all the text that is not held out."""
        return self.grammar.having(self.level, self._learn(self.segments.kept()).constructions)

    def _learn(self, text: Corpus) -> Coded:
        return learn_by_code(text, self.grammar.domains, self.settings.floor_at(self.level, text.size))


def stability_of(runs: Sequence[Run], objective: Goal) -> float:
    """Return the paper's stability over the runs of one pass; under the true code, the agreement of disjoint halves.

    The paper's measure counts the best run's agreement with itself, and with runs that saw some of its text.
    """
    grammars = [run.constructions for run in runs]
    if objective is Goal.CODE:
        return fmean(map(agreement, grammars[::RESTARTS], grammars[1::RESTARTS]))
    return stability(grammars, [run.mdl for run in runs])


def _by_precedence(chosen: Longs, candidates: Candidates, level: Level) -> Longs:
    """Put the most strongly associated first; but fuse long sequences before the short ones inside them."""
    strength = candidates.association[chosen][:, _MEAN].sum(axis=1)
    length = (candidates.patterns[chosen] != NONE).sum(axis=1) * (level is Level.LEXICAL)
    return chosen[np.lexsort((-strength, -length))]
