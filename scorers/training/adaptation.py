"""Teaching a finished model a small treebank, so that little else changes.

A few sentences cannot say how the whole network should move. So the encoder's matrices stay as they are, and its
biases and the heads move only as far as the treebank is large. The rest goes into the vectors of the treebank's word
pieces, and most into the rarest, which few other sentences read. The run ends as soon as every sentence is right.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import attrs
import torch

from grammar_io.npz import Arrays
from hrg.errors import HrgError
from hrg.frameworks import Framework
from hrg.grammar import Word
from hrg.parsing.pipeline import Pipeline
from scorers.neural.model import Model
from scorers.neural.scorer import Bundle, NeuralScorer
from scorers.training.dataset import Dataset, treebank_size
from scorers.training.examples import Example
from scorers.training.model import TrainableModel
from scorers.training.options import TrainingOptions

_MOST_TOKENS, _LARGEST_SHARE = 20_000, 0.1
"""A treebank is small if it has no more tokens than this, and no larger a share of the grammar's sentences."""
_EPOCHS, _LEAST_STEPS = 4, 40
_WORD_RATE = 6e-3
_HEAD_RATE, _BIAS_RATE = 4e-4, 1e-3
"""For a treebank of `_MOST_TOKENS`."""
_FREQUENT = 100
"""A word piece with this count in the grammar moves half as fast as an unseen one."""
_CHECKED_TOGETHER = 16


def is_adaptation(dataset: Dataset, options: TrainingOptions) -> bool:
    """Whether a run goes on from a whole model, with a treebank that is small beside that model's own."""
    return (
        options.init is not None
        and options.objective == "likelihood"
        and not (options.encoder or options.layers or options.new_grammar)
        and _tokens(dataset.shown) <= _MOST_TOKENS
        and len(dataset.shown) <= _LARGEST_SHARE * treebank_size(dataset.tables)
    )


def _tokens(examples: Sequence[Example]) -> int:
    return sum(len(example.tokens) for example in examples)


def adapted(dataset: Dataset, options: TrainingOptions) -> tuple[Dataset, TrainingOptions]:
    """Return the run's data and options. Each sentence is seen as the finished parser will see it, with its counts."""
    batches = -(-_tokens(dataset.shown) // options.batch_tokens)
    epochs = max(options.epochs or _EPOCHS, _LEAST_STEPS / batches)
    examples = [example._replace(is_counted=False) for example in dataset.shown]
    return Dataset(dataset.tables, examples), attrs.evolve(options, epochs=epochs, dropout=0.0)


class MergedModel(Model):
    """A model whose adapters are merged into its encoder, so that its word pieces can be trained and stored."""

    def __init__(self, model: Model) -> None:
        super().__init__(model.folder, model.kind)
        encoder = {key: value for key, value in model.manifest.encoder.items() if key not in ("adapters", "pretrained")}
        self.manifest, self._merged = attrs.evolve(model.manifest, encoder=encoder), model.weights()

    def shipped_weights(self) -> Arrays:
        return self._merged


def optimizers(model: TrainableModel, examples: Sequence[Example]) -> list[torch.optim.Optimizer]:
    """Freeze all but the heads, the biases and the word pieces, and return the optimisers of those."""
    model.network.spans.requires_grad_(False)
    words = model.network.spans.encoder.words.weight.requires_grad_(True)
    vectors = [each.requires_grad_(True) for each in model.network.spans.parameters() if each.dim() == 1]
    size = _tokens(examples) / _MOST_TOKENS
    heads = {"params": list(model.heads.parameters()), "peak": _HEAD_RATE * size}
    biases = {"params": vectors, "peak": _BIAS_RATE * size}
    model.tagger.requires_grad_(False)
    return [torch.optim.Adam([heads, biases]), _RowAdam(words, _FREQUENT / (_FREQUENT + _piece_counts(model)))]


def _piece_counts(model: TrainableModel) -> torch.Tensor:
    """Return how often the grammar's treebanks had each word piece."""
    uses: Counter[str] = Counter()
    for rule in model.builder.tables.grammar.rules:
        if rule.is_lexical and isinstance(word := rule.symbols[0], Word):
            uses[word.text] += round(rule.weight)
    counts: Counter[int] = Counter(dict.fromkeys([model.pieces.opening, model.pieces.closing], uses.total()))
    for text, count in uses.items():
        forms = [text, f" {text}", f" {text.capitalize()}"]  # Some encoders tell these apart.
        split = (model.pieces.tokenizer.encode(form, add_special_tokens=False).ids for form in forms)
        counts.update({piece: count for pieces in split for piece in pieces})
    table = model.network.spans.encoder.words.weight
    return torch.tensor([counts[piece] for piece in range(len(table))]).to(table)


class _RowAdam(torch.optim.SparseAdam):
    """Takes a share of each step for each row of a table."""

    def __init__(self, table: torch.Tensor, shares: torch.Tensor) -> None:
        super().__init__([{"params": [table], "peak": _WORD_RATE}])
        self._table, self._shares = table, shares

    def step(self, closure: Any = None) -> Any:
        assert self._table.grad is not None
        rows = self._table.grad.coalesce().indices()[0]
        before = self._table.data[rows]
        super().step()  # type: ignore[no-untyped-call]
        self._table.data[rows] = before.lerp(self._table.data[rows], self._shares[rows, None])


def gets_right(bundle: Bundle, examples: Sequence[Example]) -> bool:
    """Whether a parser gives every example its predicates and roles."""
    scorer = NeuralScorer(attrs.evolve(bundle, calibration=None), structured=True)
    pipeline = Pipeline(bundle.tables, scorer, scorer, "joint")
    framework = bundle.tables.grammar.settings.framework
    for first in range(0, len(examples), _CHECKED_TOGETHER):
        batch = examples[first : first + _CHECKED_TOGETHER]
        for gold, found in zip(batch, pipeline.parse([example.tokens for example in batch]), strict=True):
            if isinstance(found, HrgError):
                return False
            parsed = Example.of(gold.tokens, found.derivation, None, lambda _: 0, framework)
            if _parts(parsed, framework) != _parts(gold, framework):
                return False
    return True


def _parts(example: Example, framework: Framework) -> Counter[object]:
    """A link that names no role only shares a scope, and comes back from an MRS between other nodes."""
    predicates = [(each.label, each.start, each.end) for each in example.predicates]
    roles = [(predicates[a], role, predicates[b]) for a, role, b in example.roles if framework.role_name(role)]
    return Counter([*predicates, *roles])
