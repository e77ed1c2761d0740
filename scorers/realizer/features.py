"""What the realizer sees of a graph and of its words. None of it depends on spans or on the order of nodes.

Nodes are counted in *slots*: slot 0 stands for the whole graph, and is said by the words that say no node.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hrg.arrays import Floats, Ints, Ragged, ints
from hrg.compiled.tables import numbered
from hrg.frameworks.naming import Naming
from hrg.generation.search.wording import NO_NODE, Wording, lexeme_of
from hrg.hypergraph import AlignedGraph, Edge
from hrg.memo import memoized
from hrg.scoring import WordChoice
from hrg.spelling import change, spelled
from hrg.text import words

LEXICAL, PROPERTY = "word ", "property "
"""What begins the names of the two kinds of a node's features that training sometimes hides."""
_LEMMA, _CONSTANT, _FORM = f"{LEXICAL}lemma ", f"{LEXICAL}constant ", "form "
"""What stands before the word, in the names of features that are a word."""
AGES = (0, 1, 2, 3, 5, 9, 17)
"""The thresholds with which an age is compared."""
FARTHEST = 5
"""Longer paths count as this long."""
REACHES = 4
"""A node has an age for each distance below this."""
_APART, _SELF, _WHOLE, _FIRST_PATH = range(4)
_UNREACHED = 100

Bytes = NDArray[np.int8]


class GraphFeatures(NamedTuple):
    """A graph of `N` slots, with `C` choices of word."""

    nodes: Ragged
    relations: NDArray[np.int16]
    """`[N, N]`: the first step and the length of the shortest path from one to the other."""
    distances: Bytes
    """`[N, N]`."""
    words: Ragged
    slots: Ints
    """`[C]`: what each word says."""
    named: NDArray[np.bool_]
    """`[C]`: whether a predicate's sense names the word, as `_look_v_up` names *up*."""


def _bucket(count: int) -> int:
    return min(max(count, 0).bit_length(), 9)


def count_relations(roles: Sequence[str]) -> int:
    return _FIRST_PATH + 2 * (len(roles) + 1) * FARTHEST


class Describer:
    """Names the features of nodes and words, and numbers those that are among `features`."""

    def __init__(self, wording: Wording, features: Sequence[str], roles: Sequence[str]) -> None:
        self.wording, self._features, self._roles = wording, numbered(features), numbered(roles)
        self._predicate_bag = memoized(self._number_predicate, 1 << 15)
        self._word_bag = memoized(self._number_word, 1 << 16)

    @cached_property
    def _form_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for forms in self.wording.forms.values():
            for form, count in forms.items():
                counts[form.lower()] += count
        return counts

    def _numbers(self, names: Sequence[str]) -> list[int]:
        return [self._features[name] for name in names if name in self._features]

    def _number_predicate(self, edge: Edge) -> list[int]:
        return self._numbers(predicate_features(edge, self.wording.naming))

    def _number_word(self, edge: Edge | None, text: str, own: str | None) -> list[int]:
        return self._numbers(self.word_features(edge, text, own) if edge else empty_features(text))

    def word_features(self, edge: Edge, text: str, own: str | None) -> list[str]:
        """Describe a word for a predicate. If the predicate had the word `own` in training, that use is left out."""
        lower, forms = text.lower(), self.wording.forms.get(lexeme_of(edge), {})
        is_own = lower == own
        count = sum(n for form, n in forms.items() if form.lower() == lower) - is_own
        total = sum(forms.values()) - (own is not None)
        found = [
            *form_features(text),
            f"seen {_bucket(count)} of {_bucket(total)}",
            f"form seen {_bucket(self._form_counts[lower] - is_own)}",
        ]
        if edge.constant is not None:
            is_copy = lower == spelled(edge.constant).replace("_", " ").lower()
            found += [f"copy {is_copy}", f"copy {is_copy} {edge.label} {words.shape(text)}"]
        elif named := self.wording.naming.split(edge.label):
            template = change(lower, named.lemma)
            spelling = f"change {template.ending}>{template.replacement}" if template else "change"
            listed = self.wording.listed.get(named.lemma, ())
            of_lemma = self.wording.lemma_forms.get((named.lemma, named.part_of_speech), Counter())
            found += [spelling, *(f"{spelling} {named.lemma[-size:]}" for size in (1, 2))]
            found += [f"listed {name}" for form, name in listed if form == lower] or [
                f"blocked {name} {spelling}" for name in sorted({name for _, name in listed})
            ]
            found.append(f"lemma seen {_bucket(of_lemma[lower] - is_own)} of {_bucket(of_lemma.total()) // 2}")
        return found

    def describe(self, graph: AlignedGraph, choices: Sequence[WordChoice], own: Mapping[int, str]) -> GraphFeatures:
        """In training, `own` has the word that each node had. It is then left out of the counts."""
        edges = {edge.nodes[0]: edge for edge, _ in graph.predicates()}
        slots = numbered([NO_NODE, *edges])
        bare = {node: edge._replace(nodes=()) for node, edge in edges.items()}
        links = link_features(graph)
        nodes = [[], *([*self._predicate_bag(bare[node]), *self._numbers(links[node])] for node in edges)]
        plain = {node: edge._replace(properties=()) for node, edge in bare.items()}
        names = (self.wording.naming.split(edge.label) for edge in edges.values())
        senses = {named.sense.split("-")[0] for named in names if named} - {""}
        return GraphFeatures(
            Ragged.of(nodes),
            *self._paths(graph, slots),
            Ragged.of([self._word_bag(plain.get(node), text, own.get(node)) for node, text in choices]),
            ints([slots[node] for node, _ in choices]),
            np.array([node == NO_NODE and text in senses for node, text in choices]),
        )

    def _paths(self, graph: AlignedGraph, slots: Mapping[int, int]) -> tuple[NDArray[np.int16], Bytes]:
        """Of several shortest paths, take the one whose first step has the lowest number."""
        size, none = len(slots), np.iinfo(np.int16).max
        steps = np.full((size, size), none, np.int16)
        for edge in graph.roles():
            source, target = (slots[node] for node in edge.nodes)
            role = 2 * (1 + self._roles.get(edge.label, -1))
            steps[source, target] = min(steps[source, target], role)
            steps[target, source] = min(steps[target, source], role + 1)
        distances = np.where(steps < none, 1, _UNREACHED).astype(np.int16)
        np.fill_diagonal(distances, 0)
        for middle in range(size):
            np.minimum(distances, distances[:, middle, None] + distances[middle], out=distances)
        first = np.full((size, size), none, np.int16)
        for source, neighbour in np.argwhere(steps < none).tolist():
            leads = distances[neighbour] + 1 == distances[source]
            np.minimum(first[source], steps[source, neighbour], out=first[source], where=leads)
        paths = _FIRST_PATH + first.astype(np.int32) * FARTHEST + np.minimum(distances, FARTHEST) - 1
        relations = np.where(first < none, paths, _APART).astype(np.int16)
        relations[0] = relations[:, 0] = _WHOLE
        np.fill_diagonal(relations, _SELF)
        return relations, distances.astype(np.int8)


