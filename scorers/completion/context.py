"""The features of one analysis. They are strings, so a table still fits when its grammar is extracted again."""

import operator
from collections.abc import Sequence
from functools import lru_cache

from hrg.derivation import Derivation
from hrg.extraction.trees import Tree
from hrg.frameworks.naming import UNDERSCORED
from hrg.frameworks.scopes import LABEL_ARGUMENT, MODIFIER, QEQ, Scopes
from hrg.hypergraph import AlignedGraph, Span
from hrg.text.tokens import Token
from hrg.traversal import pop_last, postorder

_OUT, _IN = ">", "<"
SIDES = ("left", "right", "over")
RELATIONS = ("meeting", "depths", "near", "far", "outscoped")
"""What the features of `Context.relate` begin with. Each also names the phrase at which the predicates meet."""


LinkStep = tuple[str, str, int]
"""A link from either end: `>ARG1` to the argument or `<ARG1` back from it, its scope label, and the node reached."""


def phrases(derivation: Derivation, tokens: Sequence[Token]) -> Tree:
    """Return a derivation as a tree of phrases, each with its label and character offsets."""
    stack: list[Tree] = []
    for step in postorder(derivation):
        children = pop_last(stack, len(step.children)) if step.children else ()
        start, end = step.span(tokens) or (0, 0)
        stack.append(tuple.__new__(Tree, (step.rule.name, start, end, children)))  # Twice as fast as `Tree(...)`.
    return stack[0]


@lru_cache(maxsize=1 << 14)
def word_class(predicate: str) -> str:
    """Return `_v` for `_walk_v_1`. An abstract predicate and the tag of an unknown word stand for themselves."""
    parts = UNDERSCORED.split(narrow := UNDERSCORED.word_class(predicate))
    return narrow if parts is None or parts.is_unknown else f"_{parts.part_of_speech}"


Meeting = tuple[str, int, str, Tree, Tree]
"""Where the phrases around two predicates come together.

It has the side on which the second stands, one of `SIDES`; the depth and the label of the lowest phrase around both;
and that phrase's daughters that hold the first and the second, if any do.
"""


class Context:
    """A DMRS with its sentence and tree."""

    def __init__(self, graph: AlignedGraph, text: str, tree: Tree) -> None:
        self.graph, self.text, self._tree, self.scopes = graph, text, tree, Scopes(graph)
        self.spans: dict[int, Span] = {edge.nodes[0]: span or (0, 0) for edge, span in graph.predicates()}
        self.names = {node: edge.label for node, edge in self.scopes.predicates.items()}
        self.classes = {node: word_class(name) for node, name in self.names.items()}
        self.steps: dict[int, list[LinkStep]] = {node: [] for node in self.names}
        for source, target, (role, post, _) in self.scopes.links:
            self.steps[source].append((_OUT + role, post, target))
            self.steps[target].append((_IN + role, post, source))
        for steps in self.steps.values():
            steps.sort()
        self._filled = set(self.spans.values())
        self._chains: dict[int, list[Tree]] = {}
        self._meetings: dict[tuple[int, int], Meeting] = {}

    def _chain(self, node: int) -> list[Tree]:
        """Return the phrases around a predicate, from the whole sentence down."""
        if node in self._chains:
            return self._chains[node]
        start, end = self.spans[node]
        chain = self._chains[node] = [self._tree]
        for phrase in chain:
            for child in phrase.children:
                if child.start <= start and end <= child.end:
                    chain.append(child)
                    break
        return chain

    def roles(self, node: int) -> str:
        """Return the roles that a predicate expresses, as one string."""
        return " ".join([name for name, _, _ in self.steps[node] if name[0] == _OUT])

    def describe(self, node: int) -> list[str]:
        """Return the features of one predicate: what it is, its phrases and words, and where its arguments stand."""
        kind, chain, (start, end), roles = self.classes[node], self._chain(node), self.spans[node], self.roles(node)
        labels = [phrase.label for phrase in chain[:-4:-1]]
        word, before = self.text[start:end].lower(), self.text[max(0, start - 40) : start].lower().split()
        values = " ".join([value for _, value in self.scopes.predicates[node].properties])
        ending = word[-2:] if not chain[-1].children else ""
        features = [
            f"name {self.names[node]}",
            f"class {kind}",
            f"name roles {self.names[node]} {roles}",
            f"roles {kind} {roles}",
            f"properties {values}",
            f"ending {ending} {roles}",
            f"phrase {labels[0]}",
            f"phrases {' '.join(labels[:2])}",
            f"phrases {' '.join(labels)} {ending}",
            f"before {before[-1:]} {ending}",
            f"before that {before[-2:-1]} {ending}",
            f"after {self.text[end : end + 20].lower().split()[:1]} {ending}",
            f"top {node == self.graph.top} {node == self.graph.index}",
        ]
        for name, post, other in self.steps[node]:
            features.append(f"link {name}/{post} {self.classes[other]}")
            if name[0] == _OUT and name != _OUT + MODIFIER:
                side, _, label, _, far = self.meeting(node, other)
                features.append(f"argument {name} {side} {label}")
                features.append(f"argument {name} {side} {ending} {self._first_word(far)}")
        return features

    def relate(self, node: int, other: int) -> list[str]:
        """Return the features of where two predicates stand in the tree."""
        side, depth, label, near, far = self.meeting(node, other)
        own, others = self._chain(node), self._chain(other)
        features = [
            f"meeting {side} {label}",
            f"meeting near {side} {label} {near.label}",
            f"meeting far {side} {label} {far.label}",
            f"meeting classes {side} {label} {self.classes[node]} {self.classes[other]}",
            f"meeting above {label} {own[depth - 1].label if depth else ''}",
            f"meeting word {side} {label} {self._first_word(far)}",
            f"depths {label} {min(len(own) - depth, 6)} {min(len(others) - depth, 6)}",
            *[f"near {label} {phrase.label}" for phrase in own[depth + 1 :]],
            *[f"far {label} {phrase.label}" for phrase in others[depth + 1 :]],
        ]
        for name, post, neighbour in self.steps[node]:
            if post in (QEQ, LABEL_ARGUMENT) and name[0] == _IN and near.start <= self.spans[neighbour][0] < near.end:
                features.append(f"outscoped {label} {self.classes[neighbour]}")
        return features

    def meeting(self, node: int, other: int) -> Meeting:
        """Return the lowest phrase around two predicates."""
        if known := self._meetings.get((node, other)):
            return known
        own, others = self._chain(node), self._chain(other)
        shared = sum(map(operator.is_, own, others))
        near, far = own[min(shared, len(own) - 1)], others[min(shared, len(others) - 1)]
        side = "left" if far.end <= near.start else "right" if near.end <= far.start else "over"
        found = self._meetings[node, other] = side, shared - 1, own[shared - 1].label, near, far
        return found

    def _first_word(self, phrase: Tree) -> str:
        """Return the word that opens the phrase, if it has no predicate, as *by* in a passive."""
        while phrase.children:
            phrase = phrase.children[0]
        return "" if (phrase.start, phrase.end) in self._filled else self.text[phrase.start : phrase.end].lower()
