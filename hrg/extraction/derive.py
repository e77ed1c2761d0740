"""Algorithm 1: the derivation of one aligned graph along one syntax tree (§3.2, §6)."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

import attrs

from hrg.derivation import Derivation
from hrg.errors import ExtractionError
from hrg.extraction.conventions import Conventions
from hrg.extraction.trees import Tree, condense, fuzzy_tree
from hrg.grammar import Nonterminal, Recipe, Rule, Word
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph, Span
from hrg.text import words
from hrg.text.tokens import Token, join
from hrg.traversal import pop_last, postorder

START = "ROOT"


class Placement(NamedTuple):
    """How a learned tree carries its graph."""

    homes: Sequence[int]
    """For each edge, the postorder number of the constituent that adds it. The start rule's comes after them all."""
    order: Mapping[int, int]
    """The place of each node among the external nodes of a rule."""
    is_whole: bool = True
    """Whether the graph has kept all its roles."""


@attrs.frozen
class Item:
    """A sentence with its gold analysis. All spans are character offsets."""

    id: str
    text: str
    graph: AlignedGraph
    tree: Tree | None = None
    why_no_tree: str = "it has no syntax tree"
    is_condensed: bool = False
    """Whether the tree has a grammar's own labels, as those of our parses do."""
    placement: Placement | None = None


def extract(item: Item, recipe: Recipe, conventions: Conventions) -> tuple[tuple[Token, ...], Derivation]:
    """Return the item's tokens, and a derivation over them whose interpretation is the item's graph.

    A predicate whose span is no constituent goes to the smallest constituent around it. Rules keep the properties
    of their predicates, but no markup that the treebank has copied into them.
    """
    aligned = [span for _, span in item.graph.predicates() if span is not None]
    if not (aligned or item.placement):
        cause = "" if item.tree else f", and they cannot be inferred: {item.why_no_tree}"
        raise ExtractionError(f"its predicates have no character spans{cause}")
    if not item.text:
        raise ExtractionError("its file does not give the sentence, which extraction needs")
    tokens = conventions.tokenizer(item.text)
    if recipe.trees == "fuzzy":
        leaves = [leaf.span for leaf in item.tree.leaves()] if item.tree else anchored_leaves(tokens, aligned)
        tree = fuzzy_tree(leaves, aligned, Random(f"{recipe.seed} {item.text}"))
    elif item.tree and (item.placement or (item.is_condensed and recipe.labels != "none")):
        tree = item.tree
    elif item.tree:
        tree = condense(item.tree, recipe.labels, conventions.coarse_label, recipe.marked)
    else:
        raise ExtractionError(item.why_no_tree)
    constituents = postorder(tree)
    tokens, bounds = _fit_tokens(item.text, tokens, [node for node in constituents if not node.children])
    placement = item.placement or _placement(item.graph, constituents, lexicalized=recipe.style == "lexicalized")
    graph = item.graph.hypergraph
    graph = conventions.without_markup(graph) if conventions.has_markup(item.text) else graph
    return tokens, _derive(graph, constituents, placement, tokens, bounds, keeps_case=not item.placement)


def anchored_leaves(tokens: Sequence[Token], aligned: Sequence[Span]) -> list[Span]:
    """Without a tree, the leaves are the smallest anchors, and the tokens outside them."""
    spans = {span for span in aligned if span[0] < span[1]}
    leaves: list[Span] = []
    taken: set[int] = set()
    shortest_first = sorted(spans, key=lambda span: (span[1] - span[0], span))
    for span in [*shortest_first, *((token.start, token.end) for token in tokens)]:
        if taken.isdisjoint(range(*span)):
            taken.update(range(*span))
            leaves.append(span)
    if not leaves:
        raise ExtractionError("it has no words")
    return sorted(leaves)


def _fit_tokens(text: str, tokens: Sequence[Token], leaves: Sequence[Tree]) -> tuple[tuple[Token, ...], list[Span]]:
    """Cut tokens to the leaves' edges and drop those outside every leaf. Also return each leaf's token span."""
    fitted: list[Token] = []
    bounds = []
    first = 0
    for _, start, end, _ in leaves:
        if not 0 <= start < end <= len(text) or (fitted and start < fitted[-1].end):
            raise ExtractionError(f"the leaf at {start}:{end} is empty, outside the text or overlaps another")
        while first < len(tokens) and tokens[first].end <= start:
            first += 1
        if (
            first < len(tokens)
            and tokens[first][1:3] == (start, end)
            and (first + 1 == len(tokens) or tokens[first + 1].start >= end)
        ):
            bounds.append((len(fitted), len(fitted) + 1))
            fitted.append(tokens[first])
            continue
        inside = []
        for token in tokens[first:]:
            if token.start >= end:
                break
            low, high = max(token.start, start), min(token.end, end)
            whole = (low, high) == (token.start, token.end)
            inside.append(token if whole else Token(text[low:high], low, high, token.glued or low > token.start))
        inside = inside or [Token(text[start:end], start, end)]
        inside[0] = inside[0]._replace(start=start)
        inside[-1] = inside[-1]._replace(end=end)
        bounds.append((len(fitted), len(fitted) + len(inside)))
        fitted += inside
    return tuple(fitted), bounds


