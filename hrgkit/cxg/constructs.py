"""Finding and counting a grammar's constructs in a stream of sentences."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cxg.arrays import Longs
from cxg.corpus import Corpus, Sentence
from cxg.grammar import Construction, Grammar, Kind, Level
from cxg.matching import Construct, Matcher, Matches
from cxg.tiling import tile_fully
from cxg.usage import DocumentCounts
from grammar_io.cxg.reader import parse_construction, parse_query
from hrg.errors import UsageError
from hrgkit.cxg.misses import Misses, warn
from hrgkit.cxg.sources import CorpusSource, GrammarSource, load, sentences_of
from hrgkit.runtime.parallel import Workers, ordered_map

BATCH_WORDS = 100_000


class _Found(NamedTuple):
    """A batch's matches, and the position at which each of its sentences starts."""

    sentences: list[Sentence]
    starts: Longs
    matches: Matches
    hidden: int
    """How many more spans would match if no words were fused."""


class Finder:
    """Finds the constructs of one level of a grammar.

    Args:
        grammar: A `.cxg` file, or a grammar.
        level: `full`, `syntactic` or `lexical`.
        only: Constructions to find instead of the level's own, in `.cxg` notation.
        tiled: Keep matches that do not overlap: they cover the most words with the fewest, most specific constructions.
        workers: The processes to spread the work over.

    Raises:
        UsageError: The grammar has no constructions at that level.
        FormatError: The file, or one of `only`, is malformed.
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
        self._misses = Misses(self.constructions, asked=bool(only))
        self._setup = partial(_start_finding, grammar, level, tiled, bool(only))
        self._workers = workers or Workers()

    @classmethod
    def of_query(cls, query: str, *, workers: Workers | None = None) -> "Finder":
        """Return a finder of one query, which needs no grammar and sees plain words."""
        return cls(Grammar(), only=[str(parse_query(query))], workers=workers)

    def find(self, corpus: CorpusSource) -> Iterator[Construct]:
        """Yield each construct, in the order of the text. Memory does not grow with the corpus."""
        for batch, starts, matches, _ in self._batches(corpus):
            matches = matches.take(np.lexsort(matches[::-1]))
            numbers = np.searchsorted(starts, matches.start, side="right") - 1
            columns = numbers, matches.start - starts[numbers], matches.stop - starts[numbers], matches.construction
            for sentence, start, stop, construction in zip(*(column.tolist() for column in columns), strict=True):
                yield Construct(batch[sentence], start, stop, self.constructions[construction])

    def count(self, corpus: CorpusSource, *, by_document: bool = True) -> dict[str, DocumentCounts]:
        """Return each document's number of words and constructs; or the whole corpus's, under the name `""`."""
        words: Counter[str] = Counter()
        counts: dict[str, Counter[Construction]] = {}
        for batch, starts, matches, _ in self._batches(corpus):
            bounds, first = np.searchsorted(matches.start, starts), 0
            for document, run in groupby(batch, lambda sentence: sentence.document if by_document else ""):
                lengths = [len(sentence.forms) for sentence in run]
                words[document] += sum(lengths)
                own = matches.construction[bounds[first] : bounds[first + len(lengths)]]
                first += len(lengths)
                numbers, frequencies = np.unique(own, return_counts=True)
                found = zip(map(self.constructions.__getitem__, numbers.tolist()), frequencies.tolist(), strict=True)
                counts.setdefault(document, Counter()).update(dict(found))
        return {document: DocumentCounts(words[document], counts[document]) for document in counts}

    def _batches(self, corpus: CorpusSource) -> Iterator[_Found]:
        hidden = 0
        for found in ordered_map(self._setup, _batched(self._misses.watch(sentences_of(corpus))), self._workers):
            hidden += found.hidden
            yield found
        if hidden:
            warn(f"the grammar's fused words hide {hidden:,} more matches: `search` sees plain words, and finds them")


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


def _start_finding(grammar: Grammar, level: Level, tiled: bool, asked: bool) -> Callable[[list[Sentence]], _Found]:
    matcher, lemmas = Matcher(grammar, level), bool(grammar.named(Kind.LEMMA))
    plain = Grammar(domains=grammar.domains).having(level, grammar.at(level))
    unfused = Matcher(plain, level) if asked and grammar.rules(Level.LEXICAL) else None

    def find(batch: list[Sentence]) -> _Found:
        corpus = Corpus.of(batch, lemmas=lemmas)
        matches = matcher.match(corpus)
        hidden = len(_spans(unfused.match(corpus)) - _spans(matches)) if unfused else 0
        if tiled:
            matches = tile_fully(matches, matcher.constructions, len(corpus.words))
        return _Found(batch, corpus.starts, matches, hidden)

    return find


def _spans(matches: Matches) -> set[tuple[int, ...]]:
    return set(zip(*(column.tolist() for column in matches), strict=True))
