"""The realizer's batches and loss, and its export."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import attrs
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from grammar_io import npz
from hrg.arrays import Ints, Ragged, ints
from hrg.extraction.lexicon import ListedWord
from hrg.frameworks import VIEWS
from hrg.generation.search.orthography import CASES
from hrg.generation.search.wording import Utterance, learn_wording
from scorers.neural import weights
from scorers.realizer import features, files
from scorers.realizer.features import Describer
from scorers.realizer.files import Description, Shape
from scorers.training import onnx_graphs
from scorers.training.dataset import Dataset
from scorers.training.encoders import has_bfloat16
from scorers.training.likelihood import tensor
from scorers.training.loader import LONGEST, Plan, Preparer, planned
from scorers.training.options import TrainingOptions
from scorers.training.realizer.network import Realizer
from scorers.training.realizer.utterances import Lesson, choose_features, lesson, utterance
from scorers.training.targets import IGNORED

_RATE, _DROPOUT = 1.5e-3, 0.2
_VIEWED = 0.3
"""The share of graphs that are shown as another framework sees them, as EDS sees DMRS."""
_HIDDEN_WORDS, _SPARSE_GRAPHS = 0.1, 0.15
"""The share of nodes shown without their word, and that of graphs shown without some or all of their properties."""
_SMALL, _SMALL_SHAPE = 1000, Shape(64, 2, 2, 1, 64)
"""A treebank of fewer sentences gets this small a network."""
_EXCLUDED = -1e4


class Batch(NamedTuple):
    """Lessons padded to `N` slots, `C` words that say a node, and `T` words said."""

    nodes: Ragged
    relations: NDArray[np.int16]
    sizes: Ints
    """Rows of each graph's own `N` and `C`."""
    words: Ragged
    slots: Ints
    named: features.Bytes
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


