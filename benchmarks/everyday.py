"""Whether the parser gets the point of everyday sentences: `python -m benchmarks.everyday [MODEL]`.

`everyday-sentences.txt` has the sentences, and says how their points are written. Each failure is printed.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hrgkit import HrgError, Parser

_READINGS = 3
_NODE = re.compile(r'([^(\[]+)(?:\("(.*)"\))?(?:\[(\w+)=(.*)\])?')


def _cases() -> Iterator[tuple[str, str, str]]:
    """Yield each sentence with its kind and its point."""
    kind = ""
    for line in Path(__file__).with_name("everyday-sentences.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif "\t" in line:
            text, point = line.split("\t")
            yield kind, text, point


def _fits(node: Any, pattern: str) -> bool:
    for alternative in pattern.split("|"):
        parts = _NODE.fullmatch(alternative)
        assert parts, alternative
        name, constant, feature, value = parts.groups()
        is_named = name == "*" or re.match(rf"_?{re.escape(name)}(?:[_/]|$)", node.predicate)
        if is_named and constant in (None, node.carg) and node.properties.get(feature) == value:
            return True
    return False


def _holds(term: str, graph: Any) -> bool:
    if term.startswith("!"):
        return not _holds(term[1:], graph)
    source, *edge = term.split(">")
    nodes = [node for node in graph.nodes if _fits(node, source)]
    if not edge:
        return bool(nodes)
    role, target = edge
    return any(role in node.edges and _fits(graph[node.edges[role]], target) for node in nodes)


def _failed(parser: Parser, text: str, point: str) -> list[str]:
    """Return the terms that do not hold or, for an ambiguous sentence, the readings that are missing."""
    try:
        if " ; " not in point:
            graph = parser.parse(text).eds()
            return [term for term in point.split() if not _holds(term, graph)]
        graphs = [each.eds() for each in parser.nbest(text, _READINGS)]
    except HrgError as error:
        return [str(error)]
    readings = point.split(" ; ")
    return [each for each in readings if not any(all(_holds(t, graph) for t in each.split()) for graph in graphs)]


def main(model: str | None = None) -> None:
    parser, results = Parser.load(model), defaultdict(list)
    for kind, text, point in _cases():
        if failed := _failed(parser, text, point):
            print(f"{text}\t{' '.join(failed)}")
        results[kind].append(not failed)
    results["all"] = [each for own in results.values() for each in own]
    for kind, own in results.items():
        print(f"| {kind} | {sum(own)} of {len(own)} | {sum(own) / len(own):.0%} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
