"""The paper's tables in Markdown. The paper's figures stand in parentheses beside ours."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Any

from benchmarks.experiments.example import derivation
from benchmarks.experiments.lab import Lab, Setup
from hrgkit import Recipe

FINE, NONE = Recipe(labels="fine"), Recipe(labels="none")
COARSE, LEXICALIZED, PRUNED = Setup(), Setup(recipe=Recipe(style="lexicalized")), Setup(prune="mdl")
FUZZY = [Setup(recipe=Recipe(labels="none", trees="fuzzy", seed=seed)) for seed in (1, 2, 3)]
DESCRIBED = [Setup("eds", FINE), COARSE, PRUNED, Setup("eds", NONE), LEXICALIZED, FUZZY[0]]
RANKS = ["Rank 1", "2", "3", "4", "5+"]
_EDM = {"name": "EDM-P", "argument": "EDM-A", "edm": "EDM"}
_RULES = {
    Setup("eds", FINE): (49689, 9616, 2739, 1059, 508),
    COARSE: (14234, 3424, 1486, 732, 418),
    Setup("eds", NONE): (1476, 488, 280, 248, 251),
    Setup("dmrs", FINE): (50668, 11428, 3576, 1237, 669),
    Setup("dmrs"): (15745, 4418, 1929, 873, 557),
    Setup("dmrs", NONE): (2688, 896, 465, 299, 297),
    FUZZY[0]: (12710, 7591, 7963, 6578, 8998),
    FUZZY[1]: (13606, 7355, 7228, 6090, 9112),
    FUZZY[2]: (12278, 8228, 8462, 7039, 9946),
    LEXICALIZED: (11653, 5938, 2358, 396, 11),
}
_DEV = {
    Setup("eds", FINE): (92.70, 87.77, 90.23),
    COARSE: (93.48, 87.88, 90.67),
    Setup("dmrs", FINE): (92.52, 86.47, 89.46),
    Setup("dmrs"): (93.60, 86.62, 90.07),
    LEXICALIZED: (92.14, 81.05, 86.63),
}


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---", *["--:"] * (len(header) - 1)], *rows])


def _beside(name: str, scores: Any, keys: Iterable[str], paper: Sequence[float]) -> list[str]:
    return [name, *(f"{scores[key]:.2f} ({theirs:.2f})" for key, theirs in zip(keys, paper, strict=True))]


def by_rank(lab: Lab, setup: Setup) -> list[int]:
    counts = [0] * 6
    for rank, row in lab.size(setup)["by_rank"].items():
        counts[min(int(rank), 5)] += row["rules"]
    return counts[1:]


def _sizes(lab: Lab, setups: Iterable[Setup]) -> str:
    rows = []
    for setup in setups:
        cells = (f"{ours:,} ({theirs:,})" for ours, theirs in zip(by_rank(lab, setup), _RULES[setup], strict=True))
        rows.append([setup.name, *cells])
    return _table(["Phrasal rules", *RANKS], rows)


def _accuracy(lab: Lab, setups: Iterable[Setup]) -> str:
    return _table(["Grammar", *_EDM.values()], [_beside(s.name, lab.trained(s), _EDM, _DEV[s]) for s in setups])


def _syntax(lab: Lab) -> str:
    keys = ["brackets", "preterminals", "condensed_brackets", "condensed_preterminals"]
    paper = {Setup("eds", FINE): (91.00, 94.40, 87.09, 92.98), COARSE: (91.01, 98.30, 87.93, 95.98)}
    rows = [_beside(setup.name, lab.trained(setup), keys, theirs) for setup, theirs in paper.items()]
    return _table(["Grammar", *(key.replace("_", " ") for key in keys)], rows)


def _scorers(lab: Lab) -> str:
    paper = {"count": (90.12, 81.96, 86.03), "embedding": (93.41, 84.84, 89.11), "structured": _DEV[COARSE]}
    rows = [_beside(name, lab.trained(COARSE, name), _EDM, theirs) for name, theirs in paper.items()]
    rows.append(_beside("structured, BiLSTM, max-margin", lab.trained(COARSE, as_paper=True), _EDM, _DEV[COARSE]))
    return _table(["Scorer", *_EDM.values()], rows)


def _test(lab: Lab) -> str:
    paper = {COARSE: (93.15, 87.59, 90.35), Setup("dmrs"): (93.11, 86.01, 89.51)}
    return _table(
        ["Grammar", *_EDM.values()], [_beside(s.name, lab.trained(s, test=True), _EDM, p) for s, p in paper.items()]
    )


def _example(_lab: Lab) -> str:
    return "\n\n".join(f"```\n# {style}\n{derivation(style)}```" for style in ("construction", "lexicalized"))


def _description(lab: Lab) -> str:
    rows, points = [], []
    for setup in DESCRIBED:
        costs, edm = lab.description(setup), lab.on_gold_trees(setup)["edm"]
        nats = (f"{costs[key] / 1000:,.0f}" for key in ("grammar_cost", "treebank_cost", "mdl"))
        rows.append([setup.name, f"{lab.size(setup)['phrasal']:,}", *nats, f"{costs['compression']:.3f}", f"{edm:.2f}"])
        points.append((costs["mdl"], edm))
    agreeing = [(one[0] < other[0]) == (one[1] > other[1]) for one, other in combinations(points, 2)]
    header = ["Grammar", "Phrasal rules", "Grammar, knats", "Treebank", "MDL", "Compression", "EDM on gold trees"]
    return f"{_table(header, rows)}\n\nMDL agrees with EDM in {sum(agreeing)} of {len(agreeing)} pairs."


def _learned(lab: Lab) -> str:
    rows = []
    for setup in (COARSE, Setup(recipe=Recipe(trees="learned")), FUZZY[0]):
        figures = (lab.description(setup)["compression"] * 100, lab.by_counts(setup)["edm"], lab.trained(setup)["edm"])
        rows.append(
            [setup.name, *(f"{count:,}" for count in by_rank(lab, setup)), *(f"{each:.2f}" for each in figures)]
        )
    return _table(["Phrasal rules", *RANKS, "Compression, %", "EDM by counts", "With a model"], rows)


TABLES: dict[str, Callable[[Lab], str]] = {
    "3": lambda lab: _sizes(lab, list(_RULES)[:6]),
    "4": lambda lab: _sizes(lab, [Setup("eds", NONE), *FUZZY]),
    "5": _syntax,
    "6": _scorers,
    "7": lambda lab: _accuracy(lab, list(_DEV)[:4]),
    "8": _test,
    "9": _example,
    "10": lambda lab: _accuracy(lab, [COARSE, LEXICALIZED]),
    "11": lambda lab: _sizes(lab, [COARSE, LEXICALIZED]),
    "mdl": _description,
    "learned": _learned,
}
