"""The HTML report of a learned grammar: one page that needs no other file.

The template escapes all text, and the page's script writes the data only as text.
"""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from itertools import accumulate
from typing import Any

from cxg.evaluation import GrammarMeasures
from cxg.grammar import Construction, Grammar, Kind, Level
from cxg.learning.passes import Run, stability_of
from cxg.learning.settings import Goal
from cxg.portraits import Portrait
from grammar_io.cxg.writer import domain_members

Network = Mapping[Construction, Sequence[Construction]]

PLOT_WIDTH, PLOT_HEIGHT = 280, 150


def render_report(
    grammar: Grammar,
    runs: Mapping[Level, Sequence[Run]],
    objective: Goal,
    evaluation: GrammarMeasures,
    portraits: Sequence[Portrait],
    parents: Network,
    families: Sequence[Sequence[str]],
) -> str:
    """Return the page. Its search finds a word by any other of its `families`."""
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    page, script = (files(__package__).joinpath(f"report.{end}").read_text(encoding="utf-8") for end in ("html", "js"))
    numbers = {each.construction: n for n, each in enumerate(portraits) if each.level is Level.FULL}
    entries = [
        _entry(each, [numbers[parent] for parent in parents[each.construction]] if each.level is Level.FULL else [])
        for each in portraits
    ]
    return environment.from_string(page).render(
        evaluation=evaluation,
        stability={level: stability_of(own, objective) for level, own in runs.items()},
        is_coded=objective is Goal.CODE,
        plots={level: _plot(own) for level, own in runs.items()},
        width=PLOT_WIDTH,
        height=PLOT_HEIGHT,
        data={"constructions": entries, "domains": list(domain_members(grammar).items()), "families": families},
        script=script,
    )


def _entry(portrait: Portrait, parents: list[int]) -> dict[str, Any]:
    construction = portrait.construction
    named = {
        kind: [each.value for each in construction.constraints() if each.kind is kind]
        for kind in (Kind.WORD, Kind.LEMMA, Kind.DOMAIN, Kind.TAG)
    }
    return {
        "slots": list(map(str, construction.slots)),
        "words": named[Kind.WORD] + named[Kind.LEMMA],
        "domains": named[Kind.DOMAIN],
        "tags": named[Kind.TAG],
        "tag": construction.tag,
        "level": portrait.level,
        "uses": portrait.uses,
        "rate": round(portrait.per_million),
        "fillers": portrait.fillers,
        "lines": portrait.lines,
        "parents": parents,
    }


def _plot(runs: Sequence[Run]) -> dict[str, Any]:
    """Scale each run's curve to the plot, with a mark where a later phase begins."""
    curves = [[value for curve in run.curves.values() for value in curve] for run in runs]
    values = [value for curve in curves for value in curve] or [0]
    low, high, turns = min(values), max(values), max(max(map(len, curves)) - 1, 1)
    lines = []
    for run, curve in zip(runs, curves, strict=True):
        points = [
            (round(PLOT_WIDTH * turn / turns, 1), round(PLOT_HEIGHT * (high - value) / (high - low or 1), 1))
            for turn, value in enumerate(curve)
        ]
        marks = [points[start] for start in accumulate(map(len, run.curves.values())) if start < len(points)]
        lines.append({"run": run, "points": " ".join(f"{x},{y}" for x, y in points), "marks": marks})
    return {"low": low, "high": high, "turns": turns, "lines": lines}
