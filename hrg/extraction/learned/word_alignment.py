"""Learning which word says each predicate and attribute, for graphs that have no tree and few spans or none.

Each word adds each predicate with a chance of its own. The prior of that chance is high where the two are spelled
alike, or where the word makes the predicate more frequent. Neighbours in a graph lie near each other, at offsets that
are learned for each role. A predicate that no word says shares the word of a neighbour. Training is hard EM, in which
each choice leaves out its own count, so that a rare word cannot claim all that is near it.
"""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import compress, product
from typing import NamedTuple

import attrs
import numpy as np

from hrg.arrays import Doubles, Floats, Ints, Longs, Ragged, ints
from hrg.extraction.alignment import spelling_likeness
from hrg.extraction.learned.layout import BankSentence
from hrg.frameworks import Framework
from hrg.hypergraph import Edge, Span
from hrg.jit import inner_kernel, kernel
from hrg.text.words import key

_SOFT_ROUNDS, _PRIOR_ROUNDS, _ROUNDS = 5, 3, 8
_FARTHEST, _FAR_WORDS = 7, 6
"""Offsets are told apart up to this many words, and the chance of the last is shared among so many."""
_ALIKE, _UNRELATED = 0.98, 0.004
"""The prior chances that a word adds a predicate that is spelled just like it, and one that is not."""
_LEAST_LIKENESS, _LIKELY = 0.4, 0.2
_SHARED = 0.35
"""The prior that a neighbour's word says a predicate which never has a word of its own."""
_OWN = 0.45
"""The prior that a predicate and its attribute are said by one word. An attribute's values share it."""
_OFFSET_WEIGHT = 0.6
"""A node's neighbours are not independent witnesses of its place, so each has this share of a vote."""
_TAKEN = 0.02
"""The factor for a word that already says the same, or something which is no neighbour."""
_PRIOR_WEIGHT = 2.0
_PIECES = re.compile(r"[^\W_]+")
_UNPLACED = -1


class _Problem(NamedTuple):
    """The `U` *units* of all sentences, which are their edges of rank 1, and each unit's choice of words."""

    sentences: Ints
    """Rows of (first unit, first word), and one past the last."""
    owners: Ints
    """`[U]`: for an attribute, the unit of its node's predicate; else -1."""
    given: Ints
    """`[U]`: the place of a word, or `_UNPLACED`."""
    shared: Floats
    """`[U]`: the prior on a neighbour's word."""
    pairs: Ragged
    """For each unit and each word of its sentence, a number for the two types."""
    priors: Floats
    """For each of those numbers."""
    occurrences: Floats
    """For each of those numbers, how often the word occurs."""
    links: Ragged
    """For each unit, rows of (neighbour, number of the role and its direction, how many share one vote)."""


def aligned(sentences: Sequence[BankSentence], framework: Framework) -> list[BankSentence]:
    """Give a span to every edge of rank 1 but the outermost scopes. The words of one name become one leaf."""
    lacks = [not all(each.graph.spans[place] for place in _units(each)) for each in sentences]
    found = iter(_aligned(list(compress(sentences, lacks)), framework) if any(lacks) else ())
    return [next(found) if lacking else sentence for sentence, lacking in zip(sentences, lacks, strict=True)]


def _aligned(sentences: Sequence[BankSentence], framework: Framework) -> list[BankSentence]:
    units = list(map(_units, sentences))
    problem = _problem(sentences, units, framework)
    places, counts = problem.given.copy(), np.zeros(len(problem.priors), np.int32)
    np.add.at(counts, problem.pairs.values[(problem.pairs.offsets[:-1] + places)[places >= 0]], 1)
    for number in range(_ROUNDS):
        offsets = _offset_scores(problem.links, places, learned=number >= _PRIOR_ROUNDS)
        _sweep(problem, offsets, places, counts, number)
    chosen = np.split(places, problem.sentences[1:-1, 0])
    return [
        _with_spans(sentence, dict(zip(own, words.tolist(), strict=True)), framework)
        for sentence, own, words in zip(sentences, units, chosen, strict=True)
    ]


