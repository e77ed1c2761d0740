"""The realizer's network: a transformer over the graph's paths, and a recurrent decoder that points at its words.

In shapes, `B` counts graphs, `N` slots, `C` choices of word and `T` beginnings of a sentence: its prefixes in training,
and the beam's rivals in generation.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from hrg.generation.search.orthography import CASES
from scorers.realizer.features import REACHES
from scorers.realizer.files import Shape

_HEADS, _RELATION = 8, 32
_AGES = (0.0, 1.0, 2.0, 3.0, 5.0, 9.0, 17.0)
_EXCLUDED = -1e4


class Memory(NamedTuple):
    """An encoded graph."""

    keys: Tensor
    """`[B, N, layers, 2 * width]`: the key and value of each slot."""
    pointers: Tensor
    """`[B, N, width]`."""
    relations: Tensor
    """`[B, N, N, *]`."""
    choices: Tensor
    """`[B, C, width]`."""


class _Layer(nn.Module):
    """Attention to the slots, which heeds each one's relation to the query; then a feed-forward step."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.width = width
        self.before, self.between = nn.LayerNorm(width), nn.LayerNorm(width)
        self.query, self.key = nn.Linear(width, width + _HEADS * _RELATION), nn.Linear(width, 2 * width)
        self.out = nn.Linear(width + _HEADS * _RELATION, width)
        self.up, self.down = nn.Linear(width, 3 * width), nn.Linear(3 * width, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, keys: Tensor, relations: Tensor, absent: Tensor) -> Tensor:
        size = self.width // _HEADS
        queries = self.query(self.before(states)).reshape(states.shape[0], -1, _HEADS, size + _RELATION)
        pairs = keys.reshape(states.shape[0], -1, _HEADS, 2 * size).transpose(1, 2)
        scores = (queries[..., :size].transpose(1, 2) @ pairs[..., :size].transpose(2, 3)).transpose(1, 2)
        scores = (scores + queries[..., size:] @ relations.transpose(2, 3)) / size**0.5 + absent[:, None, None]
        shares = scores.softmax(-1)
        read = torch.cat([(shares.transpose(1, 2) @ pairs[..., size:]).transpose(1, 2), shares @ relations], -1)
        states = states + self.dropout(self.out(read.flatten(2)))
        changed: Tensor = states + self.dropout(self.down(functional.relu(self.up(self.between(states)))))
        return changed


class _Recurrence(nn.Module):
    """Adds to each state what an LSTM remembers of the words before."""

    def __init__(self, width: int, size: int, dropout: float) -> None:
        super().__init__()
        self.before, self.lstm = nn.LayerNorm(width), nn.LSTM(width, size, batch_first=True)
        self.out, self.dropout = nn.Linear(size, width), nn.Dropout(dropout)

    def forward(self, states: Tensor) -> Tensor:
        with torch.autocast(states.device.type, enabled=False):
            remembered = self.lstm(self.before(states.float()))[0]
        changed: Tensor = states + self.dropout(self.out(remembered))
        return changed

    def step(self, states: Tensor, cells: Tensor) -> tuple[Tensor, Tensor]:
        """Go on by one word for each of `[1, T, width]` states, from the LSTM's `[T, 2 * size]` state and cell."""
        lstm, size = dict(self.lstm.named_parameters()), self.lstm.hidden_size
        # With three axes a linear layer is traced as `MatMul`, which the export makes int8. With two it is `Gemm`.
        gates = functional.linear(self.before(states), lstm["weight_ih_l0"], lstm["bias_ih_l0"])
        gates = gates + functional.linear(cells[None, :, :size], lstm["weight_hh_l0"], lstm["bias_hh_l0"])
        enter, forget, new, leave = gates[0].split([size] * 4, 1)
        cell = forget.sigmoid() * cells[:, size:] + enter.sigmoid() * new.tanh()
        hidden = leave.sigmoid() * cell.tanh()
        return states + self.out(hidden[None]), torch.cat([hidden, cell], 1)


