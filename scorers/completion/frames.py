"""The arguments that a predicate has in an MRS even when nothing expresses them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import attrs

from grammar_io.delphin.additions import ANY_SORT, CONSTANT, Variable
from hrg.frameworks.delphin import MODIFIED
from hrg.frameworks.naming import UNDERSCORED
from hrg.frameworks.scopes import BODY, MODIFIER, SAME_LABEL, Link, Scopes
from hrg.frameworks.semi import INTRINSIC, SemI
from hrg.hypergraph import VARIABLE_TYPE, Properties
from scorers.completion.context import word_class

Frame = tuple[tuple[str, Variable], ...]
"""Unexpressed arguments, each after its role."""

_NO_ARGUMENTS = frozenset({INTRINSIC, CONSTANT, BODY, MODIFIER})
_CACHED = 1 << 14
_LEAD = 2
"""How many more uses a frame needs under a specific key than the predicate's usual frame has, to replace it."""


class PredicateUse(NamedTuple):
    """One occurrence of a predicate, described by what decides its unexpressed arguments."""

    predicate: str
    roles: tuple[str, ...]
    """Those that the graph expresses, sorted."""
    details: str
    """Its sort, its links' scope labels, and whether it modifies a scope."""
    properties: str = ""
    neighbours: str = ""
    """The abstract predicates that modify it, as in *better*, and what it modifies, if it is abstract itself."""


def uses(scopes: Scopes) -> dict[int, PredicateUse]:
    """Describe each of a graph's predicates."""
    links: dict[int, list[Link]] = {node: [] for node in scopes.predicates}
    neighbours: dict[int, set[str]] = defaultdict(set)
    for source, target, link in scopes.links:
        if source in links:
            links[source].append(link)
            label = scopes.predicates[source].label
            if link.role == MODIFIED and target in links and not UNDERSCORED.is_surface(label):
                neighbours[source].add(">" + scopes.predicates[target].label)
                if link.post == SAME_LABEL:
                    neighbours[target].add("<" + label)
    found = {}
    for node, edge in scopes.predicates.items():
        others = " ".join(sorted(neighbours[node])) if node in neighbours else ""
        found[node] = _use(edge.label, edge.properties, others, *links[node])
    return found


@lru_cache(maxsize=_CACHED)
def _use(predicate: str, properties: Properties, neighbours: str, *links: Link) -> PredicateUse:
    return PredicateUse(predicate, *_signature(properties, *links), neighbours)


@lru_cache(maxsize=_CACHED)
def _signature(properties: Properties, *links: Link) -> tuple[tuple[str, ...], str, str]:
    """Return the `roles`, `details` and `properties` of a `PredicateUse`."""
    roles = tuple(sorted({link.role for link in links} - _NO_ARGUMENTS))
    marked = sorted({link.role + "H" * link.is_scopal for link in links})
    details = " ".join([dict(properties).get(VARIABLE_TYPE, "-"), *marked])
    return roles, details, " ".join(sorted(map("=".join, properties)))


@attrs.frozen
class ArgumentFrames:
    """The commonest frame under each key. A key is left out where backing off gives the same frame."""

    by_key: Mapping[str, Frame]
    role_sets: Mapping[str, tuple[tuple[str, ...], ...]]
    """For each predicate of the treebank, the sets of roles that it had, commonest first."""

    def frame(self, use: PredicateUse, semi: SemI | None = None) -> Frame:
        """Return the unexpressed arguments of a use, which never break the SEM-I.

        A predicate that the treebank lacks has those of the SEM-I.
        """
        frame = self._likeliest(use, semi)
        is_allowed = not (frame and semi) or semi.allows(use.predicate, {*use.roles, *dict(frame)}, declared=True)
        return frame if is_allowed else ()

    def extended(self, other: "ArgumentFrames") -> "ArgumentFrames":
        """Return these frames, with the other's for the predicates that these lack."""
        new = {name: sets for name, sets in other.role_sets.items() if name not in self.role_sets}
        own = {key: frame for key, frame in other.by_key.items() if key.partition(" ")[0] in new}
        return ArgumentFrames({**own, **self.by_key}, {**new, **self.role_sets})

    def _likeliest(self, use: PredicateUse, semi: SemI | None) -> Frame:
        for key in (*_narrow_keys(use), *_own_keys(use)):
            if key in self.by_key:
                return self.by_key[key]
        known: Sequence[Collection[str]] = self.role_sets.get(use.predicate, ())
        if known and known[0] == use.roles:  # The usual case: no role is missing.
            return ()
        usual = next((self.by_key[key] for key in _class_keys(use) if key in self.by_key), ())
        fitting = [roles for roles in known if set(use.roles) <= set(roles)]
        if not fitting and semi:
            declared = [each.roles - _NO_ARGUMENTS for each in semi.synopses(use.predicate) if each.declared]
            wanted = {*use.roles, *(role for role, _ in usual)}
            fitting = [roles for roles in declared if roles.issuperset(use.roles)]
            fitting.sort(key=lambda roles: len(wanted.symmetric_difference(roles)))
        if not fitting:
            return usual
        missing = sorted(set(fitting[0]) - set(use.roles))
        return tuple((role, dict(usual).get(role) or self._variable(use, role)) for role in missing)

    def _variable(self, use: PredicateUse, role: str) -> Variable:
        kind = word_class(use.predicate)
        keys = (_role_key(kind, role), _role_key("", role))
        return next((self.by_key[key][0][1] for key in keys if key in self.by_key), Variable(ANY_SORT))


