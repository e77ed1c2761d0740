"""Why features rule an input out: the derivation, of all that ignore them, in which the fewest clash."""

from collections.abc import Hashable, Sequence
from itertools import product
from typing import NamedTuple

import attrs

from hrg.features.unification import Bindings, is_variable, property_variables
from hrg.forest.packed import Arc, Forest, Use
from hrg.grammar import Grammar, Nonterminal, Rule, Word
from hrg.hypergraph import Hypergraph
from hrg.text.tokens import Token, join

_KEPT = 24
"""Different feature structures for each item of the forest."""
_WITH_RULE = 1.01
"""The cost of a clash with a value that a rule asks for. One between two words costs 1: it is likelier to be meant."""


class Value(NamedTuple):
    feature: str
    atom: str
    source: str
    """What gave it: some words in quotes, a rule or the graph."""

    def __str__(self) -> str:
        return f"{self.feature}={self.atom} from {self.source}"


class Clash(NamedTuple):
    rule: Rule
    one: Value
    other: Value


class _Phrase(NamedTuple):
    features: dict[str, Value | int]
    """Features that have no value yet have the same number if they will share one."""
    words: str


class _Attempt(NamedTuple):
    cost: float
    score: float
    clashes: tuple[Clash, ...]
    phrases: tuple[_Phrase, ...]
    """One for a finished rule; inside a rule, its children so far."""


def skeleton(grammar: Grammar) -> Grammar:
    """Return the grammar without its features, and with the same numbers for its rules."""
    return Grammar(tuple([attrs.evolve(rule, features=()) for rule in grammar.rules]), grammar.settings)


def for_graph(grammar: Grammar, graph: Hypergraph) -> tuple[Grammar, dict[int, dict[str, str]]]:
    """Return the grammar with a rule for each way in which a graph's properties give a rule's variables their values.

    Those values are returned too, by the numbers of the new rules. A property that they do not fill is left out.
    """
    values: dict[tuple[str, str], set[str]] = {}
    for edge in graph.edges:
        for name, value in edge.properties:
            values.setdefault((edge.label, name.lower()), set()).add(value)
    rules: list[Rule] = []
    bound = {}
    for rule in grammar.rules:
        choices: dict[str, set[str]] = {variable: set() for variable in property_variables(rule)}
        for edge in rule.edges if choices else ():
            for name, value in edge.properties:
                choices.get(value, set()).update(values.get((edge.label, name.lower()), ()))
        for chosen in product(*(sorted(own) or [""] for own in choices.values())):
            given = dict(zip(choices, chosen, strict=True))
            edges = (
                edge._replace(properties=tuple([(p, new) for p, v in edge.properties if (new := given.get(v, v))]))
                for edge in rule.edges
            )
            bound[len(rules)] = {variable: value for variable, value in given.items() if value}
            rules.append(attrs.evolve(rule, edges=tuple(edges)) if given else rule)
    return Grammar(tuple(rules), grammar.settings), bound


def fewest_clashes(
    forest: Forest, rules: Sequence[Rule], tokens: Sequence[Token] = (), bound: dict[int, dict[str, str]] | None = None
) -> tuple[Clash, ...]:
    """Return the clashes of the best derivation in a forest of the `skeleton` of `rules`, from the bottom up.

    `tokens` are those of a sentence's forest, and `bound` is what `for_graph` returns for a graph's.
    """
    best: list[list[_Attempt]] = [[] for _ in forest.arcs]
    cycles = {cycle[-1]: cycle for cycle in forest.cycles}
    for last in range(len(best)):
        cycle = cycles.get(last, range(0))
        for item in (last, *[*cycle] * min(len(cycle), 8)):
            found: dict[Hashable, _Attempt] = {}
            for arc in forest.arcs[item]:
                for parts in product(*(best[tail] for tail in arc.tails)):
                    attempt = _joined(arc, parts)
                    if use := arc.use:
                        attempt = _applied(attempt, use, rules[use.number], tokens, (bound or {}).get(use.number, {}))
                    key = tuple([_shape(phrase) for phrase in attempt.phrases])
                    found[key] = min(attempt, found.get(key, attempt), key=_rank)
            best[item] = sorted(found.values(), key=_rank)[:_KEPT]
    return best[-1][0].clashes if best[-1] else ()


def _rank(attempt: _Attempt) -> tuple[float, float]:
    return attempt.cost, -attempt.score


def _shape(phrase: _Phrase) -> Hashable:
    return tuple([(name, each.atom if isinstance(each, Value) else each) for name, each in phrase.features.items()])


def _joined(arc: Arc, parts: Sequence[_Attempt]) -> _Attempt:
    cost, score = 0.0, arc.score
    clashes: tuple[Clash, ...] = ()
    phrases: tuple[_Phrase, ...] = ()
    for part in parts:
        cost, score = cost + part.cost, score + part.score
        clashes, phrases = clashes + part.clashes, phrases + part.phrases
    return _Attempt(cost, score, clashes, phrases)


def _applied(attempt: _Attempt, use: Use, rule: Rule, tokens: Sequence[Token], given: dict[str, str]) -> _Attempt:
    """Unify a rule with its children. A variable whose values clash passes none up, so that one fault is named once."""
    children = [attempt.phrases[at] for at in use.order] if use.order else attempt.phrases
    below = (child.words for child in children)
    own = (
        next(below) if isinstance(s, Nonterminal) else s.text if isinstance(s, Word) else "" for s in use.rule.symbols
    )
    words = join(tokens[slice(*use.span)]) if tokens else " ".join(own)
    cost, clashes = attempt.cost, attempt.clashes
    classes: Bindings[tuple[int, object]] = Bindings()
    values: dict[object, Value] = {}
    spoilt = []
    head, *wanted = rule.features or [()] * (1 + len(children))
    for place, (child, features) in enumerate(zip(children, wanted, strict=True), 1):
        for name, written in features:
            offered = child.features.get(name)
            variable = classes.resolve((0, written) if is_variable(written) else (-place, name))
            if not is_variable(written) or written in given:
                source = "the graph" if written in given else "the rule"
                values.setdefault(variable, Value(name, given.get(written, written), source))
            other = classes.resolve((place, offered if isinstance(offered, int) else name))
            one, two = values.get(variable), offered if isinstance(offered, Value) else values.get(other)
            if one and two and one.atom != two.atom:
                cost += _WITH_RULE if one.source == "the rule" else 1
                spoilt.append(variable)
                clashes += (Clash(rule, one, two._replace(feature=name)),)
            elif classes.unify(other, variable) and two and not one:
                values[variable] = two._replace(feature=name)
    made: dict[str, Value | int] = {}
    numbers: dict[object, int] = {}
    for name, written in head:
        variable = classes.resolve((0, written))
        if not is_variable(written):
            made[name] = Value(name, written, f'"{words}"' if words else rule.name)
        elif written in given:
            made[name] = Value(name, given[written], "the graph")
        elif (value := values.get(variable)) and variable not in map(classes.resolve, spoilt):
            made[name] = value._replace(source=f'"{words}"') if value.source == "the rule" else value
        else:
            made[name] = numbers.setdefault(variable, len(numbers))
    return _Attempt(cost, attempt.score, clashes, (_Phrase(made, words),))
