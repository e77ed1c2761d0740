"""Candidates for the true code: a tree of frequent sequences of tags, words, lemmas and domains."""

from typing import NamedTuple

import numpy as np

from cxg.arrays import Floats, Ints, Longs
from cxg.code.expectations import NODE_COST, TAG_COST, SlotTree, Text
from cxg.code.fitting import first_gains
from cxg.corpus import BARRIERS, TAG_IDS, TAGS
from cxg.grammar import Kind, Slot
from cxg.learning.candidates import LONGEST
from cxg.trie import NONE

_PROMISE = 0.7
"""A slot that is no tag is tried only if, alone, it would save this share of its cost, and as much over its tag."""
_RARE = 1e-9
_OTHER_FORMS, _OTHER_MEMBERS = 0.1, 0.5
"""A lemma, or a domain, is tried only if at least this share of its uses is not its commonest word."""
_DOMAIN_COST = 4
"""Domains are found in the very text that they are tried on, and fit it by chance. So they cost more to name."""


class Layer(NamedTuple):
    """The slots of one kind, with the number of the one that each position fills, or `NONE`, and its lift there."""

    slots: list[Slot]
    costs: Floats
    filled: Ints
    lifts: Floats


class Grown(NamedTuple):
    """Candidates, with each node's slot and its number of slots."""

    tree: SlotTree
    slots: list[Slot]
    lengths: Ints
    layers: dict[Kind, Layer]

    def path(self, node: int) -> tuple[Slot, ...]:
        """Return the slots on the way to a node."""
        return () if node == NONE else (*self.path(self.tree.parent[node]), self.slots[node])


def grow(text: Text, floor: int) -> Grown:
    """Return the sequences that occur `floor` times, by lengthening each in every way, one slot at a time."""
    layers, positions = _layers(text), len(text.corpus.words)
    tree = SlotTree(
        np.empty(0, np.int32), np.empty(0), np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32)
    )
    slots: list[Slot] = []
    lengths: list[int] = []
    owners, starts = np.full(positions, NONE, np.int64), np.arange(positions, dtype=np.int32)
    for length in range(1, LONGEST + 1):
        done = len(slots)
        for kind, layer in layers.items():
            children, numbers = _children(layer, owners, starts, floor)
            if length > 1 and kind is not Kind.TAG:
                nodes = np.arange(len(numbers), dtype=np.int32) + len(slots)
                kept = first_gains(_joined(tree, children), nodes, positions) >= _PROMISE * children.cost
                kept &= _beyond_tag(children, layer, text.corpus.tags, owners, starts) >= _PROMISE * children.cost
                counts = np.diff(children.first)
                rows, first = np.repeat(kept, counts), _firsts(counts[kept])
                children = SlotTree(
                    children.parent[kept], children.cost[kept], first, children.stop[rows], children.lift[rows]
                )
                numbers = numbers[kept]
            tree = _joined(tree, children)
            slots += [layer.slots[number] for number in numbers.tolist()]
        lengths += [length] * (len(slots) - done)
        owners = np.repeat(np.arange(done, len(slots)), np.diff(tree.first[done:]))
        starts = tree.stop[tree.first[done] :]
    return Grown(tree, slots, np.array(lengths, np.int32), layers)


def _children(layer: Layer, owners: Longs, starts: Ints, floor: int) -> tuple[SlotTree, Longs]:
    """Return the frequent ways to fill one more slot at `starts`, with the number of each one's slot."""
    usable = layer.filled[starts] != NONE
    starts = starts[usable]
    keys = owners[usable] << 32 | layer.filled[starts]
    order = np.argsort(keys, kind="stable")
    keys, counts = np.unique(keys[order], return_counts=True)
    is_frequent = counts >= floor
    keys, starts = keys[is_frequent], starts[order[np.repeat(is_frequent, counts)]]
    parents, lifts = (keys >> 32).astype(np.int32), layer.lifts[starts].astype(np.float32)
    numbers = keys & 0xFFFFFFFF
    costs = NODE_COST + layer.costs[numbers]
    return SlotTree(parents, costs, _firsts(counts[is_frequent]), starts + np.int32(1), lifts), numbers


