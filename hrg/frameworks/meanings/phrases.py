"""The phrase that each node of an EDS heads, and its lemma.

A gold graph has no derivation, so phrases come from the graph. Its roles are turned to point from head to dependent,
and each node keeps the head nearest the top. A phrase is then the words of a subtree, with the function words between.
"""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import groupby, takewhile

from hrg.frameworks.delphin import MODIFIED, is_conjunction
from hrg.frameworks.meanings import vocabulary
from hrg.frameworks.meanings.nodes import EP, Nodes
from hrg.hypergraph import Span

_FUNCTION_WORDS = re.compile(
    r"""(?:(?:\b(?:that|than|who|which|whether|if|for|to|it|there|am|is|are|was|were|be|been|being|has|have|had|having|do
    |does|did|will|shall)|['’](?:s|re|m|ve|d|ll))\s*)*$""",
    re.IGNORECASE | re.VERBOSE,
)
"""What may open a clause and has no predicate."""
_FIRST_CONJUNCTION = re.compile(r"(?:\b(?:both|either|neither)\s+)?$", re.IGNORECASE)
"""What may open a coordination, and has none."""
_THAN = re.compile(r"(?:\bthan\s+)?$")
_COMPLEMENT = re.compile(r"\s+(?:to|that|for|whether|if)\b")
_NEXT_WORD = re.compile(r"\s+(\w+)")
_BRACKETS = [(pair[0], pair[1]) for pair in ("“”", "‘’", '""', "()", "[]", "{}")]


