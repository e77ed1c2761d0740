"""Individual constraints, shared variables and shared labels: facts about two predicates that a path connects.

A *pattern* is a kind of fact with a path of roles that the treebank showed it on. Wherever a pattern fits, a linear
model over named features says whether its fact holds.
"""

import math
from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

import attrs

from grammar_io.delphin.additions import FREE, LABEL, SAME, Fact, Place
from hrg.frameworks.semi import INTRINSIC
from hrg.memo import memoized
from scorers.completion.context import RELATIONS, SIDES, Context, LinkStep

LONGEST_PATH = 4
_RIGHT = "right "


class FactPattern(NamedTuple):
    """A path of roles from a predicate of one word class, and a fact that may hold between its two ends."""

    word_class: str
    path: tuple[str, ...]
    relation: str
    left_role: str
    right_role: str

    @property
    def family(self) -> str:
        """The facts that share one set of weights."""
        return f"{self.relation} {LABEL}" if self.left_role == LABEL else self.relation

    @property
    def way(self) -> str:
        """The path with the roles at its ends, as every feature of the path names it."""
        return f"{self.left_role} {' '.join(self.path)} {self.right_role}"


PlainFact = tuple[str, tuple[int, str], tuple[int, str]]
"""Equal to a `Fact`, and much faster to make."""
CandidateFact = tuple[PlainFact, FactPattern, tuple[LinkStep, ...]]
"""A fact that a pattern proposes, with the links along which the pattern matched."""


def shortest_path(context: Context, start: int, end: int) -> tuple[str, ...] | None:
    """Return the steps from one node to another, unless it takes too many. Of equals, the first by name."""
    paths: dict[int, tuple[str, ...]] = {start: ()}
    frontier = [start]
    for _ in range(LONGEST_PATH):
        if end in paths:
            break
        reached = sorted(((*paths[node], name), other) for node in frontier for name, _, other in context.steps[node])
        frontier = [node for path, node in reached if paths.setdefault(node, path) is path]
    return paths.get(end)


def features(context: Context, candidate: CandidateFact) -> list[str]:
    """Return a candidate's features: those of its path, of where its two ends meet, and of each end."""
    _, (left, _), (right, _) = candidate[0]
    return [
        *_path_features(context, candidate),
        *context.relate(left, right),
        *context.describe(left),
        *[_RIGHT + name for name in context.describe(right)],
    ]


def _path_features(context: Context, candidate: CandidateFact) -> list[str]:
    (_, (left, _), (right, _)), pattern, steps = candidate
    way, (side, _, label, _, _) = pattern.way, context.meeting(left, right)
    return [
        f"path {way}",
        f"posts {way} {' '.join([post for _, post, _ in steps])}",
        f"classes {way} {pattern.word_class} {' '.join([context.classes[node] for _, _, node in steps])}",
        f"left name {way} {context.names[left]}",
        *[f"step {way} {place} {context.names[node]}" for place, (_, _, node) in enumerate(steps)],
        f"path {way} meeting {side} {label}",
        f"path {way} roles {pattern.word_class} {context.roles(left)}",
    ]


class _PatternTrie(NamedTuple):
    """The patterns whose path ends here, and by the next step those whose path goes on."""

    patterns: list[FactPattern]
    longer: "dict[str, _PatternTrie]"


