"""A text under the construction code, beside the codes without constructions."""

from collections.abc import Iterator
from functools import cached_property
from math import log

import attrs
import numpy as np

from cxg.code import baselines
from cxg.code.channels import Meter, RangeEncoder
from cxg.code.expectations import Planted, Text, plant
from cxg.code.fitting import fit
from cxg.code.message import SlotNode, read, write
from cxg.code.sequels import SEQUEL, with_sequels
from cxg.corpus import Corpus
from cxg.errors import CxgError
from cxg.grammar import MAX_SLOTS, AnySlot, Construction, Grammar, Kind, Level, Slot
from cxg.trie import NONE

CODED_WORDS = 300_000
"""Codes are measured on at most about this many words, from the start of a text."""
_MARGINS = (1.0, 1.3, 1.7, 2.5)
"""Fitting only estimates what a slot costs to send. So it is tried at these multiples, and the true length decides."""
_NO_LIFT = 1e-6
"""A message can expect only the tagged words that it has already sent."""


@attrs.frozen(eq=False)
class CodedText:
    """A text, with those constructions of a grammar that are worth sending with it."""

    constructions: tuple[Construction, ...]
    root: SlotNode
    corpus: Corpus

    @classmethod
    def of(cls, grammar: Grammar, corpus: Corpus) -> "CodedText":
        """Draw on the constructions of every level. Each slot takes one word: phrases play no part."""
        text = Text(corpus, grammar.domains, by_word=True)
        text.word_lift[text.firsts] = _NO_LIFT
        planted = plant(_unfused(grammar), text, lists_members=True)
        planted = planted._replace(tree=with_sequels(planted.tree, planted.tree.parent != NONE, text))
        best = cls((), SlotNode(), corpus)
        for margin in _MARGINS:
            message = cls._fitted(planted, margin, corpus)
            if message.nats() < best.nats():
                best = message
            elif best.root.children:
                break
        return best

    @classmethod
    def _fitted(cls, planted: Planted, margin: float, corpus: Corpus) -> "CodedText":
        tree, slots, lasts = planted
        is_whole = np.arange(len(tree.parent)) >= len(slots)  # A sequel may also follow a construction's opening.
        is_whole[list(lasts.values())] = True
        found, _ = fit(tree._replace(cost=tree.cost * margin), is_whole, len(corpus.words))
        nodes = {NONE: SlotNode()}
        for number in np.flatnonzero(found.is_chosen).tolist():
            nodes[number] = SlotNode(slots[number] if number < len(slots) else SEQUEL, float(found.strength[number]))
            nodes[int(tree.parent[number])].children.append(nodes[number])
        return cls(tuple(each for each, last in lasts.items() if last in nodes), nodes[NONE], corpus)

    def nats(self) -> float:
        """Return the computed length."""
        return self._nats

    @cached_property
    def _nats(self) -> float:
        meter = Meter()
        write(meter, self.root, self.corpus)
        return meter.nats

    def encode(self) -> bytes:
        """Return the bytes from which `message.read` rebuilds the text."""
        encoder = RangeEncoder()
        write(encoder, self.root, self.corpus)
        return encoder.finish()


@attrs.frozen
class CodeLengths:
    """The lengths of one text under lossless codes that each start from nothing."""

    words: int
    constructions: int
    """How many constructions the message holds."""
    nats: dict[str, float]
    """By code. `constructions, encoded` is the size of real bytes that were decoded again."""

    def bits_per_word(self) -> dict[str, float]:
        """Return the lengths in the unit of data compression."""
        return {name: nats / log(2) / self.words for name, nats in self.nats.items()}


def code_lengths(grammar: Grammar, corpus: Corpus, *, verify: bool = False) -> CodeLengths:
    """Measure a text under each code. With `verify`, also encode it and decode it again."""
    corpus = corpus.opening(CODED_WORDS)
    message = CodedText.of(grammar, corpus)
    nats = {"constructions": message.nats()}
    if verify:
        data = message.encode()
        if read(data) != list(corpus):
            raise CxgError("the decoded text differs from the text that was encoded")
        nats["constructions, encoded"] = len(data) * log(256)
    for code in (baselines.unigram, baselines.bigram, baselines.class_bigram, baselines.xz):
        nats[code.__name__.replace("_", " ")] = code(corpus)
    return CodeLengths(corpus.size, len(message.constructions), nats)


def _unfused(grammar: Grammar) -> Iterator[Construction]:
    for level in Level:
        for construction in grammar.at(level):
            slots: list[AnySlot] = []
            for slot in construction.slots:
                is_word = isinstance(slot, Slot) and slot.kind is Kind.WORD
                slots += [Slot(Kind.WORD, word) for word in slot.value.split(" ")] if is_word else [slot]
            if len(slots) <= MAX_SLOTS:
                yield Construction(tuple(slots))
