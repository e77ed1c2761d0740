"""Learning a grammar: the passes, their workers and their checkpoint."""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

import attrs

from cxg.corpus import Corpus
from cxg.evaluation import GrammarMeasures
from cxg.grammar import Grammar, Level
from cxg.inheritance import inheritance
from cxg.learning.candidates import SequenceCounts, count_sequences, frequent_symbols
from cxg.learning.domains import common_words, content_domains, count_vectors, numbered_domains, train_vectors
from cxg.learning.passes import Candidates, CodePass, Pass, Run, stability_of
from cxg.learning.segments import FOLDS, RESTARTS, Segments
from cxg.learning.settings import Goal, Settings
from cxg.portraits import portraits, word_families
from cxg.usage import usage
from grammar_io.corpora.vectors import read_vectors
from grammar_io.cxg import checkpoint as checkpoints
from grammar_io.cxg import writer
from grammar_io.cxg.checkpoint import SavedWork
from grammar_io.cxg.report import render_report
from grammar_io.extras import cannot_have_gensim, require, require_gensim
from grammar_io.files import check_ours, write_text
from hrg.errors import UsageError
from hrgkit.cxg.sources import CorpusSource, Location, sentences_of
from hrgkit.progress import SILENT, Progress
from hrgkit.runtime.parallel import Workers, ordered_map

_SHARES = 32
"""Into how many pieces of work a count is split."""


@attrs.frozen
class Learned:
    """A grammar, with the record of how it was found."""

    grammar: Grammar
    runs: dict[Level, list[Run]] = attrs.field(repr=False)
    """Each pass's two folds by two restarts."""
    evaluation: GrammarMeasures
    """On the held-out text."""
    segments: Segments = attrs.field(repr=False)
    objective: Goal = Goal.PAPER

    @property
    def stability(self) -> dict[Level, float]:
        """For each pass, how far runs on different text agree, from 0 to 1."""
        return {level: stability_of(runs, self.objective) for level, runs in self.runs.items()}

    def save(self, path: Location, *, examples: bool = True) -> None:
        """Write the `.cxg` file, with frequencies and examples from the corpus as comments if wanted."""
        writer.dump(self.grammar, Path(path), usage(self.grammar, self.segments.corpus) if examples else None)

    def write_report(self, path: Location) -> None:
        """Write one self-contained HTML page."""
        require("cxg", "jinja2")
        grammar, corpus = self.grammar, self.segments.corpus
        described, parents = portraits(grammar, corpus), inheritance(grammar, corpus)
        page = render_report(
            grammar, self.runs, self.objective, self.evaluation, described, parents, word_families(grammar, corpus)
        )
        write_text(Path(path), page)


def learn(
    corpus: CorpusSource,
    settings: Settings | None = None,
    *,
    vectors: Location | None = None,
    checkpoint: Location | None = None,
    workers: Workers | None = None,
    progress: Progress = SILENT,
) -> Learned:
    """Learn a construction grammar from a CoNLL-U file or folder, or from sentences.

    Args:
        corpus: The text to learn from. A tenth of it is held out.
        settings: The objective, seed, number of domains and frequency floor.
        vectors: A file of word vectors to cluster, instead of training them.
        checkpoint: Where work is saved as it is done. A later call with the same corpus and settings resumes from it.
        workers: The processes to spread the work over. Neither they nor resuming change the grammar.
        progress: Is told of each stage.

    Returns:
        The grammar, with its figures on the held-out text.

    Raises:
        UsageError: The corpus is too small, or the settings mean nothing.
        FormatError: A file is malformed.
    """
    settings = settings or Settings()
    settings.check()
    if settings.domains:
        require("cxg", "sklearn")
        if not (vectors or cannot_have_gensim()):
            require_gensim()
    elif vectors:
        raise UsageError("--vectors is of no use with --domains 0")
    progress.stage("Reading")
    is_coded = settings.objective is Goal.CODE
    segments = Segments.split(Corpus.of(sentences_of(corpus), heads=is_coded), settings.seed)
    job = _Job(segments, settings, Path(vectors) if vectors else None, workers or Workers(), progress)
    if checkpoint:
        job.resume(Path(checkpoint))
    if is_coded and segments.corpus.heads is None:
        progress.note("the corpus has no dependency heads, so some constructions will cross the edge of a phrase")
    words = len(common_words(segments.training()))
    grammar = Grammar(domains=job.domains(), vocabulary=words)
    runs = {}
    for level in settings.levels:
        runs[level], grammar = job.coded(grammar) if is_coded else job.searched(grammar, level)
        progress.note(f"{level} pass: {len(grammar.at(level)):,} constructions")
    if not grammar.full:
        raise UsageError("no construction pays for itself in this corpus: give more text, or a lower --floor")
    progress.stage("Evaluating")
    return Learned(grammar, runs, GrammarMeasures.of(grammar, segments.held_out()), segments, settings.objective)


