"""Syntax trees: traversal, condensing, and random trees that fit an alignment."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from random import Random
from typing import NamedTuple

from hrg.derivation import Derivation
from hrg.grammar import Labels
from hrg.hypergraph import Span
from hrg.text.tokens import Token
from hrg.traversal import pop_last, postorder

UNLABELLED = "X"


class Tree(NamedTuple):
    """A constituent. A leaf has no children, and in a treebank its label is the lexical entry."""

    label: str
    start: int
    end: int
    children: tuple["Tree", ...] = ()

    @property
    def span(self) -> Span:
        return self.start, self.end

    def leaves(self) -> list["Tree"]:
        return [node for node in postorder(self) if not node.children]


def tree_of(derivation: Derivation, tokens: Sequence[Token]) -> Tree:
    """Return the tree below the start rule of an extracted grammar's derivation. It is condensed already."""
    stack: list[Tree] = []
    for step in postorder(derivation.children[0]):
        start, end = tokens[step.start].start, tokens[step.end - 1].end
        stack.append(Tree(step.rule.name, start, end, pop_last(stack, len(step.children))))
    return stack[0]


def condense(tree: Tree, labels: Labels, coarse_label: Callable[[str], str], marked: Collection[str] = ()) -> Tree:
    """Merge each unary chain into one node, labelled `top+…+bottom`, and split wider nodes into binary ones.

    Lexical entries are left out of labels. A word that no unary rule applies to is named for its place instead:
    `sp-hd.1` is the first daughter of `sp-hd`. An entry that is `marked` is added to its word's label and to that of
    the phrase above it, as in `head-comp+@ga`.
    """
    stack: list[Tree] = []
    for label, start, end, below in postorder(tree):
        if not below:
            stack.append(Tree("", start, end))
            continue
        name = coarse_label(label) if labels == "coarse" else label
        if len(below) == 1:
            stack[-1] = Tree(_chained(name, stack[-1].label), *stack[-1][1:])
            continue
        children = enumerate(pop_last(stack, len(below)), 1)
        named = [child if child.label else Tree(f"{name}.{place}", *child[1:]) for place, child in children]
        while len(named) > 2:
            pair = pop_last(named, 2)
            named.append(Tree(f"{name}.rest", pair[0].start, pair[1].end, pair))
        stack.append(Tree(name, start, end, tuple(named)))
    root = stack[0]._replace(label=stack[0].label or UNLABELLED)
    if labels == "none":
        return _unlabelled(root)
    marks = {leaf.span: f"+@{leaf.label}" for leaf in tree.leaves() if leaf.label in marked} if marked else {}
    return _with_marks(root, marks) if marks else root


@lru_cache(maxsize=1 << 12)
def _chained(name: str, chain: str) -> str:
    return "+".join(part for part, _ in groupby([name, *chain.split("+")]) if part)


def _with_marks(tree: Tree, marks: Mapping[Span, str]) -> Tree:
    stack: list[Tree] = []
    for node in postorder(tree):
        mark = "".join(marks.get(each.span, "") for each in node.children or [node])
        stack.append(Tree(node.label + mark, node.start, node.end, pop_last(stack, len(node.children))))
    return stack[0]


def _unlabelled(tree: Tree) -> Tree:
    stack: list[Tree] = []
    for node in postorder(tree):
        stack.append(Tree(UNLABELLED, node.start, node.end, pop_last(stack, len(node.children))))
    return stack[0]


def fuzzy_tree(leaves: Sequence[Span], aligned: Iterable[Span], random: Random) -> Tree:
    """Draw an unlabelled binary tree over `leaves` in which each `aligned` span is a constituent (§5.2).

    Of two spans that cross, the shorter is kept.
    """
    pieces = [Tree(UNLABELLED, start, end) for start, end in leaves]
    whole = (leaves[0][0], leaves[-1][1])
    for start, end in [*sorted(set(aligned), key=lambda span: (span[1] - span[0], span)), whole]:
        inside = [place for place, piece in enumerate(pieces) if start <= piece.start and piece.end <= end]
        if not inside or (pieces[inside[0]].start, pieces[inside[-1]].end) != (start, end):
            continue
        for remaining in range(len(inside) - 1, 0, -1):
            place = inside[0] + random.randrange(remaining)
            left, right = pieces[place : place + 2]
            pieces[place : place + 2] = [Tree(UNLABELLED, left.start, right.end, (left, right))]
    return pieces[0]
