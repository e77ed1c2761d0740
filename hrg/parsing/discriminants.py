"""The constraints that divide a sentence's readings: each holds in some of them, and not in others."""

from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from hrg.arrays import Ints, Longs, ints
from hrg.frameworks import VIEWS, GraphKind
from hrg.hypergraph import Span
from hrg.parsing.cky_kernel import NOTHING, START
from hrg.parsing.constraints import Constraint, Fact, character_spans, facts_of, written
from hrg.parsing.decoded import Decoded
from hrg.parsing.limits import CHOOSING, WIDER
from hrg.parsing.pipeline import Pipeline
from hrg.parsing.search import ARC
from hrg.parsing.subgraphs import FROM, ROLE, TO
from hrg.parsing.trees import HEAD, RIGHT
from hrg.text.tokens import Token
from hrg.views import view_role

_LEAST = 1e-5
"""In a pruned search, what the best reading lacks is left out if it is less probable."""
_EVEN = 0.01
"""If no discriminant divides the readings even so evenly, they are sought in a wider search."""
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


def discriminants(
    pipeline: Pipeline, tokens: tuple[Token, ...], constraints: Sequence[Constraint], kind: GraphKind | None
) -> list[Discriminant]:
    """Return those that are left under some constraints, the most even first, with the roles of a graph of `kind`.

    Raises as `Pipeline.constrained` does.
    """
    batch, best, _ = pipeline.constrained(tokens, constraints)
    settings = pipeline.tables.grammar.settings
    held, listed = facts_of(best.derivation, best.graph, tokens, settings), list[Discriminant]()
    for limits in (CHOOSING, WIDER) if settings.policy.prunes else (CHOOSING,):
        if any(_EVEN <= each.probability <= 1 - _EVEN for each in listed):
            break
        found, listed = pipeline.decoder.obeying(batch, best.score, limits), []
        for (label, spans), chance in _chances(found, kind) if found else ():
            holds = (label, places := character_spans(spans, tokens)) in held
            if 0 < chance < _CERTAIN and (chance >= _LEAST or holds or not settings.policy.prunes):
                listed.append(Discriminant(written(label, places), chance, label, places, holds))
    return sorted(listed, key=lambda each: (round(abs(each.probability - 0.5), 12), not each.holds, each.spans))


def _chances(found: Decoded, kind: GraphKind | None) -> Iterator[tuple[Fact, float]]:
    """Yield the probability of each predicate and role and, for a hand-written grammar, each phrase."""
    assert found.instances
    tables, forest, links = found.candidates.tables, found.shortlist.forest, found.search.links
    settings, instances = tables.grammar.settings, list(found.instances.numbers)

    def totals(owners: Ints | Longs, *columns: Ints | Longs) -> Iterator[tuple[list[int], float]]:
        """Add up the probability of the links that own each distinct row. A link counts once."""
        shape = [int(column.max(initial=0)) + 1 for column in columns]
        codes, places = np.unique(np.ravel_multi_index(columns, shape), return_inverse=True)
        places, owners = np.divmod(np.unique(places * len(links) + owners), len(links))
        rows = np.column_stack(np.unravel_index(codes, shape)).tolist()
        return zip(rows, np.bincount(places, found.marginals.chances[owners], len(codes)).tolist(), strict=True)

    predicates = found.instances.of_arcs.take(ints(links[:, ARC]))
    for [number], chance in totals(predicates.owners(), predicates.values):
        yield (instances[number][0], (instances[number][1:],)), chance

    view = VIEWS.get((settings.graph, kind))
    names = [settings.framework.role_name(role) and (view_role(role, view) if view else role) for role in tables.roles]
    owners, roles = found.roles()
    spans = ints([instance[1:] for instance in instances], 2)
    numbers = ints([names.index(name) for name in names])[roles[:, ROLE]]
    for (number, *ends), chance in totals(owners, numbers, *spans[roles[:, FROM]].T, *spans[roles[:, TO]].T):
        if name := names[number]:
            yield (name, ((ends[0], ends[1]), (ends[2], ends[3]))), chance

    if not settings.policy.prunes:
        steps = forest.steps[found.shortlist.arcs.steps[links[:, ARC]]]
        owners = np.flatnonzero((found.nodes(links[:, ARC]) >= 0) & (steps[:, RIGHT] != NOTHING))
        for (start, end), chance in totals(owners, *forest.items[steps[owners, HEAD], START:].T):
            yield ("", ((start, end),)), chance