class RealizerTask:
    """Learns, from a dataset's graphs, the words of their sentences in order."""

    def __init__(
        self, dataset: Dataset, listed: Sequence[ListedWord], options: TrainingOptions, device: str, processes: int
    ) -> None:
        grammar, self._options = dataset.tables.grammar, options
        own = [utterance(example, grammar) for example in dataset.examples]
        wording = learn_wording(own, listed, grammar.settings.framework.naming)
        own = [wording.unprefixed(each) for each in own if len(each.words) <= LONGEST and each.graph.predicates()]
        views = [view for (kind, _), view in VIEWS.items() if kind == grammar.settings.graph]
        self._count = len(own)
        self._utterances = own + [Utterance(view.graph(graph), words) for view in views for graph, words in own]
        names, roles = choose_features(wording, own)
        links = {
            n for g, _ in self._utterances[len(own) :] for each in features.link_features(g).values() for n in each
        }
        names = sorted({*names, *links})
        roles = sorted({*roles, *(edge.label for graph, _ in self._utterances[len(own) :] for edge in graph.roles())})
        self.description = Description(wording, names, roles, Shape() if len(own) >= _SMALL else _SMALL_SHAPE)
        self._describer = Describer(wording, names, roles)
        self._is_lexical, self._is_property = (
            np.array([name.startswith(kind) for name in names]) for kind in (features.LEXICAL, features.PROPERTY)
        )
        self._preparer = Preparer(self._lesson, len(self._utterances), processes)
        torch.manual_seed(options.seed)
        self.modules = Realizer(self.description.shape, len(names), features.count_relations(roles), _DROPOUT)
        self.modules.to(device)
        groups = [{"params": list(self.modules.parameters()), "peak": _RATE}]
        self.optimizers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.1, fused=True)
        ]

    def _lesson(self, place: int) -> Lesson:
        """Describe an utterance anew. Small arrays that are kept between steps fragment the heap, by gigabytes."""
        return lesson(self._describer, *self._utterances[place])

    def epoch(self, epoch: int) -> list[Plan]:
        random, count = Random(f"{self._options.seed} {epoch}"), self._count
        views = len(self._utterances) // count
        shown = [
            n + count * random.randrange(1, views) if views > 1 and random.random() < _VIEWED else n
            for n in range(count)
        ]
        lengths = {place: len(self._utterances[place].words) for place in shown}
        shown.sort(
            key=lambda place: lengths[place] + self._utterances[place].graph.hypergraph.size + 4 * random.random()
        )
        return planned(epoch, shown, lengths, self._options.batch_tokens, random)

    def batches(self, plans: Iterable[Plan]) -> Iterator[tuple[Plan, Batch]]:
        return self._preparer.batches(self._batch, plans)

    def _batch(self, plan: Plan) -> tuple[Plan, Batch]:
        random, lessons = np.random.default_rng(plan.seed), self._preparer.prepared(plan.members)
        described = [each.described for each in lessons]
        slots = [np.concatenate([np.zeros(len(d.named), np.int32), d.slots])[said[:-1, 0]] for d, said in lessons]
        return plan, Batch(
            self._thinned(_joined([each.nodes for each in described]), len(lessons), random),
            _padded([each.relations for each in described]),
            ints([(len(each.relations), len(each.slots)) for each in described]),
            _joined([each.words for each in described]),
            _padded([each.slots for each in described]),
            np.stack([each.named for each in described]),
            _padded([each.said for each in lessons], IGNORED),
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

    def _vectors(self, bags: Ragged, graphs: int) -> Tensor:
        table = self.modules.features
        offsets, values = (tensor(array, table) for array in bags)
        sums = functional.embedding_bag(values, table, offsets, mode="sum", include_last_offset=True)
        return sums.reshape(graphs, -1, table.shape[1])

    def losses(self, _plan: Plan, batch: Batch) -> dict[str, Tensor]:
        network, graphs, empty = self.modules, len(batch.sizes), batch.named.shape[1]
        nodes, like = self._vectors(batch.nodes, graphs), network.features
        words = self._vectors(self._describer.empty_words, 1).expand(graphs, -1, -1)
        words = torch.cat([words, self._vectors(batch.words, graphs)], 1)
        sizes, said = tensor(batch.sizes, like), tensor(batch.said, like)
        absent = (torch.arange(nodes.shape[1], device=like.device) >= sizes[:, :1]) * _EXCLUDED
        slots = functional.pad(tensor(batch.slots, like), (empty, 0))
        named = functional.pad(tensor(batch.named, like), (0, batch.slots.shape[1])).float()
        last = functional.pad(said[:, :-1, 0].clamp(min=0), (1, 0))
        with torch.autocast(like.device.type, torch.bfloat16, has_bfloat16(like.device)):
            memory = network.encode(nodes, tensor(batch.relations, like), absent, words, slots, named)
            history = (last, tensor(batch.last_slots, like), torch.as_tensor(batch.ages).to(like.device))
            scores, styles = network.decode(memory, absent, slots, history)
        scores = (
            scores + (torch.arange(words.shape[1], device=like.device) >= empty + sizes[:, 1:])[:, None] * _EXCLUDED
        )
        outputs = {"words": scores, "cases": styles[:, 1:, : len(CASES)], "spaces": styles[:, 1:, len(CASES) :]}
        return {
            name: functional.cross_entropy(own.flatten(0, 1), said[:, : own.shape[1], n].flatten(), reduction="sum")
            for n, (name, own) in enumerate(outputs.items())
        }


def export(network: Realizer, description: Description, model: Path, record: dict[str, Any]) -> None:
    """Write the realizer's files into a model folder. Its step, which runs for every word, multiplies in int8."""
    network.cpu().eval()
    shape, zeros = description.shape, partial(torch.zeros, dtype=torch.int64)
    inputs = [
        torch.rand(1, 3, shape.width),
        zeros(1, 3, 3),
        torch.rand(1, 5, shape.width),
        zeros(1, 5),
        torch.rand(1, 5),
    ]
    history = [zeros(1, 2), zeros(1, 2), zeros(1, 2, 3, features.REACHES)]
    cells = torch.rand(2, shape.recurrences, 2 * shape.memory)
    graphs = {
        files.START: onnx_graphs.trace(network, network.start, inputs),
        files.STEP: onnx_graphs.trace(network, network.step, [*network.start(*inputs), inputs[3], *history, cells]),
    }
    parameters = {name: values.detach().numpy() for name, values in network.named_parameters()}
    large = {name for name, values in parameters.items() if weights.is_large(values)}
    stored = weights.shrink(parameters, large & onnx_graphs.multiplied(graphs[files.STEP]))
    graphs[files.STEP] = onnx_graphs.quantised(graphs[files.STEP], stored)
    requests = {name: onnx_graphs.declare_weights(graph, stored) for name, graph in graphs.items()}
    for name, graph in graphs.items():
        onnx_graphs.save(graph, model / name)
    npz.save_arrays(model / files.WEIGHTS, stored)
    attrs.evolve(description, networks=requests, training=record).save(model)
