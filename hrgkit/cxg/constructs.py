"""Finding and counting a grammar's constructs in a stream of sentences."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np

from cxg.arrays import Longs
from cxg.corpus import Corpus, Sentence
from cxg.grammar import Construction, Grammar, Level
from cxg.matching import Construct, Matcher
from cxg.tiling import tile_fully
from grammar_io.cxg.reader import parse_construction
from hrg.errors import UsageError
from hrgkit.cxg.errors import translated
from hrgkit.cxg.sources import CorpusSource, GrammarSource, load, sentences_of
from hrgkit.parallel import Workers, ordered_map

BATCH_WORDS = 20_000


class Finder:
    """Finds the constructs of one level of a grammar.

    `only` gives constructions to find instead of the level's own, in `.cxg` notation. With `tiled`, matches
    do not overlap: they cover the most words with the fewest, most specific constructions.
    """

    def __init__(
        self,
        grammar: GrammarSource,
        level: str = "full",
        *,
        only: Sequence[str] = (),
        tiled: bool = False,
        workers: Workers | None = None,
    ) -> None:
        if level not in tuple(Level):
            raise UsageError(f"the level is one of {', '.join(Level)}, not {level!r}")
        grammar, level = load(grammar), Level(level)
        if only:
            wanted = dict.fromkeys(parse_construction(text, grammar, level) for text in only)
            grammar = grammar.having(level, tuple(wanted))
        self.constructions: tuple[Construction, ...] = grammar.at(level)
        if not self.constructions:
            raise UsageError(f"the grammar has no {level} constructions: choose another --level")
        self._setup = partial(_start_finding, grammar, level, tiled)
        self._workers = workers or Workers()

    def find(self, corpus: CorpusSource) -> Iterator[Construct]:
        """Yield each construct, in the order of the text. Memory does not grow with the corpus."""
        for batch, rows in self._batches(sentences_of(corpus)):
            for sentence, start, stop, construction in rows.tolist():
                yield Construct(batch[sentence], start, stop, self.constructions[construction])

    def count(self, corpus: CorpusSource, *, by_document: bool = True) -> dict[str, tuple[int, Counter[Construction]]]:
        """Return each document's number of words and constructs; or the whole corpus's, under the name `""`."""
        words: Counter[str] = Counter()
        counts: dict[str, Counter[Construction]] = {}
        for batch, rows in self._batches(sentences_of(corpus)):
            first = 0
            for document, run in groupby(batch, lambda sentence: sentence.document if by_document else ""):
                lengths = [len(sentence.forms) for sentence in run]
                words[document] += sum(lengths)
                low, high = np.searchsorted(rows[:, 0], [first, first := first + len(lengths)])
                numbers, frequencies = np.unique(rows[low:high, 3], return_counts=True)
                found = zip(map(self.constructions.__getitem__, numbers.tolist()), frequencies.tolist(), strict=True)
                counts.setdefault(document, Counter()).update(dict(found))
        return {document: (words[document], counts[document]) for document in counts}

    def _batches(self, sentences: Iterable[Sentence]) -> Iterator[tuple[list[Sentence], Longs]]:
        """Yield sentences with their matches, as sorted rows of (sentence, start, stop, construction)."""
        with translated():
            yield from ordered_map(self._setup, _batched(sentences), self._workers)


def _batched(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    batch, words = [], 0
    for sentence in sentences:
        batch.append(sentence)
        words += len(sentence.forms) + 1
        if words >= BATCH_WORDS:
            yield batch
            batch, words = [], 0
    if batch:
        yield batch


def _start_finding(
    grammar: Grammar, level: Level, tiled: bool
) -> Callable[[list[Sentence]], tuple[list[Sentence], Longs]]:
    matcher = Matcher(grammar, level)

    def find(batch: list[Sentence]) -> tuple[list[Sentence], Longs]:
        corpus = Corpus.of(batch)
        matches = matcher.match(corpus)
        if tiled:
            matches = tile_fully(matches, matcher.constructions, len(corpus.words))
        start, stop, construction = matches.take(np.lexsort(matches[::-1]))
        starts = corpus.starts
        sentence = np.searchsorted(starts, start, side="right") - 1
        return batch, np.stack([sentence, start - starts[sentence], stop - starts[sentence], construction], axis=1)

    return find
