"""The realizer's network at run time, for many graphs at once. `scorers.training.realizer.network` trains it.

The rows of all graphs go through each linear layer together, in integers. Attention runs graph by graph.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from grammar_io.npz import Arrays
from hrg.arrays import Floats, Ints, Ragged, ints
from hrg.generation.search.orthography import CASES
from hrg.scoring import WordScores
from scorers.neural import weights
from scorers.realizer import features, kernels
from scorers.realizer.features import GraphFeatures
from scorers.realizer.files import HEADS, RELATION, Shape
from scorers.realizer.kernels import COLUMNS, Bytes


class EncodedGraph(NamedTuple):
    """What the decoder needs of a graph of `N` slots and `C` choices of word."""

    keys: list[Floats]
    """For each layer, `[N, 2 * width]`."""
    pointers: Floats
    """`[N, width]`."""
    relations: Floats
    """`[N, N, RELATION]`."""
    distances: Bytes
    choices: Floats
    """`[C, width]`."""
    slots: Ints
    """`[C]`."""


class BeamRows(NamedTuple):
    """The `R` hypotheses of one graph's beam."""

    graph: EncodedGraph
    said: Ints
    """`[R, T]`: places among the choices."""
    cells: Floats
    """`[R, recurrences, 2, memory]`: the LSTMs' states and cells before the last word."""


class _Weights:
    """Gives stored weights by name, and refuses those of the wrong shape."""

    def __init__(self, stored: Arrays) -> None:
        self._stored = dict(stored)

    def floats(self, name: str, *shape: int) -> Floats:
        self._check(name, shape)
        return weights.fetch(self._stored, name)

    def bytes(self, name: str, *shape: int) -> tuple[Bytes, Floats]:
        """Return a matrix as int8, with the scale of each row."""
        self._check(name, shape)
        if f"{name}:scale" not in self._stored:
            self._stored |= weights.shrink({name: self.floats(name, *shape)}, multiplied=[name])
        return np.ascontiguousarray(self._stored[name], np.int8), self.floats(f"{name}:scale", shape[0])

    def _check(self, name: str, shape: tuple[int, ...]) -> None:
        if self._stored[name].shape != shape:
            raise ValueError(f"{name} has the shape {self._stored[name].shape}, and not {shape}")

    def linear(self, name: str, inputs: int, outputs: int) -> "_Linear":
        return _Linear(*self.bytes(f"{name}.weight", outputs, inputs), self.floats(f"{name}.bias", outputs))

    def norm(self, name: str, width: int) -> "_Norm":
        return _Norm(self.floats(f"{name}.weight", width), self.floats(f"{name}.bias", width))


class _Linear:
    """A linear layer. Its output is padded to whole tiles."""

    def __init__(self, matrix: Bytes, scales: Floats, biases: Floats) -> None:
        padding = (0, -len(matrix) % COLUMNS)
        pairs = np.pad(matrix, (padding, (0, 0))).view(np.int16)
        blocks = pairs.reshape(-1, COLUMNS, pairs.shape[1]).transpose(0, 2, 1)
        self._weights = np.ascontiguousarray(blocks).view(np.int8)
        self._scales, self._biases = np.pad(scales, padding), np.pad(biases, padding)

    def __call__(self, rows: Floats) -> Floats:
        result = np.empty((len(rows), len(self._biases)), np.float32)
        kernels.linear(np.ascontiguousarray(rows), self._weights, self._scales, self._biases, result)
        return result


class _Norm(NamedTuple):
    gain: Floats
    bias: Floats

    def __call__(self, rows: Floats) -> Floats:
        result = np.empty_like(rows)
        kernels.normalise(rows, self.gain, self.bias, result)
        return result


class _Layer:
    """Attention to the slots, and a feed-forward step."""

    def __init__(self, source: _Weights, name: str, width: int) -> None:
        wide = width + HEADS * RELATION
        self.before, self._between = source.norm(f"{name}.before", width), source.norm(f"{name}.between", width)
        self.key = source.linear(f"{name}.key", width, 2 * width)
        self._query, self._out = source.linear(f"{name}.query", width, wide), source.linear(f"{name}.out", wide, width)
        self._up = source.linear(f"{name}.up", width, 3 * width)
        self._down = source.linear(f"{name}.down", 3 * width, width)

    def __call__(self, states: Floats, graphs: Iterable[tuple[slice, Floats, Floats]]) -> Floats:
        """`graphs` has each graph's rows of `states`, its keys, and its rows' relations to its slots."""
        queries = self._query(self.before(states))
        read = np.empty_like(queries)
        for rows, keys, relations in graphs:
            kernels.attend(queries[rows], keys, relations, read[rows])
        states = states + self._out(read)
        states += self._down(_relu(self._up(self._between(states))))
        return states


class _Recurrence:
    """One step of an LSTM, which is added to the states."""

    def __init__(self, source: _Weights, name: str, width: int, size: int) -> None:
        self._before, self._out = source.norm(f"{name}.before", width), source.linear(f"{name}.out", size, width)
        self._of_input, self._of_state = (
            _Linear(
                *source.bytes(f"{name}.lstm.weight_{kind}_l0", 4 * size, inputs),
                source.floats(f"{name}.lstm.bias_{kind}_l0", 4 * size),
            )
            for kind, inputs in (("ih", width), ("hh", size))
        )

    def __call__(self, states: Floats, cells: Floats) -> Floats:
        """Update `cells`, `[R, 2, size]`, in place. The logistic function is `(1 + tanh(x / 2)) / 2`."""
        gates = self._of_input(self._before(states))
        gates += self._of_state(cells[:, 0])
        gates = gates.reshape(len(states), 4, -1)
        gates *= np.array([[0.5], [0.5], [1], [0.5]], np.float32)
        enter, forget, new, leave = np.tanh(gates, out=gates).transpose(1, 0, 2)
        cells[:, 1] = ((1 + forget) * cells[:, 1] + (1 + enter) * new) / 2
        cells[:, 0] = (1 + leave) * np.tanh(cells[:, 1]) / 2
        return states + self._out(cells[:, 0])


