"""A plain CKY over the rules as written: the oracle of the kernel, and the benchmark's baseline."""

import math
from collections import defaultdict

from hrg.grammar import Nonterminal


def best_score(rules, texts, is_start):
    """Return the log-probability of the best derivation of a list of words."""
    totals = defaultdict(float)
    for rule in rules:
        totals[rule.label] += rule.weight
    sides = [(r.label, [s.label if isinstance(s, Nonterminal) else s.text for s in r.symbols], r.weight) for r in rules]
    chart = defaultdict(dict, {(at, at + 1): {text: 0.0} for at, text in enumerate(texts)})

    def covering(side, start, end):
        if len(side) == 1:
            return chart[start, end].get(side[0], -math.inf)
        splits = (at for at in range(start + 1, end) if side[0] in chart[start, at])
        return max((chart[start, at][side[0]] + covering(side[1:], at, end) for at in splits), default=-math.inf)

    for size in range(1, len(texts) + 1):
        for start in range(len(texts) - size + 1):
            cell, changed = chart[start, start + size], True
            while changed:
                changed = False
                for label, side, weight in sides:
                    score = covering(side, start, start + size) + math.log(weight / totals[label])
                    if score > cell.get(label, -math.inf) + 1e-12:
                        cell[label], changed = score, True
    whole = chart[0, len(texts)].items()
    return max((score for label, score in whole if not isinstance(label, str) and is_start(label)), default=-math.inf)
