"""Which sentences make each batch of a run, and the processes that prepare them for a GPU."""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from torch.utils.data import DataLoader

from hrg.errors import UsageError
from hrg.text.tokens import run_together
from scorers.neural.wordpieces import Pieces
from scorers.training.augmentation import made_examples
from scorers.training.batches import Batch, collate
from scorers.training.examples import Example
from scorers.training.options import TrainingOptions
from scorers.training.targets import TargetBuilder

LONGEST = 120
"""Longer sentences give rules to the grammar, but cost too much to train on."""
_CASELESS = 0.04
"""The share of sentences shown without their capitals."""
_KEEP_SPACES = 10
"""In a script that people write without spaces, only one sentence in so many keeps the treebank's."""
_MADE, _MADE_IN_EPOCH = 0.6, 0.4
"""For each real sentence: how many are made in all, and how many of those are shown in one epoch."""
_CHUNK = 500
_COLLATING = 4
"""So many processes keep up with a GPU, once the targets are built."""

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Plan(NamedTuple):
    """One batch of a run."""

    epoch: int
    number: int
    members: list[int]
    """Places among the run's examples."""
    seed: int
    tokens: int


def planned(epoch: int, shown: Iterable[int], lengths: Mapping[int, int], room: int, random: Random) -> list[Plan]:
    """Cut examples, which are sorted by size, into batches of about `room` tokens, and shuffle the batches."""
    groups: list[list[int]] = [[]]
    for place in shown:
        if groups[-1] and (len(groups[-1]) + 1) * (lengths[place] + 1) > room:
            groups.append([])
        groups[-1].append(place)
    random.shuffle(groups)
    return [
        Plan(epoch, number, group, random.getrandbits(32), sum(lengths[place] for place in group))
        for number, group in enumerate(groups)
    ]


class Preparer(Generic[_Result]):
    """Prepares `count` examples and their batches, in this process or in forked ones, with the same results."""

    def __init__(self, prepare: Callable[[int], _Result], count: int, processes: int) -> None:
        self._prepare = prepare
        self._processes = processes if "fork" in multiprocessing.get_all_start_methods() else 0
        self._built: list[_Result] = []
        if self._processes:
            chunks = [range(at, min(at + _CHUNK, count)) for at in range(0, count, _CHUNK)]
            self._built = [each for chunk in _forked_map(self.prepared, chunks, self._processes) for each in chunk]

    def prepared(self, members: Iterable[int]) -> list[_Result]:
        return [self._built[place] if self._built else self._prepare(place) for place in members]

    def batches(self, collate: Callable[[Plan], _Item], plans: Iterable[Plan]) -> Iterator[_Item]:
        """Yield what `collate` makes of each plan, in order."""
        return _forked_map(collate, plans, min(self._processes, _COLLATING)) if self._processes else map(collate, plans)


class Loader:
    """Prepares the parser's batches."""

    def __init__(
        self,
        builder: TargetBuilder,
        pieces: Pieces,
        examples: Sequence[Example],
        options: TrainingOptions,
        processes: int = 0,
    ) -> None:
        self._builder, self._pieces, self._options = builder, pieces, options
        real = [example for example in examples if len(example.tokens) <= LONGEST]
        real = [e._replace(tokens=run_together(e.tokens)) if n % _KEEP_SPACES else e for n, e in enumerate(real)]
        if not real:
            raise UsageError(f"every sentence is past the limit for training, {LONGEST} tokens")
        gold = [example for example in real if example.is_counted]
        wanted = int(_MADE * len(gold)) if options.objective == "likelihood" else 0  # The paper makes none.
        made = made_examples(builder, gold, wanted, options.seed) if wanted else []
        share = min(1, _MADE_IN_EPOCH * len(gold) / max(len(made), 1))
        self.examples = real + [example._replace(weight=share * example.weight) for example in made]
        self._sizes = [len(pieces.split(example.tokens).rows) for example in self.examples]
        self._preparer = Preparer(lambda place: builder.targets(self.examples[place]), len(self.examples), processes)

    def epoch(self, epoch: int) -> list[Plan]:
        """Group sentences of about as many word pieces and tokens, and shuffle the groups."""
        random = Random(f"{self._options.seed} {epoch}")
        times = [int(example.weight + random.random()) for example in self.examples]
        shown = [place for place, count in enumerate(times) for _ in range(count)]
        shown.sort(key=lambda place: (self._sizes[place], len(self.examples[place].tokens) + 4 * random.random()))
        lengths = {place: len(self.examples[place].tokens) for place in shown}
        return planned(epoch, shown, lengths, self._options.batch_tokens, random)

    def batches(self, plans: Iterable[Plan]) -> Iterator[tuple[Plan, Batch]]:
        """Yield each plan with its batch, in order."""
        return self._preparer.batches(self._batch, plans)

    def _batch(self, plan: Plan) -> tuple[Plan, Batch]:
        random = np.random.default_rng(plan.seed)
        caseless = (random.random(len(plan.members)) < _CASELESS).tolist()
        encoded = self._pieces.encode([self.examples[place].tokens for place in plan.members], caseless)
        targets = self._preparer.prepared(plan.members)
        return plan, collate(encoded, targets, self._builder.described.rule_features, random)


class _Lookup:
    """A function as the dataset that torch's loader wants."""

    def __init__(self, function: Callable[[Any], object]) -> None:
        self._function = function

    def __getitem__(self, item: object) -> object:
        return self._function(item)


def _forked_map(function: Callable[[_Item], _Result], items: Iterable[_Item], processes: int) -> Iterator[_Result]:
    """Map in order, in processes that inherit the grammar and the examples in place of copying them."""
    dataset: Any = _Lookup(function)
    return iter(
        DataLoader(
            dataset,
            batch_size=None,
            sampler=items,
            num_workers=processes,
            collate_fn=lambda result: result,
            multiprocessing_context="fork",
        )
    )
