"""The words that a predicate selects, such as particles and prepositions, learned from a treebank.

Such a word says no node. Whether it is there depends on the predicate's *frame*: the roles that it has, and what fills
them. So *commit* has its *to* with an `ARG3`, and not without.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import NamedTuple

import attrs

from hrg.frameworks.naming import SurfacePredicate
from hrg.grammar import Settings
from hrg.hypergraph import AlignedGraph, Properties
from hrg.memo import memoized
from hrg.spelling import spelled

NEEDED, POSSIBLE = 0.8, 0.03
"""A frame needs a word that it has at least this often, and allows one that it has at least that often."""
_NAMED, _USES = "*", ""
"""In a frame's counts: the words that a sense names, whichever they are, and the frame's own uses."""
_PRIOR = 1.0
"""How many uses of a frame count as much as all those of the next more general one."""
_BOUND, _LEAST_USES = 0.97, 20
"""A word is bound if frames allow this share of its uses, and it has at least so many."""


class RoleFrame(NamedTuple):
    """A predicate with its roles."""

    keys: tuple[str, ...]
    """Its descriptions, from the most general to the predicate's own."""
    named: tuple[str, ...]
    """The words that its sense may name."""


class RoleFrames:
    """Describes the predicates of a grammar's graphs. The frames of an EDS are those of its DMRS."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._framework = settings, settings.framework
        self._frame, self._role = memoized(self._describe, 1 << 16), memoized(self._describe_role, 1 << 16)

    def of(self, graph: AlignedGraph) -> dict[int, RoleFrame]:
        """Return the frame of each node."""
        edges = {edge.nodes[0]: edge for edge, _ in graph.predicates()}
        roles: dict[int, list[tuple[str, str]]] = {node: [] for node in edges}
        for label, (source, target), *_ in graph.roles():
            roles[source] += self._role(label, edges[target].label, edges[target].properties)
        return {node: self._frame(edges[node].label, *sorted(own)) for node, own in roles.items()}

    def _describe_role(self, label: str, target: str, properties: Properties) -> list[tuple[str, str]]:
        """Return a role's name and the kind of its complement, unless it is no argument."""
        role = self._framework.role_name(label)
        return [(role, self._framework.complement(target, properties))] if role else []

    def _describe(self, label: str, *roles: tuple[str, str]) -> RoleFrame:
        naming, filled = self._framework.naming, " ".join(f"{role}:{kind}" for role, kind in roles)
        if self._framework.is_quantifier(label) or not (named := naming.split(label)):
            return RoleFrame((label if self._framework.is_quantifier(label) else f"{label} {filled}",), ())
        last, group = _last_role(named, dict(roles), self._settings), naming.word_class(label)
        keys = (f"{named.part_of_speech} {last}", group, f"{group} {last} {filled}", f"{label} {filled}")
        return RoleFrame(keys, tuple([spelled(word) for word in named.sense.split("-")]))


def _last_role(named: SurfacePredicate, roles: Collection[str], settings: Settings) -> str:
    """Tell whether a predicate has the last role that the SEM-I gives it, which a preposition mostly marks.

    It is `fixed` if no role is optional, as for *run around* and *argue about*: then the word hardly ever is.
    """
    synopses = settings.semi.synopses(named.label) if settings.semi else ()
    declared = [argument for each in synopses if each.declared for argument in each.arguments]
    if declared and max(each.role for each in declared) not in roles:
        return "partial"
    return "fixed" if declared and not any(each.optional for each in declared) else "full"


@attrs.frozen(slots=False)
class Selection:
    """Plain values, which JSON can hold. The default knows of no selected word."""

    counts: Mapping[str, Mapping[str, int]] = attrs.field(factory=dict)
    """By a frame's key: how often it was used, and how often with each word."""
    bound: Collection[str] = ()
    """The words that stand only where a frame allows them."""

    def rates(self, frame: RoleFrame, known: Collection[str]) -> dict[str, float]:
        """Return how often a frame has each word, among the `known` ones that say no node."""
        named = [word for word in frame.named if word in known]
        rates = dict.fromkeys(named, NEEDED / 2)
        for key in frame.keys:
            if own := self.counts.get(key):
                seen = dict.fromkeys(named, own[_NAMED] / len(named)) if _NAMED in own and named else own
                words = {*rates, *seen} - {_USES, _NAMED}
                rates = {w: (seen.get(w, 0) + _PRIOR * rates.get(w, 0)) / (own[_USES] + _PRIOR) for w in sorted(words)}
        return {word: rate for word, rate in rates.items() if rate >= POSSIBLE and word in known}

    def merged(self, other: "Selection") -> "Selection":
        """Add what another treebank shows. Of two counts of a frame the larger stands, as they may be the same."""
        larger, smaller = sorted([self, other], key=lambda each: -len(each.counts))
        more = {
            key: own for key, own in smaller.counts.items() if own[_USES] > larger.counts.get(key, {_USES: 0})[_USES]
        }
        return Selection({**larger.counts, **more}, larger.bound)


class SelectedWords(NamedTuple):
    """A sentence, as far as selection goes."""

    frames: Mapping[int, RoleFrame]
    words: Mapping[int, Collection[str]]
    """For each node, the words that the treebank's derivation attaches to it or to its arguments."""
    empty: Collection[str]
    """All the words that say no node."""


def learn_selection(sentences: Iterable[SelectedWords], known: Collection[str]) -> Selection:
    """Count the words of each frame, and find the bound ones. `known` has the words that may say no node."""
    uses: Counter[RoleFrame] = Counter()
    with_word: Counter[tuple[RoleFrame, str]] = Counter()
    seen = []
    for frames, words, empty in sentences:
        uses.update(frames.values())
        with_word.update((frames[node], word) for node, own in words.items() for word in own)
        seen.append((tuple(frames.values()), empty))
    counts = _counts(uses, with_word, known)
    whole = Selection(counts)
    general = cache(lambda frame: whole.rates(frame, known))
    for frame in uses:  # A predicate's own counts tell nothing if neither they nor the general ones have a word.
        if len(counts.get(frame.keys[-1], ())) == 1 and not general(frame._replace(keys=frame.keys[:-1])):
            del counts[frame.keys[-1]]
    allowed = {frame: whole.rates(frame, known) for frame in uses}
    total: Counter[str] = Counter()
    free: Counter[str] = Counter()
    for own, empty in seen:
        total.update(empty)
        free.update(word for word in empty if not any(word in allowed[frame] for frame in own))
    return Selection(counts, sorted(w for w, n in total.items() if n >= _LEAST_USES and free[w] <= (1 - _BOUND) * n))


def _counts(
    uses: Mapping[RoleFrame, int], with_word: Mapping[tuple[RoleFrame, str], int], known: Collection[str]
) -> dict[str, dict[str, int]]:
    """Add up frames by their keys. The two most general ones count only the words that a sense names."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for frame, times in uses.items():
        names_word = any(word in known for word in frame.named)
        for key in frame.keys if names_word else frame.keys[-2:]:
            counts[key][_USES] += times
    for (frame, word), times in with_word.items():
        for key in frame.keys[1:] if word in frame.named else frame.keys[-2:]:
            counts[key][word] += times
        if word in frame.named:
            counts[frame.keys[0]][_NAMED] += times
    least = POSSIBLE / 2
    return {key: {w: n for w, n in own.items() if n >= least * own[_USES]} for key, own in sorted(counts.items())}