def predicate_features(edge: Edge, naming: Naming) -> list[str]:
    """Describe a node by its predicate, constant and properties."""
    found = [f"class {naming.word_class(edge.label)}"]
    found += [f"{PROPERTY}{name.lower()}={value.lower()}" for name, value in edge.properties]
    if named := naming.split(edge.label):
        found += [f"{LEXICAL}{edge.label}", _LEMMA + named.lemma, f"lemma ends {named.lemma[-3:]}"]
        found += [f"part {named.part_of_speech}", f"sense {named.sense}"]
    if edge.constant is not None:
        found += [_CONSTANT + edge.constant.lower(), f"constant {words.shape(edge.constant)}"]
        found += [f"constant ends {edge.constant[-2:]}", f"length {edge.label} {min(len(edge.constant), 10)}"]
    return found


def link_features(graph: AlignedGraph) -> dict[int, list[str]]:
    """Describe each node by its roles, and by whether the graph points to it."""
    found: dict[int, list[str]] = {edge.nodes[0]: [] for edge, _ in graph.predicates()}
    for edge in graph.roles():
        found[edge.nodes[0]].append(f"out {edge.label}")
        found[edge.nodes[1]].append(f"in {edge.label}")
    for name, node in (("top", graph.top), ("index", graph.index)):
        if node in found:
            found[node].append(name)
    return {node: sorted(names) for node, names in found.items()}


def form_features(text: str) -> list[str]:
    lower = text.lower()
    return [_FORM + lower, f"shape {words.shape(text)}", f"ends {lower[-1:]}", f"ends {lower[-2:]}"]


def empty_features(text: str) -> list[str]:
    return [f"empty {text}", *form_features(text)] if text else ["end"]


def word_named(feature: str) -> str | None:
    """Return the lemma, constant or form that a feature is, if it is one."""
    start = next((start for start in (_LEMMA, _CONSTANT, _FORM) if feature.startswith(start)), None)
    return feature.removeprefix(start) if start and not feature.startswith("form seen ") else None


def ages(distances: Bytes, said: Ints) -> Bytes:
    """Return how many nodes have been said since one within each of `REACHES` distances of each slot; -1 if none was.

    `said` is `[..., T]`, the slot of each word. The answer is `[..., T + 1, N, REACHES]`: before each word, and after.
    """
    said = np.concatenate([np.zeros((*said.shape[:-1], 1), said.dtype), said], -1)
    clock = np.cumsum(said > 0, -1, dtype=np.int16)[..., None, None]
    is_near = (distances[said][..., None] <= np.arange(REACHES, dtype=np.int8)) & (said > 0)[..., None, None]
    touched = np.maximum.accumulate(is_near * clock, -3)
    return np.where(touched > 0, np.minimum(clock - touched, _UNREACHED), -1).astype(np.int8)


def age_marks() -> Floats:
    """Return a row for each age from -1 on: whether it reaches each of `AGES`, and its logarithm."""
    own = np.arange(-1, _UNREACHED + 1)[:, None]
    return np.hstack([own >= AGES, np.log(own.clip(min=0) + 1) / 2]).astype(np.float32)


def last_slots(said: Ints) -> Ints:
    """Return the last node that was said, or 0, before each word and after: `[..., T + 1]` for `[..., T]`."""
    said = np.concatenate([np.zeros((*said.shape[:-1], 1), said.dtype), said], -1)
    places = np.maximum.accumulate((said > 0) * np.arange(said.shape[-1]), -1)
    return np.take_along_axis(said, places, -1)