def _narrow_keys(use: PredicateUse) -> tuple[str, str]:
    setting = f"{use.predicate} : {use.details} : {use.neighbours}"
    return f"{setting} : {use.properties}", setting


def _own_keys(use: PredicateUse) -> tuple[str, str]:
    return f"{use.predicate} : {use.details}", f"{use.predicate} {' '.join(use.roles)}"


def _class_keys(use: PredicateUse) -> tuple[str, ...]:
    narrow = UNDERSCORED.word_class(use.predicate)
    roles, wide = " ".join(use.roles), word_class(use.predicate)
    return f"* {narrow} : {use.details}", f"* {narrow} {roles}", f"* {wide} : {use.details}", f"* {wide} {roles}"


def _role_key(kind: str, role: str) -> str:
    return f"? {kind} {role}"


def learn_frames(seen: Mapping[tuple[PredicateUse, Frame], int]) -> ArgumentFrames:
    """Build the table from how often each use had each frame."""
    broad: Counter[tuple[PredicateUse, Frame]] = Counter()
    for (use, frame), times in seen.items():
        broad[use._replace(neighbours="", properties=""), frame] += times
    frames = _usual_frames(broad)
    for level in (1, 0):
        counts: dict[str, Counter[Frame]] = defaultdict(Counter)
        usual = {}
        for (use, frame), times in sorted(seen.items()):
            counts[key := _narrow_keys(use)[level]][frame] += times
            usual[key] = frames.frame(use)
        best = {key: own.most_common(1)[0][0] for key, own in counts.items()}
        narrow = {key: frame for key, frame in best.items() if counts[key][frame] >= counts[key][usual[key]] + _LEAD}
        frames = attrs.evolve(frames, by_key={**frames.by_key, **narrow})
    return frames


def _usual_frames(seen: Mapping[tuple[PredicateUse, Frame], int]) -> ArgumentFrames:
    """Count frames by predicate and by word class. Classes serve rare predicates, so they count types, not tokens."""
    own: list[dict[str, Counter[Frame]]] = [defaultdict(Counter), defaultdict(Counter)]
    by_class: dict[str, Counter[Frame]] = defaultdict(Counter)
    role_sets: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for (use, frame), times in sorted(seen.items()):
        for counts, key in zip(own, _own_keys(use), strict=True):
            counts[key][frame] += times
        for key in _class_keys(use):
            by_class[key][frame] += 1
        for role, variable in frame:
            for kind in (word_class(use.predicate), ""):
                by_class[_role_key(kind, role)][((role, variable),)] += 1
        role_sets[use.predicate][tuple(sorted({*use.roles, *dict(frame)}))] += times
    by_key = {key: counts.most_common(1)[0][0] for key, counts in by_class.items()}
    frames = ArgumentFrames(
        by_key, {name: tuple(roles for roles, _ in each.most_common()) for name, each in role_sets.items()}
    )
    for level in (1, 0):
        for use, _ in sorted(seen):
            key = _own_keys(use)[level]
            if (best := own[level][key].most_common(1)[0][0]) != frames.frame(use):
                by_key[key] = best
    return frames
