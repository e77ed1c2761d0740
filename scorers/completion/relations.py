"""Individual constraints, shared variables and shared labels: facts about two predicates that a path connects.

A *pattern* is a kind of fact with a path of roles that the treebank showed it on. Wherever a pattern fits, a linear
model over named features says whether its fact holds.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import attrs

from grammar_io.delphin.additions import FREE, LABEL, SAME, Fact, Place
from hrg.frameworks.semi import INTRINSIC
from scorers.completion.context import Context, Step

LONGEST_PATH = 4


class Pattern(NamedTuple):
    """A way from a predicate of one class to another, and a fact that may hold between their variables."""

    word_class: str
    path: tuple[str, ...]
    relation: str
    left_role: str
    right_role: str

    @property
    def family(self) -> str:
        """The facts that share one set of weights."""
        return f"{self.relation} {LABEL}" if self.left_role == LABEL else self.relation


class Candidate(NamedTuple):
    """A pattern where it fits."""

    fact: Fact
    pattern: Pattern
    steps: tuple[Step, ...]


def shortest_path(context: Context, start: int, end: int) -> tuple[str, ...] | None:
    """Return the steps from one node to another, unless it takes too many. Of equals, the first by name."""
    paths: dict[int, tuple[str, ...]] = {start: ()}
    frontier = [start]
    for _ in range(LONGEST_PATH):
        if end in paths:
            break
        reached = sorted(((*paths[node], step.name), step.node) for node in frontier for step in context.steps[node])
        frontier = [node for path, node in reached if paths.setdefault(node, path) is path]
    return paths.get(end)


def features(context: Context, candidate: Candidate) -> list[str]:
    """Return the names that describe a candidate."""
    (_, left, right), pattern, steps = candidate
    way = f"{left.role} {' '.join(pattern.path)} {right.role}"
    classes = " ".join(context.classes[step.node] for step in steps)
    relation = context.relate(left.node, right.node)
    own = context.describe(left.node)
    return [
        f"path {way}",
        f"posts {way} {' '.join(step.post for step in steps)}",
        f"classes {way} {pattern.word_class} {classes}",
        f"left name {way} {context.names[left.node]}",
        *(f"step {way} {place} {context.names[step.node]}" for place, step in enumerate(steps)),
        *(f"path {way} {feature}" for feature in relation[:1] + own[3:4]),
        *relation,
        *own,
        *(f"right {feature}" for feature in context.describe(right.node)),
    ]


@attrs.frozen(slots=False)
class Relations:
    """The patterns, and for each family of facts the weights of its features."""

    patterns: tuple[Pattern, ...]
    weights: Mapping[str, Mapping[str, float]]

    @cached_property
    def _by_path(self) -> dict[tuple[str, ...], list[Pattern]]:
        """By class and path. Every beginning of a path is a key."""
        index: dict[tuple[str, ...], list[Pattern]] = defaultdict(list)
        for pattern in self.patterns:
            for length in range(len(pattern.path)):
                index.setdefault((pattern.word_class, *pattern.path[:length]), [])
            index[pattern.word_class, *pattern.path].append(pattern)
        return dict(index)

    def candidates(self, context: Context, unexpressed: Collection[Place]) -> Iterator[Candidate]:
        """Yield each fact that a pattern proposes, once, with its shortest path."""
        for node, kind in context.classes.items():
            seen: set[Fact] = set()
            ways: list[tuple[tuple[str, ...], tuple[Step, ...]]] = [((kind,), ())] if (kind,) in self._by_path else []
            for key, steps in ways:
                end = steps[-1].node if steps else node
                for pattern in self._by_path[key]:
                    fact = Fact(pattern.relation, Place(node, pattern.left_role), Place(end, pattern.right_role))
                    if fact not in seen and _is_possible(context, unexpressed, fact):
                        seen.add(fact)
                        yield Candidate(fact, pattern, steps)
                for step in sorted(context.steps[end]):
                    longer = (*key, step.name)
                    if longer in self._by_path and step.node != node and all(step.node != s.node for s in steps):
                        ways.append((longer, (*steps, step)))

    def facts(self, context: Context, unexpressed: Collection[Place]) -> list[Fact]:
        """Return the candidates that are more likely true than false."""
        return [
            candidate.fact
            for candidate in self.candidates(context, unexpressed)
            if _score(self.weights.get(candidate.pattern.family, {}), features(context, candidate)) > 0
        ]


def _score(weights: Mapping[str, float], names: Iterable[str]) -> float:
    return weights.get("", 0.0) + sum([weights.get(name, 0.0) for name in dict.fromkeys(names)])


def _is_possible(context: Context, unexpressed: Collection[Place], fact: Fact) -> bool:
    relation, left, right = fact
    if left.role == LABEL:
        return context.scopes.may_join(left.node, right.node)
    if relation == SAME:
        return left != right and left in unexpressed and right in unexpressed
    is_variable = right.role == INTRINSIC or right.role.startswith(FREE) or right in unexpressed
    return is_variable and left.node not in context.scopes.binds and right.node not in context.scopes.binds
