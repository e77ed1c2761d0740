"""How often each construction occurs in a corpus, and with which words."""

from collections import Counter
from typing import NamedTuple

import attrs
import numpy as np

from cxg.arrays import group
from cxg.corpus import Corpus
from cxg.grammar import Construction, Grammar, Level
from cxg.matching import Matcher

SAMPLE_WORDS = 300_000
SAMPLE_CONSTRUCTS = 300
"""Examples are the commonest, then the shortest, among this many constructs, spread over the text."""


class DocumentCounts(NamedTuple):
    """A document's size, and how many constructs of each construction it has."""

    words: int
    constructs: Counter[Construction]


@attrs.frozen
class Usage:
    """A construction's matches in a text."""

    per_million: float
    examples: tuple[str, ...]


def usage(grammar: Grammar, corpus: Corpus, examples: int = 4) -> dict[Level, dict[Construction, Usage]]:
    """Survey every level, on evenly spaced sentences if the corpus is large."""
    corpus = sampled(corpus)
    return {level: _survey(Matcher(grammar, level), corpus, examples) for level in Level}


def sampled(corpus: Corpus) -> Corpus:
    """Return evenly spaced sentences, of at most `SAMPLE_WORDS` words or so."""
    return corpus.select(np.arange(0, len(corpus.starts), corpus.size // SAMPLE_WORDS + 1))


def _survey(matcher: Matcher, corpus: Corpus, examples: int) -> dict[Construction, Usage]:
    matches = matcher.match(corpus)
    first, order = group(matches.construction, len(matcher.constructions))
    words = max(corpus.size, 1)
    found = {}
    for number, construction in enumerate(matcher.constructions):
        own = order[first[number] : first[number + 1]]
        start, stop, _ = matches.take(own[:: len(own) // SAMPLE_CONSTRUCTS + 1])
        constructs = Counter(map(corpus.text, start.tolist(), stop.tolist()))
        ranked = sorted(constructs, key=lambda text: (-constructs[text], text.count(" ")))
        found[construction] = Usage(1e6 * len(own) / words, tuple(ranked[:examples]))
    return found
