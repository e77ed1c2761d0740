"""Learning trees and labels from sentences and graphs alone. docs/graph-banks.md describes the method."""

from collections import Counter
from collections.abc import Sequence

import attrs

from hrg.errors import ExtractionError
from hrg.extraction.derive import Item, Placement, anchored_leaves
from hrg.extraction.learned.brackets import Bracket, best_tree
from hrg.extraction.learned.classes import learn_classes
from hrg.extraction.learned.function_words import trees
from hrg.extraction.learned.labels import label_trees
from hrg.extraction.learned.layout import BankSentence, Layout, scope_predicates
from hrg.extraction.learned.word_alignment import aligned
from hrg.extraction.trees import UNLABELLED, Tree
from hrg.frameworks import Framework
from hrg.grammar import Recipe
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from hrg.text.tokens import Tokenizer
from hrg.traversal import pop_last

MOST_WORDS, MOST_EDGES = 250, 2000
"""Choosing a tree takes cubic time, so a larger item is refused."""
HIGHEST_RANK = 8
"""Roles that close a cycle are dropped, the longest first, while a sentence's tree has a higher rank."""


@attrs.define
class Summary:
    """What learning did with a bank."""

    given: int = 0
    """Predicates and attributes that had a span."""
    inferred: int = 0
    scopes: Sequence[str] = ()
    """The predicates of the nodes that go with phrases."""
    dropped: Counter[str] = attrs.field(factory=Counter)
    """Roles, by the item that lost them."""
    ranks: Counter[int] = attrs.field(factory=Counter)
    """Constituents, by rank."""
    labels: int = 0
    saved: float = 0.0
    """The share of the description length that the labels save over ranks alone."""


def learn(
    items: Sequence[Item], recipe: Recipe, framework: Framework, tokenizer: Tokenizer
) -> tuple[list[Item | ExtractionError], Summary]:
    """Return each item with a labelled tree and the sites of its edges, or why it cannot be used.

    Under a `fuzzy` recipe, the items only get spans.
    """
    summary = Summary(scopes=sorted(scope_predicates([item.graph for item in items], framework)))
    results: list[Item | ExtractionError] = list(items)
    usable = {}
    for place, item in enumerate(items):
        try:
            usable[place] = _sentence(item, summary.scopes, framework, tokenizer)
        except ExtractionError as error:
            results[place] = error.with_traceback(None)
    if not usable:
        return results, summary
    sentences = aligned(list(usable.values()), framework)
    summary.given = sum(bool(span) for each in usable.values() for span in each.graph.spans)
    summary.inferred = sum(bool(span) for each in sentences for span in each.graph.spans) - summary.given
    if recipe.trees == "fuzzy":
        for place, sentence in zip(usable, sentences, strict=True):
            results[place] = attrs.evolve(items[place], graph=_anchored(sentence.graph, framework))
        return results, summary
    layouts, plain = zip(*(_low_ranked(each, recipe.style == "lexicalized") for each in sentences), strict=True)
    classes = learn_classes(layouts)
    chosen = trees(layouts, plain, classes)
    if recipe.labels == "none":
        labels = [[UNLABELLED] * len(tree) for tree in chosen]
    else:
        labels, summary.saved = label_trees(layouts, chosen, classes, recipe.labels)
    kinds: set[tuple[str, int]] = set()
    for place, layout, tree, names in zip(usable, layouts, chosen, labels, strict=True):
        item, ranks = items[place], list(map(len, layout.boundaries(tree)))
        summary.ranks.update(ranks)
        kinds.update(zip(names, ranks, strict=True))
        if lost := len(item.graph.spans) - len(layout.sites):
            summary.dropped[item.id] += lost
        results[place] = _with_tree(item, layout, tree, names, framework)
    summary.labels = len(kinds)
    return results, summary


