"""How one pass's constructions become units of the next (section 5.1)."""

from collections import Counter
from collections.abc import Sequence

import attrs
import numpy as np

from cxg.arrays import group
from cxg.corpus import TAGS, Corpus
from cxg.grammar import Construction, Grammar, Level
from cxg.matching import Matcher

HEADS = ("PRON", "NOUN", "PROPN", "ADP", "VERB", "SCONJ")
"""The tags that head phrases, by rising priority."""


def tag_fusions(constructions: Sequence[Construction], corpus: Corpus) -> tuple[Construction, ...]:
    """Give each lexical construction one tag, keeping their order.

    It is tagged as a tagger treats an unknown word: of the usual tags of its own words, it takes the one whose
    neighbours elsewhere in the corpus are most like its own.
    """
    size = len(TAGS) + 1  # The last row and column are the gap between sentences.
    before, after = np.roll(corpus.tags, 1), np.roll(corpus.tags, -1)
    pairs = np.ones((size, size))
    np.add.at(pairs, (corpus.tags, after), 1)
    left, right = np.log(pairs / pairs.sum(axis=0)).T, np.log(pairs.T / pairs.sum(axis=1)).T
    matches = Matcher(Grammar(lexical=tuple(constructions)), Level.LEXICAL).match(corpus)
    first, order = group(matches.construction, len(constructions))
    tagged = []
    for number, construction in enumerate(constructions):
        start, stop, _ = matches.take(order[first[number] : first[number + 1]])
        own = [Counter(corpus.tags[start + n].tolist()).most_common(1)[0][0] for n in range(len(construction.slots))]
        fit = [left[tag, before[start]].sum() + right[tag, after[stop - 1]].sum() for tag in own]
        tagged.append(attrs.evolve(construction, tag=TAGS[own[int(np.argmax(fit))]]))
    return tuple(tagged)


def head_phrases(constructions: Sequence[Construction]) -> tuple[Construction, ...]:
    """Make a phrase rule of each syntactic construction that has a head at one end.

    Rules come by the rising priority of their heads, and otherwise in the order given, so that noun phrases are
    built before the phrases that hold them.
    """

    def priority(construction: Construction) -> int:
        ends = (construction.slots[0].value, construction.slots[-1].value)
        return max((HEADS.index(tag) for tag in ends if tag in HEADS), default=len(HEADS))

    tags = (*HEADS, None)
    return tuple(attrs.evolve(each, tag=tags[priority(each)]) for each in sorted(constructions, key=priority))
