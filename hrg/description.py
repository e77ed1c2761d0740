"""The description length of a treebank under a grammar, in nats. docs/experiments.md describes the code.

A message sends the grammar, then each derivation from the top. Since a derivation gives both the string and the
graph, grammars of any labels, style and trees pay for the same data.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import attrs

from hrg.grammar import Grammar, Label, Nonterminal, Rule, Template, Word
from hrg.hypergraph import AlignedGraph, Edge
from hrg.templates import without_properties
from hrg.tokens import Token
from hrg.words import key

_BYTE = math.log(257)
"""A new symbol is spelled in bytes, and an end mark."""
_ROUNDS = 20


@attrs.define
class Spelling:
    """Things written out. Each field has a Chinese restaurant code of its own, whose length ignores their order."""

    symbols: Counter[tuple[str, str]] = attrs.field(factory=Counter)
    """By field and value."""
    uniform: float = 0.0
    """The cost of what is chosen evenly: nodes and spans."""

    def update(self, other: "Spelling", times: int = 1) -> None:
        for symbol, count in other.symbols.items():
            self.symbols[symbol] += count * times
        self.uniform += other.uniform * times

    def totals(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for (field, _), count in self.symbols.items():
            totals[field] += count
        return totals

    @property
    def cost(self) -> float:
        spelled = sum((len(value.encode()) + 1) * _BYTE - math.lgamma(n) for (_, value), n in self.symbols.items())
        return self.uniform + spelled + sum(math.lgamma(total + 1) for total in self.totals().values())

    def add_graph(self, rank: int, edges: Sequence[Edge]) -> None:
        """Each tentacle goes to a node that is already there, or to a new one."""
        seen = set(range(rank))
        self.symbols["edges", str(sum(not edge.nonterminal for edge in edges))] += 1
        for edge in edges:
            if not edge.nonterminal:
                self.symbols["edge", f"{'~' * (not edge.aligned)}{edge.label}/{len(edge.nodes)}"] += 1
                self.symbols["constant", edge.constant or ""] += 1
            for node in edge.nodes:
                self.uniform += math.log(len(seen) + 1)
                seen.add(node)


def spell_rule(rule: Rule) -> Spelling:
    """All but the left-hand side and the weight."""
    spelling = Spelling()
    spelling.symbols["symbols", "".join(type(symbol).__name__[0] for symbol in rule.symbols)] += 1
    for symbol in rule.symbols:
        if isinstance(symbol, Nonterminal):
            spelling.symbols["label", str(symbol.label)] += 1
        else:
            spelling.symbols["word", key(symbol.text) if isinstance(symbol, Word) else " ".join(symbol)] += 1
    spelling.add_graph(rule.rank, rule.graph.edges)
    return spelling


def spell_item(tokens: Sequence[Token], graph: AlignedGraph) -> Spelling:
    """A sentence and its graph without any grammar."""
    spelling = Spelling(Counter(("word", key(token.text)) for token in tokens))
    spelling.symbols.update([("length", str(len(tokens))), ("rank", str(graph.hypergraph.rank))])
    spelling.add_graph(graph.hypergraph.rank, graph.hypergraph.edges)
    spelling.uniform += sum(map(bool, graph.spans)) * math.log(max(len(tokens) * (len(tokens) + 1) / 2, 1))
    return spelling


def _weight(rule: Rule) -> tuple[str, str]:
    return "weight", f"{rule.weight:g}"


def _escapes(escaped: float, chosen: float) -> float:
    """The Krichevsky-Trofimov code for which steps escape."""
    return (
        math.lgamma(escaped + chosen + 1) + math.log(math.pi) - math.lgamma(escaped + 0.5) - math.lgamma(chosen + 0.5)
    )


def _counted(grammar: Grammar) -> list[Rule]:
    """An extracted grammar's templates follow from its other rules, so they are not sent."""
    derived = grammar.settings.recipe is not None
    return [r for r in grammar.rules if r.weight and not (derived and r.symbols and isinstance(r.symbols[0], Template))]


def _label_weights(rules: Iterable[Rule]) -> dict[Label, float]:
    totals: dict[Label, float] = defaultdict(float)
    for rule in rules:
        totals[rule.label] += rule.weight
    return totals


def _spell_grammar(rules: Sequence[Rule]) -> Spelling:
    spelling = Spelling()
    spelling.symbols["length", str(len(rules))] += 1
    for rule in rules:
        spelling.update(spell_rule(rule))
        spelling.symbols.update([("label", str(rule.label)), _weight(rule)])
    return spelling


class Lengths(NamedTuple):
    grammar: float
    treebank: float


def lengths(grammar: Grammar, uses: Mapping[Rule, int], spelled: Spelling, whole: int, derived: int) -> Lengths:
    """`uses` counts the steps of `derived` items. `whole` others had no derivation, and are in `spelled`."""
    rules = _counted(grammar)
    totals = _label_weights(rules)
    weights: dict[Rule, float] = defaultdict(float)
    for rule in rules:
        weights[without_properties(rule)] += rule.weight
    message = _spell_grammar(rules)
    grammar_cost = message.cost
    message.update(spelled)
    choices, chosen = 0.0, 0
    for rule, count in uses.items():
        if weight := weights.get(without_properties(rule)):
            choices += count * math.log(totals[rule.label] / weight)
            chosen += count
        else:
            message.update(spell_rule(rule), count)
    escapes = _escapes(sum(uses.values()) - chosen, chosen) + _escapes(whole, derived)
    return Lengths(grammar_cost, message.cost - grammar_cost + choices + escapes)


def prune(grammar: Grammar) -> Grammar:
    """Drop the phrasal rules that cost more to list and choose than to write out at each use. Weights are counts.

    The more rules go, the cheaper an escape is; so start from every rule used once, and go on until nothing changes.
    """
    rules = _counted(grammar)
    spelling, totals = _spell_grammar(rules), _label_weights(rules)
    fields, steps = spelling.totals(), sum(totals.values())

    def price(symbol: tuple[str, str]) -> float:
        return math.log(fields[symbol[0]] / spelling.symbols[symbol])

    bearable = {}
    """The price of an escape below which each rule does not pay."""
    for rule in rules:
        if not (rule.is_lexical or grammar.settings.is_start(rule.label)):
            own = spell_rule(rule)
            written = own.uniform + sum(price(symbol) * count for symbol, count in own.symbols.items())
            listed = written + price(("label", str(rule.label))) + price(_weight(rule))
            bearable[rule] = listed / rule.weight + math.log(totals[rule.label] / rule.weight) - written
    dropped = {rule for rule in bearable if rule.weight <= 1}
    for _ in range(_ROUNDS):
        escaped = sum(rule.weight for rule in dropped) + 0.5
        escape = math.log((steps + 1 - escaped) / escaped)
        dropped = {rule for rule, limit in bearable.items() if escape < limit}
    return Grammar(tuple(rule for rule in grammar.rules if rule not in dropped), grammar.settings)
