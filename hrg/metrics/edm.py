"""Elementary Dependency Match (Dridan and Oepen 2011) (§5.4)."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from hrg.frameworks import PLAIN, Framework
from hrg.hypergraph import VARIABLE_TYPE, AlignedGraph

Triples = dict[str, Counter[Any]]
"""What is counted of one sentence, by kind."""

EDM_KINDS = ("name", "argument", "constant", "top", "property")
BAG = "bag"
"""What stands for EDM where the gold graph has no spans, and begins the names of its kinds."""
MEASURES = {"edm": ("name", "argument"), "edm_all": EDM_KINDS, BAG: ("bag_name", "bag_argument")}
"""Measures that pool several kinds. `name` alone is the paper's EDM-P, and `argument` its EDM-A."""


class Match(NamedTuple):
    """How many triples the gold graph has, how many were found, and how many are in both."""

    gold: int = 0
    found: int = 0
    both: int = 0

    @property
    def errors(self) -> int:
        return self.gold + self.found - 2 * self.both

    @property
    def f1(self) -> float:
        """In percent."""
        return 200 * self.both / (self.gold + self.found) if self.both else 0.0


def total(matches: Iterable[Match]) -> Match:
    return Match(*map(sum, zip(*matches, strict=True)))


def graph_triples(
    graph: AlignedGraph, framework: Framework = PLAIN, *, scope: bool = False, spans: bool = True
) -> Triples:
    """Return what EDM counts of a graph, in which a node is named by its span or, without `spans`, its predicate.

    `scope` adds what EDM omits: scope labels, repeatable roles and the index.
    """
    predicates = [(edge, span if spans else edge.label) for edge, span in graph.predicates()]
    at = {edge.nodes[0]: span for edge, span in predicates}
    links = [(at.get(edge.nodes[0]), edge.label, at.get(edge.nodes[1])) for edge in graph.roles()]
    arguments = [(source, framework.role_name(label), target) for source, label, target in links]
    triples: Triples = {
        "name": Counter((span, edge.label) for edge, span in predicates),
        "argument": Counter((source, role, target) for source, role, target in arguments if role is not None),
        "constant": Counter((span, edge.constant) for edge, span in predicates if edge.constant),
        "top": Counter([at[graph.top]] if graph.top in at else []),
        "property": Counter(
            (span, name, value) for e, span in predicates for name, value in e.properties if name != VARIABLE_TYPE
        ),
    }
    if scope:
        triples["scope"] = Counter([*links, *([("index", at.get(graph.index))] if graph.index is not None else [])])
    return triples


def core_triples(graph: AlignedGraph, framework: Framework, *, spans: bool = True) -> Counter[Any]:
    """Return a graph's names and arguments, in one bag."""
    triples = graph_triples(graph, framework, spans=spans)
    return triples["name"] + triples["argument"]


def has_spans(gold: AlignedGraph) -> bool:
    """Tell whether a gold graph can judge by spans. An empty one can."""
    return any(gold.spans) or not gold.spans


def triples_for(gold: AlignedGraph, graph: AlignedGraph, *, scope: bool = False) -> Triples:
    """Return what is counted of a graph that is compared with `gold`: a bag, if no predicate of that has a span."""
    if has_spans(gold):
        return graph_triples(graph, scope=scope)
    return {f"{BAG}_{kind}": each for kind, each in graph_triples(graph, scope=scope, spans=False).items()}


def compare(gold: Triples, found: Triples) -> dict[str, Match]:
    """Match each kind of `gold`; a kind that `found` lacks counts as empty."""
    pairs = {kind: (wanted, found.get(kind, Counter())) for kind, wanted in gold.items()}
    return {kind: Match(wanted.total(), got.total(), (wanted & got).total()) for kind, (wanted, got) in pairs.items()}


def scores(matches: Mapping[str, Match]) -> dict[str, float]:
    """Return the F1 of each pooled measure and each kind. There is none for tops if no gold graph has one."""
    if "bag_name" in matches and not matches.get("name", Match()).gold:  # An empty graph fits either measure.
        matches = {kind: match for kind, match in matches.items() if kind.startswith(BAG)}
    pooled = {name: total(matches[kind] for kind in kinds) for name, kinds in MEASURES.items() if kinds[0] in matches}
    matches = {kind: match for kind, match in matches.items() if match.gold or not kind.endswith("top")}
    return {name: round(match.f1, 2) for name, match in {**pooled, **matches}.items()}


def by_label(gold: Triples, found: Triples, kind: str) -> dict[str, Match]:
    """Match the triples of one kind apart for each predicate (`name`) or role (`argument`)."""
    kind = kind if kind in gold else f"{BAG}_{kind}"
    wanted, got = gold[kind], found.get(kind, Counter())
    in_gold, in_found, in_both = (
        Counter(label for _, label, *_ in side.elements()) for side in (wanted, got, wanted & got)
    )
    return {label: Match(in_gold[label], in_found[label], in_both[label]) for label in in_gold + in_found}