def _relu(values: Floats) -> Floats:
    return np.maximum(values, 0, out=values)


def _slices(lengths: Iterable[int]) -> list[slice]:
    return [slice(*bounds) for bounds in pairwise(accumulate(lengths, initial=0))]


class RealizerNetwork:
    """Raises `ValueError` or `KeyError` if the stored weights are not those of such a network."""

    def __init__(self, stored: Arrays, shape: Shape, feature_count: int, relation_count: int) -> None:
        source, width, self.shape = _Weights(stored), shape.width, shape
        if width % COLUMNS or shape.memory % COLUMNS:
            raise ValueError(f"the network's sizes do not divide by {COLUMNS}")
        self._features = source.bytes("features", feature_count, width)
        self._named = source.floats("named", width)
        self._leaving, self._arriving = (
            source.floats(f"{name}.weight", relation_count, RELATION) for name in ("leaving", "arriving")
        )
        marks = features.age_marks()
        by_mark = source.floats("age.weight", RELATION, features.REACHES * marks.shape[1])
        self._by_age = np.einsum("am,wrm->raw", marks, by_mark.reshape(RELATION, features.REACHES, -1)).copy()
        self._by_age[0] += source.floats("age.bias", RELATION)
        self._norms = [source.norm(f"norms.{number}", width) for number in range(5)]
        self._pointer, self._of_node, self._of_word, self._joined = (
            source.linear(name, width, width) for name in ("pointer", "of_node", "of_word", "joined")
        )
        self._encoder = [_Layer(source, f"encoder.{n}", width) for n in range(shape.encoder_layers)]
        self._decoder = [_Layer(source, f"decoder.{n}", width) for n in range(shape.decoder_layers)]
        self._recurrences = [
            _Recurrence(source, f"recurrences.{n}", width, shape.memory) for n in range(shape.recurrences)
        ]
        self._next = source.linear("next", width, 2 * width + RELATION)
        self._style = source.linear("style", width, len(CASES) + 2)

    def _vectors(self, bags: Sequence[Ragged]) -> tuple[Floats, list[slice]]:
        """Return the sum of the features' vectors in each bag of each graph, and the rows of each graph."""
        rows = _slices(len(each.offsets) - 1 for each in bags)
        sums = np.zeros((rows[-1].stop, self.shape.width), np.float32)
        for own, each in zip(rows, bags, strict=True):
            kernels.sum_rows(*self._features, *each, sums[own])
        return sums, rows

    def encode(self, graphs: Sequence[GraphFeatures]) -> list[EncodedGraph]:
        relations = [_relu(self._leaving[each.relations] + self._arriving[each.relations.T]) for each in graphs]
        states, slots = self._vectors([each.nodes for each in graphs])
        states = self._norms[0](states)
        for layer in self._encoder:
            keys = layer.key(layer.before(states))
            states = layer(states, [(own, keys[own], pairs) for own, pairs in zip(slots, relations, strict=True)])
        states = self._norms[1](states)
        of_nodes, pointers = self._of_node(states), self._pointer(states)
        all_keys = [layer.key(states) for layer in self._decoder]
        return [
            EncodedGraph(
                [keys[own] for keys in all_keys],
                pointers[own],
                pairs,
                graph.distances,
                self._choices(graph, of_nodes[own]),
                graph.slots,
            )
            for graph, own, pairs in zip(graphs, slots, relations, strict=True)
        ]

    def _choices(self, graph: GraphFeatures, of_nodes: Floats) -> Floats:
        words, said = self._vectors([graph.words])[0], of_nodes[graph.slots]
        words[graph.named] += self._named
        words = self._norms[2](words)
        return self._norms[3](words + said + self._joined(_relu(self._of_word(words) + said)))

    def step(self, beams: Sequence[BeamRows]) -> list[tuple[WordScores, Floats]]:
        """Return, for each beam, the scores of the next words, and its cells after the last word."""
        rows, relations = _slices(len(beam.said) for beam in beams), []
        cells = np.concatenate([beam.cells for beam in beams])
        states = np.empty((len(cells), self.shape.width), np.float32)
        for own, (graph, said, _) in zip(rows, beams, strict=True):
            states[own] = graph.choices[said[:, -1] if said.shape[1] else 0]
            relations.append(np.empty((len(said), *graph.relations.shape[1:]), np.float32))
            kernels.relate(said, graph.slots, graph.distances, graph.relations, self._by_age, relations[-1])
        for number, layer in enumerate(self._decoder):
            if number < len(self._recurrences):
                states = self._recurrences[number](states, cells[:, number])
            states = layer(states, zip(rows, [beam.graph.keys[number] for beam in beams], relations, strict=True))
        states = self._norms[4](states)
        nexts, styles, answers = self._next(states), self._style(states), []
        cases, glued = ints(styles[:, : len(CASES)].argmax(1)), ints(styles[:, len(CASES) :][:, :2].argmax(1))
        for own, related, (graph, said, _) in zip(rows, relations, beams, strict=True):
            scores = np.empty((len(said), len(graph.choices)), np.float32)
            kernels.score_choices(nexts[own], related, graph.pointers, graph.choices, graph.slots, said, scores)
            answers.append((WordScores(scores, cases[own], glued[own]), cells[own]))
        return answers
