"""Tagged text, as sentences and as arrays."""

import unicodedata
from array import array
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

import attrs
import numpy as np

from cxg.arrays import Ints, Longs
from cxg.errors import CxgError

TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
"""The Universal POS tags."""

TAG_IDS = {tag: number for number, tag in enumerate(TAGS)}

BARRIERS = ("PUNCT", "X")
"""The tags of words that no learned construction contains."""

MAX_WORDS = 50_000_000
"""The most words that are held in memory at once."""

GAP = -1
"""The word and the tag of the position that follows each sentence."""


@lru_cache(maxsize=1 << 16)
def normalise(form: str) -> str:
    """Return the word that a form counts as: lower case, composed, with plain apostrophes and no spaces."""
    return "_".join(unicodedata.normalize("NFC", form.lower()).replace("’", "'").split()) or "_"


class _Numbering(dict[str, int]):
    """The number of each form's word. A form is normalised only when it is first looked up."""

    def __init__(self) -> None:
        self.words: dict[str, int] = {}

    def __missing__(self, form: str) -> int:
        return self.setdefault(form, self.words.setdefault(normalise(form), len(self.words)))


def _strings(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(values)


@attrs.frozen
class Sentence:
    """Word forms as written, with their Universal POS tags."""

    forms: tuple[str, ...] = attrs.field(converter=_strings)
    tags: tuple[str, ...] = attrs.field(converter=_strings)
    id: str = ""
    document: str = ""


@attrs.frozen(eq=False)
class Corpus:
    """Sentences end to end. A position holds a word, or the gap after a sentence, so nothing matches across two."""

    vocabulary: tuple[str, ...]
    words: Ints
    """Indices into `vocabulary`, by position."""
    tags: Ints
    """Indices into `TAGS`, by position."""

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> "Corpus":
        """Read sentences once, keeping only their normalised words and tags."""
        ids = _Numbering()
        words, tags = array("i"), array("i")
        for number, sentence in enumerate(sentences, 1):
            if len(sentence.forms) != len(sentence.tags):
                raise CxgError(f"a sentence has {len(sentence.forms)} words but {len(sentence.tags)} tags")
            try:
                tags.fromlist(list(map(TAG_IDS.__getitem__, sentence.tags)))
            except KeyError as error:
                raise CxgError(f"{error} is not a Universal POS tag") from None
            words.fromlist(list(map(ids.__getitem__, sentence.forms)))
            words.append(GAP)
            tags.append(GAP)
            if len(words) - number > MAX_WORDS:
                raise CxgError(f"the corpus is past the limit of {MAX_WORDS:,} words: give a sample of it")
        return cls(tuple(ids.words), np.array(words, np.int32), np.array(tags, np.int32))

    @property
    def size(self) -> int:
        """The number of words."""
        return int(np.count_nonzero(self.words != GAP))

    @property
    def starts(self) -> Longs:
        """The position at which each sentence starts, and last the number of positions."""
        return np.append(0, np.flatnonzero(self.words == GAP) + 1)

    def select(self, sentences: Longs) -> "Corpus":
        """Return the sentences with these numbers, in corpus order."""
        lengths = np.diff(self.starts)
        kept = np.repeat(np.isin(np.arange(len(lengths)), sentences), lengths)
        return Corpus(self.vocabulary, self.words[kept], self.tags[kept])

    def opening(self, words: int) -> "Corpus":
        """Return the first sentences, as many as it takes to reach a number of words."""
        starts = self.starts
        return self.select(np.flatnonzero(starts - np.arange(len(starts)) < words))

    def text(self, start: int, stop: int) -> str:
        """Return the words at a span of positions."""
        return " ".join(self.vocabulary[word] for word in self.words[start:stop].tolist())

    def __iter__(self) -> Iterator[Sentence]:
        for start, stop in pairwise(self.starts.tolist()):
            words, tags = self.words[start : stop - 1].tolist(), self.tags[start : stop - 1].tolist()
            yield Sentence([self.vocabulary[word] for word in words], [TAGS[tag] for tag in tags])
