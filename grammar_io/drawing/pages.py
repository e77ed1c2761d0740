"""HTML pages that need no other file. The templates escape all text; only our own SVG goes in as it is."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from grammar_io.drawing.comparison import Difference, Outline, differences
from grammar_io.drawing.readings import Section, drawn
from grammar_io.graphs import svg

MOST_DRAWN = 1000
MOST_LISTED = 150_000
"""Rules on a page: the heaviest."""
MOST_PARSES = 25


class Card(NamedTuple):
    """A rule on the page of a grammar."""

    text: str
    place: str
    probability: float
    figure: str
    """DOT."""
    problems: Sequence[str] = ()


class _Sentence(NamedTuple):
    ranked: list[tuple[Outline, Difference]]
    """Of all its readings."""
    sections: Sequence[Section]
    """Those that are drawn."""


@cache
def _templates() -> Any:
    svg.check_installed()
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader("grammar_io", "drawing")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)


def render(template: str, **values: object) -> str:
    """Fill one of this package's templates."""
    return str(_templates().get_template(template).render(**values))


def _sentence(outlines: Sequence[Outline], sections: Sequence[Section]) -> _Sentence:
    return _Sentence(list(zip(outlines, differences(outlines), strict=True)), sections)


def rules_page(title: str, summary: Mapping[str, int], cards: Iterable[Card], others: Sequence[str]) -> str:
    """`others` are the rules that are listed but not drawn."""
    pictures = [(card, drawn(card.figure)) for card in cards]
    return render("rules.html", title=title, summary=summary, cards=pictures, others=others)


def parses_page(sections: Sequence[Section], total: int) -> str:
    """Each sentence's sections stand together, in the order of their ranks."""
    groups: list[list[Section]] = []
    for section in sections:
        if section.rank == 1:
            groups.append([])
        groups[-1].append(section)
    sentences = [_sentence([each.outline for each in group if each.outline], group) for group in groups]
    return render("parses.html", title="Parses", sentences=sentences, shown=len(sections), total=total)


def reading_view(outlines: Sequence[Outline], section: Section) -> str:
    """Return a part of a page: the index of a sentence's readings, and one of them."""
    return render("sentence.html", sentence=_sentence(outlines, [section]))
