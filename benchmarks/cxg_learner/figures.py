"""Figures 2 and 3 of Dunn (2018), for five languages."""

from pathlib import Path

from benchmarks.cxg_learner.tables import header, row
from benchmarks.plotting import plot
from cxg.grammar import Level
from hrgkit import cxg
from hrgkit.runtime.parallel import Workers

LANGUAGES = {"en": "English", "es": "Spanish", "fr": "French", "de": "German", "it": "Italian"}
COLOURS = {Level.LEXICAL: "#e69f00", Level.SYNTACTIC: "#56b4e9", Level.FULL: "#0072b2"}


def figures(ud: Path, images: Path = Path("docs/images"), jobs: int = 1) -> None:
    """Redraw Figures 2 and 3 from the CoNLL-U folders en, es, fr, de and it under UD."""
    learned = {name: cxg.learn(ud / code, workers=Workers(jobs)) for code, name in LANGUAGES.items()}
    compression = {
        name: {level: described.compression for level, described in each.evaluation.levels.items()}
        for name, each in learned.items()
    }
    stability = {name: each.stability for name, each in learned.items()}
    baseline = [each.evaluation.tag_bigrams.compression for each in learned.values()]
    _draw(images / "cxg-compression.svg", "Compression of held-out text", compression, baseline)
    _draw(images / "cxg-stability.svg", "Stability over folds and restarts", stability)

    header("Corpus", "Words", "Sentences", *(f"{level} constructions" for level in Level))
    for name, each in learned.items():
        corpus = each.segments.corpus
        row(name, corpus.size, len(corpus.starts) - 1, *(len(each.grammar.at(level)) for level in Level))
    header("Compression", *Level, "all tag bigrams")
    for (name, values), bigrams in zip(compression.items(), baseline, strict=True):
        row(name, *(values.get(level, 0.0) for level in Level), bigrams)
    header("Stability", *Level)
    for name, values in stability.items():
        row(name, *values.values())


def _draw(path: Path, title: str, values: dict[str, dict[Level, float]], baseline: list[float] | None = None) -> None:
    with plot(path, title=title, ylim=(0, 1.05)) as axes:
        places = range(len(values))
        for shift, level in enumerate(Level, -1):
            heights = [each.get(level, 0) for each in values.values()]
            bars = axes.bar([x + 0.27 * shift for x in places], heights, 0.27, color=COLOURS[level], label=level)
            axes.bar_label(bars, fmt="%.2f", fontsize=8)
        if baseline:
            left, right = ([x + shift for x in places] for shift in (-0.43, 0.43))
            axes.hlines(baseline, left, right, "black", "dashed", label="all tag bigrams", linewidth=1)
        axes.set_xticks(places, list(values))