class Realizer(nn.Module):
    def __init__(self, shape: Shape, features: int, relations: int, dropout: float) -> None:
        super().__init__()
        width, self.dropout = shape.width, nn.Dropout(dropout)
        self.features = nn.Parameter(torch.randn(features, width) * 0.05)
        """The caller sums these into a vector for each node and word."""
        self.leaving, self.arriving = nn.Embedding(relations, _RELATION), nn.Embedding(relations, _RELATION)
        self.encoder = nn.ModuleList(_Layer(width, dropout) for _ in range(shape.encoder_layers))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(5))
        self.pointer, self.of_node = nn.Linear(width, width), nn.Linear(width, width)
        self.of_word, self.joined = nn.Linear(width, width), nn.Linear(width, width)
        self.named = nn.Parameter(torch.randn(width) * 0.1)
        self.age = nn.Linear(REACHES * (len(_AGES) + 1), _RELATION)
        self.recurrences = nn.ModuleList(_Recurrence(width, shape.memory, dropout) for _ in range(shape.recurrences))
        self.decoder = nn.ModuleList(_Layer(width, dropout) for _ in range(shape.decoder_layers))
        self.next = nn.Linear(width, 2 * width + _RELATION)
        self.style = nn.Linear(width, len(CASES) + 2)

    def encode(
        self, nodes: Tensor, relations: Tensor, absent: Tensor, words: Tensor, slots: Tensor, named: Tensor
    ) -> Memory:
        """`absent` is far below 0 for a slot that only pads. `words`, `slots` and `named` are those of each choice."""
        related = functional.relu(self.leaving(relations) + self.arriving(relations.transpose(1, 2)))
        states = self.dropout(self.norms[0](nodes))
        for layer in self.encoder:
            states = layer(states, layer.get_submodule("key")(layer.get_submodule("before")(states)), related, absent)
        states = self.norms[1](states)
        words = self.dropout(self.norms[2](words + named[..., None] * self.named))
        said = _rows(self.of_node(states), slots)
        choices = words + said + self.joined(self.dropout(functional.relu(self.of_word(words) + said)))
        keys = torch.stack([layer.get_submodule("key")(states) for layer in self.decoder], 2)
        return Memory(keys, self.pointer(states), related, self.norms[3](choices))

    def decode(
        self,
        memory: Memory,
        absent: Tensor,
        slots: Tensor,
        history: tuple[Tensor, Tensor, Tensor],
        remember: Callable[[_Recurrence, Tensor], Tensor] = _Recurrence.__call__,
    ) -> tuple[Tensor, Tensor]:
        """Return `[B, T, C]` scores for the next word, and the scores of the last word's cases and spacing.

        `history` has each beginning's last choice, the last slot that it said, and its `features.ages`.
        """
        last_choices, last_slots, ages = history
        ages = ages.float()[..., None]
        marks = torch.cat([(ages >= ages.new_tensor(_AGES)).float(), (ages.clamp(min=0) + 1).log() / 2], -1)
        relations = functional.relu(_rows(memory.relations, last_slots) + self.age(marks.flatten(3)))
        states = self.dropout(_rows(memory.choices, last_choices))
        for number, layer in enumerate(self.decoder):
            if number < len(self.recurrences) and isinstance(recurrence := self.recurrences[number], _Recurrence):
                states = remember(recurrence, states)
            states = layer(states, memory.keys[:, :, number], relations, absent)
        states, width = self.norms[4](states), self.features.shape[1]
        word, node, relation = self.next(states).split([int(width), int(width), _RELATION], -1)
        pointed = node @ memory.pointers.transpose(1, 2) + (relations @ relation[..., None])[..., 0]
        pointed = pointed.float() / 8 + (ages[..., 0, 0] >= 0) * _EXCLUDED
        scores = (word @ memory.choices.transpose(1, 2)).float() / 8
        return scores + _rows(pointed.transpose(1, 2), slots).transpose(1, 2), self.style(states).float()

    def start(
        self, nodes: Tensor, relations: Tensor, words: Tensor, slots: Tensor, named: Tensor
    ) -> tuple[Tensor, ...]:
        """Encode one graph, for ONNX."""
        return tuple(self.encode(nodes, relations, torch.zeros_like(nodes[..., 0]), words, slots, named))

    def step(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        """Go on by one word, for ONNX: from a `Memory`, the slots, a history and the cells, to scores and new cells."""
        *memory, slots, last_choices, last_slots, ages, cells = inputs
        new_cells: list[Tensor] = []

        def remember(recurrence: _Recurrence, states: Tensor) -> Tensor:
            states, own = recurrence.step(states, cells[:, len(new_cells)])
            new_cells.append(own)
            return states

        absent = torch.zeros_like(memory[1][..., 0])
        scores, styles = self.decode(Memory(*memory), absent, slots, (last_choices, last_slots, ages), remember)
        return scores[0].log_softmax(-1), styles[0], torch.stack(new_cells, 1)


def _rows(table: Tensor, places: Tensor) -> Tensor:
    """Return `table[b, places[b, i]]` for each `b` and `i`."""
    first = (torch.ones_like(places[:, :1]).cumsum(0) - 1) * table.shape[1]
    return table.flatten(0, 1).index_select(0, (places + first).flatten()).reshape(*places.shape, *table.shape[2:])
