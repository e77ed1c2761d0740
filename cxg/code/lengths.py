"""A text under the construction code, beside the codes without constructions."""

from collections.abc import Iterator
from math import log

import attrs
import numpy as np

from cxg.code import baselines
from cxg.code.channels import Encoder, Meter
from cxg.code.fitting import fit
from cxg.code.message import read, write
from cxg.corpus import Corpus
from cxg.errors import CxgError
from cxg.grammar import MAX_SLOTS, Construction, Grammar, Kind, Level, Slot
from cxg.lattice import Alphabet
from cxg.matching import Matches

CODED_WORDS = 300_000
"""Codes are measured on at most about this many words, from the start of a text."""


@attrs.frozen(eq=False)
class Message:
    """A text, tiled with those constructions of a grammar that are worth sending with it."""

    constructions: tuple[Construction, ...]
    corpus: Corpus
    tiling: Matches

    @classmethod
    def of(cls, grammar: Grammar, corpus: Corpus) -> "Message":
        """Draw on the constructions of every level. Each slot takes one word: phrases play no part."""
        flat = tuple(dict.fromkeys(_unfused(grammar)))
        alphabet = Alphabet(Grammar(full=flat, domains=grammar.domains))
        found = fit(alphabet, alphabet.encode(flat), corpus)
        numbers = np.zeros(len(flat), np.int32)
        numbers[found.chosen] = np.arange(len(found.chosen))
        tiling = found.tiling._replace(construction=numbers[found.tiling.construction])
        return cls(tuple(flat[number] for number in found.chosen), corpus, tiling)

    def nats(self) -> float:
        """Return the computed length."""
        meter = Meter()
        write(meter, self.constructions, self.corpus, self.tiling)
        return meter.nats

    def encode(self) -> bytes:
        """Return the bytes from which `message.read` rebuilds the text."""
        encoder = Encoder()
        write(encoder, self.constructions, self.corpus, self.tiling)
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
    message = Message.of(grammar, corpus)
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
            slots = [
                Slot(slot.kind, value)
                for slot in construction.slots
                for value in (slot.value.split(" ") if slot.kind is Kind.WORD else [slot.value])
            ]
            if len(slots) <= MAX_SLOTS:
                yield Construction(tuple(slots))
