"""An extracted grammar's rules, looked up by the graphs that they add."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import chain, combinations, groupby, permutations, product
from typing import NamedTuple

import attrs
import numpy as np

from hrg.arrays import Doubles
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.rule_graphs import NO_TARGET
from hrg.compiled.tables import Tables
from hrg.frameworks.base import GraphView
from hrg.generation.search.aligned_kernel import ANY_PLACE, HASH_MASK, MOST_ADDED, MOST_RANK, PhrasalRules, children_key
from hrg.grammar import Rule, Word
from hrg.hypergraph import Edge
from hrg.memo import memoized
from hrg.morphology import Morphology

Nodes = tuple[int, ...]
Role = tuple[int, int, str]
"""Source, target and label."""
_USUAL = 0.1
"""The least weight of a usual value, as a share of the commonest one's."""


@lru_cache(maxsize=1 << 14)
def code(label: str) -> int:
    """Return the number that stands for a label in the hash of a graph. Sums of a few fit 63 bits."""
    return int.from_bytes(blake2b(label.encode("utf-8", "replace"), digest_size=6).digest()) | 1


_PLACES = [[code(f"{one} {other}") for other in range(ANY_PLACE + 1)] for one in range(ANY_PLACE + 1)]
_RANKS = [[code(f"{one}+{other}") for other in range(MOST_RANK + 1)] for one in range(MOST_RANK + 1)]


def _hash(edges: Iterable[Role], places: dict[int, int]) -> int:
    """Return the terms of those edges whose nodes have `places`. A predicate is an edge from its node to itself."""
    kept = (edge for edge in edges if edge[0] in places and edge[1] in places)
    return sum(code(label) * _PLACES[places[source]][places[target]] for source, target, label in kept)


class WordBody(NamedTuple):
    """What some lexical rules add. The first `rank` nodes are external."""

    rank: int
    predicates: tuple[tuple[str, str | None], ...]
    """Each node's label, and its constant in lower case."""
    roles: frozenset[Role]


