"""A treebank's examples as the realizer learns from them: a graph, and the word that says each node."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hrg.arrays import Ints, ints
from hrg.generation.search.orthography import CASES, Written
from hrg.generation.search.wording import END, NO_NODE, Utterance, Wording
from hrg.grammar import Grammar, main_predicate
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from hrg.scoring import WordChoice
from hrg.text.tokens import join
from scorers.neural.vocabulary import read_properties
from scorers.realizer import features
from scorers.realizer.features import Described, Describer
from scorers.training.examples import Example
from scorers.training.targets import IGNORED

_LEAST_USES, _ENOUGH_SENTENCES = 8, 40_000
"""A feature gets a row if it has so many uses in a treebank of this size or more, and fewer in a smaller one."""


def utterance(example: Example, grammar: Grammar) -> Utterance:
    """Return an example's graph without its spans, and its leaves as words."""
    constants, leaves = {}, []
    for number, start, end, _ in example.steps:
        rule, text = grammar.rules[number], join(example.tokens[start:end])
        constants.update({(each.label, start, end): each.constant for each in rule.edges_for(text) if each.constant})
        if rule.is_lexical:
            leaves.append((start, end, text))
    predicates = [
        Edge(label, (node,), constants.get((label, start, end)), read_properties(properties))
        for node, (label, start, end, properties) in enumerate(example.predicates)
    ]
    words = []
    for start, end, text in leaves:
        own = (e for e, each in zip(predicates, example.predicates, strict=True) if each[1:3] == (start, end))
        main = main_predicate(own, text, grammar.settings.framework)
        words.append(Written(main.nodes[0] if main else NO_NODE, text, example.tokens[start].glued))
    edges = (*predicates, *(Edge(label, (source, target)) for source, label, target in example.roles))
    graph = Hypergraph(len(predicates), edges, (example.top,) if example.top >= 0 else ())
    return Utterance(AlignedGraph(graph, (None,) * len(edges), example.event if example.event >= 0 else None), words)


def choose_features(wording: Wording, utterances: Sequence[Utterance]) -> tuple[list[str], list[str]]:
    """Return the features that get a row, and the roles."""
    describer = Describer(wording, (), ())
    nodes: Counter[Edge] = Counter()
    said: Counter[tuple[Edge, str]] = Counter()
    counts: Counter[str] = Counter()
    for graph, words in utterances:
        edges = {edge.nodes[0]: edge._replace(nodes=()) for edge, _ in graph.predicates()}
        nodes.update(edges.values())
        said.update((edges[node]._replace(properties=()), wording.usual(text)) for node, text, _ in words if node >= 0)
        counts.update(name for names in features.link_features(graph).values() for name in names)
    for edge, times in nodes.items():
        _add(counts, features.predicate_features(edge, wording.naming), times)
    rivals: Counter[str] = Counter()
    for (edge, own), times in said.items():
        for text in wording.texts(edge):
            names = describer.word_features(edge, text, own)
            if text.lower() == own:
                _add(counts, names, times)
            else:
                rivals.update(name for name in names if not name.startswith(("form ", "ends ")))
    least = _LEAST_USES * min(1, len(utterances) / _ENOUGH_SENTENCES)
    kept = {name for name, count in counts.items() if count >= least}
    kept.update(name for name, count in rivals.items() if count >= 25 * least)
    kept.update(name for choice in wording.empty_words for name in features.empty_features(choice.text))
    return sorted(kept), sorted({edge.label for graph, _ in utterances for edge in graph.roles()})


def _add(counts: Counter[str], names: Iterable[str], times: int) -> None:
    for name in names:
        counts[name] += times


class Lesson(NamedTuple):
    """One utterance as arrays."""

    described: Described
    said: Ints
    """Rows of (choice, case, glued), for each word and then for the end."""


def lesson(describer: Describer, graph: AlignedGraph, words: Sequence[Written]) -> Lesson:
    """Describe an utterance. A word too rare to be a choice is skipped if it says no node, and else becomes one."""
    wording = describer.wording
    choices = wording.choices(graph)
    places = {(node, text.lower()): place for place, (node, text) in enumerate(choices)}
    own = {node: wording.usual(text) for node, text, _ in words if node != NO_NODE}
    rows = []
    for node, text, glued in words:
        key = (node, own.get(node, text.lower()))
        if key not in places and node != NO_NODE:
            places[key] = len(choices)
            choices.append(WordChoice(*key))
        if key in places:
            form = choices[places[key]].text
            wanted = text if text.lower() == key[1] else text[0] + key[1][1:]
            case = next((number for number, cased in enumerate(CASES) if cased(form) == wanted), IGNORED)
            rows.append((places[key], case, glued))
    return Lesson(describer.describe(graph, choices, own), ints([*rows, (choices.index(END), IGNORED, IGNORED)]))
