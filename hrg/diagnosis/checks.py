"""Finding the likely mistakes in a grammar."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from typing import Literal, NamedTuple

from hrg.features import lint, without_features
from hrg.grammar import Grammar, Label, Nonterminal, Rule, Settings, written_name
from hrg.text.near import suggestion
from hrg.traversal import bottom_up

Kind = Literal["undefined", "rank", "unreachable", "unproductive", "duplicate", "cycle", "unused"] | lint.Kind
_MOST_SUGGESTIONS = 200
"""Each one compares a name with all the others."""


class Problem(NamedTuple):
    rule: int
    """Its place in the grammar."""
    kind: Kind
    message: str


def check(grammar: Grammar, node_names: Callable[[int], dict[int, str]]) -> list[Problem]:
    """Return the likely mistakes in a grammar, in the order of its rules.

    `node_names` takes a rule's number, and gives what its author called its nodes.
    """
    plain = without_features(grammar)
    rules = list(plain.as_written.rules)
    firsts: dict[Label, int] = {}
    for number, rule in enumerate(rules):
        firsts.setdefault(rule.label, number)
    useless = list(_useless(rules, firsts, grammar.settings))
    sound = firsts.keys() - {rules[problem.rule].label for problem in useless}
    problems = [
        *_missing(rules, firsts),
        *useless,
        *_duplicates(rules),
        *_cycles(plain),
        *(Problem(*found) for found in lint.lint(plain, sound)),
    ]
    for number, rule in enumerate(rules):
        if loose := _loose_nodes(rule, grammar.settings):
            problems += (Problem(number, "unused", message) for message in _name_nodes(loose, node_names(number)))
    return sorted(problems, key=lambda problem: problem.rule)


def _where(rule: Rule, seen_from: Rule) -> str:
    """Name a rule's line, and its file if that is another."""
    if not rule.origin:
        return "another line"
    same_file = seen_from.origin and seen_from.origin.file == rule.origin.file
    return rule.origin.row or (f"line {rule.origin.line}" if same_file else rule.origin.place)


def _missing(rules: Sequence[Rule], firsts: dict[Label, int]) -> Iterator[Problem]:
    by_name = defaultdict(list)
    for label in firsts:
        by_name[label.name].append(label)
    hints: dict[Label, str] = {}
    for number, rule in enumerate(rules):
        for label in dict.fromkeys(child.label for child in rule.nonterminals if child.label not in firsts):
            if others := by_name.get(label.name):
                ranks = " and ".join(f"rank {other.rank} ({_where(rules[firsts[other]], rule)})" for other in others)
                yield Problem(
                    number, "rank", f"{label.name} is used at rank {label.rank}, but its rules give it {ranks}"
                )
                continue
            if label not in hints and len(hints) < _MOST_SUGGESTIONS:
                fitting = (other.name for other in firsts if other.rank == label.rank)
                hints[label] = suggestion(label.name, fitting) or suggestion(label.name, by_name)
            yield Problem(number, "undefined", f"{label} is undefined: no rule rewrites it{hints.get(label, '')}")


def _useless(rules: Sequence[Rule], firsts: dict[Label, int], settings: Settings) -> Iterator[Problem]:
    """A label that has no rules is reported where it is used, and is not held against those above it."""
    below: dict[Label, dict[Label, None]] = defaultdict(dict)
    for rule in rules:
        below[rule.label].update(dict.fromkeys(child.label for child in rule.nonterminals))
    missing = {child for children in below.values() for child in children} - firsts.keys()
    assumed = [Rule(name, rank, (), (), rank) for name, rank in missing]
    productive = smallest_sizes([*(rule for rule in rules if rule.weight > 0), *assumed])
    weighted = {rule.label for rule in rules if rule.weight > 0}
    reached = reachable(filter(settings.is_start, firsts), below)
    names = list(dict.fromkeys(label.name for label in reached))
    lost = [label for label in firsts if label not in reached]
    for place, label in enumerate(lost):
        hint = suggestion(label.name, names) if place < _MOST_SUGGESTIONS else ""
        if ranks := [str(other.rank) for other in reached if other.name == label.name and place < _MOST_SUGGESTIONS]:
            hint = f"; {label.name} is used only at rank {' and '.join(ranks)}"
        yield Problem(firsts[label], "unreachable", f"{label} is unreachable from {settings.start}{hint}")
    for label, number in firsts.items():
        if label not in productive:
            needs = " or ".join([str(child) for child in below[label] if child not in productive][:5])
            why = f"each of its rules needs {needs}" if label in weighted else "all its rules have weight 0"
            yield Problem(number, "unproductive", f"{label} is unproductive, as no derivation of it ends: {why}")


