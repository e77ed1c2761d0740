"""What a worker answers to a request of the DELPH-IN Web API."""

import json
import re
import time
from typing import Any

import attrs

from grammar_io import graphs
from grammar_io.delphin.responses import derivation_json, token_sets
from hrg.errors import NoParseError
from hrg.hypergraph import VARIABLE_TYPE, AlignedGraph, Hypergraph
from hrgkit.results import Parse, as_record
from hrgkit.server.queries import VIEWS, Query
from hrgkit.server.tools import Tools


def reply(tools: Tools, task: str, query: Query) -> dict[str, Any]:
    """Return the reply to `/parse` or `/generate`. An input without a result is no fault of the request."""
    began, more = time.process_time(), {}
    try:
        parses = (tools.parser.nbest if task == "parse" else tools.generator.generate)(query.input, query.results)
    except NoParseError as error:
        parses, more = [], {"error": str(error)}
    results = [{"result-id": number, **_result(parse, task, query)} for number, parse in enumerate(parses)]
    sets = {"tokens": token_sets(parses[0].tokens, query.tokens)} if query.tokens and parses else {}
    seconds = round(time.process_time() - began, 3)
    return {"input": query.input, "readings": len(results), "tcpu": seconds, "results": results} | sets | more


def _result(parse: Parse, task: str, query: Query) -> dict[str, Any]:
    fields = {"score": round(parse.score, 4) + 0.0} | {view: _view(parse, view, query) for view in query.views}
    if parse.confidence is not None:
        fields["confidence"] = round(parse.confidence, 4)
    return fields | ({"surface": parse.text, "fallback": bool(parse.fallback)} if task == "generate" else {})


def _view(parse: Parse, view: str, query: Query) -> Any:
    name = VIEWS[view][notation := query.views[view]]
    record = as_record(parse, name)
    if record.graph and query.filter:
        record = attrs.evolve(record, graph=_filtered(record.graph, query.filter), confidence=None, confidences=())
    if record.graph and not query.properties:
        additions = record.additions and record.additions._replace(
            unexpressed={place: each._replace(properties=()) for place, each in record.additions.unexpressed.items()}
        )
        record = attrs.evolve(record, graph=_without_properties(record.graph), additions=additions)
    text = graphs.dumps(record, name)
    if notation != "json":
        return text
    return derivation_json(text) if view == "derivation" else json.loads(text)


def _filtered(graph: AlignedGraph, pattern: str) -> AlignedGraph:
    """Leave out the nodes whose predicates match, and their roles."""
    whole = graph.hypergraph
    gone = {edge.nodes[0] for edge, _ in graph.predicates() if re.search(pattern, edge.label)}
    number = {node: new for new, node in enumerate(sorted(set(range(whole.size)) - gone))}
    kept = [at for at, edge in enumerate(whole.edges) if gone.isdisjoint(edge.nodes)]
    edges = tuple([whole.edges[at].moved(number) for at in kept])
    external = tuple([number[node] for node in whole.external if node in number])
    index = None if graph.index is None else number.get(graph.index)
    spans = tuple([graph.spans[at] for at in kept])
    return attrs.evolve(graph, hypergraph=Hypergraph(len(number), edges, external), spans=spans, index=index)


def _without_properties(graph: AlignedGraph) -> AlignedGraph:
    """A variable keeps its sort."""
    edges = [
        edge.with_properties(tuple([pair for pair in edge.properties if pair[0] == VARIABLE_TYPE]))
        for edge in graph.hypergraph.edges
    ]
    return attrs.evolve(graph, hypergraph=attrs.evolve(graph.hypergraph, edges=tuple(edges)))
