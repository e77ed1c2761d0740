"""All of a BERT layer but its matrix products, as kernels that each pass over the data once.

A product takes a row as bytes: `row ≈ low + step * bytes`, with `low` and `step` from that row alone. So no row's
result depends on the others in its batch, and nothing has to be calibrated.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hrg.arrays import Floats, Ints
from hrg.jit import inlined, vector_kernel
from scorers.neural import tiles
from scorers.neural.tiles import multiply_tile

_GELU_LIMIT = np.float32(4)
_NORMAL = tuple(
    map(np.float32, [0.39773625, -0.064391279, 0.0086979447, -8.0003734e-4, 4.6630374e-5, -1.5368579e-6, 2.1657194e-8])
)
"""Φ(x) - 1/2 as an odd polynomial within the limit. GELU is then right to 0.001, far below a step of the bytes."""


class Rows(NamedTuple):
    """Activations, ready for a product."""

    values: NDArray[np.uint8]
    ranges: Floats
    """Each row's `low` and `step`."""


class Norm(NamedTuple):
    """Layer normalisation."""

    gain: Floats
    bias: Floats
    epsilon: float


@vector_kernel
def _narrow(row: Floats, rows: Rows, at: int) -> None:
    """Store `row` as bytes. Its extremes are found on its bits, as only integers' are found in vectors."""
    bits = row.view(np.int32)
    least, most = np.int32(0), np.int32(0)
    for column in range(len(row)):
        least, most = max(least, np.int32(bits[column] ^ np.int32(-(2**31)))), max(most, bits[column])
    low, high = -np.int32(least).view(np.float32), np.int32(most).view(np.float32)
    step = (high - low) / np.float32(255) + np.float32(1e-12)
    rows.ranges[at, 0], rows.ranges[at, 1] = low, step
    values, inverse = rows.values[at], np.float32(1) / step
    for column in range(len(row)):
        values[column] = np.int32((row[column] - low) * inverse + np.float32(0.5))


@vector_kernel
def _widen(sums: Ints, ranges: Floats, columns: Floats, row: Floats) -> None:
    """Turn a row of a product into floats. `columns` has each column's scale, its scaled sum, and its bias."""
    low, step = ranges[0], ranges[1]
    for column in range(len(row)):
        row[column] = (
            np.float32(sums[column]) * step * columns[0, column] + low * columns[1, column] + columns[2, column]
        )


@vector_kernel
def _normalise(row: Floats, norm: Norm) -> None:
    mean = variance = np.float32(0)
    for column in range(len(row)):
        mean += row[column]
    mean /= np.float32(len(row))
    for column in range(len(row)):
        variance += (row[column] - mean) * (row[column] - mean)
    scale = np.float32(1 / np.sqrt(variance / len(row) + norm.epsilon))
    gain, bias = norm.gain, norm.bias
    for column in range(len(row)):
        row[column] = (row[column] - mean) * scale * gain[column] + bias[column]


@vector_kernel
def _empty_rows(count: int, width: int) -> Rows:
    return Rows(np.empty((count, width), np.uint8), np.empty((count, 2), np.float32))


@vector_kernel
def embed(pieces: Ints, words: NDArray[np.int8], scales: Floats, extras: Floats, norm: Norm) -> tuple[Floats, Rows]:
    """Return the first states. A row of `pieces` is a row of `words`, and three rows of `extras` to add to it."""
    states, rows = np.empty((len(pieces), words.shape[1]), np.float32), _empty_rows(len(pieces), words.shape[1])
    for at in range(len(pieces)):
        word, shape, suffix, position = pieces[at]
        row, own, scale = states[at], words[word], scales[word]
        for column in range(len(row)):
            added = extras[shape, column] + extras[suffix, column] + extras[position, column]
            row[column] = np.float32(own[column]) * scale + added
        _normalise(row, norm)
        _narrow(row, rows, at)
    return states, rows


@vector_kernel
def add_and_normalise(sums: Ints, ranges: Floats, columns: Floats, states: Floats, norm: Norm) -> Rows:
    """Add a product to the `states`, and normalise them in place."""
    rows, added = _empty_rows(len(states), states.shape[1]), np.empty(states.shape[1], np.float32)
    for at in range(len(states)):
        row = states[at]
        _widen(sums[at], ranges[at], columns, added)
        for column in range(len(row)):
            row[column] += added[column]
        _normalise(row, norm)
        _narrow(row, rows, at)
    return rows


@vector_kernel
def activate(sums: Ints, ranges: Floats, columns: Floats) -> Rows:
    """Return the GELU of a product."""
    rows, row = _empty_rows(len(sums), sums.shape[1]), np.empty(sums.shape[1], np.float32)
    c0, c1, c2, c3, c4, c5, c6 = _NORMAL
    for at in range(len(sums)):
        _widen(sums[at], ranges[at], columns, row)
        for column in range(len(row)):
            x = min(max(row[column], -_GELU_LIMIT), _GELU_LIMIT)
            y = x * x
            odd = x * (c0 + y * (c1 + y * (c2 + y * (c3 + y * (c4 + y * (c5 + y * c6))))))
            row[column] = max(row[column], -_GELU_LIMIT) * (np.float32(0.5) + odd)
        _narrow(row, rows, at)
    return rows


@inlined
def _multiply(left: Floats, right: Floats, product: Floats) -> None:
    for row in range(0, product.shape[0], tiles.ROWS):
        for column in range(0, product.shape[1], tiles.COLUMNS):
            multiply_tile(left, right, product, row, column)


