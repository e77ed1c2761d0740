"""What a scorer needs of a model's networks, wherever they run: in ONNX Runtime, or in torch during training."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hrg.arrays import Floats, Ints, ints
from hrg.text.tokens import Token
from scorers.neural.wordpieces import Pieces

ARRAYS = ("leaf_counts", "word_counts", "rule_counts", "features", "role_distances")
"""The weights that a scorer applies itself."""
_MOST_PADDING = 0.04
"""A share of a call's room. A further call is taken to cost about as much as this many word pieces."""


class Encoding(NamedTuple):
    """A batch of sentences, as the encoder leaves it."""

    posts: Any
    """The vectors of all their fenceposts in one list. It may be on a GPU, and is good only for `Networks.run`."""
    first: Ints
    """Where each sentence begins in that list."""
    brackets: list[Floats]
    """For a sentence of `n` tokens, `[n + 1, n + 1, 2]`: each span as a phrase and as a leaf."""


class Networks(Protocol):
    provider: str
    """What runs them."""

    def encode(self, pieces: Pieces, sentences: Sequence[Sequence[Token]]) -> Encoding:
        """Run the encoder. On a CPU, no sentence's numbers depend on the others."""

    def has(self, head: str) -> bool:
        """Whether the model has this head; those of format 1 lack `factors`."""

    def run(self, head: str, posts: Any, *arrays: NDArray[Any]) -> Sequence[Floats]:
        """Run `labels`, `nodes`, `factors`, `parts` or `annotations`."""

    def array(self, name: str) -> Floats:
        """Return one of `ARRAYS`."""


def encode_padded(
    encoder: Callable[..., Sequence[Floats]], pieces: Pieces, sentences: Sequence[Sequence[Token]], room: int
) -> Encoding:
    """Call an `encoder` of padded batches on sentences of like length, about `room` pieces at a time; 0 for singly."""
    encoded: dict[int, tuple[Floats, Floats]] = {}
    for group in like_lengths([len(pieces.split(tokens).rows) for tokens in sentences], room):
        posts, brackets = encoder(*pieces.encode([sentences[number] for number in group]))
        for place, number in enumerate(group):
            size = len(sentences[number]) + 1
            encoded[number] = (posts[place, :size], brackets[place, :size, :size])
    rows = [encoded[number][0] for number in range(len(sentences))]
    flat = np.concatenate(rows) if rows else np.zeros((0, 0), np.float32)
    return Encoding(flat, first_posts(sentences), [encoded[number][1] for number in range(len(sentences))])


def like_lengths(lengths: Sequence[int], room: int) -> list[list[int]]:
    """Group the places of `lengths`, so that no group is past `room` once padded, nor holds much padding."""
    groups: list[list[int]] = []
    longest = padding = 0
    for place in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        padding += longest - lengths[place]
        if not groups or (len(groups[-1]) + 1) * longest > room or padding > _MOST_PADDING * room:
            groups.append([])
            longest, padding = lengths[place], 0
        groups[-1].append(place)
    return groups


def first_posts(sentences: Sequence[Sequence[Token]]) -> Ints:
    """Return where each sentence begins, when their fenceposts lie end to end."""
    return ints(np.cumsum([0, *(len(tokens) + 1 for tokens in sentences)])[:-1])
