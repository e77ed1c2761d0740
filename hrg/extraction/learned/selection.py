"""Choosing the distinctions that labels make, by the description length of the derivations.

The code is that of `hrg.metrics.mdl` in brief, over arrays, since hundreds of grammars are compared. Each rule is sent
by a Chinese restaurant process of its label. At its first use it is spelled out: its daughters' labels, and its body.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hrg.arrays import Doubles, Longs

Feature = tuple[Hashable, tuple[Any, ...]]
"""Something that a label may say, and the distinctions that must all be made for it to be said."""

_MOST_TRIED, _LEAST_USES, _PASSES = 260, 8, 2
_NEEDS = 3
_NEW_LABEL = 5.0
"""The nats that spell a label's name."""


class RuleUse(NamedTuple):
    """A rule, under labels that make every distinction. The start symbol, or a missing daughter, is -1."""

    label: int
    left: int
    right: int
    body: Hashable
    """Its graph, and its word."""


def select(
    features: Sequence[Sequence[Feature]],
    uses: Mapping[RuleUse, int],
    first: Collection[Hashable],
    excluded: Callable[[Hashable], Iterable[Hashable]],
) -> tuple[set[Hashable], float]:
    """Return the distinctions to make, and the share of the description length that they save over making none.

    `features` describes each label of `uses`. The search starts from `first`, and makes or drops one at a time.
    To make one is to drop those that are `excluded` by it.
    """
    code = _Code(features, uses)
    tried = [
        code.distinctions[each] for each, count in code.frequencies.most_common(_MOST_TRIED) if count >= _LEAST_USES
    ]
    made = np.zeros(len(code.distinctions), bool)
    made[0] = True
    plain = code.length(made)
    distinctions = list(code.distinctions)
    made[tried] = [distinctions[number] in first for number in tried]
    least = code.length(made)
    for _ in range(_PASSES):
        for number in tried:
            changed = made.copy()
            changed[number] = not made[number]
            for other in excluded(distinctions[number]) if changed[number] else ():
                if other in code.distinctions:
                    changed[code.distinctions[other]] = False
            if (length := code.length(changed)) < least - 1e-6:
                least, made = length, changed
    return {each for each, number in code.distinctions.items() if made[number]}, 1 - least / plain


class _Code:
    """A label is known by the sum of random numbers for what it says, and a rule by a mix of its parts' numbers."""

    def __init__(self, features: Sequence[Sequence[Feature]], uses: Mapping[RuleUse, int]) -> None:
        self.distinctions: dict[Hashable, int] = {None: 0}
        self.frequencies: Counter[Hashable] = Counter()
        bodies: dict[Hashable, int] = {}
        said: dict[Hashable, int] = {}
        table = np.array([(*use[:3], bodies.setdefault(use.body, len(bodies)), n) for use, n in uses.items()])
        used, numbers = np.unique(table[:, :3], return_inverse=True)
        self._parents, self._lefts, self._rights = numbers.reshape(-1, 3).T.copy()
        self._bodies, self._counts = table[:, 3].copy(), table[:, 4].astype(np.float64)
        rows = []
        for row, (label, count) in enumerate(zip(used, np.bincount(self._parents, self._counts), strict=True)):
            for feature, needs in features[label] if label >= 0 else ():
                own = [self.distinctions.setdefault(each, len(self.distinctions)) for each in needs]
                rows.append((row, said.setdefault(feature, len(said)), *own, *[0] * (_NEEDS - len(own))))
                self.frequencies.update(dict.fromkeys(needs, int(count)))
        self._owners, codes, *self._needs = np.array(rows).T.copy()
        random = np.random.default_rng(0)
        self._codes = random.integers(1, 1 << 44, len(said)).astype(np.float64)[codes]
        self._mixers = random.integers(1, 1 << 62, 4) | 1
        self._labels = len(used)
        self._log_factorials = np.concatenate([[0], np.log(np.arange(1, 10 * self._counts.sum() + 2)).cumsum()])

    def length(self, made: np.ndarray) -> float:
        """Return the nats that the derivations take if the distinctions `made` are."""
        is_said = made[self._needs[0]] & made[self._needs[1]] & made[self._needs[2]]
        names, labels = np.unique(np.bincount(self._owners, self._codes * is_said, self._labels), return_inverse=True)
        parts = labels[self._parents], labels[self._lefts], labels[self._rights], self._bodies
        keys = np.asarray(sum(part * mixer for part, mixer in zip(parts, self._mixers, strict=True)))
        order = np.argsort(keys)
        firsts = np.flatnonzero(np.diff(keys[order], prepend=0))
        counts = np.add.reduceat(self._counts[order], firsts).astype(np.int64)
        parents, lefts, rights, bodies = (part[order[firsts]] for part in parts)
        is_phrasal = rights > 0
        length = self._restaurants(parents, counts) + _NEW_LABEL * len(names)
        for values in (lefts[is_phrasal], rights[is_phrasal], bodies[is_phrasal], bodies[~is_phrasal]):
            sizes = np.bincount(values)
            length += self._restaurants(np.zeros(np.count_nonzero(sizes), np.int64), sizes[sizes > 0])
        return length

    def _restaurants(self, contexts: Longs, counts: Longs) -> float:
        """Return the cost of telling how often each value recurs in its context, at the concentration that fits it."""
        kinds, totals = np.bincount(contexts), np.bincount(contexts, counts).astype(np.int64)
        kinds, totals = kinds[kinds > 0], totals[kinds > 0]
        estimate: Doubles = kinds.astype(np.float64)
        for _ in range(4):
            estimate = kinds / np.log1p(totals / estimate)
        concentration, factorials = np.maximum(estimate.round().astype(np.int64), 1), self._log_factorials
        rising = factorials[totals + concentration - 1] - factorials[concentration - 1]
        return float((rising - (kinds - 1) * np.log(concentration)).sum() - factorials[counts - 1].sum())
