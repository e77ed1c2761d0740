"""Drawing derivations at random, by weight."""

import math
from bisect import bisect
from collections import defaultdict
from random import Random

import numpy as np

from hrg.derivation import Derivation
from hrg.diagnosis.checks import smallest_sizes
from hrg.errors import GrammarError, LimitError
from hrg.features import without_features
from hrg.forest.packed import Budget
from hrg.generation import realization
from hrg.grammar import Grammar, Label, Rule, Template
from hrg.traversal import pop_last

SIZE = 100
"""Rules in one derivation, unless the caller gives another bound."""
_MOST_ROUNDS = 5000


class Sampler:
    """A derivation that outgrows the bound is drawn afresh, so those within it keep their proportions."""

    def __init__(self, grammar: Grammar, size: int = SIZE) -> None:
        grammar = without_features(grammar)
        rules = [rule for rule in grammar.rules if rule.weight > 0]
        scores = [score for score in grammar.log_probabilities if score > -math.inf]
        weights = _unifying_weights(rules, scores) if grammar.written else [rule.weight for rule in rules]
        self._size, self._smallest = size, smallest_sizes(rules)
        self._rules: dict[Label | None, list[tuple[Rule, float]]] = defaultdict(list)
        """Those of any start symbol are under `None` too."""
        self._sums: dict[Label | None, list[float]] = defaultdict(list)
        for rule, score, weight in zip(rules, scores, weights, strict=True):
            for label in (rule.label, None) if grammar.settings.is_start(rule.label) else (rule.label,):
                self._rules[label].append((rule, score))
                self._sums[label].append(weight + sum(self._sums[label][-1:]))
        sizes = [least for label, least in self._smallest.items() if grammar.settings.is_start(label)]
        if not sizes:
            raise GrammarError("this grammar derives nothing: checking it says why")
        if min(sizes) > size:
            raise LimitError(
                f"the smallest derivation has {min(sizes):,} rules, which is past the size limit of {size}"
            )

    def draw(self, random: Random, budget: Budget) -> Derivation:
        while not (chosen := self._attempt(random, budget)):
            pass
        done: list[Derivation] = []
        for rule, score in reversed(chosen):
            if rule.symbols and isinstance(template := rule.symbols[0], Template):
                rule = realization.for_text(rule, realization.example(template, random))
            done.append(Derivation(rule, pop_last(done, len(rule.nonterminals))[::-1], score=score))
        return done[0]

    def _attempt(self, random: Random, budget: Budget) -> list[tuple[Rule, float]]:
        """Return the rules in preorder, or none as soon as the derivation cannot end within the bound."""
        chosen = []
        pending: list[tuple[Label | None, int]] = [(None, 0)]
        least = 0
        while pending:
            budget.spend(1)
            label, reserved = pending.pop()
            sums = self._sums[label]
            rule, score = self._rules[label][bisect(sums, random.random() * sums[-1], hi=len(sums) - 1)]
            children = [(child.label, self._smallest.get(child.label, self._size)) for child in rule.nonterminals]
            least += 1 + sum([size for _, size in children]) - reserved
            if least > self._size:
                return []
            chosen.append((rule, score))
            pending += reversed(children)
        return chosen


def _unifying_weights(rules: list[Rule], scores: list[float]) -> list[float]:
    """Weigh each plain rule by the chance that the features below it unify, a least fixed point.

    Drawing by these is drawing from the author's rules until all features unify, without the draws that fail.
    """
    numbers = {label: number for number, label in enumerate(dict.fromkeys(rule.label for rule in rules))}
    heads = np.array([numbers[rule.label] for rule in rules], np.intp)
    uses = [(place, numbers.get(child.label, -1)) for place, rule in enumerate(rules) for child in rule.nonterminals]
    users, children = np.array(uses, np.intp).reshape(-1, 2).T
    chances, own = np.zeros(len(numbers) + 1), np.exp(scores)
    for _ in range(_MOST_ROUNDS):
        weights = own.copy()
        np.multiply.at(weights, users, chances[children])
        before, chances = chances, np.bincount(heads, weights, len(chances)).astype(np.float64)
        if np.allclose(before, chances, rtol=1e-9, atol=0):
            break
    return list(weights.tolist())
