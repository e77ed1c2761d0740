"""The construction code. One message holds a grammar and a text, and needs nothing else to be decoded.

The message is the constructions, slot by slot; the number of sentences; and then each sentence as a series of
tiles. A tile is a construction, one undescribed word named by its tag, or the end of the sentence. Each slot of
a tile is followed by whatever the slot leaves open: the word, its tag, or both. All probabilities, and the
members of each domain, are learned from the message so far, so their cost is in its length.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice

from cxg.code.channels import Channel, Contexts, Decoder, Table
from cxg.code.words import Lexicon
from cxg.corpus import GAP, TAG_IDS, TAGS, Corpus, Sentence
from cxg.grammar import MAX_SLOTS, Construction, Kind, Slot
from cxg.matching import Matches

END = len(TAGS)
"""The tile that ends a sentence. The tags come before it, and the constructions after."""

_UNKNOWN = ("", TAGS[0])
"""What a decoder passes for the word and tag that it is about to learn."""


def send_number(channel: Channel, number: int) -> int:
    """Pass a whole number in base 3, with a fourth digit to end it."""
    value, weight = 0, 1
    while (digit := channel.send(Table(4), 4, number // weight % 3 if number >= weight else 3)) != 3:
        value += digit * weight
        weight *= 3
    return value


def write(channel: Channel, constructions: Sequence[Construction], corpus: Corpus, tiling: Matches) -> None:
    """Send constructions that have no fused words or phrases, and a corpus that is tiled with them."""
    code = _Code(channel, constructions)
    send_number(channel, len(corpus.starts) - 1)
    starts = dict(zip(tiling.start.tolist(), tiling.construction.tolist(), strict=True))
    words, tags = corpus.words.tolist(), corpus.tags.tolist()
    position = 0
    while position < len(words):
        tile = END + 1 + starts[position] if position in starts else END if tags[position] == GAP else tags[position]
        rest = ((corpus.vocabulary[words[at]], TAGS[tags[at]]) for at in range(position, len(words)))
        position += len(code.tile(tile, rest)) or 1


def read(message: bytes) -> list[Sentence]:
    """Return the normalised words and the tags of the sentences in a message."""
    channel = Decoder(message)
    code = _Code(channel, ())
    sentences = []
    for _ in range(send_number(channel, 0)):
        tokens = []
        while filled := code.tile(END, iter(())):
            tokens += filled
        sentences.append(Sentence([word for word, _ in tokens], [tag for _, tag in tokens]))
    return sentences


class _Code:
    """The state that both ends of a channel share. A decoder's arguments are placeholders."""

    def __init__(self, channel: Channel, constructions: Sequence[Construction]) -> None:
        """Begin a message by passing its grammar."""
        self._channel = channel
        self._lexicon = Lexicon(channel)
        self._tags = Contexts(len(TAGS))
        self._tiles: list[tuple[Slot, ...]] = [*((Slot(Kind.TAG, tag),) for tag in TAGS), ()]
        self._tiles += self._grammar(constructions)
        self._uses = Table(len(self._tiles))

    def tile(self, tile: int, tokens: Iterator[tuple[str, str]]) -> list[tuple[str, str]]:
        """Pass a tile and its fillers, taking them from `tokens`, and return the words and tags."""
        tile = self._channel.learn(self._uses, len(self._tiles), tile)
        filled = []
        for number, slot in enumerate(self._tiles[tile]):
            word, tag = next(tokens, _UNKNOWN)
            here = [(tile, number)] if tile > END else []  # A construction's slot has its own favourite fillers.
            word = slot.value if slot.kind is Kind.WORD else self._lexicon.send(word, slot, *here)
            if slot.kind is Kind.TAG:
                tag = slot.value
                self._tags.given(word).observe(TAG_IDS[tag])
            else:
                tag = TAGS[self._channel.learn(self._tags.given(word, *here), len(TAGS), TAG_IDS[tag])]
            filled.append((word, tag))
        return filled

    def _grammar(self, constructions: Sequence[Construction]) -> Iterator[tuple[Slot, ...]]:
        channel = self._channel
        lengths, kinds, tags = Table(MAX_SLOTS), Table(len(Kind)), Table(len(TAGS))
        names = {Kind.WORD: self._lexicon, Kind.DOMAIN: Lexicon(channel)}
        given = (construction.slots for construction in constructions)
        for _ in range(send_number(channel, len(constructions))):
            known = next(given, self._tiles[0])
            slots = []
            for slot in islice(cycle(known), channel.learn(lengths, MAX_SLOTS, len(known) - 1) + 1):
                kind = Kind(channel.learn(kinds, len(Kind), slot.kind))
                if kind is Kind.TAG:
                    slots.append(Slot(kind, TAGS[channel.learn(tags, len(TAGS), TAG_IDS[slot.value])]))
                else:
                    slots.append(Slot(kind, names[kind].send(slot.value, "slot")))
            yield tuple(slots)
