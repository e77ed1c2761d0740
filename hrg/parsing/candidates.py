"""The rules that fit each node of a tree, with fallback rules where the grammar has none."""

from collections.abc import Sequence
from typing import NamedTuple

from hrg.arrays import Ragged, ints
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import FALLBACK, Tables
from hrg.derivation import Derivation
from hrg.grammar import Label, Rule
from hrg.memo import memoized
from hrg.parsing import fallback
from hrg.parsing.tree import TreeNode
from hrg.scoring import RuleQuery
from hrg.text.tokens import Token, join
from hrg.traversal import pop_last, postorder


class Options(NamedTuple):
    """A sentence's tree, and the rules that fit it."""

    tokens: Sequence[Token]
    nodes: Sequence[TreeNode]
    query: RuleQuery


class Candidates:
    """Looks rules up for the trees of one grammar. `for_leaf` and `for_glue` give the bytes of int32 numbers."""

    def __init__(self, tables: Tables, lexicon: Lexicon) -> None:
        self.tables = tables
        self.lexicon = lexicon
        self.lenders = fallback.Lenders(tables, lexicon)
        self.for_leaf = memoized(self._for_leaf, 1 << 13)

    def _for_leaf(self, entries: tuple[int, ...], label: int) -> tuple[bytes, bool]:
        """Return the rules of a leaf with these entries and this label, and whether they are borrowed."""
        rules = self.lexicon.rules(entries, label)
        return ints(rules or self.lenders.for_leaf(entries, self.tables.labels[label].rank)).tobytes(), not rules

    def for_glue(self, label: int, *children: int) -> bytes:
        """Return the rules that a phrase may borrow. A missing child is -1."""
        labels = self.tables.labels
        below = tuple([labels[child] for child in children if child >= 0])
        return ints(self.lenders.for_phrase(labels[label], below)).tobytes()

    def options(self, tokens: Sequence[Token], nodes: Sequence[TreeNode]) -> Options:
        numbers = self.tables.label_numbers
        labels = [numbers.get(node.label, -1) for node in nodes]
        rows: list[Sequence[int]] = []
        borrowed = []
        for node, label in zip(nodes, labels, strict=True):
            rules: Sequence[int]
            if node.children:
                rules = self.tables.production_rules.row(node.production).tolist() if node.production >= 0 else ()
            else:
                entries = self.lexicon.entries(join(tokens[node.start : node.end]), node.end - node.start == 1)
                rules = self.lexicon.rules(entries, label)
            borrowed.append(not rules)
            if not rules and node.children:
                rules = self.lenders.for_phrase(node.label, tuple(nodes[child].label for child in node.children))
            elif not rules:
                rules = self.lenders.for_leaf(entries, node.label.rank)
            rows.append(rules)
        query = RuleQuery(
            ints(labels),
            ints([node.span for node in nodes], 2),
            ints([nodes[node.children[0]].end if node.children else -1 for node in nodes]),
            ints([([labels[child] for child in node.children] + [-1, -1])[:2] for node in nodes], 2),
            Ragged.of(rows),
            borrowed,
        )
        return Options(tokens, nodes, query)

    def rule(self, options: Options, place: int, number: int) -> Rule:
        """Return rule `number` as it is used at a node, or a made-up rule if `number` is -1."""
        if not options.query.fallback[place]:
            return self.tables.grammar.rules[number]
        node = options.nodes[place]
        children = [options.nodes[child].label for child in node.children]
        return self.borrowed(number, node.label, children, join(options.tokens[node.start : node.end]))

    def borrowed(self, number: int, label: Label, children: Sequence[Label], text: str) -> Rule:
        """Return rule `number` under other labels or, if it is -1, a made-up rule."""
        if number < 0:
            return fallback.made_up(label, children, text, self.tables.grammar.settings.framework)
        return fallback.relabelled(self.tables.grammar.rules[number], label, children)

    def tree(self, derivation: Derivation) -> list[TreeNode]:
        """Return the tree of a derivation, with nothing of its graph."""
        numbers = self.tables.label_numbers
        nodes: list[TreeNode] = []
        stack: list[int] = []
        for step in postorder(derivation):
            key = tuple(numbers.get(each.rule.label, -1) for each in (step, *step.children))
            children = pop_last(stack, len(step.children))
            stack.append(len(nodes))
            production = self.lenders.productions.get(key, FALLBACK)
            nodes.append(TreeNode(step.rule.label, step.start, step.end, children, production))
        return nodes
