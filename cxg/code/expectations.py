"""Constructions as expectations: once the first slots have matched, the fillers of the next are more likely.

Constructions that begin alike share their first slots, so a grammar is a tree with a slot at each node.
"""

from collections.abc import Iterable, Mapping
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cxg.arrays import Flags, Floats, Ints, Longs
from cxg.code.baselines import probabilities
from cxg.corpus import GAP, TAG_IDS, TAGS, Corpus, commonest
from cxg.grammar import AnySlot, Construction, Kind
from cxg.trie import NONE

NODE_COST = 3.0
"""About how many nats a node's place in the tree, and its strength, take in a message."""
TAG_COST = log(len(TAGS))


class Members(NamedTuple):
    """A slot as the code knows it: the tags and the words that fill it."""

    tags: tuple[int, ...]
    words: tuple[str, ...]
    is_optional: bool


class SlotTree(NamedTuple):
    """Slots, parents first, with their matches in a text. Those of node `n` are `first[n] : first[n + 1]`."""

    parent: Ints
    """`NONE` for a first slot."""
    cost: Floats
    """The nats that it takes to send each node."""
    first: Longs
    stop: Ints
    """Where the slots up to this one end."""
    lift: NDArray[np.float32]
    """How many times likelier the word before `stop` is as this slot's filler than by the baseline; 0 if skipped."""


class Text:
    """A corpus, with what a baseline code makes of each of its words."""

    def __init__(self, corpus: Corpus, domains: Mapping[str, str], *, by_word: bool) -> None:
        """The baseline is the class bigram code; without `by_word`, it sees only the tag of the word before."""
        self.corpus, self.by_word = corpus, by_word
        tags, words = probabilities(corpus, by_word=by_word)
        self.tag_counts = _counts(corpus.tags, len(TAGS))
        self.word_counts = _counts(corpus.words, len(corpus.vocabulary))
        self.firsts, pair, pairs = np.unique(corpus.words * np.int64(len(TAGS)) + corpus.tags, True, True, True)[1:]
        """Where each tagged word first occurs."""
        self.tag_lift = self.tag_counts[corpus.tags] / tags
        self.word_lift = pairs[pair] / (tags * words)
        """These two, over the frequency of all that fills a slot, are the lift of a slot of tags, or of words."""
        self._rarest = log(max(int(np.count_nonzero(self.word_counts)), 2))
        self.baseline = float(-np.log(tags * words).sum())
        self._numbers = {word: number for number, word in enumerate(corpus.vocabulary)}
        self.classes: dict[Kind, dict[str, list[int]]] = {Kind.DOMAIN: {}, Kind.LEMMA: {}}
        """The words of the text in each domain and lemma. A word belongs to the lemma that it most often has."""
        lemmatised = corpus.lemmatised or corpus
        lemmas = commonest(corpus.words, lemmatised.words, len(corpus.vocabulary))
        for word in np.flatnonzero(self.word_counts).tolist():
            self.classes[Kind.LEMMA].setdefault(lemmatised.vocabulary[lemmas[word]], []).append(word)
            if (domain := domains.get(corpus.vocabulary[word])) is not None:
                self.classes[Kind.DOMAIN].setdefault(domain, []).append(word)

    def naming_costs(self, counts: Longs | Floats) -> Floats:
        """Return about how many nats it takes to name words or classes that occur so often."""
        costs: Floats = np.minimum(np.log(len(self.corpus.words) / np.maximum(counts, 1)), self._rarest)
        return costs

    def cost(self, members: Members, *, lists_members: bool) -> float:
        """Return about how many nats a node takes: with each of its words named, or with one name for them all."""
        counts = self.word_counts[[self._numbers[word] for word in members.words]]
        names = self.naming_costs(counts if lists_members or not len(counts) else counts.sum(keepdims=True))
        return NODE_COST + TAG_COST * len(members.tags) + float(names.sum())

    def members(self, slot: AnySlot) -> Members | None:
        """Return what fills a slot here, or `None` if the code has no such slot: one with `&`, `_` or a count."""
        if slot.most > 1 or any(len(option) > 1 or option[0].kind is Kind.ANY for option in slot.options):
            return None
        tags, words = set[int](), set[int]()
        for (option,) in slot.options:
            if option.kind is Kind.TAG:
                tags.add(TAG_IDS[option.value])
            elif option.kind is not Kind.WORD:
                words.update(self.classes[option.kind].get(option.value, ()))
            elif option.value in self._numbers:
                words.add(self._numbers[option.value])
        return Members(tuple(sorted(tags)), tuple(self.corpus.vocabulary[n] for n in sorted(words)), not slot.least)

    def lifts(self, members: Members, positions: Ints) -> Floats:
        """Return a slot's lift at some positions, which is 0 where it is not filled."""
        tags, words = list(members.tags), [self._numbers[word] for word in members.words]
        lifts: Floats = np.isin(self.corpus.tags[positions], tags) * self.tag_lift[positions]
        lifts += np.isin(self.corpus.words[positions], words) * self.word_lift[positions]
        return lifts / max(self.tag_counts[tags].sum() + self.word_counts[words].sum(), 1)

    def places(self, members: Members) -> Ints:
        """Return the positions that fill a slot."""
        is_word: Flags = np.zeros(len(self.word_counts), bool)
        is_word[[self._numbers[word] for word in members.words]] = True
        is_tag = np.isin(np.arange(len(self.tag_counts)), members.tags)
        return np.flatnonzero(is_word[self.corpus.words] | is_tag[self.corpus.tags]).astype(np.int32)