class RuleIndex:
    """Holds the rules in which no two children share a node. With a `view`, their edges are that view's."""

    def __init__(self, tables: Tables, morphology: Morphology, view: GraphView | None) -> None:
        self.tables, self.morphology, self._lexicon, self._view = tables, morphology, Lexicon.of(tables), view
        labels = tables.production_labels[tables.production_rules.owners()]
        rules = tables.production_rules.values
        self._heads = np.zeros((len(tables.weights), 3))
        """For each rule: its label, its number and its log-probability."""
        shares = tables.weights[rules].clip(min=1e-30) / tables.label_weights[labels].clip(min=1e-30)
        self._heads[rules] = np.column_stack([labels, rules, np.log(shares)])
        self.rule = memoized(self._rule, 1 << 15)
        self._entry_rules = memoized(self._rules_by_predicate, 1 << 12)
        self._groups = memoized(self._rules_by_body, 1 << 14)
        self._unknown_kind = memoized(self._find_unknown_kind, 1 << 14)
        self.words = memoized(self._words, 1 << 15)
        self.values = memoized(self._values, 1 << 12)

    def _rule(self, number: int) -> Rule:
        return self.tables.grammar.rules[number]

    @cached_property
    def roots(self) -> dict[int, list[tuple[float, int]]]:
        """By the child's label: the score and number of each rule of the start symbol that adds nothing."""
        tables, found = self.tables, defaultdict(list)
        for production in np.flatnonzero(np.isin(tables.production_labels, tables.start_labels)).tolist():
            children = tables.production_children.row(production).tolist()
            for rule in tables.production_rules.row(production).tolist() if len(children) == 1 else ():
                if not len(tables.rule_graphs.edges.row(rule)):
                    found[children[0]].append((self._heads.item(rule, 2), rule))
        return dict(found)

    @cached_property
    def phrases(self) -> PhrasalRules:
        tables, graphs = self.tables, self.tables.rule_graphs
        partial: set[int] = set()
        uses: dict[tuple[int, Nodes], list[tuple[int, int]]] = defaultdict(list)
        """By a shape's hash and external places: the labels of each rule's children, and its number."""
        known: dict[tuple[int, int, bytes, bytes], set[tuple[int, Nodes]]] = {}
        for production in np.flatnonzero(np.diff(tables.production_children.offsets) == 2).tolist():
            label, children = tables.production_labels.item(production), tables.production_children.row(production)
            left, right = children.tolist()
            ranks = tables.labels[label].rank, tables.labels[left].rank
            for rule in tables.production_rules.row(production).tolist():
                attached, rows = graphs.attachments.row(rule), graphs.edges.row(rule)
                if (key := (*ranks, attached.tobytes(), rows.tobytes())) not in known:
                    known[key] = set(self._shapes(*ranks, attached.tolist(), rows.tolist(), partial))
                for shape in known[key]:
                    uses[shape].append((children_key(left, right), rule))
        shapes, listed = [], list[tuple[int, int]]()
        for (_, external), own in sorted(uses.items()):
            padding = [0] * (MOST_RANK - len(external))
            shapes.append([len(listed), len(listed) + len(own), len(external), *external, *padding])
            listed += sorted(own)
        keys, numbers = np.array(listed, np.int64).reshape(-1, 2).T.copy()
        longs = (_PLACES, _RANKS, sorted(partial), sorted(total for total, _ in uses))
        places, by_ranks, partials, hashes = (np.array(each, np.int64) for each in longs)
        by_shape = np.array(shapes, np.int64).reshape(-1, 3 + MOST_RANK)
        return PhrasalRules(places, by_ranks, partials, hashes, by_shape, keys, self._heads[numbers])

    def _shapes(
        self, rank: int, left: int, attached: list[int], rows: list[list[int]], partial: set[int]
    ) -> Iterator[tuple[int, Nodes]]:
        """Yield a rule's hash and external places, for each order of its own nodes that the kernel may find.

        Add its partial hashes to `partial`.
        """
        tables, right = self.tables, len(attached) - left
        own = [(node, node, tables.rule_graphs.predicates[name]) for name, node, end in rows if end == NO_TARGET]
        edges = [Edge(tables.roles[role], (source, target)) for role, source, target in rows if target != NO_TARGET]
        nodes = [*attached, *(node for node, _, _ in own)]
        if max(rank, left, right) > MOST_RANK or len(own) > MOST_ADDED or len({*nodes}) < len(nodes):
            return
        below = {node: place for place, node in enumerate(attached)}
        for viewed in self._viewed(edges):
            if not {*nodes} >= {*range(rank), *(node for edge in viewed for node in edge.nodes)}:
                continue
            body = [*own, *((edge.nodes[0], edge.nodes[1], edge.label) for edge in viewed)]
            crossing = _hash(body, below)
            alone = {node: (_hash(body, below | {node: ANY_PLACE}) - crossing) & HASH_MASK for node, _, _ in own}
            for size in range(len(own) + 1):
                sums = map(sum, combinations(alone.values(), size))
                partial.update((_RANKS[left][right] + crossing + total) & HASH_MASK for total in sums)
            alike = groupby(sorted(alone, key=alone.__getitem__), alone.__getitem__)
            for order in product(*[permutations(same) for _, same in alike]):
                added = enumerate((node for same in order for node in same), len(attached))
                places = below | {node: place for place, node in added}
                yield (_RANKS[left][right] + _hash(body, places)) & HASH_MASK, tuple([places[n] for n in range(rank)])

    def _viewed(self, edges: Sequence[Edge]) -> list[list[Edge]]:
        """Return the edges as they may show: only a whole graph tells a view whether a repeatable role does."""
        if self._view is None:
            return [list(edges)]
        framework = self.tables.grammar.settings.framework
        single = [edge for edge in edges if len(edge.nodes) != 2 or framework.role_name(edge.label)]
        return [list(filter(None, self._view.rule_edges(each))) for each in (edges, single)]

    def _words(self, text: str, predicate: str | None) -> dict[WordBody, Doubles]:
        """Return the rules for a word that add this predicate, or that add nothing, as rows like those of `_heads`.

        The forms of an unknown word share their rules: those that templates give any of them as a word of its kind.
        """
        found: dict[WordBody, list[int]] = defaultdict(list)
        settings, kind, texts = self.tables.grammar.settings, self._unknown_kind(predicate or ""), [text]
        if kind and (named := settings.framework.naming.split(predicate or "")):
            texts += [form for forms in self.morphology.forms(named).values() for form in forms]
        entries = (
            self._lexicon.entries(t, (t.isascii() and t.isalpha()) or len(settings.tokenizer(t)) == 1) for t in texts
        )
        for entry in dict.fromkeys(chain.from_iterable(entries)):
            for written in self._entry_rules(entry):
                is_alike = bool(kind and written and self._unknown_kind(written) == kind)
                if is_alike or written == predicate or (predicate and written and _may_be(written, predicate)):
                    for numbers in self._groups(entry, written):
                        for body in self._word_bodies(self.word_rule(numbers[0], text, predicate), text):
                            found[body] += numbers
        return {body: self._heads[numbers] for body, numbers in found.items()}

    def word_rule(self, number: int, text: str, predicate: str | None) -> Rule:
        """Return a lexical rule. One that an unknown word takes from another form is filled in for this word."""
        rule, kind = self.rule(number), predicate and self._unknown_kind(predicate)
        if not (predicate and kind):
            return rule
        pairs = zip(rule.edges, rule.edges_for(text), strict=True)
        edges = [own._replace(label=predicate) if self._unknown_kind(e.label) == kind else own for e, own in pairs]
        return attrs.evolve(rule, symbols=(Word(text),), edges=tuple(edges))

    def _find_unknown_kind(self, predicate: str) -> str | None:
        """Return the part of speech of a predicate that the grammar lacks, or of a template for such ones."""
        settings = self.tables.grammar.settings
        named = settings.framework.naming.split(predicate)
        if named and named.is_unknown:
            known = self.morphology.unknown_word(named)
            return known.inflection.part_of_speech if known else named.part_of_speech
        is_unlisted = named and settings.semi and "{" not in predicate and not settings.semi.allows(predicate)
        return named.part_of_speech if named and is_unlisted else None

    def _values(self, text: str, predicate: str, name: str) -> set[str | None]:
        """Return the usual values that a word's rules give a property of a predicate. `None` is for no value."""
        weights: dict[str | None, float] = defaultdict(float)
        for number in {int(each) for heads in self.words(text, predicate).values() for each in heads[:, 1]}:
            rule = self.rule(number)
            for edge in rule.edges:
                if edge.label == predicate:
                    weights[dict(edge.properties).get(name)] += rule.weight
        return {value for value, weight in weights.items() if weight >= _USUAL * max(weights.values())}

    def _rules_by_predicate(self, entry: int) -> dict[str | None, list[int]]:
        """Return the numbers of an entry's rules, by each predicate as written, or `None`."""
        tables, graphs = self.tables, self.tables.rule_graphs
        found: dict[str | None, list[int]] = defaultdict(list)
        for _, production in tables.entry_steps.row(entry).tolist():
            for number in tables.production_rules.row(production).tolist() if production >= 0 else ():
                names = [graphs.predicates[n] for n, _, end in graphs.edges.row(number).tolist() if end == NO_TARGET]
                for name in dict.fromkeys(names or [None]):
                    found[name].append(number)
        return found

    def _rules_by_body(self, entry: int, written: str | None) -> list[list[int]]:
        """Group those rules so that the ones in a group add the same graph for any word. Most differ only in label."""
        tables, groups = self.tables, defaultdict(list)
        for number in self._entry_rules(entry)[written]:
            rank = tables.labels[int(self._heads.item(number, 0))].rank
            word = tables.rule_word(number)
            groups[rank, tables.rule_graphs.edges.row(number).tobytes(), word].append(number)
        return list(groups.values())

    def _word_bodies(self, rule: Rule, text: str) -> set[WordBody]:
        """Return the graphs that a lexical rule may show over a word."""
        edges = rule.edges_for(text) if rule.has_placeholders else rule.edges
        own = sorted((e.nodes[0], e.label, e.constant and e.constant.lower()) for e in edges if len(e.nodes) == 1)
        if [node for node, _, _ in own] != list(range(rule.size)) or rule.rank > MOST_RANK:
            return set()
        predicates = tuple([(label, constant) for _, label, constant in own])
        return {
            WordBody(rule.rank, predicates, frozenset((e.nodes[0], e.nodes[1], e.label) for e in roles))
            for roles in self._viewed([edge for edge in edges if len(edge.nodes) == 2])
        }


def _may_be(written: str, predicate: str) -> bool:
    """Whether a label's placeholders could be filled to give the predicate."""
    return "{" in written and predicate.endswith(written.rpartition("}")[2])
