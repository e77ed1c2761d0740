"""Graphviz's DOT language."""

from collections import Counter

from grammar_io.graphs.records import EMPTY, GraphRecord


def quoted(text: str) -> str:
    """Graphviz reads backslash escapes and HTML entities in a label, so both are disarmed."""
    return '"' + text.replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def write(record: GraphRecord) -> str:
    """A node shows its predicates, an edge of rank 2 is an arrow, and any other is a box with numbered tentacles."""
    graph = record.graph or EMPTY
    labels: dict[int, list[str]] = {node: [] for node in range(graph.hypergraph.size)}
    used = Counter(node for edge in graph.hypergraph.edges for node in edge.nodes)
    lines = []
    for place, (edge, span) in enumerate(zip(graph.hypergraph.edges, graph.spans, strict=True)):
        label = edge.label + ("" if edge.constant is None else f"({edge.constant})")
        if len(edge.nodes) == 1:
            labels[edge.nodes[0]].append(label + ("<{}:{}>".format(*span) if span else ""))
        elif len(edge.nodes) == 2:
            lines.append(f"n{edge.nodes[0]} -> n{edge.nodes[1]} [label={quoted(label)}];")
        else:
            lines.append(f"e{place} [shape=box, label={quoted(label)}];")
            lines += [f"e{place} -> n{node} [label={at}, arrowhead=none];" for at, node in enumerate(edge.nodes, 1)]
    nodes = []
    for node, names in labels.items():
        external = node in graph.hypergraph.external
        look = "label=" + quoted("\n".join(names)) if names else "shape=point, width=0.12"
        if used[node] or external:
            nodes.append(f"n{node} [{look}{', peripheries=2' * external}];")
    return "digraph {\n" + "".join(f"  {line}\n" for line in [*nodes, *lines]) + "}"
