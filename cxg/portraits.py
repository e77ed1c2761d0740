"""What a reader wants to see of each construction: its frequency, its fillers and some lines of concordance."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cxg.arrays import group
from cxg.corpus import GAP, Corpus
from cxg.grammar import Construction, Grammar, Kind, Level
from cxg.matching import Matcher
from cxg.usage import SAMPLE_CONSTRUCTS, sampled

FILLERS, LINES, CONTEXT = 8, 6, 6


class Portrait(NamedTuple):
    """A construction in a corpus."""

    construction: Construction
    level: Level
    uses: int
    per_million: float
    fillers: list[list[tuple[str, int]]]
    """For each slot, its commonest fillers, with their per cent of a sample of the constructs."""
    lines: list[tuple[str, str, str]]
    """Constructs between their contexts. The first is the commonest."""


def portraits(grammar: Grammar, corpus: Corpus) -> list[Portrait]:
    """Describe the constructions of every level, on evenly spaced sentences if the corpus is large."""
    corpus = sampled(corpus)
    return [each for level in Level if grammar.at(level) for each in _portraits(grammar, level, corpus)]


def word_families(grammar: Grammar, corpus: Corpus) -> list[list[str]]:
    """Return each lemma of a word that the grammar names, followed by its forms in the corpus."""
    lemmatised, families = corpus.lemmatised or corpus, defaultdict(list)
    for lemma, word in np.unique(np.stack([lemmatised.words, corpus.words])[:, corpus.tags != GAP], axis=1).T.tolist():
        families[lemmatised.vocabulary[lemma]].append(corpus.vocabulary[word])
    slots = (slot for level in Level for each in grammar.at(level) for slot in each.constraints())
    named = {word for slot in slots if slot.kind in (Kind.WORD, Kind.LEMMA) for word in slot.value.split()}
    whole = (list(dict.fromkeys([lemma, *forms])) for lemma, forms in families.items())
    return [family for family in whole if len(family) > 1 and not named.isdisjoint(family)]


def _portraits(grammar: Grammar, level: Level, corpus: Corpus) -> Iterator[Portrait]:
    matcher, sentences, words = Matcher(grammar, level), corpus.starts, max(corpus.size, 1)
    lattice = matcher.units(corpus)
    matches = matcher.match_units(lattice)
    first, order = group(matches.construction, len(matcher.constructions))

    def line(start: int, stop: int) -> tuple[str, str, str]:
        after = np.searchsorted(sentences, start, "right")
        low, high = max(sentences[after - 1], start - CONTEXT), min(sentences[after] - 1, stop + CONTEXT)
        return corpus.text(low, start), corpus.text(start, stop), corpus.text(stop, high)

    for number, construction in enumerate(matcher.constructions):
        own = order[first[number] : first[number + 1]]
        sample = matches.take(own[:: len(own) // SAMPLE_CONSTRUCTS + 1])
        edges = matcher.slot_edges(construction, lattice, sample).T.tolist()
        counts = [Counter(map(corpus.text, *edges[slot : slot + 2])) for slot in range(len(construction.slots))]
        fillers = [[(text, round(100 * n / c.total())) for text, n in c.most_common(FILLERS)] for c in counts]
        spans = list(zip(sample.start.tolist(), sample.stop.tolist(), strict=True))
        texts = Counter(corpus.text(*span) for span in spans)
        typical = sorted(spans, key=lambda span: -texts[corpus.text(*span)])[:1]
        shown = list(dict.fromkeys(line(*span) for span in [*typical, *spans[:: len(spans) // LINES or 1]]))
        yield Portrait(construction, level, len(own), 1e6 * len(own) / words, fillers, shown[:LINES])
