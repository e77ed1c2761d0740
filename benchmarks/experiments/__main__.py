"""Print the paper's tables, ours beside theirs. Stop it at any time: the same command goes on where it was."""

import argparse
from pathlib import Path

import hrgkit
from benchmarks.experiments.lab import Lab
from benchmarks.experiments.plots import draw
from benchmarks.experiments.tables import TABLES


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.experiments", description=__doc__)
    parser.add_argument("train", type=Path, nargs="+")
    parser.add_argument("--dev", type=Path, required=True)
    parser.add_argument("--test", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, help="where grammars, models and results are kept")
    parser.add_argument("--tokens", type=int, default=300_000, help="the training budget of each model")
    parser.add_argument("--tables", nargs="+", choices=list(TABLES), default=list(TABLES))
    parser.add_argument("--plots", type=Path, help="a folder to draw the plots in; this needs matplotlib")
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    lab = Lab(given.train, given.dev, given.test, given.work, given.tokens, hrgkit.Workers(given.jobs))
    for name in given.tables:
        print(f"## Table {name}\n\n{TABLES[name](lab)}\n", flush=True)
    if given.plots:
        draw(lab, given.plots)


if __name__ == "__main__":
    main()