def _units(sentence: BankSentence) -> list[int]:
    outermost = sentence.outermost_scopes()
    edges = enumerate(sentence.graph.hypergraph.edges)
    return [place for place, edge in edges if len(edge.nodes) == 1 and edge.nodes[0] not in outermost]


def _pieces(edge: Edge, framework: Framework) -> list[str]:
    """Return the words that a unit's name is made of."""
    return _PIECES.findall(framework.naming.lemma(edge.label) if edge.constant is None else edge.constant)


def _attributes(sentence: BankSentence) -> dict[int, str]:
    """Return the name of each node's first attribute, or nothing."""
    found = dict.fromkeys(sentence.predicates, "")
    for place, edge in reversed(list(enumerate(sentence.graph.hypergraph.edges))):
        if len(edge.nodes) == 1 and sentence.predicates[edge.nodes[0]] != place:
            found[edge.nodes[0]] = edge.label
    return found


def _attributed(sentences: Sequence[BankSentence]) -> set[str]:
    """Return the predicates that mostly have an attribute. It tells their uses apart, as a tense does for a time."""
    balance: Counter[str] = Counter()
    for sentence in sentences:
        for node, attribute in _attributes(sentence).items():
            balance[sentence.predicate(node).label] += 1 if attribute else -1
    return set(+balance)


def _problem(sentences: Sequence[BankSentence], units: Sequence[list[int]], framework: Framework) -> _Problem:
    types: dict[tuple[Edge, str], int] = {}
    vocabulary: dict[str, int] = {}
    roles: dict[Hashable, int] = {}
    attributed = _attributed(sentences)
    bounds, given, unit_types = [], [], []
    owners: list[int] = []
    word_types: list[int] = []
    links: list[list[tuple[int, int, int]]] = []
    for sentence, own in zip(sentences, units, strict=True):
        edges, spans = sentence.graph.hypergraph.edges, sentence.graph.spans
        bounds.append((len(owners), len(word_types)))
        word_types += [vocabulary.setdefault(key(word), len(vocabulary)) for word in sentence.words()]
        unit = {place: number for number, place in enumerate(own, len(owners))}
        of_node = {node: unit[place] for node, place in sentence.predicates.items() if place in unit}
        joined = [
            (e.label, of_node.get(e.nodes[0]), of_node.get(e.nodes[1]), e.nodes[0]) for e in edges if len(e.nodes) == 2
        ]
        entries = {edge.nodes[-1]: edge.label for edge in edges if len(edge.nodes) == 2} if sentence.scopes else {}
        attributes = _attributes(sentence)
        for place in own:
            label, (node,), constant = edges[place][:3]
            is_attribute, span = of_node[node] != unit[place], spans[place]
            context = entries[node] if node in sentence.scopes else attributes[node] if label in attributed else ""
            kind = Edge(label, (), constant), "" if is_attribute else context
            unit_types.append(types.setdefault(kind, len(types)))
            owners.append(of_node[node] if is_attribute else -1)
            given.append(sum(end <= span[0] for _, end in sentence.leaves[:-1]) if span else _UNPLACED)
            joined += [(f":{label}", of_node[node], unit[place], -1)] * is_attribute
            links.append([])
        for label, source, target, node in joined:
            if source is not None and target is not None and source != target:
                voters = sum(each[-1] == node for each in joined) if node in sentence.scopes else 1
                number = 2 * roles.setdefault(label, len(roles))
                links[source].append((target, number, voters))
                links[target].append((source, number + 1, voters))
    table = ints([*bounds, (len(owners), len(word_types))], 2)
    pairs, unit_of, word_of, association = _cooccurrence(table, ints(unit_types), ints(word_types))
    likeness = _likeness([_pieces(edge, framework) for edge, _ in types], list(vocabulary), unit_of, word_of)
    occurrences = np.bincount(word_types)[word_of]
    spelled = likeness + _UNRELATED / np.sqrt(occurrences)
    learned, unsaid = _translations(pairs, ints(unit_types), len(sentences), spelled, association, occurrences)
    priors, shared = np.maximum(learned, spelled).clip(max=_ALIKE), _SHARED * unsaid + _UNRELATED
    has_owner = ints(owners) >= 0
    shared[has_owner] = _OWN * _value_shares([edge for edge, _ in types], ints(unit_types))[has_owner]
    floats = [each.astype(np.float32) for each in (shared, priors, occurrences)]
    return _Problem(table, ints(owners), ints(given), floats[0], pairs, floats[1], floats[2], Ragged.of(links, 3))


