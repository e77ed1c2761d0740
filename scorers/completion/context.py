"""One analysis, described by names that outlive a grammar: predicates, roles, labels and words."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from hrg.derivation import Derivation
from hrg.extraction.trees import Tree
from hrg.frameworks.naming import UNDERSCORED
from hrg.frameworks.scopes import MODIFIER, Scopes
from hrg.hypergraph import AlignedGraph, Span
from hrg.text.tokens import Token
from hrg.traversal import pop_last, postorder

_OUT, _IN = ">", "<"


class Step(NamedTuple):
    """A link, followed from either end."""

    name: str
    """`>ARG1` to the argument, or `<ARG1` back from it."""
    post: str
    node: int


def phrases(derivation: Derivation, tokens: Sequence[Token]) -> Tree:
    """Return a derivation's labels over characters."""
    stack: list[Tree] = []
    for step in postorder(derivation):
        children = pop_last(stack, len(step.children))
        stack.append(Tree(step.rule.name, *step.span(tokens) or (0, 0), children))
    return stack[0]


@cache
def word_class(predicate_class: str) -> str:
    """Return `_v` for `_*_v_1`. An abstract predicate and the tag of an unknown word stand for themselves."""
    parts = UNDERSCORED.split(predicate_class)
    return predicate_class if parts is None or parts.is_unknown else f"_{parts.part_of_speech}"


class Context:
    """A DMRS with its sentence and tree."""

    def __init__(self, graph: AlignedGraph, text: str, tree: Tree) -> None:
        self.graph, self.text, self._tree, self.scopes = graph, text, tree, Scopes(graph)
        self.spans: dict[int, Span] = {edge.nodes[0]: span or (0, 0) for edge, span in graph.predicates()}
        self.names = {node: edge.label for node, edge in self.scopes.predicates.items()}
        self.classes = {node: word_class(UNDERSCORED.word_class(name)) for node, name in self.names.items()}
        self.steps: dict[int, list[Step]] = {node: [] for node in self.names}
        for source, target, link in self.scopes.links:
            self.steps[source].append(Step(_OUT + link.role, link.post, target))
            self.steps[target].append(Step(_IN + link.role, link.post, source))
        self._chains: dict[int, list[Tree]] = {}
        self._descriptions: dict[int, list[str]] = {}

    def chain(self, node: int) -> list[Tree]:
        """Return the phrases around a predicate, from the whole sentence down."""
        if node not in self._chains:
            start, end = self.spans[node]
            chain = self._chains[node] = [self._tree]
            while inner := [child for child in chain[-1].children if child.start <= start and end <= child.end]:
                chain.append(inner[0])
        return self._chains[node]

    def describe(self, node: int) -> list[str]:
        """Return the features of one predicate: what it is, its phrases and words, and where its arguments stand."""
        if node not in self._descriptions:
            self._descriptions[node] = self._describe(node)
        return self._descriptions[node]

    def _describe(self, node: int) -> list[str]:
        kind, chain, (start, end) = self.classes[node], self.chain(node), self.spans[node]
        labels = [phrase.label for phrase in chain[:-4:-1]]
        word, before = self.text[start:end].lower(), self.text[max(0, start - 40) : start].lower().split()
        roles = " ".join(sorted(step.name for step in self.steps[node] if step.name.startswith(_OUT)))
        values = " ".join(value for _, value in self.scopes.predicates[node].properties)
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
            if name.startswith(_OUT) and name != _OUT + MODIFIER:
                side, meeting, _, far = self._meeting(node, other)
                features.append(f"argument {name} {side} {meeting.label}")
                features.append(f"argument {name} {side} {ending} {self._first_word(far)}")
        return features

    def relate(self, node: int, other: int) -> list[str]:
        """Return the features of where two predicates stand in the tree."""
        side, meeting, near, far = self._meeting(node, other)
        own, others = self.chain(node), self.chain(other)
        depth = next(place for place, phrase in enumerate(own) if phrase is meeting)
        features = [
            f"meeting {side} {meeting.label}",
            f"meeting near {side} {meeting.label} {near.label}",
            f"meeting far {side} {meeting.label} {far.label}",
            f"meeting classes {side} {meeting.label} {self.classes[node]} {self.classes[other]}",
            f"meeting above {meeting.label} {own[depth - 1].label if depth else ''}",
            f"meeting word {side} {meeting.label} {self._first_word(far)}",
            f"depths {meeting.label} {min(len(own) - depth, 6)} {min(len(others) - depth, 6)}",
            *{f"near {meeting.label} {phrase.label}" for phrase in own[depth + 1 :]},
            *{f"far {meeting.label} {phrase.label}" for phrase in others[depth + 1 :]},
        ]
        for name, post, neighbour in self.steps[node]:
            if name.startswith(_IN) and near.start <= self.spans[neighbour][0] < near.end and post in ("H", "HEQ"):
                features.append(f"outscoped {meeting.label} {self.classes[neighbour]}")
        return features

    def _meeting(self, node: int, other: int) -> tuple[str, Tree, Tree, Tree]:
        """Return the other's side, the lowest phrase around both, and its daughters that hold each, if any do."""
        own, others = self.chain(node), self.chain(other)
        shared = sum(one is two for one, two in zip(own, others, strict=False))
        near, far = own[min(shared, len(own) - 1)], others[min(shared, len(others) - 1)]
        side = "left" if far.end <= near.start else "right" if near.end <= far.start else "over"
        return side, own[shared - 1], near, far

    def _first_word(self, phrase: Tree) -> str:
        """Return the word that opens the phrase, if it has no predicate, as *by* in a passive."""
        while phrase.children:
            phrase = phrase.children[0]
        is_empty = not any(span == phrase.span for span in self.spans.values())
        return self.text[phrase.start : phrase.end].lower() if is_empty else ""