def _counts(values: Ints, size: int) -> Longs:
    """Count each value below `size`. One more place, which `GAP` indexes, holds 0."""
    return np.bincount(values[values != GAP], minlength=size + 1)


class Planted(NamedTuple):
    """A grammar's tree in a text."""

    tree: SlotTree
    slots: list[Members]
    nodes: dict[Construction, int]
    """The last node of each construction that the code can use."""


def plant(constructions: Iterable[Construction], text: Text, *, lists_members: bool) -> Planted:
    """Return the tree of some constructions. With `lists_members`, a lemma or domain costs as much as its words."""
    numbers: dict[tuple[int, Members], int] = {}
    parents: list[int] = []
    costs, nodes = [], {}
    stops: list[Ints] = [np.empty(0, np.int32)]
    lifts: list[Floats] = [np.empty(0)]
    for construction in constructions:
        path = [members for slot in construction.slots if (members := text.members(slot))]
        if len(path) < max(len(construction.slots), 2) or path[0].is_optional:
            continue
        node = NONE
        for members in path:
            if (node, members) not in numbers:
                numbers[node, members] = len(parents)
                parents.append(node)
                costs.append(text.cost(members, lists_members=lists_members))
                stop, lift = _matches(text, members, None if node == NONE else stops[node + 1])
                stops.append(stop)
                lifts.append(lift)
            node = numbers[node, members]
        nodes[construction] = node
    first = np.cumsum([len(each) for each in stops], dtype=np.int64)
    stop, lift = np.concatenate(stops), np.concatenate(lifts)
    tree = SlotTree(np.array(parents, np.int32), np.array(costs, float), first, stop, lift.astype(np.float32))
    return Planted(tree, [members for _, members in numbers], nodes)


def _matches(text: Text, members: Members, starts: Ints | None) -> tuple[Ints, Floats]:
    """Return the stops and lifts of a slot that may begin at `starts`, or anywhere."""
    starts = text.places(members) if starts is None else starts
    lifts = text.lifts(members, starts)
    stops, lifts = starts[lifts > 0] + np.int32(1), lifts[lifts > 0]
    skipped = np.setdiff1d(starts, stops) if members.is_optional else starts[:0]
    return np.concatenate([stops, skipped]), np.concatenate([lifts, np.zeros(len(skipped))])
