"""Learning by the true code: grow candidates, keep the units that pay, write them out, and merge near twins."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from cxg.arrays import Flags, Floats, Ints
from cxg.code.expectations import SlotTree, Text
from cxg.code.fitting import Fit, first_gains, fit
from cxg.code.sequels import with_sequels
from cxg.corpus import Corpus
from cxg.grammar import Construction, Kind
from cxg.learning.true_code.closure import ALWAYS, MatchedSlots, inflected, lengthened, narrowed
from cxg.learning.true_code.dependencies import Units
from cxg.learning.true_code.growth import Grown, association, grow
from cxg.learning.true_code.twins import merged
from cxg.trie import NONE

MAX_CONSTRUCTIONS = 5_000
INTRODUCING_SHARE = 0.05
"""The most of a grammar that may end in the marker of a phrase, and leave the phrase itself out."""
_ITEMS = (Kind.WORD, Kind.LEMMA)


class Coded(NamedTuple):
    """What was learned from one text."""

    constructions: tuple[Construction, ...]
    """Those that save most come first."""
    candidates: int
    curve: list[float]
    """The length of the text in nats, without spellings, after each round."""


def learn_by_code(corpus: Corpus, domains: Mapping[str, str], floor: int) -> Coded:
    """Return the constructions that shorten the code of a text.

    The baseline sees only the tag of the word before. One that saw the word would keep *of course* in its own
    tables, and the grammar would never list it. Repeated sentences count once, so that no signature or form letter
    becomes a construction.
    """
    corpus = corpus.distinct()
    text, units = Text(corpus, domains, by_word=False), Units(corpus)
    grown = grow(text, floor)
    tree = grown.tree
    starts = tree.stop - np.repeat(grown.lengths, np.diff(tree.first))
    is_connected, is_introducing = units.judge(tree.first, starts, tree.stop)
    is_item = np.array([slot.kind in _ITEMS for slot in grown.slots], bool)
    is_whole = (is_connected | (is_introducing & is_item & is_item[tree.parent])) & (grown.lengths > 1)
    # A last slot must earn much of its cost alone. Otherwise it only makes up for the probability that others take.
    lasts = np.flatnonzero(is_whole).astype(np.int32)
    is_whole[lasts] = first_gains(tree, lasts, len(corpus.words)) > tree.cost[lasts] / 2
    is_whole[lasts] &= _associations(grown, lasts, corpus.size) > tree.cost[lasts] / 2
    coded = with_sequels(tree, is_connected & (grown.lengths > 1), text)
    is_sequel = np.arange(len(coded.parent)) >= len(is_whole)
    found, curve = fit(coded, np.pad(is_whole, (0, is_sequel.sum())), len(corpus.words), is_sequel)
    connected: dict[Construction, float] = {}
    introducing: dict[Construction, float] = {}
    worths = _worths(coded, found, is_sequel)
    for node in sorted(
        np.flatnonzero(found.is_chosen[~is_sequel] & (grown.lengths > 1)).tolist(), key=lambda n: -worths[n]
    ):
        pattern = MatchedSlots(grown.path(node), starts[tree.first[node] : tree.first[node + 1]])
        for construction, is_unit in _written_out(pattern, grown, units):
            (connected if is_unit else introducing).setdefault(construction, worths[node])
    kept = merged(dict(list(connected.items())[: round(MAX_CONSTRUCTIONS * (1 - INTRODUCING_SHARE))]), text)
    kept |= dict(list(introducing.items())[: int(len(kept) * INTRODUCING_SHARE / (1 - INTRODUCING_SHARE))])
    ranked = sorted(kept, key=lambda construction: -kept[construction])
    return Coded(tuple(ranked), len(grown.slots), [text.baseline - saved for saved in curve])


def _associations(grown: Grown, nodes: Ints, words: int) -> Floats:
    """Return how much more often each node's slot is filled there than anywhere."""
    uses, parents = np.diff(grown.tree.first), grown.tree.parent
    anywhere = {grown.slots[node]: uses[node] for node in np.flatnonzero(parents == NONE)}
    return association(uses[nodes], uses[parents[nodes]], np.array([anywhere[grown.slots[n]] for n in nodes]) / words)


def _worths(tree: SlotTree, found: Fit, is_sequel: Flags) -> Floats:
    """Return what each chosen node saves with its sequel, and with its share of what the nodes above it do."""
    worths, uses = found.worth * found.is_chosen, np.diff(tree.first)
    worths[tree.parent[is_sequel]] += worths[is_sequel]
    for node in np.flatnonzero(found.is_chosen & (tree.parent != NONE)):
        worths[node] += worths[tree.parent[node]] * uses[node] / uses[tree.parent[node]]
    return worths


def _written_out(pattern: MatchedSlots, grown: Grown, units: Units) -> Iterator[tuple[Construction, bool]]:
    """Yield the units among a pattern and its longer forms, and whether each is connected.

    One that nearly always goes on as a longer one is left out.
    """

    def judge(each: MatchedSlots) -> tuple[bool, bool]:
        slots, starts = each
        [is_connected], [introduces] = units.judge(np.array([0, len(starts)]), starts, starts + np.int32(len(slots)))
        return is_connected, introduces and all(slot.kind in _ITEMS for slot in slots[-2:])

    pattern, covered = narrowed(pattern, grown.layers), 0
    for each in reversed([pattern, *lengthened(pattern, grown.layers)]):
        if any(verdict := judge(each)) and covered < ALWAYS * len(each.starts):
            covered, wider = len(each.starts), inflected(each, grown.layers)
            yield Construction((wider if judge(wider) == verdict else each).slots), verdict[0]
