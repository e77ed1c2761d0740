"""The search in plain Python, with no pruning: a chart of whole derivations, each scored from its finished graph."""

from functools import cache
from itertools import combinations, pairwise, product

from hrg.derivation import Derivation
from tests.oracles.parts import parts


def best_by_outside(grammar, length, total):
    """Of the derivations of `length` words that look the same from outside, return the one with the best `total`."""

    def built(rule, start, end):
        if not rule.nonterminals:
            return [Derivation(rule, (), start, end)] if end - start == 1 else []
        return [
            Derivation(rule, children, start, end)
            for splits in combinations(range(start + 1, end), len(rule.nonterminals) - 1)
            for children in product(*map(best, rule.nonterminals, pairwise((start, *splits, end))))
        ]

    def best(symbol, span):
        return of_label(symbol.label, *span)

    @cache
    def of_label(label, start, end):
        found = [each for rule in grammar.rules if rule.label == label for each in built(rule, start, end)]
        return list({parts(each).outside: each for each in sorted(found, key=total)}.values())

    return of_label(grammar.rules[0].label, 0, length)