def _duplicates(rules: Sequence[Rule]) -> Iterator[Problem]:
    seen: dict[Rule, int] = {}
    for number, rule in enumerate(rules):
        if (first := seen.setdefault(rule, number)) != number:
            yield Problem(number, "duplicate", f"this is a duplicate of the rule on {_where(rules[first], rule)}")


def _cycles(plain: Grammar) -> Iterator[Problem]:
    """In a grammar without words, a rule that adds an edge makes progress."""
    rules = plain.rules
    has_words = any(not isinstance(symbol, Nonterminal) for rule in rules for symbol in rule.symbols)
    unary: dict[Label, dict[Label, int]] = defaultdict(dict)
    for number, rule in enumerate(rules):
        if len(rule.symbols) == len(rule.nonterminals) == 1 and (has_words or not rule.edges):
            unary[rule.label].setdefault(rule.nonterminals[0].label, plain.sources[number] if plain.written else number)
    above_all = Label("", -1)
    labels, cycles = bottom_up(above_all, lambda label: unary if label == above_all else unary.get(label, ()))
    for group in ({labels[place] for place in cycle} for cycle in cycles):
        number, head, child = min((unary[h][c], h, c) for h in group for c in unary[h] if c in group)
        before, path = reachable([child], unary), [head]
        while (step := before[path[-1]]) is not None:
            path.append(step)
        chain = " -> ".join(f"{written_name(label.name)}/{label.rank}" for label in (head, *path[::-1]))
        yield Problem(number, "cycle", f"the unary cycle {chain} gives infinitely many derivations")


def _loose_nodes(rule: Rule, settings: Settings) -> dict[int, str]:
    """Return what is wrong with each node that joins nothing."""
    uses = Counter(node for edge in rule.graph.edges for node in edge.nodes)
    loose = {}
    if rule.symbols or rule.edges:  # An empty rule is how a plain HRG ends a recursion.
        loose = {node: "the right side never mentions it" for node in range(rule.rank) if node not in uses}
    if settings.policy.lints_nodes:
        once = {node for node, count in uses.items() if count == 1 and node >= rule.rank}
        for child in rule.nonterminals:
            if once.issuperset(child.nodes):
                loose |= dict.fromkeys(child.nodes, f"only {child.name} has it, so nothing attaches to that phrase")
        for edge in rule.edges:
            if settings.framework.has_roles and len(edge.nodes) == 2:
                loose |= dict.fromkeys(
                    once.intersection(edge.nodes), f"only {edge.label} has it, so it has no predicate"
                )
    return loose


def _name_nodes(loose: dict[int, str], names: dict[int, str]) -> Iterator[str]:
    for node, why in loose.items():
        if not (name := names[node]).startswith("_"):
            hint = suggestion(name, names.values()) or f"; call it _{name} if that is meant"
            yield f"node {name} is unused: {why}{hint}"


def smallest_sizes(rules: Sequence[Rule]) -> dict[Label, int]:
    """Return the fewest rules in a finished derivation of each nonterminal that has one."""
    waiting = [len(rule.nonterminals) for rule in rules]
    users = defaultdict(list)
    for number, rule in enumerate(rules):
        for child in rule.nonterminals:
            users[child.label].append(number)
    agenda = [(1, label) for label in {rule.label for rule in rules if not rule.nonterminals}]
    heapify(agenda)
    sizes: dict[Label, int] = {}
    while agenda:
        size, label = heappop(agenda)
        if label not in sizes:
            sizes[label] = size
            for number in users[label]:
                waiting[number] -= 1
                if not waiting[number]:
                    rule = rules[number]
                    heappush(agenda, (1 + sum(sizes[child.label] for child in rule.nonterminals), rule.label))
    return sizes


def reachable(starts: Iterable[Label], below: Mapping[Label, Iterable[Label]]) -> dict[Label, Label | None]:
    """Return the labels that can be reached, each with the one before it on a shortest path."""
    before: dict[Label, Label | None] = dict.fromkeys(starts)
    pending = list(before)
    for label in pending:
        for child in below.get(label, ()):
            if child not in before:
                before[child] = label
                pending.append(child)
    return before
