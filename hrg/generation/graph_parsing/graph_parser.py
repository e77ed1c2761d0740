"""The forest of a graph, or of a graph together with its sentence.

For a pair, the places between the tokens are further nodes and the words are edges on them, so one chart serves both.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, product

import attrs

from hrg.errors import LimitError, NoParseError
from hrg.features import without_features
from hrg.forest.packed import Arc, Budget, Forest, Use, pack
from hrg.generation import realization
from hrg.generation.graph_parsing.chart import ChartBeams, PrunedChart, SubgraphChart
from hrg.generation.graph_parsing.decomposition import UNBOUND, Fragment, JoinNetwork, Nodes, RuleCompletion, plan
from hrg.generation.graph_parsing.uses import rescore
from hrg.grammar import Grammar, Label, Nonterminal, Rule, Template, Word, has_placeholder, written_name
from hrg.hypergraph import Edge, Hypergraph, Properties, Span
from hrg.scoring import UseState
from hrg.text import words

BEAMS = (ChartBeams(4, 7.0, 4), ChartBeams(8, 9.0, 16), ChartBeams(24, 14.0, 100), ChartBeams(100, 25.0, 1000))
"""Under an extracted grammar, each is tried in turn until one finds a derivation."""
_SMALL = 30
"""A graph of no more edges can afford to begin with the second beam."""
CONFLICT = -4.0
"""Under an extracted grammar, the score of a property that the graph gives another value. Otherwise it is forbidden."""

MOST_EDGES = 5000
"""In a graph to parse."""
_MOST_NAMED = 20
_USUAL_COST = 2.0

_Kind = tuple[str, str | None, int]


def _kind(edge: Edge) -> _Kind:
    return edge.label, edge.constant, len(edge.nodes)


def _loosely(edge: Edge) -> _Kind:
    return edge.label, edge.constant and words.key(edge.constant), len(edge.nodes)


def _conflicts(wanted: Properties, given: Properties) -> int:
    pairs = {(name.lower(), value.lower()) for name, value in given}
    names = {name for name, _ in pairs}
    return sum(name.lower() in names and (name.lower(), value.lower()) not in pairs for name, value in wanted)


def _ending_scores(rules: Sequence[tuple[int, Rule]]) -> dict[int, float]:
    """Return the log-probability of each template's ending, on which an extracted template's weight is conditioned."""
    texts = {realization.own_text(rule) for _, rule in rules if not rule.nonterminals}
    endings = Counter(text[at:] for text in texts for at in range(len(text) + 1))
    return {
        number: math.log((endings[first.ending] + 1) / (len(texts) + 1))
        for number, rule in rules
        if rule.symbols and isinstance(first := rule.symbols[0], Template)
    }


class GraphParser:
    """Finds all derivations of a graph. Phrasal rules are compiled once, and lexical ones for each graph."""

    def __init__(self, grammar: Grammar, *, pairs: bool = False) -> None:
        self.grammar = grammar = without_features(grammar)
        """The plain grammar, whose rules the forests have."""
        self._settings, self._pairs = grammar.settings, pairs
        rules = [(number, rule) for number, rule in enumerate(grammar.rules) if rule.weight > 0]
        totals = grammar.label_totals
        self._log_totals = {label: math.log(total) for label, total in totals.items()}
        self._log_total = math.log(sum(totals.values()) or 1)
        self._heads = {label: Fragment(label, total - self._log_total) for label, total in self._log_totals.items()}
        self._network = JoinNetwork()
        self._leaves: dict[_Kind | None, list[tuple[int, Rule]]] = defaultdict(list)
        """By one of their edges, if they have any."""
        self._templates: dict[tuple[bool, str], dict[Template, list[tuple[int, Rule]]]] = defaultdict(dict)
        """By a label or constant with a placeholder."""
        self._fusing = False
        self._ending_scores: dict[int, float] = (
            _ending_scores(rules) if grammar.settings.policy.weights_are_counts else {}
        )
        bodies = set()
        for number, rule in rules:
            if not rule.nonterminals:
                self._index_leaf(number, rule)
            elif all(child.label in totals for child in rule.nonterminals) and not rule.has_placeholders:
                self._fusing |= any(len(set(child.nodes)) < len(child.nodes) for child in rule.nonterminals)
                bodies.add(self._add(self._network, number, rule))
        for body in bodies:
            body.completions.sort(key=lambda completion: -completion.prior)

    def _index_leaf(self, number: int, rule: Rule) -> None:
        first = rule.symbols[0] if rule.symbols else None
        if isinstance(first, Template) and rule.has_placeholders:
            slot = realization.open_slot(max(filter(has_placeholder, rule.edges), key=realization.open_slot))
            self._templates[slot].setdefault(first, []).append((number, rule))
        else:
            edges = rule.edges_for(realization.own_text(rule)) if rule.has_placeholders else rule.edges
            is_surface = self._settings.framework.naming.is_surface
            rarest = max(edges, key=lambda e: (bool(e.constant), is_surface(e.label), -len(e.nodes)), default=None)
            self._leaves[rarest and _loosely(rarest)].append((number, rule))

    def _add(self, network: JoinNetwork, number: int, rule: Rule) -> Fragment:
        atoms = [network.terminal(_kind(edge), edge.properties) for edge in rule.edges]
        nodes = [edge.nodes for edge in rule.edges]
        children = [child.nodes for child in rule.nonterminals]
        external = tuple(range(rule.rank))
        if self._pairs:
            children, at = [], rule.size
            for is_word, run in groupby(rule.symbols, lambda symbol: isinstance(symbol, Word)):
                for symbol in [Word(" ".join(str(word[0]) for word in run))] if is_word else run:
                    if isinstance(symbol, Nonterminal):
                        children.append((*symbol.nodes, at, at + 1))
                    else:
                        atoms.append(network.terminal(words.key(symbol[0])))
                        nodes.append((at, at + 1))
                    at += 1
            external += (rule.size, at)
        joins, places, order = plan(external, (*nodes, *children), len(children))
        atoms += [self._heads[child.label] for child in rule.nonterminals]
        weight, label = math.log(rule.weight) + self._ending_scores.get(number, 0), rule.label
        score = weight - self._log_totals[label]
        return network.add(
            atoms,
            joins,
            RuleCompletion(weight - self._log_total, score, Use(number, rule, order), self._heads[label], places),
        )

    def _leaf_rules(self, graph: Hypergraph, texts: Sequence[str]) -> Iterator[tuple[int, Rule]]:
        """Yield the rules without nonterminals that may fit, each with the word that it would be used for."""
        constants = list(dict.fromkeys(edge.constant for edge in graph.edges if edge.constant))
        for kind in dict.fromkeys([None, *map(_loosely, graph.edges)]):
            for number, rule in self._leaves.get(kind, ()):
                if rule.symbols and isinstance(template := rule.symbols[0], Template):
                    fitting = [text for text in texts if template.matches(text)]
                    yield from (
                        (number, realization.for_text(rule, t)) for t in fitting or [realization.example(template)]
                    )
                elif rule.has_placeholders:
                    own = realization.own_text(rule)
                    same = [text for text in texts or (*constants, own) if words.key(text) == words.key(own)]
                    filled = {each.edges: each for each in (realization.for_text(rule, text) for text in same)}
                    yield from ((number, each) for each in filled.values())
                else:
                    yield number, rule
        for (in_constant, written), templates in self._templates.items():
            found = (realization.filling(written, edge.constant if in_constant else edge.label) for edge in graph.edges)
            for filling, (template, rules) in product(dict.fromkeys(filter(None, found)), templates.items()):
                for number, rule in rules:
                    fitting = list(texts or realization.texts_for(template, *filling))
                    uses = (realization.for_text(rule, text) for text in fitting if template.matches(text))
                    yield from ((number, use) for use in {use.edges: use for use in reversed(list(uses))}.values())

    def parse(
        self, graph: Hypergraph, budget: Budget, spans: Mapping[Span, str] | None = None, state: UseState | None = None
    ) -> Forest:
        """Return the graph's forest, scored by a scorer's `state`, or else by the grammar's weights.

        For a pair, `spans` has the text of each run of tokens that may be a word.
        The graph's external nodes must be the first of the start symbol's. Nodes without edges are ignored.
        """
        if len(graph.edges) > MOST_EDGES:
            raise LimitError(f"{len(graph.edges):,} edges are past the limit of {MOST_EDGES:,}")
        spans = spans or {}
        kinds = set(map(_kind, graph.edges))
        leaves = JoinNetwork()
        picked = self._leaf_rules(graph, list(dict.fromkeys(spans.values())))
        fitting = dict.fromkeys((n, rule) for n, rule in picked if kinds.issuperset(map(_kind, rule.edges)))
        for body in {self._add(leaves, *pair) for pair in fitting}:
            body.completions.sort(key=lambda completion: -completion.prior)
        known = leaves.terminals.keys() | self._network.terminals.keys()
        if unknown := [place for place, edge in enumerate(graph.edges) if _kind(edge) not in known]:
            raise _left_over("no rule fits some edges", graph, unknown)

        whole, length = (1 << len(graph.edges)) - 1, max((end for _, end in spans), default=0)
        incident = [0] * (graph.size + length + 1)
        for place, edge in enumerate(graph.edges):
            for node in edge.nodes:
                incident[node] |= 1 << place
        wanted = tuple(node if incident[node] else UNBOUND for node in graph.external)
        for node in graph.external:
            incident[node] |= whole + 1  # An edge to the world, so that the node is never forgotten.
        ends = (graph.size, graph.size + length) if self._pairs else ()
        for beam in BEAMS[len(graph.edges) <= _SMALL :] if self._settings.policy.prunes else (None,):
            if beam:
                chart: SubgraphChart = PrunedChart(
                    incident, self._costs(graph, fitting), budget, beam, fusing=self._fusing
                )
            else:
                chart = SubgraphChart(incident, whole, budget, fusing=self._fusing)
            for network in (self._network, leaves):
                self._seed(chart, network, graph, spans)
            chart.fill()
            if roots := self._roots(chart, whole, wanted, ends):
                if state:
                    rescore(state, chart, sorted(_below(roots, chart.arcs.__getitem__)), self._ending_scores)
                chart.arcs.append([Arc(0.0, (root,)) for root in roots])
                forest = pack(len(chart.items), chart.arcs.__getitem__)
                return attrs.evolve(forest, pruned=beam is not None, copies=1 if beam else _copies(chart, roots))
        raise self._explain(chart, graph)

    def _costs(self, graph: Hypergraph, leaves: Iterable[tuple[int, Rule]]) -> list[float]:
        """Estimate what each edge costs a derivation: for a predicate, its share of the likeliest word that adds it."""
        costs: dict[_Kind, float] = {}
        for number, rule in leaves:
            cost = self._log_total - math.log(rule.weight) - self._ending_scores.get(number, 0)
            predicates = [_kind(edge) for edge in rule.edges if len(edge.nodes) == 1]
            for kind in predicates:
                costs[kind] = min(costs.get(kind, math.inf), cost / len(predicates))
        return [costs.get(_kind(edge), _USUAL_COST) for edge in graph.edges]

    def _seed(self, chart: SubgraphChart, network: JoinNetwork, graph: Hypergraph, spans: Mapping[Span, str]) -> None:
        chart.offer(network.empty, 0, (), Arc(0.0, ()))
        for place, edge in enumerate(graph.edges):
            for properties, fragment in network.terminals.get(_kind(edge), {}).items():
                conflicts = _conflicts(properties, edge.properties)
                if not conflicts or self._settings.policy.soft_properties:
                    chart.offer(fragment, 1 << place, edge.nodes, Arc(CONFLICT * conflicts, ()))
        for (start, end), text in spans.items():
            for fragment in network.terminals.get(words.key(text), {}).values():
                chart.offer(fragment, 0, (graph.size + start, graph.size + end), Arc(0.0, ()))

    def _roots(self, chart: SubgraphChart, whole: int, wanted: Nodes, ends: Nodes) -> list[int]:
        starts = {head for label, head in self._heads.items() if self._settings.is_start(label)}
        roots = []
        for number, (fragment, edges, nodes) in enumerate(chart.items):
            if edges == whole and fragment in starts:
                own = nodes[: len(nodes) - len(ends)]
                bound = [node for node in own if node != UNBOUND]
                if own[: len(wanted)] == wanted and nodes[len(own) :] == ends and len(set(bound)) == len(bound):
                    roots.append(number)
        return roots

    def _explain(self, chart: SubgraphChart, graph: Hypergraph) -> NoParseError:
        start, places = self._settings.start, range(len(graph.edges))
        built = [(fragment.label, edges) for fragment, edges, _ in chart.items if fragment.label and edges]
        if not built:
            return _left_over(f"no {start} derives the graph, and no rule derives a part of it", graph, places)
        label, edges = max(built, key=lambda pair: (pair[1].bit_count(), self._settings.is_start(pair[0])))
        label = Label(written_name(label.name), label.rank)
        if left := [place for place in places if not edges >> place & 1]:
            return _left_over(f"no {start} derives the whole graph, and {label} derives the largest part", graph, left)
        given = "these words and external nodes" if self._pairs else "this top or these external nodes"
        return NoParseError(f"{label} derives all the edges, but no {start} does so with {given}")


def _left_over(why: str, graph: Hypergraph, places: Sequence[int]) -> NoParseError:
    """An edge is named by the predicates on its nodes or, failing those, by its place in the graph."""
    labels = [edge.label + ("" if edge.constant is None else f'("{edge.constant}")') for edge in graph.edges]
    named = {edge.nodes[0]: label for edge, label in zip(graph.edges, labels, strict=True) if len(edge.nodes) == 1}
    names = []
    for place in places[:_MOST_NAMED]:
        label, nodes = labels[place], graph.edges[place].nodes
        if len(nodes) > 1 and named.keys() >= set(nodes):
            label += f"({', '.join(named[node] for node in nodes)})"
        elif len(nodes) != 1 or labels.count(label) > 1:
            label += f" (edge {place + 1})"
        names.append(label)
    more = f" and {len(places) - len(names):,} more" if len(places) > len(names) else ""
    return NoParseError(f"{why}; left over: {', '.join(names)}{more}" if names else why)


def _copies(chart: SubgraphChart, roots: Sequence[int]) -> int:
    """Count the ways in which one derivation matches the graph. Any other has as many: one for each symmetry."""
    above: dict[int, list[tuple[int, Arc]]] = defaultdict(list)
    leaves: dict[Fragment, dict[int, int]] = defaultdict(dict)
    for item in _below(roots, chart.arcs.__getitem__):
        for arc in chart.arcs[item]:
            if arc.tails:
                above[arc.tails[0]].append((item, arc))
            else:
                leaves[chart.items[item].fragment][item] = 1
    matches: dict[int, dict[int, int]] = {}
    for step in sorted(_below(roots[:1], lambda item: chart.arcs[item][:1])):  # A first arc has only earlier items.
        fragment, (_, tails, use, _) = chart.items[step].fragment, chart.arcs[step][0]
        found = matches[step] = defaultdict(int) if tails else leaves[fragment]
        for first, times in matches[tails[0]].items() if tails else ():
            for item, (_, others, other_use, _) in above[first]:
                alike = chart.items[item].fragment is fragment and other_use is use
                if alike and (second := matches[tails[1]].get(others[1]) if len(tails) > 1 else 1):
                    found[item] += times * second
    return sum(matches[roots[0]].get(root, 0) for root in roots)


def _below(roots: Sequence[int], arcs: Callable[[int], Sequence[Arc]]) -> set[int]:
    reached, pending = set(roots), list(roots)
    while pending:
        new = {tail for arc in arcs(pending.pop()) for tail in arc.tails} - reached
        reached |= new
        pending += new
    return reached
