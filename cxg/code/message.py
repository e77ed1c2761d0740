"""The construction code. One message holds a grammar and a text, and needs nothing else to be decoded.

The message is the grammar's tree, slot by slot; the number of sentences; and then each word's tag and the word.
These are sent by the class bigram code, with more probability for whatever would carry on a construction that the
words before have begun, and for the tags that a sequel has learned to expect. Constructions may overlap and nest.
With none, the code is the class bigram code.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat

import attrs
import numpy as np

from cxg.code.channels import Boosted, Channel, Contexts, RangeDecoder, send_number
from cxg.code.expectations import Members
from cxg.code.fitting import STRONGEST, WEAKEST
from cxg.code.sequels import SEQUEL, Sequel
from cxg.code.words import END, WordCode
from cxg.corpus import GAP, TAGS, Corpus, Sentence

_STRENGTHS = (0.0, *(2.0**power for power in range(WEAKEST, STRONGEST + 1)))
_WORD, _LAST, _LAST_OF_OPTIONAL = range(len(TAGS), len(TAGS) + 3)
"""A slot is sent as a series of tags and of `_WORD`s, which one of the other two ends. A sequel has none."""


@attrs.define(eq=False)
class SlotNode:
    """A slot in a grammar's tree."""

    members: Members = SEQUEL
    strength: float = 0.0
    children: list["SlotNode"] = attrs.field(factory=list)


def write(channel: Channel, root: SlotNode, corpus: Corpus) -> None:
    """Send a grammar and a corpus."""
    code = _Code(channel, root)
    send_number(channel, len(corpus.starts) - 1)
    for word, tag in zip(corpus.words.tolist(), corpus.tags.tolist(), strict=True):
        code.token(*(("", END) if tag == GAP else (corpus.vocabulary[word], tag)))


def read(message: bytes) -> list[Sentence]:
    """Return the normalised words and the tags of the sentences in a message."""
    channel = RangeDecoder(message)
    code = _Code(channel, SlotNode())
    sentences = []
    for _ in range(send_number(channel, 0)):
        tokens = list(iter(lambda: code.token("", END), ("", END)))
        sentences.append(Sentence([word for word, _ in tokens], [TAGS[tag] for _, tag in tokens]))
    return sentences


class _Code:
    """The state that both ends of a channel share. A decoder's arguments are placeholders."""

    def __init__(self, channel: Channel, root: SlotNode) -> None:
        """Begin a message by passing its grammar."""
        self._channel, self._lexicon, self._tags = channel, WordCode(channel), Contexts(END + 1)
        self._more, self._parts, self._strengths = map(Contexts, (2, _LAST_OF_OPTIONAL + 1, len(_STRENGTHS)))
        self._openers: dict[int | str, list[SlotNode]] = defaultdict(list)
        for node in self._children(root, 0):
            members: list[int | str] = [*node.members.tags, *node.members.words]
            for member in members:
                self._openers[member].append(node)
        self._tag_counts, self._word_counts = Counter[int](), Counter[str]()
        self._taggings: dict[str, Counter[int]] = defaultdict(Counter)
        self._expected: list[SlotNode] = []
        self._sequels: dict[SlotNode, Sequel] = defaultdict(Sequel)
        self._before = ("", END)

    def token(self, word: str, tag: int) -> tuple[str, int]:
        """Pass a word and its tag, or the end of a sentence, and return them."""
        context, (by_tag, by_word) = (self._before[1], self._before), self._boosts()
        table = self._tags.given(*context)
        sequels = [(node.strength, self._sequels[node]) for node in self._expected if node.members == SEQUEL]
        baseline = table.probabilities(END + 1) if sequels else np.empty(0)
        for strength, sequel in sequels:
            for own, share in enumerate(sequel.probabilities(baseline).tolist()):
                by_tag[own] += strength * share
        of_tags = by_tag.copy()
        for (_, own), boost in by_word.items():
            of_tags[own] += boost
        tag = self._channel.send(Boosted(table, of_tags), END + 1, tag)
        share = table.probability(tag) + by_tag[tag]
        table.observe(tag)
        for _, sequel in sequels:
            sequel.observe(tag, baseline)
        if tag != END:
            boosts = {each: boost / share for (each, own), boost in by_word.items() if own == tag}
            word = self._lexicon.send(word, tag, *context, boosts=boosts)
        self._note(word, tag)
        return word, tag

    def _boosts(self) -> tuple[dict[int, float], dict[tuple[str, int], float]]:
        """Share out each expected slot's strength among its tags and tagged words, by their counts so far."""
        by_tag: dict[int, float] = defaultdict(float)
        by_word: dict[tuple[str, int], float] = defaultdict(float)
        for node in self._expected:
            tags, words, _ = node.members
            total = sum(map(self._tag_counts.__getitem__, tags)) + sum(map(self._word_counts.__getitem__, words))
            if node.strength and total:
                for tag in tags:
                    by_tag[tag] += node.strength * self._tag_counts[tag] / total
                for word in words:
                    for tag, count in self._taggings[word].items():
                        by_word[word, tag] += node.strength * count / total
        return by_tag, by_word

    def _note(self, word: str, tag: int) -> None:
        self._before = word, tag
        self._tag_counts[tag] += 1
        self._word_counts[word] += 1
        self._taggings[word][tag] += 1
        filled = [node for node in self._expected if tag in node.members.tags or word in node.members.words]
        self._expected = list(dict.fromkeys(_following([*filled, *self._openers[tag], *self._openers[word]])))

    def _children(self, node: SlotNode, depth: int) -> list[SlotNode]:
        """Pass the tree under a node."""
        children: list[SlotNode] = []
        for known in chain(node.children, repeat(SlotNode())):
            has_more = len(children) < len(node.children)
            if not self._channel.learn(self._more.given(depth, bool(children)), 2, has_more):
                break
            child = SlotNode(self._members(known.members, depth))
            if depth:
                table = self._strengths.given(child.members == SEQUEL)
                child.strength = _STRENGTHS[
                    self._channel.learn(table, len(_STRENGTHS), _STRENGTHS.index(known.strength))
                ]
            if child.members != SEQUEL:
                child.children = self._children(known, depth + 1)
            children.append(child)
        return children

    def _members(self, known: Members, depth: int) -> Members:
        parts = iter([*known.tags, *[_WORD] * len(known.words)])
        last = _LAST_OF_OPTIONAL if known.is_optional else _LAST
        tags: list[int] = []
        words: list[str] = []
        while True:
            table = self._parts.given(bool(tags or words), bool(words), min(depth, 2))
            part = self._channel.learn(table, _LAST_OF_OPTIONAL + 1, next(parts, last))
            if part >= _LAST:
                return Members(tuple(tags), tuple(words), part == _LAST_OF_OPTIONAL)
            if part == _WORD:
                words.append(self._lexicon.send(_at(known.words, len(words)), "slot", *words[-1:]))
            else:
                tags.append(part)


def _at(words: Sequence[str], place: int) -> str:
    return words[place] if place < len(words) else ""


def _following(nodes: Iterable[SlotNode]) -> Iterator[SlotNode]:
    """Yield the slots that can come next after these, past any that are optional."""
    for node in nodes:
        yield from node.children
        yield from _following(child for child in node.children if child.members.is_optional)
