"""The results that read better as pictures."""

from pathlib import Path

from benchmarks.experiments.lab import Lab, Setup
from benchmarks.experiments.tables import COARSE, DESCRIBED, FUZZY, LEXICALIZED, NONE, RANKS, by_rank
from benchmarks.plotting import plot


def draw(lab: Lab, images: Path) -> None:
    images.mkdir(parents=True, exist_ok=True)
    with plot(images / "rules-by-rank.svg", title="Phrasal rules by rank", yscale="log") as axes:
        for setup in (COARSE, LEXICALIZED, Setup("eds", NONE), FUZZY[0]):
            axes.plot(RANKS, by_rank(lab, setup), marker="o", label=setup.name)
    titles = {"xlabel": "Description length, thousands of nats", "ylabel": "EDM on gold trees"}
    with plot(images / "mdl-and-edm.svg", title="Description length and accuracy", **titles) as axes:
        for setup, marker in zip(DESCRIBED, "osD^vP", strict=True):
            point = lab.description(setup)["mdl"] / 1000, lab.on_gold_trees(setup)["edm"]
            axes.scatter(*point, marker=marker, label=setup.name)