def _sentence(item: Item, scopes: Sequence[str], framework: Framework, tokenizer: Tokenizer) -> BankSentence:
    edges, spans = item.graph.hypergraph.edges, item.graph.spans
    if not item.text.strip():
        raise ExtractionError("its file does not give the sentence, which extraction needs")
    predicates = {edge.nodes[0]: place for place, edge in enumerate(edges) if framework.is_predicate(edge)}
    if not predicates:
        raise ExtractionError("its graph has no predicate")
    if odd := next((e for e in edges if len(e.nodes) not in (1, 2) or not predicates.keys() >= {*e.nodes}), None):
        raise ExtractionError(f"its edge {odd.label} is neither on a predicate nor between two")
    if not predicates.keys() >= {*item.graph.hypergraph.external}:
        raise ExtractionError("its top has no predicate")
    if stray := next((span for span in spans if span and not 0 <= span[0] <= span[1] <= len(item.text)), None):
        raise ExtractionError(f"the span {stray[0]}:{stray[1]} is outside its sentence")
    anchors = [span for edge, span in zip(edges, spans, strict=True) if span and edge.aligned]
    leaves = anchored_leaves(tokenizer(item.text), anchors)
    if len(leaves) > MOST_WORDS or len(edges) > MOST_EDGES:
        raise ExtractionError(f"it is past the limit of {MOST_WORDS} words and {MOST_EDGES:,} edges")
    own = {node for node, place in predicates.items() if edges[place].label in scopes and not spans[place]}
    return BankSentence(item.text, leaves, item.graph, predicates, own)


def _low_ranked(sentence: BankSentence, lexicalized: bool) -> tuple[Layout, list[Bracket]]:
    """Return a sentence's layout and its best tree, without the roles that force too high a rank."""
    while True:
        layout = Layout(sentence, lexicalized=lexicalized)
        tree = best_tree(layout)
        crowded = {node for nodes in layout.boundaries(tree) if len(nodes) > HIGHEST_RANK for node in nodes}
        if not crowded or (graph := _without_longest(layout, crowded)) is None:
            return layout, tree
        kept = {id(edge): place for place, edge in enumerate(graph.hypergraph.edges)}
        predicates = {node: kept[id(sentence.predicate(node))] for node in sentence.predicates}
        sentence = sentence._replace(graph=graph, predicates=predicates)


def _without_longest(layout: Layout, nodes: set[int]) -> AlignedGraph | None:
    """Return the graph less the longest role on any of `nodes` that it can lose and stay as connected as it is."""
    graph = layout.sentence.graph
    edges, pieces = graph.hypergraph.edges, len(graph.hypergraph.components())
    lengths = {
        place: abs(layout.homes[edge.nodes[0]][0] - layout.homes[edge.nodes[1]][0])
        for place, edge in enumerate(edges)
        if layout.sites[place] is None and not nodes.isdisjoint(edge.nodes)
    }
    for place in sorted(lengths, key=lengths.__getitem__, reverse=True):
        less = attrs.evolve(graph.hypergraph, edges=edges[:place] + edges[place + 1 :])
        if len(less.components()) == pieces:
            return attrs.evolve(graph, hypergraph=less, spans=graph.spans[:place] + graph.spans[place + 1 :])
    return None


def _anchored(graph: AlignedGraph, framework: Framework) -> AlignedGraph:
    """Where a bank anchors nothing, let its edges take the spans of their rules, as hand-written ones do."""
    if any(edge.aligned for edge in graph.hypergraph.edges if framework.is_predicate(edge)):
        return graph
    edges = tuple([Edge(*edge[:4]) for edge in graph.hypergraph.edges])
    return attrs.evolve(graph, hypergraph=Hypergraph(graph.hypergraph.size, edges, graph.hypergraph.external))


def _with_tree(item: Item, layout: Layout, tree: Sequence[Bracket], names: Sequence[str], framework: Framework) -> Item:
    leaves = layout.sentence.leaves
    stack: list[Tree] = []
    for (start, split, end), name in zip(tree, names, strict=True):
        stack.append(Tree(name, leaves[start][0], leaves[end - 1][1], pop_last(stack, 2 * (split >= 0))))
    placement = Placement(layout.places(tree), layout.order, len(layout.sites) == len(item.graph.spans))
    graph = _anchored(layout.sentence.graph, framework)
    return attrs.evolve(item, graph=graph, tree=stack[0], is_condensed=True, placement=placement)
