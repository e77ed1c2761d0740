"""The random division of a corpus between folds, restarts and tests (section 7)."""

import attrs
import numpy as np

from cxg.arrays import Longs
from cxg.corpus import MAX_WORDS, Corpus
from cxg.errors import CxgError

FOLDS = 2
RESTARTS = 2

MIN_SENTENCES = 100
MIN_WORDS = 1_000

SEARCH_WORDS = 100_000
"""The most words that one tabu search sees. Larger corpora improve the counts, and cost the search nothing."""
CODE_WORDS = 1_200_000
"""The most words that a grammar is learned from by the true code."""
_HELD_OUT, _SELECTION, _FIRST_RESTART, _PARTS = 0, 1, 2, 10


@attrs.frozen(eq=False)
class Segments:
    """Ten equal parts of a corpus.

    One is held out from all learning. One chooses among each pass's four grammars. Each restart of each fold
    has one to search on, and a fold counts its candidates on the six that are left to it.
    """

    corpus: Corpus
    parts: tuple[Longs, ...]

    @classmethod
    def split(cls, corpus: Corpus, seed: int) -> "Segments":
        """Deal out the sentences at random."""
        sentences = len(corpus.starts) - 1
        if sentences < MIN_SENTENCES or corpus.size < MIN_WORDS:
            raise CxgError(
                f"the corpus is too small to learn from: it has {sentences:,} sentences and {corpus.size:,} words, "
                f"and needs at least {MIN_SENTENCES} and {MIN_WORDS:,}; useful grammars take 50,000 words or more"
            )
        return cls(corpus, tuple(np.array_split(np.random.default_rng(seed).permutation(sentences), _PARTS)))

    def held_out(self) -> Corpus:
        """Return the text that learning never sees."""
        return self._join([_HELD_OUT])

    def selection(self) -> Corpus:
        """Return the text on which the grammars of a pass are compared."""
        return self._join([_SELECTION], SEARCH_WORDS)

    def training(self) -> Corpus:
        """Return the text of both folds."""
        return self._join(list(range(_FIRST_RESTART, _PARTS)))

    def candidates(self, fold: int) -> Corpus:
        """Return the text in which a fold finds and scores its candidates."""
        return self._join(self._counted(fold))

    def restart(self, fold: int, restart: int) -> Corpus:
        """Return the text that a restart searches on."""
        return self._join([_FIRST_RESTART + fold * RESTARTS + restart], SEARCH_WORDS)

    def half(self, fold: int, restart: int) -> Corpus:
        """Return half of the text of both folds. A fold's two halves share no sentence, and each fold cuts its own."""
        parts = [part for n, part in enumerate(range(_FIRST_RESTART, _PARTS)) if (n >> fold) % RESTARTS == restart]
        return self._join(parts, CODE_WORDS // (FOLDS * RESTARTS))

    def kept(self) -> Corpus:
        """Return all the text but that which is held out."""
        return self._join(list(range(_SELECTION, _PARTS)), CODE_WORDS)

    def _counted(self, fold: int) -> list[int]:
        return [part for part in range(_FIRST_RESTART, _PARTS) if (part - _FIRST_RESTART) // RESTARTS != fold]

    def _join(self, parts: list[int], most_words: int = MAX_WORDS) -> Corpus:
        sentences = np.concatenate([self.parts[part] for part in parts])
        words = np.cumsum(np.diff(self.corpus.starts)[sentences] - 1)
        return self.corpus.select(sentences[: np.searchsorted(words, most_words) + 1])
