"""Teaching a finished model a small treebank, so that little else changes.

A few sentences cannot say how the whole network should move. So the encoder's layers stay as they are, and most of the
change goes into the vectors of the treebank's own word pieces, which no other sentence reads unless it has those words.
"""

from collections.abc import Sequence

from scorers.training.dataset import Dataset, treebank_size
from scorers.training.examples import Example
from scorers.training.options import TrainingOptions

_MOST_TOKENS, _LARGEST_SHARE = 20_000, 0.1
"""A treebank is small if it has no more tokens than this, and no larger a share of the grammar's sentences."""
_LEAST_BATCHES = 10
"""A treebank is repeated until an epoch has this many batches."""


def is_adaptation(dataset: Dataset, options: TrainingOptions) -> bool:
    """Whether a run goes on from a whole model, with a treebank that is small beside that model's own."""
    return (
        options.init is not None
        and not (options.encoder or options.new_grammar or options.text)
        and _tokens(dataset.examples) <= _MOST_TOKENS
        and len(dataset.examples) <= _LARGEST_SHARE * treebank_size(dataset.tables)
    )


def _tokens(examples: Sequence[Example]) -> int:
    return sum(len(example.tokens) for example in examples)
