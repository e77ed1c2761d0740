"""Codes without constructions. They send the same words, tags and sentence ends, with the same smoothing."""

import lzma
from collections.abc import Iterator
from math import log

import numpy as np

from cxg.arrays import Floats
from cxg.code.channels import Contexts, Meter, Table, send_number
from cxg.code.words import END, WordCode
from cxg.corpus import GAP, Corpus


def unigram(corpus: Corpus) -> float:
    """Return the nats of a code that sends each tag alone, and each word given its tag."""
    return _ngram(corpus, by_tag=False, by_word=False)


def bigram(corpus: Corpus) -> float:
    """Return the nats of a code that also conditions on the tagged word before, backing off to `unigram`."""
    return _ngram(corpus, by_tag=False, by_word=True)


def class_bigram(corpus: Corpus) -> float:
    """Return the nats of a code that backs off from the word before to its tag, and only then to `unigram`."""
    return _ngram(corpus, by_tag=True, by_word=True)


def xz(corpus: Corpus) -> float:
    """Return the nats of xz at its strongest, on the words each followed by one byte for its tag."""
    spellings = [word.encode() for word in corpus.vocabulary]
    pairs = zip(corpus.words.tolist(), corpus.tags.tolist(), strict=True)
    text = b"".join(bytes([END]) if tag == GAP else spellings[word] + bytes([tag]) for word, tag in pairs)
    options = {"id": lzma.FILTER_LZMA2, "preset": 9 | lzma.PRESET_EXTREME, "pb": 0, "dict_size": 1 << 23}
    return len(lzma.compress(text, filters=[options])) * log(256)


def probabilities(corpus: Corpus, *, by_word: bool) -> Floats:
    """Return the probability of each position's tag, and of its word, given the tag before or also the word before.

    A word that has to be spelled counts as no less likely than one place in the text.
    """
    nats = np.diff(np.fromiter(_lengths(corpus, by_tag=True, by_word=by_word), float)).reshape(-1, 2).T
    return np.maximum(np.exp(-nats), 1 / max(len(corpus.words), 1))


def _ngram(corpus: Corpus, *, by_tag: bool, by_word: bool) -> float:
    return max(_lengths(corpus, by_tag=by_tag, by_word=by_word))


def _lengths(corpus: Corpus, *, by_tag: bool, by_word: bool) -> Iterator[float]:
    """Yield the length of the message before the text, and then after each tag and each word."""
    meter = Meter()
    lexicon, tags = WordCode(meter), Contexts(END + 1)
    meter.learn(Table(2), 2, False)  # The grammar is empty.
    send_number(meter, len(corpus.starts) - 1)
    yield meter.nats
    before = (GAP, GAP)
    for word, tag in zip(corpus.words.tolist(), corpus.tags.tolist(), strict=True):
        context = [part for part, wanted in ((before[1], by_tag), (before, by_word)) if wanted]
        meter.learn(tags.given(*context), END + 1, END if tag == GAP else tag)
        yield meter.nats
        if tag != GAP:
            lexicon.send(corpus.vocabulary[word], tag, *context)
        yield meter.nats
        before = (word, tag)