def _value_shares(types: Sequence[Edge], unit_types: Ints) -> Doubles:
    """Return, for each unit, the share of the units with its name that have its constant too.

    *Years* may well say `polarity -`, as that has one value. It does not say `quant 10`, however near it is.
    """
    names = np.unique([edge.label for edge in types], return_inverse=True)[1][unit_types]
    return np.asarray(np.bincount(unit_types)[unit_types] / np.bincount(names)[names])


def _cooccurrence(sentences: Ints, unit_types: Ints, word_types: Ints) -> tuple[Ragged, Longs, Longs, Doubles]:
    """Number the pairs of a unit's type and a word's. For each number, return the two and their association.

    That is by how much the word raises the chance that a sentence has the unit, judged by the other sentences.
    """
    sizes, words = np.diff(sentences, axis=0), word_types.max() + 1
    owners = np.repeat(np.arange(len(sizes)), sizes[:, 0])
    lengths = sizes[owners, 1]
    offsets = np.concatenate([[0], lengths.cumsum()])
    tokens = np.arange(offsets[-1]) + np.repeat(sentences[owners, 1] - offsets[:-1], lengths)
    distinct, pairs = np.unique(
        np.repeat(unit_types.astype(np.int64), lengths) * words + word_types[tokens], return_inverse=True
    )
    unit_of, word_of = np.divmod(distinct, words)
    is_first_unit = _is_first(owners, unit_types)
    is_first_word = _is_first(np.repeat(np.arange(len(sizes)), sizes[:, 1]), word_types)
    both = np.bincount(pairs[np.repeat(is_first_unit, lengths) & is_first_word[tokens]])
    with_unit, with_word = (
        np.bincount(unit_types[is_first_unit])[unit_of],
        np.bincount(word_types[is_first_word])[word_of],
    )
    elsewhere = (with_unit - both + with_unit / len(sizes)) / (len(sizes) - with_word + 1)
    gain = (both - 1) / (with_word + 1) - elsewhere
    return Ragged(ints(offsets), ints(pairs)), unit_of, word_of, gain.clip(0, 1)


def _translations(
    pairs: Ragged, unit_types: Ints, sentences: int, spelled: Doubles, association: Doubles, occurrences: Longs
) -> tuple[Doubles, Doubles]:
    """Run EM without regard to order, as in IBM model 1, below the chances that spelling and `association` suggest.

    Return the chance of each pair and, for each unit, the share of its type that no word explains.
    """
    frequencies, together, owners = np.bincount(unit_types), np.bincount(pairs.values), pairs.owners()
    chances = highest = np.maximum(spelled, association)
    unsaid = (frequencies - 1) / sentences
    for _ in range(_SOFT_ROUNDS):
        odds = (chances / (1.02 - np.minimum(chances, 1)))[pairs.values]
        totals = np.bincount(owners, odds) + unsaid[unit_types]
        counts = np.bincount(pairs.values, odds / totals[owners])
        chances = (counts * (1 - 1 / together) + _PRIOR_WEIGHT * spelled) / (occurrences - 1 + _PRIOR_WEIGHT)
        chances = np.minimum(chances, highest)
        expected = np.bincount(unit_types, unsaid[unit_types] / totals)
        unsaid = expected / sentences
    return chances, (expected / (frequencies + _PRIOR_WEIGHT))[unit_types]


