"""Tabu search beside random search with as many evaluations."""

from pathlib import Path
from random import Random

from benchmarks.cxg_learner.tables import header, row
from cxg.corpus import Corpus
from cxg.grammar import Level
from cxg.learning.candidates import count_sequences, frequent_symbols
from cxg.learning.paper.sampler import SamplerSpace
from cxg.learning.paper.tabu import direct_search, indirect_search, random_search
from cxg.learning.passes import Candidates, Pass
from cxg.learning.segments import Segments
from cxg.learning.settings import Settings
from hrgkit import cxg


def search(grammar: Path, corpus: Path, seeds: int = 3) -> None:
    """Repeat the first restart of the full pass, on the domains and earlier passes of a grammar learned from CORPUS."""
    step = full_pass(grammar, corpus)
    candidates = first_fold(step)
    space = SamplerSpace(candidates.association)
    text = step.segments.restart(0, 0)
    header("Seed", "Evaluations", "Random search", "Indirect tabu search", "Then direct")
    for seed in range(1, seeds + 1):
        objective, random = step.objective(candidates, text), Random(seed)
        chosen, indirect = indirect_search(space, objective, random)
        _, direct = direct_search(chosen, objective, random)
        evaluations = objective.evaluations
        _, blind = random_search(space, objective, Random(seed), evaluations)
        row(seed, evaluations, round(blind), round(min(indirect)), round(min(direct)))


def full_pass(grammar: Path, corpus: Path) -> Pass:
    """Return the last pass as `learn` set it up."""
    segments = Segments.split(Corpus.of(cxg.read_corpus(corpus)), Settings().seed)
    return Pass(cxg.load(grammar).having(Level.FULL, ()), Level.FULL, segments, Settings())


def first_fold(step: Pass) -> Candidates:
    """Return the candidates of a pass's first fold."""
    lattice, floor, words = step.counting(0)
    return step.candidates(count_sequences(lattice, floor, frequent_symbols(lattice, floor)), words)