@vector_kernel
def _softmax(scores: Floats, totals: Floats) -> None:
    """Turn each column of `scores` into weights that add up to 1. `totals` is room for a row."""
    for column in range(len(totals)):
        totals[column] = scores[0, column]
    for row in range(1, len(scores)):
        for column in range(len(totals)):
            totals[column] = max(totals[column], scores[row, column])
    for row in range(len(scores)):
        for column in range(len(totals)):
            scores[row, column] -= totals[column]
    flat = scores.ravel()
    for place in range(len(flat)):
        flat[place] = _exp(flat[place])
    totals[:] = 0
    for row in range(len(scores)):
        for column in range(len(totals)):
            totals[column] += scores[row, column]
    for column in range(len(totals)):
        totals[column] = np.float32(1) / totals[column]
    for row in range(len(scores)):
        for column in range(len(totals)):
            scores[row, column] *= totals[column]


@vector_kernel
def attend(sums: Ints, ranges: Floats, columns: Floats, bounds: Ints, heads: int) -> Rows:
    """Return each sentence's self-attention. The product has queries, already scaled, then keys, then values.

    A query's scores are a column, so that the softmax runs in vectors. Sizes are padded to whole tiles.
    """
    width = sums.shape[1] // 3
    size, rows = width // heads, _empty_rows(len(sums), width)
    for sentence in range(len(bounds) - 1):
        first, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        tall, broad = -(-length // tiles.ROWS) * tiles.ROWS, -(-length // tiles.COLUMNS) * tiles.COLUMNS
        own, attended = np.empty((tall, 3 * width), np.float32), np.empty((tall, width), np.float32)
        queries, scores = np.zeros((size, broad), np.float32), np.empty((tall, broad), np.float32)
        totals = np.empty(broad, np.float32)
        for at in range(length):
            _widen(sums[first + at], ranges[first + at], columns, own[at])
        own[length:] = 0
        for start in range(0, width, size):
            for at in range(length):
                query = own[at, start:]
                for column in range(size):
                    queries[column, at] = query[column]
            _multiply(own[:, width + start : width + start + size], queries, scores)
            _softmax(scores[:length], totals)
            _multiply(scores[:length].T, own[:, 2 * width + start :], attended[:, start : start + size])
        for at in range(length):
            _narrow(attended[at], rows, first + at)
    return rows


@inlined
def _exp(x: np.float32) -> np.float32:
    """Return e^x for x ≤ 0, by a series for x / 32 that is squared five times, so that it runs in vectors."""
    y = max(x, np.float32(-20)) * np.float32(1 / 32)
    y = np.float32(1) + y * (np.float32(1) + y * (np.float32(1 / 2) + y * (np.float32(1 / 6) + y * np.float32(1 / 24))))
    for _ in range(5):
        y *= y
    return y


@vector_kernel
def fenceposts(states: Floats, neighbours: Ints) -> Rows:
    """Return each post's two tokens side by side. `neighbours` has the first and last piece of each."""
    width = states.shape[1]
    rows, row = _empty_rows(len(neighbours), 2 * width), np.empty(2 * width, np.float32)
    for at in range(len(neighbours)):
        for side in range(2):
            half, first, last = (
                row[side * width :],
                states[neighbours[at, 2 * side]],
                states[neighbours[at, 2 * side + 1]],
            )
            for column in range(width):
                half[column] = np.float32(0.5) * (first[column] + last[column])
        _narrow(row, rows, at)
    return rows


@vector_kernel
def spans(
    sums: Ints, ranges: Floats, columns: Floats, bounds: Ints, widths: Floats, bracket: Floats, posts: Floats
) -> Floats:
    """Fill in the `posts`, and return each sentence's `[N, N, 2]` bracket scores, flat and end to end.

    The product has the posts' vectors, then four more for the brackets. A row of `bracket` ends in its bias.
    """
    size, area, filled = widths.shape[1], 0, 0
    for sentence in range(len(bounds) - 1):  # With numpy's `diff` and `sum`, loading this kernel would import SciPy.
        area += (bounds[sentence + 1] - bounds[sentence]) ** 2
    scores = np.zeros(2 * area, np.float32)
    row, scale = np.empty(sums.shape[1], np.float32), np.float32(size**-0.5)
    for sentence in range(len(bounds) - 1):
        length = bounds[sentence + 1] - bounds[sentence]
        ends = np.empty((length, 4, size), np.float32)
        for at in range(length):
            _widen(sums[bounds[sentence] + at], ranges[bounds[sentence] + at], columns, row)
            post, own, rest = posts[bounds[sentence] + at], ends[at].ravel(), row[posts.shape[1] :]
            for column in range(len(post)):
                post[column] = row[column]
            for column in range(len(own)):
                own[column] = rest[column]
        for start in range(length):
            for end in range(start + 1, length):
                phrase = leaf = both = np.float32(0)
                width = min(end - start, len(widths) - 1)
                for column in range(size):
                    hidden = max(ends[end, 2, column] - ends[start, 0, column] + widths[width, column], np.float32(0))
                    phrase += hidden * bracket[0, column]
                    leaf += hidden * bracket[1, column]
                    both += ends[start, 1, column] * ends[end, 3, column]
                place = filled + 2 * (start * length + end)
                scores[place] = phrase + bracket[0, size] + both * scale
                scores[place + 1] = leaf + bracket[1, size] + both * scale
        filled += 2 * length * length
    return scores