@attrs.define
class _Job:
    """Does each piece of work that the checkpoint does not already hold."""

    segments: Segments
    settings: Settings
    vectors: Path | None
    workers: Workers
    progress: Progress
    done: SavedWork = attrs.field(factory=lambda: SavedWork(""))
    path: Path | None = None

    def resume(self, path: Path) -> None:
        self.path, self.done = path, SavedWork(self._key())
        check_ours(path, checkpoints.is_checkpoint, "move it, or give the output another name")
        if not path.exists():
            return
        if found := checkpoints.load(path, self.done.key):
            self.done = found
            self.progress.note(f"resuming from {path}: {len(found.runs)} searches are done")
        else:
            self.progress.note(f"starting afresh: {path} is damaged, or is for another corpus or other settings")

    def domains(self) -> dict[str, str]:
        if self.done.domains is None:
            self.progress.stage("Finding semantic domains")
            text, seed = self.segments.training(), self.settings.seed
            if self.vectors:
                vectors = read_vectors(self.vectors, common_words(text))
            elif self.settings.domains and cannot_have_gensim():
                self.progress.note("gensim does not run on this Python, so word vectors are counted, and not trained")
                vectors = count_vectors(text, seed)
            else:
                vectors = train_vectors(text, seed) if self.settings.domains else {}
            find = content_domains if self.settings.objective is Goal.CODE else numbered_domains
            self.done.domains = find(vectors, text, self.settings.domains, seed)
            self._save()
        return self.done.domains

    def searched(self, grammar: Grammar, level: Level) -> tuple[list[Run], Grammar]:
        step, waiting = Pass(grammar, level, self.segments, self.settings), self._waiting(level)
        candidates = {fold: self._candidates(step, fold) for fold in sorted({fold for fold, _ in waiting})}
        runs = self._runs(step, [(candidates[fold], fold, restart) for fold, restart in waiting])
        return runs, step.conclude(runs)

    def coded(self, grammar: Grammar) -> tuple[list[Run], Grammar]:
        step = CodePass(grammar, self.segments, self.settings)
        runs = self._runs(step, self._waiting(step.level))
        self.progress.stage("Learning from all the text")
        return runs, step.conclude()

    def _waiting(self, level: Level) -> list[tuple[int, int]]:
        """Return the fold and restart of each run that is still to do."""
        return list(product(range(FOLDS), range(RESTARTS)))[sum(run.level is level for run in self.done.runs) :]

    def _runs(self, step: Pass | CodePass, items: Sequence[tuple[Any, ...]]) -> list[Run]:
        if items:
            self.progress.stage(f"Searching ({step.level})", len(items))
            for run in ordered_map(partial(_searcher, step), items, self.workers):
                self.done.runs.append(run)
                self._save()
                self.progress.advance()
        return [run for run in self.done.runs if run.level is step.level]

    def _candidates(self, step: Pass, fold: int) -> Candidates:
        lattice, floor, words = step.counting(fold)
        symbols = frequent_symbols(lattice, floor)
        self.progress.stage(f"Counting ({step.level}, fold {fold + 1})", _SHARES)
        setup = partial(partial, count_sequences, lattice, floor)
        counts = SequenceCounts({}, {})
        for part in ordered_map(setup, [symbols[share::_SHARES] for share in range(_SHARES)], self.workers):
            counts.update(part)
            self.progress.advance()
        return step.candidates(counts, words)

    def _save(self) -> None:
        if self.path:
            checkpoints.dump(self.done, self.path)

    def _key(self) -> str:
        corpus = self.segments.corpus
        vectors = self.vectors and (self.vectors.stat().st_size, self.vectors.stat().st_mtime_ns)
        digest = hashlib.sha256(ascii((version("hrgkit"), self.settings, vectors, corpus.vocabulary)).encode())
        for column in corpus.words, corpus.tags, corpus.heads, (corpus.lemmatised or corpus).words:
            digest.update(b"" if column is None else column.tobytes())
        return digest.hexdigest()


def _searcher(step: Pass | CodePass) -> Callable[[tuple[Any, ...]], Run]:
    return lambda item: step.run(*item)
