"""A network in training, with what it needs to learn from a batch."""

from collections.abc import Sequence

import attrs
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hrg.errors import ModelError, UsageError
from hrg.frameworks import DEFAULT_KIND, GraphKind
from scorers.devices import Device
from scorers.neural.model import Model
from scorers.neural.wordpieces import Pieces
from scorers.training import encoders
from scorers.training.batches import Batch
from scorers.training.dataset import Dataset
from scorers.training.inheritance import inherit
from scorers.training.network import Heads, Network
from scorers.training.options import BILSTM, TrainingOptions
from scorers.training.rule_features import describe
from scorers.training.targets import TargetBuilder


@attrs.frozen(eq=False)
class TrainableModel:
    """The networks of one grammar, as torch modules."""

    kind: GraphKind
    network: Network
    tagger: nn.Linear
    """Scores the treebank's fine labels. It serves training alone, and is not exported."""
    pieces: Pieces
    builder: TargetBuilder

    @property
    def heads(self) -> Heads:
        return self.network.heads_for(self.kind)

    @property
    def device(self) -> torch.device:
        return self.tagger.weight.device

    def encode(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the vectors of the batch's fenceposts, and the scores of its spans."""
        posts, brackets = self.network.spans(*(tensor(array, self.tagger.weight) for array in batch.encoded))
        return posts, brackets


def tensor(array: NDArray[np.generic], like: Tensor) -> Tensor:
    """Return an array on the device of `like`, with integers as torch wants its indices. No GPU is waited for."""
    moved = torch.as_tensor(array).to(like.device, non_blocking=True)
    return moved.long() if array.dtype.kind == "i" else moved


def choose_device(device: Device) -> str:
    """Return `cuda` or `cpu`, as torch names them, for a user's `auto`, `cpu` or `cuda`."""
    if device == "cuda" and not torch.cuda.is_available():
        raise ModelError("cannot use --device cuda: PyTorch finds no GPU, or was built without CUDA")
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"


def build_encoder(
    options: TrainingOptions, earlier: Model | None, words: Sequence[str]
) -> tuple[encoders.Encoder, Pieces]:
    """Return the encoder that the options name, for a treebank of these `words`, or one like the `earlier` model's."""
    if earlier and not options.encoder:
        return encoders.rebuild_encoder(encoders.cut(earlier.manifest.encoder, options.layers)), earlier.pieces
    if earlier and BILSTM in (options.encoder, earlier.manifest.encoder["name"]):
        raise UsageError("a BiLSTM and a transformer cannot share heads: leave out --init or --encoder")
    return encoders.new_encoder(options, words)


def build_model(dataset: Dataset, options: TrainingOptions, earlier: Model | None, device: str) -> TrainableModel:
    """Return a model for the dataset's grammar, with the weights of an `earlier` one where that has them."""
    kind = dataset.tables.grammar.settings.graph or DEFAULT_KIND
    described = describe(dataset.tables, dataset.examples, earlier.vocabulary if earlier else None)
    torch.manual_seed(options.seed)
    encoder, pieces = build_encoder(options, earlier, [token.text for each in dataset.shown for token in each.tokens])
    network = Network(encoder, {kind: described.vocabulary})
    network.set_dropout(options.dropout)
    tagger = nn.Linear(network.spans.size, max(described.tags.values(), default=0) + 1)
    model = TrainableModel(kind, network, tagger, pieces, TargetBuilder(dataset.tables, described))
    if options.objective == "margin":
        model.heads.forget_priors()
    if earlier:
        inherit(network, described.vocabulary, earlier, options, model.builder.naming)
        nn.init.zeros_(tagger.weight)  # Random weights would send noise into the trained encoder.
    network.to(device)
    tagger.to(device)
    return model
