"""The constraints that divide a sentence's readings: each holds in some of them, and not in others."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import attrs
import numpy as np

from hrg.frameworks import VIEWS, GraphKind
from hrg.hypergraph import Span
from hrg.parsing.cky_kernel import START
from hrg.parsing.constraints import Fact, character_spans, written
from hrg.parsing.decoded import Decoded
from hrg.parsing.search import ARC
from hrg.parsing.trees import HEAD, RIGHT
from hrg.views import view_role

_LEAST = 1e-5
"""In a pruned search, what the best reading lacks is left out if it is less probable."""
_CERTAIN = 1 - 1e-12


@attrs.frozen
class Discriminant:
    """A constraint that some readings meet and others do not. It unpacks as `constraint, probability`."""

    constraint: str
    probability: float
    """Of the readings that meet it, among those that remain."""
    label: str
    """Its predicate or role. A phrase has none."""
    spans: tuple[Span, ...]
    """Its span of characters, or those of a role's two ends."""
    holds: bool
    """Whether the best reading meets it."""

    def __str__(self) -> str:
        return self.constraint

    def __iter__(self) -> Iterator[str | float]:
        return iter((self.constraint, self.probability))


def discriminants(found: Decoded, held: Collection[Fact], kind: GraphKind | None) -> list[Discriminant]:
    """Return those of a search, the most even first. `held` are the best reading's facts; `kind` names roles."""
    tokens, prunes = found.shortlist.tokens, found.candidates.tables.grammar.settings.policy.prunes
    chances: dict[Fact, float] = defaultdict(float)
    for facts, chance in zip(_facts(found, kind), found.marginals.chances.tolist(), strict=True):
        for fact in facts:
            chances[fact] += chance
    listed = []
    for (label, spans), chance in chances.items():
        holds = (label, places := character_spans(spans, tokens)) in held
        if 0 < chance < _CERTAIN and (chance >= _LEAST or holds or not prunes):
            listed.append(Discriminant(written(label, places), chance, label, places, holds))
    return sorted(listed, key=lambda each: (round(abs(each.probability - 0.5), 12), not each.holds, each.spans))


def _facts(found: Decoded, kind: GraphKind | None) -> Iterator[set[Fact]]:
    """Yield what each link adds to a reading, on spans of tokens: under a hand-written grammar, its phrase too."""
    assert found.instances
    tables, forest = found.candidates.tables, found.shortlist.forest
    settings, named = tables.grammar.settings, list(found.instances.numbers)
    view = VIEWS.get((settings.graph, kind))
    names = [
        (view_role(role, view) if view else role) if settings.framework.role_name(role) else None
        for role in tables.roles
    ]
    offsets, numbers = (array.tolist() for array in found.instances.of_arcs)
    arcs = found.search.links[:, ARC]
    items = forest.steps[found.shortlist.arcs.steps[arcs]]
    is_phrase = (found.nodes(arcs) >= 0) & (items[:, RIGHT] > 0) & (not settings.policy.prunes)
    spans = np.where(is_phrase[:, None], forest.items[items[:, HEAD], START:], 0).tolist()
    for arc, (start, end), roles in zip(arcs.tolist(), spans, found.roles(range(len(arcs))), strict=True):
        facts: set[Fact] = {(named[n][0], (named[n][1:],)) for n in numbers[offsets[arc] : offsets[arc + 1]]}
        facts.update(
            (name, (named[source][1:], named[target][1:])) for role, source, target in roles if (name := names[role])
        )
        yield facts | {("", ((start, end),))} if end else facts