def _is_first(sentences: Longs, types: Ints) -> np.ndarray:
    """Tell which items are the first of their type in their sentence."""
    found = np.zeros(len(types), bool)
    found[np.unique(sentences << 32 | types, return_index=True)[1]] = True
    return found


def _likeness(names: list[list[str]], vocabulary: list[str], unit_of: Longs, word_of: Longs) -> Doubles:
    """A name of several words is most like its longest ones."""
    weighted = [[(piece, len(piece) / max(map(len, name))) for piece in name] for name in names]
    dice = np.zeros(len(unit_of))
    for pair, (unit, word) in enumerate(zip(unit_of.tolist(), word_of.tolist(), strict=True)):
        for piece, weight in weighted[unit]:
            if found := spelling_likeness(piece, vocabulary[word]):
                dice[pair] = max(dice[pair], found * weight**0.2)
    return np.where(dice >= _LEAST_LIKENESS, _ALIKE * dice**3, 0)


def _offset_scores(links: Ragged, places: Ints, *, learned: bool) -> Doubles:
    """Return, for each role and direction, the log-probability of each offset from a unit to its neighbour."""
    counts = np.tile(
        1 / (1.0 + np.abs(np.arange(-_FARTHEST, _FARTHEST + 1))), (links.values[:, 1].max(initial=0) + 1, 1)
    )
    counts[:, [0, -1]] *= _FAR_WORDS / 2
    if learned:
        offsets = (places[links.values[:, 0]] - places[links.owners()]).clip(-_FARTHEST, _FARTHEST)
        counts *= 5
        np.add.at(counts, (links.values[:, 1], offsets + _FARTHEST), 1)
    counts[:, [0, -1]] /= _FAR_WORDS
    counts[:, _FARTHEST] = counts[:, [_FARTHEST - 1, _FARTHEST + 1]].mean(axis=1)  # Else sharing would feed on itself.
    scores: Doubles = _OFFSET_WEIGHT * np.log(counts / counts.sum(axis=1, keepdims=True))
    return scores


@inner_kernel
def _score(problem: _Problem, unit: int, word: int, least: float, counts: Ints, use_counts: bool) -> float:
    """Return the log-odds that a word adds a unit, whose own count has been taken out, at a prior of at `least`."""
    pair = problem.pairs.values[problem.pairs.offsets[unit] + word]
    prior = max(problem.priors[pair], least)
    seen, others = (counts[pair], problem.occurrences[pair] - 1) if use_counts else (0, 0)
    odds = (seen + _PRIOR_WEIGHT * prior) / (max(others - seen, 0) + _PRIOR_WEIGHT * (1 - prior))
    return float(np.log(min(odds, _ALIKE / (1 - _ALIKE))))