def association(hits: Longs, chances: Longs, expected: Floats) -> Floats:
    """Return the nats that it saves to know that something happens more often than in an `expected` share of cases."""
    expected = np.clip(expected, _RARE, 1 - _RARE)
    share = np.clip(hits / chances, expected, 1 - _RARE)
    saved: Floats = hits * np.log(share / expected) + np.maximum(chances - hits, 0) * np.log(
        (1 - share) / (1 - expected)
    )
    return saved


def _beyond_tag(children: SlotTree, layer: Layer, tags: Ints, owners: Longs, starts: Ints) -> Floats:
    """Return how much more each child says than the tag of its first match would in its place."""

    def count(keys: Longs, wanted: Longs) -> Longs:
        keys = np.sort(keys)
        return np.searchsorted(keys, wanted, "right") - np.searchsorted(keys, wanted)

    size, firsts = len(TAGS) + 1, children.stop[children.first[:-1]] - 1
    chances = count(owners * size + tags[starts], children.parent.astype(np.int64) * size + tags[firsts])
    tagged = layer.filled.astype(np.int64) * size + tags
    expected = count(tagged, tagged[firsts]) / np.bincount(tags + 1)[tags[firsts] + 1]
    return association(np.diff(children.first), chances, expected)


def _firsts(counts: Longs) -> Longs:
    return np.append(0, np.cumsum(counts))


def _joined(tree: SlotTree, more: SlotTree) -> SlotTree:
    parent, cost = np.append(tree.parent, more.parent), np.append(tree.cost, more.cost)
    first = np.append(tree.first, more.first[1:] + tree.first[-1])
    return SlotTree(parent, cost, first, np.append(tree.stop, more.stop), np.append(tree.lift, more.lift))


def _layers(text: Text) -> dict[Kind, Layer]:
    """Return the tags, and then the other kinds. Punctuation and foreign words fill no slot."""
    corpus, counts = text.corpus, text.word_counts
    is_barrier = np.isin(corpus.tags, [TAG_IDS[tag] for tag in BARRIERS])
    tags = np.where(is_barrier, NONE, corpus.tags).astype(np.int32)
    lifts = text.tag_lift / np.maximum(text.tag_counts[corpus.tags], 1)
    layers = {Kind.TAG: Layer([Slot(Kind.TAG, tag) for tag in TAGS], np.full(len(TAGS), TAG_COST), tags, lifts)}
    classes = {
        Kind.WORD: {word: [number] for number, word in enumerate(corpus.vocabulary)},
        Kind.LEMMA: {
            name: words for name, words in text.classes[Kind.LEMMA].items() if _is_varied(counts[words], _OTHER_FORMS)
        },
        Kind.DOMAIN: {
            name: words
            for name, words in text.classes[Kind.DOMAIN].items()
            if _is_varied(counts[words], _OTHER_MEMBERS)
        },
    }
    for kind, own in classes.items():
        numbers = np.full(len(counts), NONE, np.int32)
        for number, words in enumerate(own.values()):
            numbers[words] = number
        sizes = np.bincount(numbers + 1, counts, len(own) + 1)
        lifts = text.word_lift / np.maximum(sizes[numbers + 1], 1)[corpus.words]
        costs = text.naming_costs(sizes[1:]) * (_DOMAIN_COST if kind is Kind.DOMAIN else 1)
        filled = np.where(is_barrier, NONE, numbers[corpus.words]).astype(np.int32)
        layers[kind] = Layer([Slot(kind, value) for value in own], costs, filled, lifts)
    return layers


def _is_varied(counts: Longs, others: float) -> bool:
    return bool(counts.max() <= (1 - others) * counts.sum())
