"""What else could have stood at each step of a sentence's derivation."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import attrs

from hrg.derivation import Derivation
from hrg.forest.packed import Arc, Forest, Use
from hrg.forest.semirings import BEST, SCALE, inside
from hrg.grammar import Label, Rule


class OtherStep(NamedTuple):
    use: Use
    score: float
    """Of the step alone."""
    margin: float
    """The best score of the phrase with this step, less its best with the chosen one."""


class StepAlternatives(NamedTuple):
    score: float
    """Of the chosen step: its production, label and rule together."""
    rivals: list[OtherStep]
    """Best first."""


class Alternatives:
    def __init__(self, forest: Forest, shown: Callable[[Rule], Rule] | None = None) -> None:
        """`shown` gives each rule as the derivations have it, if they are a view of the forest's."""
        self._shown = shown
        self._insides = inside(forest, BEST)
        self._arcs: dict[tuple[Label, int, int], list[Arc]] = defaultdict(list)
        """By label and span, which several items share in the forest of a search with role scores."""
        for arc in (arc for arcs in forest.arcs for arc in arcs):
            if arc.use:
                self._arcs[arc.use.rule.label, *arc.use.span].append(arc)

    def at(self, step: Derivation) -> StepAlternatives:
        """A step that the forest lacks, such as a fallback, keeps its own score and has no rivals."""
        best: dict[Use, OtherStep] = {}
        for arc in self._arcs.get((step.rule.label, step.start, step.end), ()):
            total = (BEST.weight(arc) + sum([self._insides[tail] for tail in arc.tails])) / SCALE
            if arc.use and (arc.use not in best or total > best[arc.use].margin):
                best[arc.use] = OtherStep(arc.use, arc.score, total)
        entrants = list(best.values())
        if self._shown:
            entrants = [each._replace(use=attrs.evolve(each.use, rule=self._shown(each.use.rule))) for each in entrants]
        entrants.sort(key=lambda each: -each.margin)
        parts = tuple([(child.start, child.end) for child in step.children])
        own = [each for each in entrants if each.use.rule == step.rule]
        if not own:
            return StepAlternatives(step.score, [])
        chosen = max(own, key=lambda each: (each.use.parts == parts, each.use.parts[-1:] == parts[-1:]))
        others = [each._replace(margin=each.margin - chosen.margin) for each in entrants if each is not chosen]
        return StepAlternatives(chosen.score, others)