@attrs.frozen(slots=False)
class Relations:
    """The patterns, and for each family of facts the weights of its features."""

    patterns: tuple[FactPattern, ...]
    weights: Mapping[str, Mapping[str, float]]

    @cached_property
    def _tries(self) -> dict[str, _PatternTrie]:
        """By word class."""
        root = _PatternTrie([], {})
        for pattern in self.patterns:
            trie = root
            for name in (pattern.word_class, *pattern.path):
                trie = trie.longer.setdefault(name, _PatternTrie([], {}))
            trie.patterns.append(pattern)
        return root.longer

    @cached_property
    def _by_pattern(self) -> "dict[FactPattern, tuple[_Weights, float]]":
        """The weights of each pattern's family, and the most that the features of its path can add."""
        families = {name: _Weights(self.weights.get(name, {})) for name in {each.family for each in self.patterns}}
        return {each: (own := families[each.family], own.path_bound(each.way)) for each in self.patterns}

    @cached_property
    def _end_features(self) -> frozenset[str]:
        """All that have a weight, as `Context.describe` names them. Most features of a predicate have none."""
        return frozenset([name.removeprefix(_RIGHT) for own in self.weights.values() for name in own])

    def candidates(self, context: Context, unexpressed: Collection[Place]) -> Iterator[CandidateFact]:
        """Yield each fact that a pattern proposes, once, with its shortest path."""
        for node, kind in context.classes.items():
            if kind not in self._tries:
                continue
            seen: set[PlainFact] = set()
            ways: list[tuple[_PatternTrie, tuple[int, ...], tuple[LinkStep, ...]]] = [(self._tries[kind], (node,), ())]
            for (patterns, longer), visited, steps in ways:
                for pattern in patterns:
                    fact = pattern.relation, (node, pattern.left_role), (visited[-1], pattern.right_role)
                    if fact not in seen and _is_possible(context, unexpressed, fact):
                        seen.add(fact)
                        yield fact, pattern, steps
                for step in context.steps[visited[-1]] if longer else ():
                    if step[0] in longer and step[2] not in visited:
                        ways.append((longer[step[0]], (*visited, step[2]), (*steps, step)))

    def facts(self, context: Context, unexpressed: Collection[Place]) -> list[Fact]:
        """Return the candidates whose `features` weigh more than 0.

        Few do. So the features of its ends, which many candidates share, are weighed first, and the others only while
        an upper bound on them could still raise the total above 0.
        """
        describe = cache(lambda node: self._end_features.intersection(context.describe(node)))
        weigh = cache(lambda weights, node: weights.total(describe(node)))
        found = []
        for candidate in self.candidates(context, unexpressed):
            (relation, (left, left_role), (right, right_role)), pattern, _ = candidate
            weights, path_bound = self._by_pattern[pattern]
            score = weights.intercept + weigh(weights, left) + weigh(weights.right, right)
            side, _, label, _, _ = context.meeting(left, right)
            if score + path_bound + weights.meeting_bound(side, label) > 0:
                score += weights.total(context.relate(left, right))
                if score + path_bound > 0 and score + weights.total(_path_features(context, candidate)) > 0:
                    found.append(Fact(relation, Place(left, left_role), Place(right, right_role)))
        return found


class _Weights:
    """The weights of one family's features. The empty name has the intercept."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights, self.intercept = weights, weights.get("", 0.0)
        self._positive = [(f"{name} ", weight) for name, weight in weights.items() if weight > 0]
        self._relational = [pair for pair in self._positive if pair[0].startswith(RELATIONS)]
        self.meeting_bound = memoized(self._meeting_bound, 1 << 12)

    @cached_property
    def right(self) -> "_Weights":
        """The weights of the right end's features, by the names that `Context.describe` gives them."""
        return _Weights({name.removeprefix(_RIGHT): w for name, w in self._weights.items() if name.startswith(_RIGHT)})

    def total(self, names: Collection[str]) -> float:
        """Count a feature once, however often it is named. `fsum` gives the same total in any order."""
        return math.fsum(map(self._weights.__getitem__, self._weights.keys() & names))

    def path_bound(self, way: str) -> float:
        """Return the most that a path's features can add. Of those that differ only at the end, it has just one."""
        best: dict[str, float] = {}
        for name, weight in self._positive:
            kind, found, rest = name.partition(f" {way} ")
            if found:
                kind += rest.partition(" ")[0] if kind in ("path", "step") else ""
                best[kind] = max(best.get(kind, 0.0), weight)
        return sum(best.values())

    def _meeting_bound(self, side: str, label: str) -> float:
        """Return the most that `Context.relate` can add, where two predicates meet so."""
        others = [f" {other} {label} " for other in SIDES if other != side]
        phrase = f" {label} "
        own = [pair for pair in self._relational if phrase in pair[0]]
        return sum([weight for name, weight in own if not any(other in name for other in others)])


def _is_possible(context: Context, unexpressed: Collection[Place], fact: PlainFact) -> bool:
    relation, left, right = fact
    if left[1] == LABEL:
        return context.scopes.may_join(left[0], right[0])
    if relation == SAME:
        return left != right and left in unexpressed and right in unexpressed
    is_variable = right[1] == INTRINSIC or right[1].startswith(FREE) or right in unexpressed
    return is_variable and left[0] not in context.scopes.binds and right[0] not in context.scopes.binds
