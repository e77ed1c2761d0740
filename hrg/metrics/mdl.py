"""The description length of a treebank under a grammar, in nats. docs/experiments.md describes the code.

A message sends the grammar, then each derivation from the top. Since a derivation gives both the string and the
graph, grammars of any labels, style and trees pay for the same data.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import attrs

from hrg.grammar import Grammar, Label, Nonterminal, Rule, Template, Word, label_totals, without_properties
from hrg.hypergraph import AlignedGraph, Edge
from hrg.text.tokens import Token
from hrg.text.words import key

_BYTE = math.log(257)
"""A new value is spelled in bytes, and an end mark."""
_ROUNDS = 20


class _Graph(NamedTuple):
    """A rule's graph side, without the names of its nonterminals."""

    rank: int
    edges: tuple[Edge, ...]


class CodedValue(NamedTuple):
    """A value, sent by the Chinese restaurant code of its field and context."""

    field: str
    value: str | _Graph
    context: Label | None = None


@attrs.define
class Message:
    """Things written out. The length of their code ignores their order."""

    choices: Counter[CodedValue] = attrs.field(factory=Counter)
    uniform: float = 0.0
    """The cost of what is chosen evenly: bytes, nodes and spans."""

    def update(self, other: "Message", times: int = 1) -> None:
        for choice, count in other.choices.items():
            self.choices[choice] += count * times
        self.uniform += other.uniform * times

    def totals(self) -> Counter[tuple[str, Label | None]]:
        totals: Counter[tuple[str, Label | None]] = Counter()
        for (field, _, context), count in self.choices.items():
            totals[field, context] += count
        return totals

    @property
    def cost(self) -> float:
        whole, pending = Message(), [self]
        while pending:
            part = pending.pop()
            pending += [_introduction(choice) for choice in part.choices if choice not in whole.choices]
            whole.update(part)
        orders = math.fsum(math.lgamma(total + 1) for total in whole.totals().values())
        return whole.uniform + orders - math.fsum(map(math.lgamma, whole.choices.values()))


def _introduction(choice: CodedValue) -> Message:
    """What follows the first use of a value: the same choice without its context, or else the value in full."""
    if choice.context is not None:
        return Message(Counter([choice._replace(context=None)]))
    if isinstance(choice.value, str):
        return Message(uniform=(len(choice.value.encode()) + 1) * _BYTE)
    return _encode_graph(*choice.value)


def _encode_graph(rank: int, edges: Sequence[Edge]) -> Message:
    """Each tentacle goes to a node that is already there, or to a new one."""
    seen = set(range(rank))
    message = Message(Counter([CodedValue("edges", str(sum(not edge.nonterminal for edge in edges)))]))
    for edge in edges:
        if not edge.nonterminal:
            label = f"{'' if edge.aligned else '~'}{edge.label}/{len(edge.nodes)}"
            message.choices.update([CodedValue("edge", label), CodedValue("constant", edge.constant or "")])
        for node in edge.nodes:
            message.uniform += math.log(len(seen) + 1)
            seen.add(node)
    return message


def encode_rule(rule: Rule) -> Message:
    """The right-hand side. A phrasal rule's follows much from its left; a lexical rule's is mostly new."""
    choices = [CodedValue("symbols", "".join(type(symbol).__name__[0] for symbol in rule.symbols))]
    for symbol in rule.symbols:
        if isinstance(symbol, Nonterminal):
            choices.append(CodedValue("label", str(symbol.label)))
        else:
            choices.append(CodedValue("word", key(symbol.text) if isinstance(symbol, Word) else " ".join(symbol)))
    if rule.is_lexical:
        message = _encode_graph(rule.rank, rule.edges)
        message.choices.update(choices)
        return message
    edges = (edge._replace(label="" if edge.nonterminal else edge.label, properties=()) for edge in rule.graph.edges)
    choices.append(CodedValue("graph", _Graph(rule.rank, tuple(edges))))
    return Message(Counter(choice._replace(context=rule.label) for choice in choices))