@kernel
def _sweep(problem: _Problem, offsets: Doubles, places: Ints, counts: Ints, number: int) -> None:
    """Move each unit to its best word, given all the others. The first sweep places only those with a likely word.

    A predicate takes along the attributes on its word, unless that word is likely to say them itself.
    """
    pairs, links = problem.pairs, problem.links
    longest = np.diff(pairs.offsets).max()
    scores, taken, near = np.zeros(longest), np.zeros(longest), np.zeros(longest)
    moving = np.zeros(len(places), np.int32)
    for sentence in range(len(problem.sentences) - 1):
        first, last = problem.sentences[sentence, 0], problem.sentences[sentence + 1, 0]
        length = problem.sentences[sentence + 1, 1] - problem.sentences[sentence, 1]
        for unit in range(first, last):
            if problem.given[unit] != _UNPLACED:
                continue
            size, old = 0, places[unit]
            for word in range(length):
                scores[word] = taken[word] = near[word] = 0
            for other in range(first, last):
                has_own_word = problem.priors[pairs.values[pairs.offsets[other] + max(old, 0)]] >= _LIKELY
                is_free = problem.given[other] == _UNPLACED and not has_own_word
                if other == unit or (problem.owners[other] == unit and places[other] == old and is_free):
                    moving[size], size, places[other] = other, size + 1, _UNPLACED
                    if old != _UNPLACED:
                        counts[pairs.values[pairs.offsets[other] + old]] -= 1
                elif places[other] != _UNPLACED:
                    word = places[other]
                    is_twin = pairs.values[pairs.offsets[other] + word] == pairs.values[pairs.offsets[unit] + word]
                    taken[word] = max(taken[word], 1 + is_twin)
            for link in range(links.offsets[unit], links.offsets[unit + 1]):
                other, role, voters = links.values[link]
                neighbour = places[other]
                for word in range(length if neighbour != _UNPLACED else 0):
                    scores[word] += (
                        offsets[role, min(max(neighbour - word, -_FARTHEST), _FARTHEST) + _FARTHEST] / voters
                    )
                if neighbour != _UNPLACED:
                    near[neighbour] = max(near[neighbour], problem.shared[unit])
            owner, best = problem.owners[unit], 0
            for link in range(links.offsets[owner], links.offsets[owner + (owner >= 0)]):  # None, without an owner.
                neighbour = places[links.values[link, 0]]
                if neighbour != _UNPLACED:  # One word may say an attribute and a modifier, as *never* does.
                    near[neighbour] = max(near[neighbour], _UNRELATED)
            for word in range(length):
                scores[word] += np.log(_TAKEN) if taken[word] > (near[word] > 0) else 0.0
                for other in moving[:size]:
                    scores[word] += _score(problem, other, word, near[word], counts, number >= _PRIOR_ROUNDS)
                best = word if scores[word] > scores[best] else best
            is_likely = number or problem.priors[pairs.values[pairs.offsets[unit] + best]] >= _LIKELY
            for other in moving[: size if is_likely else 0]:
                places[other] = best
                counts[pairs.values[pairs.offsets[other] + best]] += 1


def _with_spans(sentence: BankSentence, places: dict[int, int], framework: Framework) -> BankSentence:
    """`places` has the word of each unit. A span that the bank anchors an edge to stays as it is."""
    graph, words = sentence.graph, sentence.words()
    edges, spans = graph.hypergraph.edges, list(graph.spans)
    free = {place: word for place, word in places.items() if not (spans[place] and edges[place].aligned)}
    continued: set[int] = set()
    for place, word in free.items():
        if len(pieces := _pieces(edges[place], framework)) > 1:
            start, end = _name_around(word, pieces, words)
            continued.update(range(start + 1, end))
    leaves: list[Span] = []
    leaf_of = []
    for word, (start, end) in enumerate(sentence.leaves):
        leaves.append((leaves.pop()[0] if word in continued else start, end))
        leaf_of.append(len(leaves) - 1)
    for place, word in free.items():
        spans[place] = leaves[leaf_of[word]]
    return sentence._replace(leaves=leaves, graph=attrs.evolve(graph, spans=tuple(spans)))


def _name_around(word: int, pieces: list[str], words: list[str]) -> Span:
    """Return the words around `word` that spell all the `pieces` of a name in order, with any marks between them."""
    spelled = [(place, piece) for place, text in enumerate(words) for piece in _PIECES.findall(text)]
    for (at, (place, _)), before in product(enumerate(spelled), range(len(pieces))):
        run = spelled[max(at - before, 0) : at - before + len(pieces)] if place == word else []
        if len(run) == len(pieces) and all(
            spelling_likeness(piece, text) >= _LEAST_LIKENESS for piece, (_, text) in zip(pieces, run, strict=True)
        ):
            return run[0][0], run[-1][0] + 1
    return word, word + 1
