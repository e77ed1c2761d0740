"""Features of hand-written grammars. They are compiled away, so that every search runs on plain rules.

The plain grammar has one derivation for each derivation of the author's in which all features unify, with the same
shape, words and score. `states` says how its nonterminals are found.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

import attrs

from hrg.derivation import Derivation
from hrg.features.states import Instance, Signature, find_instances
from hrg.features.unification import Bindings, is_variable, property_variables
from hrg.grammar import STATE_MARK, Grammar, Label, Nonterminal, Rule, written_name
from hrg.hypergraph import Properties
from hrg.traversal import pop_last, postorder

_UNUSED = f"{STATE_MARK}unused"


def without_features(grammar: Grammar) -> Grammar:
    """Return the plain grammar that derives what `grammar` does: itself, if it has no features.

    Raises `LimitError`, with the rule to blame, if that would be too large.
    """
    if grammar.written or not any(rule.features for rule in grammar.rules):
        return grammar
    rules = list(grammar.rules)
    plain, sources = [], []
    for number, instances in enumerate(_instances(rules, grammar.settings.is_start)):
        for instance in instances or [_unused(rules[number])]:
            plain.append(_instantiated(rules[number], instance))
            sources.append(number)
    return Grammar(tuple(plain), grammar.settings, grammar, tuple(sources))


def rules_in_use(plain: Grammar) -> set[int]:
    """Return the numbers of the author's rules that are in some derivation of the start symbol."""
    return {number for number, rule in zip(plain.sources, plain.rules, strict=True) if not rule.name.endswith(_UNUSED)}


def buildable_rules(rules: Sequence[Rule]) -> set[int]:
    """Return the numbers of the rules below which all features can unify, whatever stands above them."""
    return {number for number, instances in enumerate(_instances(rules, lambda _: True)) if instances}


def _instances(rules: Sequence[Rule], is_start: Callable[[Label], bool]) -> list[list[Instance]]:
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for number, rule in enumerate(rules):
        children = tuple([symbol.label for symbol in rule.symbols if isinstance(symbol, Nonterminal)])
        alike[rule.name, rule.rank, children, rule.features, property_variables(rule)].append(number)
    signatures = [Signature(rules[group[0]], len(group)) for group in alike.values()]
    instances: dict[int, list[Instance]] = {}
    for group, found in zip(alike.values(), find_instances(signatures, is_start), strict=True):
        instances |= dict.fromkeys(group, found)
    return [instances[number] for number in range(len(rules))]


def _unused(rule: Rule) -> Instance:
    """A rule that is in no derivation stays, out of reach, so that its words and edges are still known."""
    return Instance(tuple([name + _UNUSED for name in (rule.name, *(child.name for child in rule.nonterminals))]), {})


def _instantiated(rule: Rule, instance: Instance) -> Rule:
    names = iter(instance.names)
    name = next(names)
    symbols = tuple([Nonterminal(next(names), s.nodes) if isinstance(s, Nonterminal) else s for s in rule.symbols])
    edges = rule.edges
    if values := instance.values:
        edges = tuple(
            edge._replace(properties=tuple([(p, new) for p, v in edge.properties if (new := values.get(v, v))]))
            for edge in edges
        )
    return Rule(name, rule.rank, symbols, edges, rule.size, rule.weight, rule.features, rule.origin)


def rule_as_written(rule: Rule) -> Rule:
    """Return a rule of a plain grammar with its author's names. Its properties keep the values that they were given."""
    symbols = [s._replace(name=written_name(s.name)) if isinstance(s, Nonterminal) else s for s in rule.symbols]
    return attrs.evolve(rule, name=written_name(rule.name), symbols=tuple(symbols))


def as_written(derivation: Derivation) -> Derivation:
    """Return a derivation of a plain grammar with its author's names."""
    steps = postorder(derivation)
    if not any(STATE_MARK in step.rule.name for step in steps):
        return derivation
    done: list[Derivation] = []
    for step in steps:
        done.append(attrs.evolve(step, rule=rule_as_written(step.rule), children=pop_last(done, len(step.children))))
    return done[0]


def unified_features(derivation: Derivation) -> list[Properties]:
    """Return the features that have a value at each step, from above or below, in the order of rewriting."""
    return _unified(derivation, of_variables=False)


def variable_values(derivation: Derivation) -> list[Properties]:
    """Return the variables of each step's rule that have a value, in the order of rewriting."""
    return _unified(derivation, of_variables=True)


def _unified(derivation: Derivation, *, of_variables: bool) -> list[Properties]:
    bindings: Bindings[tuple[int, bool, str]] = Bindings()
    names: list[set[str]] = []
    pending: list[tuple[Derivation, int, Properties]] = [(derivation, -1, ())]
    while pending:
        step, parent, asked = pending.pop()
        own, *below = step.rule.features or [()] * (1 + len(step.children))
        for writer, features in ((parent, asked), (len(names), own)):
            for name, value in features:
                bindings.unify((len(names), False, name), (writer, True, value) if is_variable(value) else value)
        pending += [(child, len(names), wanted) for child, wanted in zip(step.children, below, strict=True)][::-1]
        variables = {value for features in step.rule.features for _, value in features if is_variable(value)}
        names.append(variables if of_variables else {name for name, _ in (*asked, *own)})
    values = (
        [(name, bindings.resolve((number, of_variables, name))) for name in sorted(own)]
        for number, own in enumerate(names)
    )
    return [tuple([(name, value) for name, value in pairs if isinstance(value, str)]) for pairs in values]
