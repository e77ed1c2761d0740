"""Pretrained word vectors, through which what the realizer learns of one word holds for words like it.

While it trains, a feature that names a word is its own row plus a projection of the word's vector. So *father* learns
from *mother* and *teacher* to take *who*. The projections are then added to the rows, and no vector is stored.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hrg.arrays import Floats
from hrg.spelling import spelled
from scorers.neural import weights
from scorers.neural.model import Model
from scorers.neural.wordpieces import Pieces
from scorers.realizer import features

_SIZE = 128
"""How many principal components of the vectors are used."""


class Embeddings(NamedTuple):
    """The word pieces of a parser's encoder, with a row for each."""

    pieces: Pieces
    rows: Floats

    @classmethod
    def of(cls, model: Model) -> "Embeddings":
        return cls(model.pieces, weights.fetch(model.weights(), weights.WORDS))

    def vector(self, word: str) -> Floats:
        """Return the mean of a word's pieces."""
        ids = self.pieces.tokenizer.encode(" " + word, add_special_tokens=False).ids or [self.pieces.closing]
        mean: Floats = self.rows[ids].mean(0)
        return mean


class WordVectors(nn.Module):
    """A vector for each feature, which is zero unless it names a word, and two projections that begin as zero."""

    def __init__(self, names: Sequence[str], embeddings: Embeddings, width: int) -> None:
        super().__init__()
        words = {place: word for place, name in enumerate(names) if (word := features.word_named(name))}
        own = _whitened(torch.from_numpy(np.array([embeddings.vector(spelled(word)) for word in words.values()])))
        table = torch.zeros(len(names), own.shape[1]).index_copy_(0, torch.tensor(list(words)), own)
        self.table = nn.Buffer(table, persistent=False)
        self._is_of_node = [name.startswith(features.LEXICAL) for name in names]
        self.of_nodes, self.of_words = (nn.Parameter(torch.zeros(own.shape[1], width)) for _ in range(2))

    def projected(self) -> Tensor:
        """Return what is added to each feature's row."""
        is_of_node = torch.tensor(self._is_of_node, device=self.table.device)[:, None]
        return torch.where(is_of_node, self.table @ self.of_nodes, self.table @ self.of_words)


def _whitened(vectors: Tensor) -> Tensor:
    """Keep the first principal components, with equal variances, and give each vector the length 1."""
    components = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)[0]
    return nn.functional.normalize(components[:, :_SIZE], dim=1)
