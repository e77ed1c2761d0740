"""The realizer's network: a transformer over the graph's paths, and a recurrent decoder that points at its words.

In shapes, `B` counts graphs, `N` slots, `C` choices of word and `T` prefixes of a sentence.
`scorers.realizer.network` runs the same network without torch.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from hrg.generation.search.orthography import CASES
from scorers.realizer.features import REACHES, age_marks
from scorers.realizer.files import HEADS, RELATION, Shape
from scorers.realizer.kernels import EXCLUDED


class GraphMemory(NamedTuple):
    """An encoded graph."""

    keys: list[Tensor]
    """For each layer, `[B, N, 2 * width]`: the key and value of each slot."""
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
        self.query, self.key = nn.Linear(width, width + HEADS * RELATION), nn.Linear(width, 2 * width)
        self.out = nn.Linear(width + HEADS * RELATION, width)
        self.up, self.down = nn.Linear(width, 3 * width), nn.Linear(3 * width, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, keys: Tensor, relations: Tensor, absent: Tensor) -> Tensor:
        size = self.width // HEADS
        queries = self.query(self.before(states)).reshape(states.shape[0], -1, HEADS, size + RELATION)
        of_slots, of_relations = queries.split([size, RELATION], -1)
        keys, values = keys.reshape(states.shape[0], -1, HEADS, 2 * size).transpose(1, 2).chunk(2, -1)
        scores = (of_slots.transpose(1, 2) @ keys.transpose(2, 3)).transpose(1, 2)
        scores = (scores + of_relations @ relations.transpose(2, 3)) / size**0.5 + absent[:, None, None]
        shares = scores.softmax(-1)
        read = torch.cat([(shares.transpose(1, 2) @ values).transpose(1, 2), shares @ relations], -1)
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


class Realizer(nn.Module):
    def __init__(self, shape: Shape, features: int, relations: int, dropout: float) -> None:
        super().__init__()
        width, self.dropout = shape.width, nn.Dropout(dropout)
        self.features = nn.Parameter(torch.randn(features, width) * 0.05)
        """The caller sums these into a vector for each node and word."""
        self.leaving, self.arriving = nn.Embedding(relations, RELATION), nn.Embedding(relations, RELATION)
        self.encoder = nn.ModuleList(_Layer(width, dropout) for _ in range(shape.encoder_layers))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(5))
        self.pointer, self.of_node = nn.Linear(width, width), nn.Linear(width, width)
        self.of_word, self.joined = nn.Linear(width, width), nn.Linear(width, width)
        self.named = nn.Parameter(torch.randn(width) * 0.1)
        self.age_marks = nn.Buffer(torch.from_numpy(age_marks()), persistent=False)
        self.age = nn.Linear(REACHES * self.age_marks.shape[1], RELATION)
        self.recurrences = nn.ModuleList(_Recurrence(width, shape.memory, dropout) for _ in range(shape.recurrences))
        self.decoder = nn.ModuleList(_Layer(width, dropout) for _ in range(shape.decoder_layers))
        self.next = nn.Linear(width, 2 * width + RELATION)
        self.style = nn.Linear(width, len(CASES) + 2)

    def encode(
        self, nodes: Tensor, relations: Tensor, absent: Tensor, words: Tensor, slots: Tensor, named: Tensor
    ) -> GraphMemory:
        """`absent` is far below 0 for a slot that only pads. `words`, `slots` and `named` are those of each choice."""
        related = functional.relu(self.leaving(relations) + self.arriving(relations.transpose(1, 2)))
        states = self.dropout(self.norms[0](nodes))
        for layer in self.encoder:
            states = layer(states, layer.get_submodule("key")(layer.get_submodule("before")(states)), related, absent)
        states = self.norms[1](states)
        words = self.dropout(self.norms[2](words + named[..., None] * self.named))
        said = _rows(self.of_node(states), slots)
        choices = words + said + self.joined(self.dropout(functional.relu(self.of_word(words) + said)))
        keys = [layer.get_submodule("key")(states) for layer in self.decoder]
        return GraphMemory(keys, self.pointer(states), related, self.norms[3](choices))

    def decode(
        self,
        memory: GraphMemory,
        absent: Tensor,
        slots: Tensor,
        history: tuple[Tensor, Tensor, Tensor],
    ) -> tuple[Tensor, Tensor]:
        """Return `[B, T, C]` scores for the next word, and the scores of the last word's cases and spacing.

        `history` has each prefix's last choice, the last slot that it said, and its `features.ages`.
        """
        last_choices, last_slots, ages = history
        marks = functional.embedding(ages + 1, self.age_marks)
        relations = functional.relu(_rows(memory.relations, last_slots) + self.age(marks.flatten(3)))
        states = self.dropout(_rows(memory.choices, last_choices))
        for number, layer in enumerate(self.decoder):
            if number < len(self.recurrences):
                states = self.recurrences[number](states)
            states = layer(states, memory.keys[number], relations, absent)
        states, width = self.norms[4](states), self.features.shape[1]
        word, node, relation = self.next(states).split([int(width), int(width), RELATION], -1)
        pointed = node @ memory.pointers.transpose(1, 2) + (relations @ relation[..., None])[..., 0]
        pointed = pointed.float() / 8 + (ages[..., 0] >= 0) * EXCLUDED
        scores = (word @ memory.choices.transpose(1, 2)).float() / 8
        return scores + _rows(pointed.transpose(1, 2), slots).transpose(1, 2), self.style(states).float()


def _rows(table: Tensor, places: Tensor) -> Tensor:
    """Return `table[b, places[b, i]]` for each `b` and `i`."""
    first = (torch.ones_like(places[:, :1]).cumsum(0) - 1) * table.shape[1]
    return table.flatten(0, 1).index_select(0, (places + first).flatten()).reshape(*places.shape, *table.shape[2:])
