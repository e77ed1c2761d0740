"""A treebank's examples as the realizer learns from them: a graph, and the word that says each node."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from hrg.arrays import Ints, ints
from hrg.frameworks.clauses import Clauses
from hrg.generation.search.choices import Chooser
from hrg.generation.search.orthography import CASES, Written
from hrg.generation.search.selection import RoleFrames, SelectedWords
from hrg.generation.search.wording import NO_NODE, Utterance, Wording
from hrg.grammar import Grammar, main_predicate
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph, IndividualConstraint
from hrg.scoring import WordChoice
from hrg.text.tokens import join
from scorers.neural.vocabulary import read_properties
from scorers.realizer import features
from scorers.realizer.features import Describer, GraphFeatures
from scorers.training.examples import Example
from scorers.training.targets import IGNORED

_properties = cache(read_properties)
_UNSAID_USE = 0.04
"""What a word that was offered and not said counts for."""
_LEAST_USES, _ENOUGH_SENTENCES = 8, 40_000
"""A feature gets a row if it has so many uses in a treebank of this size or more, and fewer in a smaller one."""


def utterance(example: Example, grammar: Grammar) -> Utterance:
    """Return an example's graph without its spans, and its leaves as words."""
    leaves, constants = {}, dict[tuple[str, int, int], str]()
    for number, start, end, _ in example.steps:
        if (rule := grammar.rules[number]).is_lexical:
            leaves[start, end] = join(example.tokens[start:end])
        if any(each.constant for each in rule.edges):
            filled = rule.edges_for(join(example.tokens[start:end]))
            constants |= {(each.label, start, end): each.constant for each in filled if each.constant}
    predicates, by_span = [], defaultdict(list)
    for node, (label, start, end, properties) in enumerate(example.predicates):
        predicates.append(Edge(label, (node,), constants.get((label, start, end)), _properties(properties)))
        by_span[start, end].append(predicates[-1])
    words = []
    for (start, end), text in leaves.items():
        own = by_span[start, end]
        main = main_predicate(own, text, grammar.settings.framework) if len(own) > 1 else next(iter(own), None)
        words.append(Written(main.nodes[0] if main else NO_NODE, text, example.tokens[start].glued))
    edges = (*predicates, *(Edge(label, (source, target)) for source, label, target in example.roles))
    graph = Hypergraph(len(predicates), edges, (example.top,) if example.top >= 0 else ())
    icons = None if example.icons is None else tuple([IndividualConstraint(*each) for each in example.icons])
    return Utterance(
        AlignedGraph(graph, (None,) * len(edges), example.event if example.event >= 0 else None, icons), words
    )


def selected_words(example: Example, said: Utterance, frames: RoleFrames) -> SelectedWords:
    """Give each word that says no node to the predicates before it whose argument it introduces.

    A word that introduces no argument, as a particle does not, goes to any predicate whose sense names it.
    """
    own_frames, attached = frames.of(said.graph), defaultdict(set)
    spans = [(step.start, step.end) for step in example.steps]
    leaves = [span for span, before in zip(spans, [(0, 0), *spans], strict=False) if span[0] >= before[1]]
    ends = {
        start: end for (start, end), before in reversed(list(zip(spans[1:], spans, strict=False))) if start < before[1]
    }
    empty = [(span, w.text.lower()) for span, w in zip(leaves, said.words, strict=True) if w.node == NO_NODE]
    for (start, end), word in (pair for pair in empty if pair[1][-1].isalpha()):
        places, last = example.predicates, ends.get(start, end)
        users = [a for a, _, b in example.roles if places[a].end <= start <= places[b].start < places[b].end <= last]
        for node in users or [node for node, frame in own_frames.items() if word in frame.named]:
            attached[node].add(word)
    return SelectedWords(own_frames, attached, [word for _, word in empty])


class ShownSentence(NamedTuple):
    """An utterance as the network is shown it."""

    graph: AlignedGraph
    choices: list[WordChoice]
    said: list[tuple[int, int, bool]]
    """For each word: its place among the choices, its case, and whether it is glued."""
    own: dict[int, str]
    """The word of each node, in lower case."""


def shown(chooser: Chooser, wording: Wording, clauses: Clauses, words: Sequence[Written]) -> ShownSentence:
    """A word that is not among the graph's choices becomes one."""
    choices = list(chooser.choices(clauses, wording.prefixes.placed(clauses.graph).loose).words)
    places = {(node, text.lower()): place for place, (node, text) in enumerate(choices)}
    own, said = {node: wording.usual(text) for node, text, _ in words if node != NO_NODE}, []
    for node, text, glued in words:
        if (key := (node, own.get(node, text.lower()))) not in places:
            places[key] = len(choices)
            choices.append(WordChoice(*key))
        form = choices[places[key]].text
        wanted = text if text.lower() == key[1] else text[0] + key[1][1:]
        said.append((places[key], next((n for n, cased in enumerate(CASES) if cased(form) == wanted), IGNORED), glued))
    return ShownSentence(clauses.graph, choices, said, own)


def choose_features(wording: Wording, sentences: Iterable[ShownSentence], *, least: float | None) -> set[str]:
    """Return the features that have at least so many uses; by default, a number that grows with the treebank."""
    describer, count = Describer(wording, (), ()), 0
    nodes: Counter[Edge] = Counter()
    offered: Counter[tuple[Edge, str, str | None]] = Counter()
    counts: Counter[str] = Counter()
    kept: set[str] = set()
    for graph, choices, _, own in sentences:
        edges, count = {edge.nodes[0]: edge._replace(nodes=()) for edge, _ in graph.predicates()}, count + 1
        plain = {node: edge._replace(properties=()) for node, edge in edges.items()}
        nodes.update(edges.values())
        offered.update((plain[node], text, own[node]) for node, text in choices if node in own)
        counts.update(name for names in features.link_features(graph).values() for name in names)
        kept.update(text for node, text in choices if node == NO_NODE)
    for edge, times in nodes.items():
        _add(counts, features.predicate_features(edge, wording.naming), times)
    for (edge, text, said), times in offered.items():
        names = describer.word_features(edge, text, said)
        if text.lower() == said:
            _add(counts, names, times)
        else:  # Of a word that was not said, only the general features count, and for little.
            _add(counts, (name for name in names if not name.startswith(("form ", "ends "))), _UNSAID_USE)
    least = least or _LEAST_USES * min(1, count / _ENOUGH_SENTENCES)
    return {name for name, uses in counts.items() if uses >= least}.union(*map(features.empty_features, kept))


def _add(counts: Counter[str], names: Iterable[str], times: Any) -> None:
    for name in names:
        counts[name] += times


class EncodedSentence(NamedTuple):
    """One utterance as arrays."""

    described: GraphFeatures
    said: Ints
    """Rows of (choice, case, glued), for each word and then for the end."""


def encoded(describer: Describer, sentence: ShownSentence, *, is_counted: bool) -> EncodedSentence:
    """If the wording's counts include the sentence, its own words are left out of them."""
    graph, choices, said, own = sentence
    described = describer.describe(graph, choices, own if is_counted else {})
    return EncodedSentence(described, ints([*said, (0, IGNORED, IGNORED)]))
