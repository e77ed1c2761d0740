"""Questions to a corpus: where a pattern occurs, what fills its slots, and how two corpora differ."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from cxg.corpus import Corpus, Sentence
from cxg.fillers import Filler, open_slots, slot_fillers
from cxg.keyness import Contrast, contrasts
from cxg.matching import Construct
from grammar_io.cxg.reader import parse_query
from grammar_io.extras import require
from hrg.errors import UsageError, check_choice
from hrgkit.cxg.constructs import Finder
from hrgkit.cxg.misses import Misses
from hrgkit.cxg.sources import CorpusSource, GrammarSource, sentences_of
from hrgkit.runtime.parallel import Workers

FillerUnit = Literal["word", "lemma"]


def search(query: str, corpus: CorpusSource, *, workers: Workers | None = None) -> Iterator[Construct]:
    """Find each distinct span of plain words that matches a query, in the order of the text.

    Args:
        query: A construction, such as `<give> PRON DET? NOUN`. Its brackets and dashes may be left out.
        corpus: A CoNLL-U file or folder, or sentences.
        workers: The processes to spread the work over.

    Raises:
        FormatError: The query or a file is malformed.
        UsageError: The query names a lemma, and the corpus has none.
    """
    return Finder.of_query(query, workers=workers).find(corpus)


def fillers(query: str, corpus: CorpusSource, slot: int | None = None, *, by: FillerUnit = "word") -> list[Filler]:
    """List what fills a query's slots, with counts and collostruction strength.

    Args:
        query: A construction, as for `search`.
        corpus: A CoNLL-U file or folder, or sentences.
        slot: The slot, counting from 1. By default, each slot that asks for more than one word or lemma.
        by: Whether to count fillers as words or as lemmas.

    Returns:
        The fillers by slot, and then from the most attracted to the most repelled.

    Raises:
        FormatError: The query or a file is malformed.
        UsageError: The query has no such slot, or lemmas are needed and the corpus has none.
    """
    require("cxg", "scipy")
    check_choice("by", by, FillerUnit)
    construction = parse_query(query)
    if slot is not None and not 1 <= slot <= len(construction.slots):
        raise UsageError(f"{construction} has slots 1 to {len(construction.slots)}, and no slot {slot}")
    misses = Misses([construction], asked=True, needs_lemmas=by == "lemma")
    names: dict[str, int] = {}
    documents = []

    def noted() -> Iterator[Sentence]:
        for sentence in misses.watch(sentences_of(corpus)):
            documents.append(names.setdefault(sentence.document, len(names)))
            yield sentence

    text = Corpus.of(noted())
    numbers, by_lemma = open_slots(construction) if slot is None else [slot], by == "lemma"
    numbering = np.array(documents, np.int64)
    return [each for n in numbers for each in slot_fillers(construction, n, text, numbering, by_lemma=by_lemma)]


def compare(
    grammar: GrammarSource, a: CorpusSource, b: CorpusSource, *, level: str = "full", workers: Workers | None = None
) -> list[Contrast]:
    """List the constructions that mark one corpus against another.

    Args:
        grammar: A `.cxg` file, or a grammar.
        a: A CoNLL-U file or folder, or sentences.
        b: Another.
        level: Whose constructions to count, as for `Finder`.
        workers: The processes to spread the work over.

    Returns:
        Each construction that occurs in either corpus, the most significant difference first.
    """
    require("cxg", "scipy")
    finder = Finder(grammar, level, workers=workers)
    return contrasts(finder.constructions, finder.count(a).values(), finder.count(b).values())
