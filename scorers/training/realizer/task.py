"""The realizer's batches and loss, and its weights as they are stored."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import attrs
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from grammar_io import npz
from hrg.arrays import Ints, Ragged, ints
from hrg.errors import ModelError
from hrg.generation.search.orthography import CASES
from scorers.neural import weights
from scorers.neural.manifest import REALIZER, member
from scorers.realizer import features, files
from scorers.realizer.features import Describer
from scorers.realizer.kernels import EXCLUDED
from scorers.training.adapters import has_bfloat16
from scorers.training.loader import Plan, Preparer, planned
from scorers.training.model import tensor
from scorers.training.options import TrainingOptions
from scorers.training.realizer.corpus import RealizerCorpus
from scorers.training.realizer.network import Realizer
from scorers.training.realizer.utterances import EncodedSentence, encoded
from scorers.training.realizer.word_vectors import Embeddings, WordVectors
from scorers.training.targets import IGNORED

_RATE, _DROPOUT = 1.5e-3, 0.2
_LATER_RATE = 0.25
"""The share of that rate at which a finished network is trained on."""
_HIDDEN_WORDS, _SPARSE_GRAPHS = 0.1, 0.15
"""The share of nodes shown without their word, and that of graphs shown without some or all of their properties."""


class RealizerBatch(NamedTuple):
    """Sentences padded to `N` slots, `C` choices of word, and `T` words said."""

    nodes: Ragged
    relations: NDArray[np.int16]
    sizes: Ints
    """Rows of each graph's own `N` and `C`."""
    words: Ragged
    slots: Ints
    named: NDArray[np.bool_]
    said: Ints
    last_slots: Ints
    ages: features.Bytes


def _padded(arrays: Sequence[NDArray[Any]], value: int = 0) -> NDArray[Any]:
    shape = np.max([each.shape for each in arrays], axis=0)
    table = np.full((len(arrays), *shape), value, arrays[0].dtype)
    for row, each in zip(table, arrays, strict=True):
        row[tuple(map(slice, each.shape))] = each
    return table


def _joined(bags: Sequence[Ragged]) -> Ragged:
    """Pad each graph's bags with empty ones, and put them end to end."""
    sizes = _padded([np.diff(each.offsets) for each in bags]).ravel()
    return Ragged(ints(np.concatenate([[0], sizes.cumsum()])), np.concatenate([each.values for each in bags]))


def _sums(table: Tensor, bags: Ragged, graphs: int) -> Tensor:
    """Sum the rows of each bag's features."""
    offsets, values = (tensor(array, table) for array in bags)
    sums = functional.embedding_bag(values, table, offsets, mode="sum", include_last_offset=True)
    return sums.reshape(graphs, -1, table.shape[1])