def _placement(graph: AlignedGraph, constituents: Sequence[Tree], *, lexicalized: bool) -> Placement:
    """Give each predicate to the smallest constituent around it, and each role to the one where its ends meet."""
    exact = {(node.start, node.end): place for place, node in enumerate(constituents)}
    last = len(constituents) - 1
    parents = [last] * len(constituents)
    stack: list[int] = []
    for place, node in enumerate(constituents):
        for _ in node.children:
            parents[stack.pop()] = place
        stack.append(place)

    def around(start: int, end: int) -> int:
        """In postorder, the first constituent around a span is the smallest."""
        return next((place for place, node in enumerate(constituents) if node.start <= start and end <= node.end), last)

    def meeting(places: Sequence[int]) -> int:
        place, start = max(places), constituents[min(places)].start
        while constituents[place].start > start:
            place = parents[place]
        return place

    edges = graph.hypergraph.edges
    home_of = {
        edge.nodes[0]: exact[span] if span in exact else around(*span) for edge, span in graph.predicates() if span
    }
    while waiting := [edge.nodes[0] for edge in edges if len(edge.nodes) == 1 and edge.nodes[0] not in home_of]:
        near = {
            node: [home_of[other] for edge in edges if node in edge.nodes for other in edge.nodes if other in home_of]
            for node in waiting
        }
        placed = {node: meeting(places) for node, places in near.items() if places}
        home_of |= placed or dict.fromkeys(waiting, last)
    homes = [
        home_of[edge.nodes[0]] if lexicalized or len(edge.nodes) == 1 else meeting([home_of[n] for n in edge.nodes])
        for edge in edges
    ]
    labels = {edge.nodes[0]: edge.label for edge in edges if len(edge.nodes) == 1}
    order = sorted(labels, key=lambda node: (constituents[home_of[node]][1:3], labels[node], node))
    return Placement(homes, {node: place for place, node in enumerate(order)})


def _derive(
    graph: Hypergraph,
    constituents: Sequence[Tree],
    placement: Placement,
    tokens: Sequence[Token],
    bounds: list[Span],
    *,
    keeps_case: bool,
) -> Derivation:
    """A constant that equals its word becomes `{text}`: always if it `keeps_case`, and else unless in lower case."""
    added: list[list[Edge]] = [[] for _ in range(len(constituents) + 1)]
    degree = [0] * graph.size
    for edge, home in zip(graph.edges, placement.homes, strict=True):
        added[home].append(edge)
        for node in edge.nodes:
            degree[node] += 1
    for node in graph.external:
        degree[node] += 1

    leaf_bounds, place_of = iter(bounds), placement.order.__getitem__
    stack: list[tuple[Derivation, dict[int, int]]] = []  # With each external node, how many of its edges are outside.
    for constituent, edges in zip([*constituents, Tree(START, 0, 0, (constituents[-1],))], added, strict=True):
        local: dict[int, int] = {}
        outside: dict[int, int] = {}
        symbols: list[_Symbol] = []
        children = []
        for child, counts in pop_last(stack, len(constituent.children)):
            for node, count in counts.items():
                outside[node] = outside[node] + count - degree[node] if node in outside else count
                local.setdefault(node, len(local))
            symbols.append((child.rule.name, tuple(map(local.__getitem__, counts))))
            children.append(child)
        for edge in edges:
            for node in edge.nodes:
                outside[node] = outside.get(node, degree[node]) - 1
                local.setdefault(node, len(local))
        external = sorted(filter(outside.__getitem__, outside), key=place_of)
        moved = [edge.moved(local) for edge in edges] if edges else ()
        if children:
            start, end = children[0].start, children[-1].end
        else:
            start, end = next(leaf_bounds)
            text = join(tokens[start:end])
            symbols.append(words.plain(text).lower())
            if keeps_case or not text.islower():
                moved = [edge._replace(constant="{text}") if edge.constant == text else edge for edge in moved]
        rule = _rule(constituent.label, tuple(map(local.__getitem__, external)), tuple(symbols), tuple(moved))
        stack.append((Derivation(rule, tuple(children), start, end), {node: outside[node] for node in external}))
    return stack[0][0]


_Symbol = str | tuple[str, tuple[int, ...]]
"""A word, or a nonterminal's name and nodes."""


@lru_cache(maxsize=1 << 16)
def _rule(name: str, external: tuple[int, ...], symbols: tuple[_Symbol, ...], edges: tuple[Edge, ...]) -> Rule:
    return Rule.of(
        name, external, [Word(each) if isinstance(each, str) else Nonterminal(*each) for each in symbols], edges
    )