class Phrases:
    """An EDS as a tree of heads and dependents.

    An EDS points to coordinated clauses by the first of them. Such roles of `nodes` are moved to the conjunction.
    """

    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes
        self.main: set[EP] = set()
        """The nodes that head a clause, and the operators above them. The others, but for nouns, are modifiers."""
        self._top = nodes.top and nodes.top.coordination(is_first=True)
        for node in nodes:
            if node is self._top or node.is_tensed or node.is_verb:
                self._mark_main(node)
            elif not is_conjunction(node.label) and node.label != "compound":
                for role in node.roles.keys() - ({MODIFIED} if not node.is_instance else set()):
                    node.roles[role] = node.roles[role].coordination(is_first=True)
                    self._mark_main(node.roles[role])
        self.head: dict[EP, EP] = {}
        self.dependents: dict[EP, list[EP]] = {node: [] for node in nodes}
        self.relatives: set[EP] = set()
        """The heads of clauses that hang from one of their own arguments, as relative clauses do."""
        self._grow_tree()

    def _mark_main(self, node: EP) -> None:
        agenda = [node]
        while agenda:
            if (node := agenda.pop()) not in self.main and not node.is_instance and not node.binds:
                self.main.add(node)
                if not is_conjunction(node.label):
                    node.roles = {role: target.coordination(is_first=True) for role, target in node.roles.items()}
                agenda += node.roles.values()

    def is_operator(self, node: EP) -> bool:
        """Tell whether a node takes a clause and is no clause of its own: negation, a modal, *probably*, *because*."""
        clause = node.roles.get(MODIFIED)
        if clause is None or clause.is_instance or node.is_instance or is_conjunction(node.label):
            return False
        if node.is_verb or node.is_prefix or node.label in vocabulary.NEGATIONS:
            return not node.is_verb or node.is_modal
        if node.is_in(vocabulary.CONDITIONALS) or node.label in vocabulary.UTTERANCES:
            return False
        if "ARG2" in node.roles and node.part_of_speech != "a":
            return not any(other.label in vocabulary.NEGATIONS for other in node.holders)
        return not (node.is_tensed or (node.span and _COMPLEMENT.match(self.nodes.text, node.span[1])))

    def core(self, node: EP) -> EP:
        """Return the head of the clause that a node's operators are about."""
        seen = {node}
        while self.is_operator(node) and node.roles[MODIFIED] not in seen:
            seen.add(node := node.roles[MODIFIED])
        return node

    def _grow_tree(self) -> None:
        below: dict[EP, list[EP]] = {node: [] for node in self.nodes}
        cores = {node: self.core(node) for node in self.main}
        for node in self.nodes:
            is_head = node.is_instance or is_conjunction(node.label) or cores.get(node) is node
            for role, target in sorted(node.roles.items()):
                if node.binds or (role == MODIFIED and not is_head):
                    stays = node not in self.main and not (target.is_modal or target.label == vocabulary.NEGATION)
                    modifier = node if node in self.main else node.coordination()
                    below[target if stays else cores.get(target, target)].append(modifier)
                else:
                    below[node].append(cores.get(target, target))
        placed: set[EP] = set()

        def reach(root: EP) -> tuple[dict[EP, EP], EP | None]:
            """Return the new nodes below `root`, each with its head, and the first node met that is placed."""
            heads, agenda, met = {root: root}, [root], None
            for head in agenda:
                for node in below[head]:
                    if node in placed:
                        met = met or node
                    elif node not in heads:
                        heads[node] = head
                        agenda.append(node)
            return heads, met

        governed = {node for dependents in below.values() for node in dependents}
        top = self._top and cores.get(self._top, self._top)
        roots = sorted(self.nodes, key=lambda node: (node is not top, node in governed))
        while roots := [node for node in roots if node not in placed]:
            tries = ((root, *reach(root)) for root in roots if placed and root not in governed)
            root, heads, host = next((each for each in tries if each[2]), None) or (roots[0], *reach(roots[0]))
            placed.update(heads)
            del heads[root]
            if host:
                heads[root] = host
                self.relatives.add(root)
            self.head |= heads
            for node, head in heads.items():
                self.dependents[head].append(node)

    def ancestors(self, node: EP) -> list[EP]:
        """Return a node, its head, and so on up."""
        line = [node]
        while line[-1] in self.head:
            line.append(self.head[line[-1]])
        return line

    def phrase(self, node: EP, left_out: Collection[EP] = ()) -> str:
        """Return the words of a node's phrase, less the phrases of `left_out`. An operator's is its whole clause."""
        return self.words(self.core(node) if node in self.main else node, left_out)

    def words(self, root: EP, left_out: Collection[EP] = ()) -> str:
        """Return the words of a subtree, less the subtrees of `left_out`. Parts that lie apart are joined by spaces."""
        members = [root]
        for member in members:
            members += [node for node in self.dependents[member] if node not in left_out]
        if not self.nodes.text:
            return " ".join(node.lemma for node in sorted(members, key=lambda n: n.span or (0, 0)) if node.is_word)
        spans, places = self._words
        own = sorted({places[node.span] for node in members if node.is_word and node.span})
        is_clause = root.label in ("nominalization", "subord") or (root in self.main and not self.is_operator(root))
        opening = _FUNCTION_WORDS if is_clause else _FIRST_CONJUNCTION if root.is_instance else _THAN
        particles = {word for node in members if node.is_verb for word in node.sense.split("-")}
        particles |= {"to", "be"} if any(node.sense.startswith("qmodal") for node in members) else set()
        targets = {target for node in members if not node.is_verb for target in node.roles.values()}
        if root.is_instance and any(target.is_instance for target in targets.difference(members)):
            particles |= {"of", "which", "whom"}
        parts = []
        for _, run in groupby(enumerate(own), lambda pair: pair[1] - pair[0]):
            first, last = (numbers := [place for _, place in run])[0], numbers[-1]
            limits = spans[first - 1][1] if first else 0, spans[last + 1][0] if last + 1 < len(spans) else None
            parts.append(self._widened((spans[first][0], spans[last][1]), *limits, opening, particles))
            opening = _FUNCTION_WORDS
        return " ".join(" ".join(parts).split())

    @cached_property
    def _words(self) -> tuple[list[Span], dict[Span | None, int]]:
        """The spans of the words that have predicates, in order, and the place of each."""
        spans = sorted({node.span for node in self.nodes if node.span and node.is_word})
        return spans, {span: place for place, span in enumerate(spans)}

    def _widened(
        self, span: Span, low: int, high: int | None, opening: re.Pattern[str], particles: Iterable[str]
    ) -> str:
        """Return a span's text with the function words and brackets that belong to it, between `low` and `high`."""
        text, (start, end) = self.nodes.text[:high], span
        start = found.start() if low < start and (found := opening.search(text, low, start)) else start
        while (found := _NEXT_WORD.match(text, end)) and found[1].lower() in particles:
            end = found.end()
        words = self.nodes.text[start:end].rstrip(",;:" if high or "." in text[span[0] : end - 1] else ",;:.?!")
        for left, right in _BRACKETS:
            excess = words.count(left) % 2 if left == right else words.count(left) - words.count(right)
            if excess > 0 and right in "".join(takewhile(lambda mark: not mark.isalnum(), text[end:])):
                words += right
            elif excess and text[low:start].rstrip().endswith(left):
                words = left + words
        return words
