"""Prefixes that say a predicate, as *re* says `_re-_a_again`.

The scorer knows far more of plain words. So it is shown the graph without its prefixes, which are added afterwards.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from hrg.frameworks.naming import Naming
from hrg.hypergraph import VARIABLE_TYPE, AlignedGraph, Edge, Hypergraph, Span
from hrg.memo import memoized

_SAME_BEGINNING = 4
"""A form that begins with so many letters of its lemma has no prefix."""


class Placed(NamedTuple):
    """The prefixes of one graph."""

    by_host: dict[int, str]
    """By the node whose word each belongs to."""
    hosts: dict[int, int]
    """By the node of a prefix, the node whose word it belongs to."""
    loose: tuple[str, ...]
    """Those whose word the graph does not tell. The scorer may choose a form that has one."""


class Prefixes:
    """`silent` has the predicates that need no word of their own, and `forms` the treebank's words by lexeme."""

    def __init__(self, silent: Iterable[str], forms: Mapping[str, Collection[str]], naming: Naming) -> None:
        self._prefixes = {label: prefix for label in silent if (prefix := naming.prefix(label))}
        self._forms, self._naming = forms, naming
        self._takes_hyphen = memoized(self._usually_hyphenated, 1 << 8)
        longest_first = sorted(self._prefixes.values(), key=len, reverse=True)
        self._pattern = re.compile(f"(?:{'|'.join(map(re.escape, longest_first))})-?")

    def placed(self, graph: AlignedGraph) -> Placed:
        """A prefix belongs to its only argument, unless that is a name or another prefix."""
        edges = {edge.nodes[0]: edge for edge, _ in graph.predicates()}
        prefixes = {node: self._prefixes[e.label] for node, e in edges.items() if e.label in self._prefixes}
        arguments = defaultdict(list)
        for source, target in (edge.nodes for edge in graph.roles()) if prefixes else ():
            arguments[source].append(target)
        by_host: dict[int, str] = {}
        hosts = {}
        loose = []
        for node, prefix in prefixes.items():
            host, *others = arguments[node] or [node]
            if others or host in prefixes or host in by_host or edges[host].constant is not None:
                loose.append(prefix)
            else:
                by_host[host], hosts[node] = prefix, host
        return Placed(by_host, hosts, tuple(loose))

    def removed(self, graph: AlignedGraph) -> AlignedGraph:
        """Return the graph with each placed prefix merged into its host. Nodes keep their numbers."""
        if not (hosts := self.placed(graph).hosts):
            return graph
        moved = {node: hosts.get(node, node) for node in range(graph.hypergraph.size)}
        lent = {hosts[edge.nodes[0]]: edge.properties for edge, _ in graph.predicates() if edge.nodes[0] in hosts}
        edges: dict[Edge, Span | None] = {}
        for edge, span in zip(graph.hypergraph.edges, graph.spans, strict=True):
            if len(edge.nodes) == 1 and edge.nodes[0] in lent:
                own, others = dict(edge.properties), dict(lent[edge.nodes[0]])
                if own.get(VARIABLE_TYPE) == others.get(VARIABLE_TYPE):
                    edge = edge._replace(properties=tuple((others | own).items()))
            if edge.nodes[0] not in hosts:
                edges[edge.moved(moved)] = span
        top = tuple([moved[node] for node in graph.hypergraph.external[:1]])
        index = None if graph.index is None else moved[graph.index]
        icons = graph.icons and tuple(i._replace(left=moved[i.left], right=moved.get(i.right, -1)) for i in graph.icons)
        return AlignedGraph(Hypergraph(len(moved), tuple(edges), top), tuple(edges.values()), index, icons)

    def is_prefixed(self, form: str, lemma: str) -> bool:
        """Whether a form is a prefix and then its lemma: so *repaid* and *unsung*, but not *could* or *cocoa*."""
        found = None if form.startswith(lemma[:_SAME_BEGINNING]) else self._pattern.match(form)
        return bool(found and found[0] and form.startswith(lemma[0], found.end()))

    def _usually_hyphenated(self, prefix: str) -> bool:
        """Whether the treebank has a prefix mostly with a hyphen, or never without one."""
        found = ((form, lexeme) for lexeme, forms in self._forms.items() for form in forms if form.startswith(prefix))
        pairs = [(form, named.lemma[:2]) for form, lexeme in found if (named := self._naming.split(lexeme))]
        joined, hyphenated = (
            sum(form.startswith(prefix + mark + start) for form, start in pairs) for mark in ("", "-")
        )
        return hyphenated > joined or not joined

    def attached(self, prefix: str, text: str, forms: Collection[str]) -> str:
        """Put a prefix before a word, with a hyphen if its seen `forms` have one, or else if the prefix needs one."""
        lower = text.lower()
        spellings = [prefix + lower, f"{prefix}-{lower}"]
        needs_hyphen = prefix[-1] == lower[0] or self._takes_hyphen(prefix)
        word = next((each for each in spellings if each in forms), spellings[needs_hyphen])
        return word if text == lower else word.upper() if text.isupper() else word.capitalize()
