"""Rules, trees and rewriting steps as DOT, drawn as in the paper's figures."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from grammar_io.graphs.dot import digraph, quoted
from grammar_io.shrg_text import node_name
from hrg.derivation import Derivation
from hrg.grammar import Rule
from hrg.hypergraph import Edge, Hypergraph
from hrg.tokens import Token, join

NEXT, ADDED = "#c62828", "#1558d6"
"""The colours of the hyperedge about to be replaced, and of what the last step added."""
_COLUMNS = 3


def _hypergraph(
    graph: Hypergraph, names: Mapping[int, str], colours: Mapping[int, str], prefix: str = ""
) -> Iterator[str]:
    """External nodes are filled and numbered. A nonterminal is a box, with numbered tentacles if it has several."""
    for node in range(graph.size):
        name = names.get(node, "")
        if node in graph.external:
            number = f"{graph.external.index(node) + 1} {name}".strip()
            look = f'label={quoted(number)}, style="rounded,filled", fillcolor=black, fontcolor=white'
        else:
            look = f"label={quoted(name)}"
        shape = "shape=box" if name else "shape=circle, fixedsize=true"
        yield f'{prefix}n{node} [{shape}, width=0.22, height=0.22, margin="0.06,0.02", fontsize=10, {look}];'
    for place, edge in enumerate(graph.edges):
        paint = f', color="{colours[place]}", fontcolor="{colours[place]}"' if place in colours else ""
        label = quoted(edge.label + ("" if edge.constant is None else f"({edge.constant})"))
        ends = [f"{prefix}n{node}" for node in edge.nodes]
        if len(ends) == 2 and not edge.nonterminal:
            yield f"{ends[0]} -> {ends[1]} [label={label}{paint}];"
            continue
        box = f"{prefix}e{place}"
        look = 'style=filled, fillcolor="#f0f0f0", fontname="Helvetica-Bold"' if edge.nonterminal else "shape=plain"
        yield f"{box} [label={label}, {look}{paint}];"
        for at, end in enumerate(ends, 1):
            number = f', label=" {at}"' * (len(ends) > 1)
            yield f"{f'{end} -> {box}' if at == 1 else f'{box} -> {end}'} [arrowhead=none{number}{paint}];"


def letters(rule: Rule) -> dict[int, str]:
    """Return the names that a rule's nodes have when we write it."""
    return {node: node_name(node) for node in range(rule.size)}


def rule_figure(rule: Rule, names: Mapping[int, str]) -> str:
    return digraph(_hypergraph(rule.graph, names, {}))


def rules_figure(rules: Sequence[tuple[Rule, Mapping[int, str], str]]) -> str:
    """Draw rules in rows, each with its nodes' names and its text."""
    lines = [f'pack=8; packmode="array_tu{_COLUMNS}";']
    for number, (rule, names, text) in enumerate(rules):
        caption = "\n".join(textwrap.wrap(text.replace(" ", "\xa0").replace("\xa0{", " {"), 60))
        body = list(_hypergraph(rule.graph, names, {}, f"r{number}")) or [f'r{number} [shape=plain, label=" "];']
        lines += [
            f'subgraph cluster{number} {{ label={quoted(caption)}; color="#bbbbbb"; style=rounded; sortv={number};',
            *body,
            "}",
        ]
    return digraph(lines)


def preorder(derivation: Derivation) -> list[tuple[Derivation, int]]:
    """Return the steps in the order of rewriting, each with its parent's place."""
    steps: list[tuple[Derivation, int]] = []
    pending = [(derivation, -1)]
    while pending:
        steps.append(pending.pop())
        pending += [(child, len(steps) - 1) for child in reversed(steps[-1][0].children)]
    return steps


def tree_figure(derivation: Derivation, tokens: Sequence[Token]) -> str:
    """The elements of step `n` have the class `sn`."""
    steps = preorder(derivation)
    below: list[list[int]] = [[] for _ in steps]
    for number, (_, parent) in enumerate(steps[1:], 1):
        below[parent].append(number)
    lines = ["ordering=out; nodesep=0.12; ranksep=0.2;", 'node [color="transparent", height=0.24];', "edge [dir=none];"]
    for number, (step, _) in enumerate(steps):
        lines.append(f'n{number} [label={quoted(step.rule.name)}, fontname="Helvetica-Bold", class=s{number}];')
        at = step.start
        for child in (*below[number], None):
            start, end = (step.end, step.end) if child is None else (steps[child][0].start, steps[child][0].end)
            if at < start:
                text = quoted(join(tokens[at:start]))
                lines += [
                    f'w{at} [label={text}, fontname="Helvetica-Oblique", class=s{number}];',
                    f"n{number} -> w{at};",
                ]
            if child is not None:
                lines.append(f"n{number} -> n{child};")
            at = end
    return digraph(lines)


def rewriting_figures(derivation: Derivation, tokens: Sequence[Token]) -> Iterator[str]:
    """Yield the start symbol, and the graph after each step, as in Figure 1."""
    nodes = tuple(range(derivation.rule.rank))
    graph = Hypergraph(len(nodes), (Edge(derivation.rule.name, nodes, nonterminal=True),), nodes)
    place: int | None = 0
    yield digraph(_hypergraph(graph, {}, {0: NEXT}))
    for step, _ in preorder(derivation):
        rule, at = step.rule, place or 0
        edges = (*rule.graph.edges[: len(rule.nonterminals)], *rule.edges_for(join(tokens[step.start : step.end])))
        graph = graph.replace(at, Hypergraph(rule.size, edges, tuple(range(rule.rank))))
        place = next((number for number, edge in enumerate(graph.edges) if edge.nonterminal), None)
        colours = dict.fromkeys(range(at, at + len(edges)), ADDED) | ({} if place is None else {place: NEXT})
        yield digraph(_hypergraph(graph, {}, colours))
