"""Naming constituents by what they expose. Description length chooses which distinctions the names make.

A name lists the first external nodes. Each has its predicate's class, or `_` if its predicate is elsewhere, and the
roles that it awaits: `ARG0/` from the left, `/ARG1` from the right, and `^mod/` for one that will point to it. `P`
marks a phrase, and `:of` that it is the word *of*, or has that word as a daughter. `?of` says that *of* will join it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import regex

from hrg.extraction.learned.brackets import Bracket
from hrg.extraction.learned.classes import Classes, predicate_type
from hrg.extraction.learned.layout import Layout
from hrg.extraction.learned.selection import Feature, RuleUse, select
from hrg.grammar import Labels
from hrg.hypergraph import Edge
from hrg.text.words import key

_NAMED_NODES = 3
_SAMPLE = 60_000
"""The most constituents that the distinctions are chosen on."""
_LEAST_WORD = 10
"""A rarer word is in no name."""
_UNSAFE = regex.compile(r"[^\w.*!?:-]")

_PHRASE, _CLASS, _WORD, _MARKER, _SISTER, _OUTGOING, _INCOMING, _SIDE, _WIDE = range(9)
"""The kinds of distinction. `_WIDE` lets constituents of a higher rank make those of classes, or of roles, too."""


class _Node(NamedTuple):
    """An external node, as its constituent shows it."""

    classes: tuple[int, ...] | None
    """`None` if its predicate is elsewhere."""
    roles: frozenset[tuple[str, bool, bool]] = frozenset()
    """Each role that it awaits, whether that leaves it, and whether the other end is on the left."""
    is_scope: bool = False


class _Description(NamedTuple):
    """All that a name could say of a constituent."""

    is_phrase: bool
    rank: int
    nodes: tuple[_Node, ...]
    word: str
    """A frequent word that it is, or that is its daughter and has no predicate."""
    has_predicate: bool
    """Whether that word has a predicate."""
    sister: str
    """A frequent word that is its sister and has no predicate."""


def label_trees(
    layouts: Sequence[Layout], trees: Sequence[Sequence[Bracket]], classes: Classes, labels: Labels
) -> tuple[list[list[str]], float]:
    """Return the name of each constituent of each tree, and the share of the description length that they save.

    `fine` labels make every distinction of classes and outgoing roles, and `coarse` ones whichever pay.
    """
    words = Counter(key(word) for layout in layouts for word in layout.sentence.words())
    frequent = {word for word, count in words.items() if count >= _LEAST_WORD}
    stride = 1 + sum(map(len, trees)) // _SAMPLE
    numbers: dict[_Description, int] = {}
    uses: Counter[RuleUse] = Counter()
    described = []
    for place, (layout, tree) in enumerate(zip(layouts, trees, strict=True)):
        boundaries = layout.boundaries(tree)
        own = [
            numbers.setdefault(each, len(numbers)) for each in _described(layout, tree, boundaries, classes, frequent)
        ]
        described.append(own)
        if place % stride == 0:
            uses.update(_uses(layout, tree, boundaries, own))
    features = list(map(_features, numbers))
    usual = {each for own in features for _, needs in own for each in needs if each[0] in (_PHRASE, _OUTGOING, _SIDE)}
    if labels == "fine":
        chosen, saved = usual | {(_CLASS, each) for own in classes.values() for each in own}, 0.0
    else:
        chosen, saved = select(features, uses, usual, _excluded)
    class_names = _class_names(layouts, classes, chosen)
    names = [_name(description, chosen, class_names) for description in numbers]
    return [[names[number] for number in own] for own in described], saved


def _described(
    layout: Layout,
    tree: Sequence[Bracket],
    boundaries: Sequence[list[int]],
    classes: Classes,
    frequent: Collection[str],
) -> Iterator[_Description]:
    sentence = layout.sentence
    words = [word if word in frequent else "" for word in map(key, sentence.words())]
    paths = {node: classes[predicate_type(sentence.predicate(node))] for node in layout.homes}
    saying = {start for start, end in layout.homes.values() if end == start + 1}
    markers = {}
    for start, split, end in tree:
        if split == start + 1 and start not in saying:
            markers[start, end] = words[start], (split, end)
        elif split == end - 1 and split >= 0 and split not in saying:
            markers[start, end] = words[split], (start, split)
    sisters = {span: word for word, span in markers.values()}
    for (start, split, end), external in zip(tree, boundaries, strict=True):
        nodes = []
        for node in external[:_NAMED_NODES]:
            if (links := layout.awaited(node, start, end)) is None:
                nodes.append(_Node(None, is_scope=node in sentence.scopes))
            else:
                roles = [link[:3] for link in links if link.is_outgoing] or [link[:3] for link in links]
                nodes.append(_Node(paths[node], frozenset(roles), node in sentence.scopes))
        word = words[start] if split < 0 else markers.get((start, end), ("",))[0]
        is_said = split < 0 and start in saying
        yield _Description(split >= 0, len(external), tuple(nodes), word, is_said, sisters.get((start, end), ""))


def _uses(
    layout: Layout, tree: Sequence[Bracket], boundaries: Sequence[list[int]], labels: list[int]
) -> Iterator[RuleUse]:
    """Yield the rule of each constituent, with enough of its graph to tell it from other rules."""
    words, edges = layout.sentence.words(), layout.sentence.graph.hypergraph.edges
    adds: list[list[Edge]] = [[] for _ in range(len(tree) + 1)]
    for edge, place in sorted(zip(edges, layout.places(tree), strict=True), key=lambda pair: pair[0].label):
        adds[place].append(edge)
    done: dict[tuple[int, int], tuple[int, list[int]]] = {}
    for (start, split, end), external, label, added in zip(tree, boundaries, labels, adds, strict=False):
        done[start, end] = label, external
        (left, first), (right, second) = (done[start, split], done[split, end]) if split >= 0 else [(-1, [])] * 2
        local: dict[int, int] = {}
        groups = (external, first, second, *(edge.nodes for edge in added))
        nodes = tuple([tuple([local.setdefault(node, len(local)) for node in group]) for group in groups])
        body = (nodes, *((edge.label, edge.constant) for edge in added), key(words[start]) if split < 0 else "")
        yield RuleUse(label, left, right, body)
    yield RuleUse(-1, labels[-1], -1, ())


def _features(description: _Description) -> list[Feature]:
    """Return what a name may say, each with the distinctions that must be made for it to be said."""
    is_phrase, rank, nodes, word, has_predicate, sister = description
    found: list[Feature] = [((rank, *((node.classes is None, node.is_scope) for node in nodes)), ())]
    found += [("P", ((_PHRASE,),))] * is_phrase
    if word:
        found.append((word, ((_WORD if has_predicate else _MARKER, word),)))
    if sister:
        found.append((("?", sister), ((_SISTER, sister),)))
    width = min(rank - sum(node.is_scope for node in nodes), _NAMED_NODES)
    for place, (classes, roles, _) in enumerate(nodes):
        wide = [((_WIDE, kind, width),) if width > 1 else () for kind in (_CLASS, _OUTGOING)]
        found += [((place, each), ((_CLASS, each), *wide[0])) for each in classes or ()]
        for role, is_outgoing, is_leftward in sorted(roles):
            needs = ((_OUTGOING, role) if is_outgoing else (_INCOMING, role, is_phrase), *wide[1])
            found.append(((place, role, is_outgoing), needs))
            found.append(((place, role, is_outgoing, is_leftward), (*needs, (_SIDE,))))
    return list(dict.fromkeys(found))


def _excluded(distinction: Any) -> list[Hashable]:
    """Return the distinctions that one rules out. Only one end of a role awaits it, so the other stays general."""
    if distinction[0] == _OUTGOING:
        return [(_INCOMING, distinction[1], is_phrase) for is_phrase in (False, True)]
    return [(_OUTGOING, distinction[1])] if distinction[0] == _INCOMING else []


def _narrowest(classes: Sequence[int], chosen: Collection[Hashable]) -> int:
    return next((each for each in reversed(classes) if (_CLASS, each) in chosen), -1)


def _class_names(layouts: Sequence[Layout], classes: Classes, chosen: Collection[Hashable]) -> dict[int, str]:
    """Name each class for its most frequent predicate."""
    members: dict[int, Counter[str]] = defaultdict(Counter)
    predicates = (predicate_type(each.sentence.predicate(node)) for each in layouts for node in each.homes)
    for predicate, count in Counter(predicates).items():
        name = ".".join(filter(None, (predicate.label.strip("_"), predicate.constant)))
        members[_narrowest(classes[predicate], chosen)][_UNSAFE.sub("", name[:1].upper() + name[1:]) or "X"] += count
    names: dict[int, str] = {}
    for number, own in sorted(members.items(), key=lambda pair: -pair[1].total()):
        unused = (name for name, _ in own.most_common() if name not in names.values())
        names[number] = next(unused, f"{own.most_common(1)[0][0]}.{len(names)}")
    return names


def _name(description: _Description, chosen: Collection[Hashable], class_names: Mapping[int, str]) -> str:
    said = {feature for feature, needs in _features(description) if all(each in chosen for each in needs)}
    width = min(description.rank - sum(node.is_scope for node in description.nodes), _NAMED_NODES)
    parts = []
    for place, (classes, roles, is_scope) in enumerate(description.nodes):
        if classes is None:
            name = "__" if is_scope else "_"
        else:
            name = class_names[_narrowest(classes, chosen)] if width < 2 or (_WIDE, _CLASS, width) in chosen else "X"
            name += "!" * is_scope
        parts.append("&" * bool(place) + name)
        for role, is_outgoing, is_leftward in sorted(roles, key=lambda each: (not each[2], each)):
            if (place, role, is_outgoing) in said:
                written = "^" * (not is_outgoing) + _UNSAFE.sub("-", role)
                parts.append(written if (_SIDE,) not in chosen else f"{written}/" if is_leftward else f"/{written}")
    parts += ["P"] * ("P" in said) + [f":{description.word}"] * (description.word in said)
    parts += [f"?{description.sister}"] * (("?", description.sister) in said)
    return "+".join(part for part, _ in groupby(parts)) or "X"