def encode_item(tokens: Sequence[Token], graph: AlignedGraph) -> Message:
    """A sentence and its graph without any grammar."""
    message = _encode_graph(graph.hypergraph.rank, graph.hypergraph.edges)
    message.choices.update(CodedValue("word", key(token.text)) for token in tokens)
    message.choices.update([CodedValue("length", str(len(tokens))), CodedValue("rank", str(graph.hypergraph.rank))])
    message.uniform += sum(map(bool, graph.spans)) * math.log(max(len(tokens) * (len(tokens) + 1) / 2, 1))
    return message


def _listing(rule: Rule) -> list[CodedValue]:
    """What a grammar says of a rule, and an escape does not."""
    return [CodedValue("label", str(rule.label)), CodedValue("weight", f"{rule.weight:g}")]


def _escapes(escaped: float, chosen: float) -> float:
    """The Krichevsky-Trofimov code for which steps escape."""
    return (
        math.lgamma(escaped + chosen + 1) + math.log(math.pi) - math.lgamma(escaped + 0.5) - math.lgamma(chosen + 0.5)
    )


def _counted(grammar: Grammar) -> list[Rule]:
    """An extracted grammar's templates follow from its other rules, so they are not sent."""
    derived = grammar.settings.policy.weights_are_counts
    return [r for r in grammar.rules if r.weight and not (derived and r.symbols and isinstance(r.symbols[0], Template))]


def _label_weights(rules: Sequence[Rule]) -> dict[Label, float]:
    return label_totals([rule.label for rule in rules], [rule.weight for rule in rules])


def _encode_grammar(rules: Sequence[Rule]) -> Message:
    message = Message()
    message.choices[CodedValue("length", str(len(rules)))] += 1
    for rule in rules:
        message.update(encode_rule(rule))
        message.choices.update(_listing(rule))
    return message


class Lengths(NamedTuple):
    grammar: float
    treebank: float


def lengths(grammar: Grammar, uses: Mapping[Rule, int], written: Message, whole: int, derived: int) -> Lengths:
    """`uses` counts the steps of `derived` items. `whole` others had no derivation, and are in `written`."""
    rules = _counted(grammar)
    totals = _label_weights(rules)
    weights: dict[Rule, float] = defaultdict(float)
    for rule in rules:
        weights[without_properties(rule)] += rule.weight
    message = _encode_grammar(rules)
    grammar_cost = message.cost
    message.update(written)
    choices, chosen = 0.0, 0
    for rule, count in uses.items():
        if weight := weights.get(without_properties(rule)):
            choices += count * math.log(totals[rule.label] / weight)
            chosen += count
        else:
            message.update(encode_rule(rule), count)
    escapes = _escapes(sum(uses.values()) - chosen, chosen) + _escapes(whole, derived)
    return Lengths(grammar_cost, message.cost - grammar_cost + choices + escapes)


def prune(grammar: Grammar) -> Grammar:
    """Drop the phrasal rules that cost more to list and choose than to write out at each use. Weights are counts.

    The more rules go, the cheaper an escape is; so start from every rule used once, and go on until nothing changes.
    """
    rules = _counted(grammar)
    message, totals = _encode_grammar(rules), _label_weights(rules)
    fields, steps = message.totals(), sum(totals.values())

    def price(choices: Iterable[CodedValue]) -> float:
        return sum(math.log(fields[each.field, each.context] / message.choices[each]) for each in choices)

    break_even = {}
    """The price of an escape below which each rule does not pay."""
    for rule in rules:
        if not (rule.is_lexical or grammar.settings.is_start(rule.label)):
            written = price(encode_rule(rule).choices.elements())
            listed = written + price(_listing(rule))
            break_even[rule] = listed / rule.weight + math.log(totals[rule.label] / rule.weight) - written
    dropped = {rule for rule in break_even if rule.weight <= 1}
    for _ in range(_ROUNDS):
        escaped = sum(rule.weight for rule in dropped) + 0.5
        escape = math.log((steps + 1 - escaped) / escaped)
        dropped = {rule for rule, limit in break_even.items() if escape < limit}
    return Grammar(tuple(rule for rule in grammar.rules if rule not in dropped), grammar.settings)