class RealizerTask:
    """Learns, from a corpus's graphs, the words of their sentences in order. It goes on from an `earlier` model."""

    def __init__(
        self,
        corpus: RealizerCorpus,
        earlier: Path | None,
        embeddings: Embeddings | None,
        options: TrainingOptions,
        device: str,
        processes: int,
    ) -> None:
        self._corpus, self._earlier, self._options, manifest = corpus, earlier, options, corpus.manifest
        self._describer = Describer(manifest.wording, manifest.features, manifest.roles)
        self._is_lexical, self._is_property = (
            np.array([name.startswith(kind) for name in manifest.features])
            for kind in (features.LEXICAL, features.PROPERTY)
        )
        self._preparer = Preparer(self._encoded, len(corpus.sentences), processes)
        torch.manual_seed(options.seed)
        relations, dropout = features.count_relations(manifest.roles), options.dropout if earlier else _DROPOUT
        self._network = Realizer(manifest.shape, len(manifest.features), relations, dropout)
        if earlier:
            _inherit(self._network, earlier, 1)
        self._vectors = embeddings and WordVectors(manifest.features, embeddings, manifest.shape.width)
        self.modules = nn.ModuleList(filter(None, [self._network, self._vectors])).to(device)
        groups = [{"params": list(self.modules.parameters()), "peak": _RATE * (_LATER_RATE if earlier else 1)}]
        self.optimizers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.1, fused=True)
        ]

    def _encoded(self, number: int) -> EncodedSentence:
        """Describe a sentence anew. Small arrays that are kept between steps fragment the heap, by gigabytes."""
        sentence = self._corpus.sentences[number]
        return encoded(self._describer, self._corpus.shown(sentence), is_counted=sentence.is_counted)

    def epoch(self, epoch: int) -> list[Plan]:
        """Group sentences of about as many words and nodes, and shuffle the groups."""
        random, sizes, lengths = Random(f"{self._options.seed} {epoch}"), [], {}
        for number, (said, _, weight, _) in enumerate(self._corpus.sentences):
            for _ in range(int(weight + random.random())):
                lengths[number] = len(said.words)
                sizes.append((len(said.words) + said.graph.hypergraph.size + 4 * random.random(), number))
        return planned(epoch, [number for _, number in sorted(sizes)], lengths, self._options.batch_tokens, random)

    def batches(self, plans: Iterable[Plan]) -> Iterator[tuple[Plan, RealizerBatch]]:
        return self._preparer.batches(self._batch, plans)

    def _batch(self, plan: Plan) -> tuple[Plan, RealizerBatch]:
        random, sentences = np.random.default_rng(plan.seed), self._preparer.prepared(plan.members)
        described = [each.described for each in sentences]
        slots = [each.slots[said[:-1, 0]] for each, said in sentences]
        return plan, RealizerBatch(
            self._thinned(_joined([each.nodes for each in described]), len(sentences), random),
            _padded([each.relations for each in described]),
            ints([(len(each.relations), len(each.slots)) for each in described]),
            _joined([each.words for each in described]),
            _padded([each.slots for each in described]),
            _padded([each.named for each in described]),
            _padded([each.said for each in sentences], IGNORED),
            features.last_slots(_padded(slots)),
            _padded([features.ages(each.distances, own) for each, own in zip(described, slots, strict=True)], -1),
        )

    def _thinned(self, nodes: Ragged, graphs: int, random: np.random.Generator) -> Ragged:
        """Hide words and properties, so that the network can do without."""
        owners, count = nodes.owners(), len(nodes.offsets) - 1
        rates = (random.random(graphs) < _SPARSE_GRAPHS) * np.minimum(1.5 * random.random(graphs), 1)
        hidden = self._is_lexical[nodes.values] & (random.random(count) < _HIDDEN_WORDS)[owners]
        hidden |= self._is_property[nodes.values] & (random.random(len(owners)) < rates[owners // (count // graphs)])
        return Ragged(ints(np.searchsorted(owners[~hidden], np.arange(count + 1))), nodes.values[~hidden])

    def _embedded(self, batch: RealizerBatch) -> tuple[Tensor, Tensor]:
        """Return a vector for each node and for each choice of word."""
        nodes, words = (_sums(self._network.features, bags, len(batch.sizes)) for bags in (batch.nodes, batch.words))
        if vectors := self._vectors:
            nodes = nodes + _sums(vectors.table, batch.nodes, len(batch.sizes)) @ vectors.of_nodes
            words = words + _sums(vectors.table, batch.words, len(batch.sizes)) @ vectors.of_words
        return nodes, words

    def scores(self, batch: RealizerBatch) -> tuple[Tensor, Tensor]:
        """Return the scores of each word after each prefix, and those of the last word's cases and spacing."""
        network, like = self._network, self._network.features
        nodes, words = self._embedded(batch)
        sizes, said, slots = (tensor(array, like) for array in (batch.sizes, batch.said, batch.slots))
        absent = (torch.arange(nodes.shape[1], device=like.device) >= sizes[:, :1]) * EXCLUDED
        named, last = tensor(batch.named, like), functional.pad(said[:, :-1, 0].clamp(min=0), (1, 0))
        with torch.autocast(like.device.type, torch.bfloat16, has_bfloat16(like.device)):
            memory = network.encode(nodes, tensor(batch.relations, like), absent, words, slots, named)
            history = (last, tensor(batch.last_slots, like), tensor(batch.ages, like))
            scores, styles = network.decode(memory, absent, slots, history)
        return scores + (torch.arange(words.shape[1], device=like.device) >= sizes[:, 1:])[:, None] * EXCLUDED, styles

    def losses(self, _plan: Plan, batch: RealizerBatch) -> dict[str, Tensor]:
        scores, styles = self.scores(batch)
        said = tensor(batch.said, scores)
        outputs = {"words": scores, "cases": styles[:, 1:, : len(CASES)], "spaces": styles[:, 1:, len(CASES) :]}
        return {
            name: functional.cross_entropy(own.flatten(0, 1), said[:, : own.shape[1], n].flatten(), reduction="sum")
            for n, (name, own) in enumerate(outputs.items())
        }

    def export(self, model: Path, record: dict[str, Any]) -> None:
        """Write the realizer's weights and manifest into a model folder."""
        (model / REALIZER).mkdir(exist_ok=True)
        if self._vectors:
            self._network.features.data += self._vectors.projected().detach()
            self._vectors = None
        if self._earlier and self._options.average:
            _inherit(self._network, self._earlier, self._options.average)
        parameters = {name: values.detach().cpu().numpy() for name, values in self._network.named_parameters()}
        npz.save_arrays(model / files.WEIGHTS, weights.shrink(parameters))
        before = self._corpus.manifest.training
        attrs.evolve(self._corpus.manifest, training=record | ({"init": before} if before else {})).save(model)


def _inherit(network: Realizer, model: Path, share: float) -> None:
    """Mix in a share of a finished realizer's weights. New features and roles come last, and are zero in those."""
    stored = npz.load_arrays(member(model, files.WEIGHTS))
    try:
        for name, parameter in network.named_parameters():
            values = torch.from_numpy(weights.fetch(stored, name))
            parameter.data.mul_(1 - share)[: len(values)] += share * values.to(parameter)
    except (LookupError, RuntimeError) as error:
        raise ModelError(f"the files of {model / REALIZER} do not belong together: {error}") from error
