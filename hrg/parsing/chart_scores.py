"""A scorer's answers, checked and filled in as the kernels need them."""

from typing import NamedTuple

import numpy as np

from hrg.arrays import Floats, Ints, Ragged, ints
from hrg.compiled.lexicon import Leaves
from hrg.compiled.tables import Tables
from hrg.errors import ModelError
from hrg.scoring import SyntaxScores


class ChartScores(NamedTuple):
    """A sentence's scores, with nothing left out. Each span has a row of `labels` and of `leaves`, or -1."""

    label_rows: Ints
    labels: Floats
    leaf_rows: Ints
    leaves: Floats
    """A single row stands for all."""
    leaf_entries: Ragged
    productions: Floats
    outlook: Floats
    """For every symbol, inner ones too."""
    width: int
    fallback: float
    prunes: bool
    """Whether the scorer limits the spans or the width."""


def checked(scores: Floats | None, shape: tuple[int, ...], name: str) -> Floats:
    """Return a scorer's array as the kernels need it, zeros if it gave none, or say that it does not fit."""
    if scores is None:
        return np.zeros(shape, np.float32)
    if np.shape(scores) != shape:
        raise ModelError(f"the scorer does not fit the grammar: its {name} have shape {np.shape(scores)}, not {shape}")
    ready = np.ascontiguousarray(scores, np.float32)
    return ready if ready.flags.writeable else ready.copy()


def chart_scores(
    tables: Tables, length: int, leaves: Leaves, given: SyntaxScores, floor: float | None = None
) -> ChartScores:
    """Fill in and check a scorer's answer, as the charts check no bounds. With a `floor`, nothing is forbidden."""
    count, symbols = len(tables.labels), len(tables.unary_steps.offsets) - 1
    labels = neutral = np.zeros((1, count), np.float32)
    label_rows = np.zeros((length + 1, length + 1), np.int32)
    if given.spans is not None:
        spans = ints(given.spans, 2)
        if len(spans) and not (spans.min() >= 0 and spans.max() <= length):
            raise ModelError("the syntax scorer gave a span outside the sentence")
        labels = checked(given.labels, (len(spans), count), "labels")
        if floor is not None or not len(spans):
            labels = np.concatenate([labels, neutral + np.float32(floor or 0)])
        label_rows[:] = -1 if floor is None else len(spans)
        label_rows[spans[:, 0], spans[:, 1]] = np.arange(len(spans))
    leaf_rows = np.full((length + 1, length + 1), -1, np.int32)
    for row, span in enumerate(leaves):
        leaf_rows[span] = row
    leaf_scores = neutral if given.leaves is None else checked(given.leaves, (len(leaves), count), "leaves")
    productions = checked(given.productions, tables.production_labels.shape, "productions")
    if floor is not None:
        labels, leaf_scores, productions = (np.nan_to_num(a, neginf=floor) for a in (labels, leaf_scores, productions))
    outlook = np.zeros(symbols, np.float32)
    if given.outlook is not None:
        outlook[:count] = checked(given.outlook, (count,), "outlook")
    entries, width = Ragged.of(list(leaves.values())), max(given.width or symbols, 1)
    prunes = given.spans is not None or given.width is not None
    return ChartScores(
        label_rows, labels, leaf_rows, leaf_scores, entries, productions, outlook, width, float(given.fallback), prunes
    )
