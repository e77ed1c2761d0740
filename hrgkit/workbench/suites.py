"""Running a grammar on a test suite."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Literal, NamedTuple

import attrs

from grammar_io import graphs
from grammar_io.files import DEFAULT_ENCODING, read_text, source_name, write_text
from grammar_io.suites import Case, read_cases, with_cases
from hrg.canonical import canonical
from hrg.errors import FormatError, LimitError, NoParseError, UsageError
from hrg.forest.packed import BUDGET
from hrg.frameworks import DEFAULT_KIND
from hrg.grammar import Grammar
from hrg.hypergraph import VARIABLE_TYPE, AlignedGraph, Edge, Hypergraph
from hrgkit.parser import Parser
from hrgkit.results import Parse, Ranking, as_graph, as_record

MOST_READINGS = 1000
"""Of a sentence, among which its graph is looked for."""

Outcome = Literal["holds", "lost", "gained", "changed", "stopped"]


class Verdict(NamedTuple):
    """What a grammar makes of one line of a suite."""

    line: int
    sentence: str
    outcome: Outcome
    """`lost`: it has no parse. `gained`: it is starred, but parses. `changed`: no reading has its graph.
    `stopped`: its search met a limit."""
    readings: int | float
    message: str = ""
    """What is wrong. Where the line holds: a new number of readings, or an unknown word."""

    @property
    def holds(self) -> bool:
        return self.outcome == "holds"


def run_suite(
    grammar: str | PathLike[str] | Grammar | Parser,
    suite: str | PathLike[str],
    *,
    update: bool = False,
    budget: int = BUDGET,
    encoding: str = DEFAULT_ENCODING,
) -> list[Verdict]:
    """Parse each sentence of a suite, and say whether its line holds.

    With `update`, today's graph and number of readings are first written on each good line that parses. A recorded
    graph that is still among the readings stays. `encoding` is the suite's.
    Raises `FormatError` if the suite is empty or ill-formed.
    """
    parser = grammar if isinstance(grammar, Parser) else Parser.load(grammar)
    text, name = read_text(Path(suite), encoding), source_name(Path(suite))
    verdicts, updated = [], {}
    for case in read_cases(text):
        try:
            verdict, found = judge(parser, case, budget)
        except FormatError as error:
            raise FormatError.at(str(error), name, case.line) from error
        if update and case.grammatical and isinstance(found, Ranking):
            graph = case.graph if case.graph and verdict.holds else one_line(found[0])
            updated[case.line] = case._replace(graph=graph, readings=readings_text(found.derivations))
            verdict = verdict._replace(outcome="holds")
        verdicts.append(verdict)
    if not verdicts:
        raise FormatError(f"{name} has no sentences")
    if update and (new := with_cases(text, updated)) != text:
        write_text(Path(suite), new, encoding)
    return verdicts


def judge(parser: Parser, case: Case, budget: int, k: int = 1) -> tuple[Verdict, Ranking | NoParseError | LimitError]:
    """Return the verdict on a line, with its `k` best readings or more, or why it has none.

    Raises `FormatError` if its graph cannot be read.
    """
    wanted = _read_graph(case.graph, parser) if case.graph and case.grammatical else None
    try:
        found = parser.kbest(case.sentence, k, budget=budget)
        if found[0].fallback:
            raise NoParseError("only fallback gives it a parse")
        has_graph = not wanted or any(wanted.fits(parse) for parse in found)
        if wanted and not has_graph and found.derivations > len(found):
            found = parser.kbest(case.sentence, MOST_READINGS, budget=budget)
            has_graph = any(wanted.fits(parse) for parse in found)
    except LimitError as error:
        return Verdict(case.line, case.sentence, "stopped", 0, str(error)), error
    except NoParseError as error:
        if case.grammatical:
            return Verdict(case.line, case.sentence, "lost", 0, str(error)), error
        note = f"it failed only on the {error}" if str(error).startswith("unknown word") else ""
        return Verdict(case.line, case.sentence, "holds", 0, note), error
    count = readings_text(found.derivations)
    verdict = Verdict(case.line, case.sentence, "holds", found.derivations)
    note = f"it had {case.readings}, and now has {count}" if case.readings not in ("", count) else ""
    if not case.grammatical:
        return verdict._replace(outcome="gained", message=f"it parses as {found[0].format('tree')}"), found
    if wanted and not has_graph:
        return verdict._replace(
            outcome="changed", message="; ".join(filter(None, [wanted.less(found[0]), note]))
        ), found
    return verdict._replace(message=note), found


def readings_text(derivations: int | float) -> str:
    if derivations == 1:
        return "1 reading"
    return f"{'infinitely many' if derivations == math.inf else derivations} readings"


def one_line(parse: Parse) -> str:
    """Write a graph as a suite has it: an AMR in PENMAN, and any other in the plain form. It has no spans."""
    graph = parse.graph.hypergraph
    bare = attrs.evolve(graph, edges=tuple([edge._replace(aligned=True) for edge in graph.edges]))
    record = graphs.GraphRecord(AlignedGraph(bare, (None,) * len(graph.edges)))
    if parse.kind == "amr":
        with suppress(FormatError):
            return " ".join(line.strip() for line in graphs.dumps(record, "penman").strip().split("\n"))
    return graphs.dumps(record, "plain")


class _Wanted(NamedTuple):
    """A recorded graph. A reading is compared with it as far as its format can hold that reading."""

    graph: Hypergraph
    format: str

    def _comparable(self, parse: Parse) -> Hypergraph:
        if self.format != "plain":
            with suppress(FormatError):
                text = graphs.dumps(as_record(parse, self.format), self.format)
                [record] = graphs.loads(text, self.format, kind=parse.kind or DEFAULT_KIND)
                return _normal(record.graph or parse.graph)
        return _normal(parse.graph)

    def _as_detailed(self, found: Hypergraph) -> Hypergraph:
        """A graph that is written without any property says nothing of them."""
        if any(edge.properties for edge in self.graph.edges):
            return found
        return attrs.evolve(found, edges=tuple([edge._replace(properties=()) for edge in found.edges]))

    def fits(self, parse: Parse) -> bool:
        found = self._as_detailed(self._comparable(parse))
        return canonical(attrs.evolve(found, external=found.external[: self.graph.rank])) == canonical(self.graph)

    def less(self, parse: Parse) -> str:
        """Say how a reading differs."""
        before, now = Counter(_named(self.graph)), Counter(_named(self._as_detailed(self._comparable(parse))))
        parts = [
            f"{word} {', '.join(edges.elements())}"
            for word, edges in (("lacks", before - now), ("adds", now - before))
            if edges
        ]
        return f"the best reading {' and '.join(parts) or 'joins the same edges otherwise'}"


def _read_graph(text: str, parser: Parser) -> _Wanted:
    kind = parser.grammar.settings.graph
    if not (name := graphs.guess_format(text, kind)):
        raise FormatError(f"expected a graph after the tab, but found {text[:40]!r}: put # before a note")
    try:
        return _Wanted(_normal(as_graph(text, kind)), name)
    except UsageError as error:
        raise FormatError(str(error)) from error


def _normal(graph: AlignedGraph) -> Hypergraph:
    """Leave out alignment, nodes without edges, and the order and case of properties."""
    own = graph.hypergraph
    nodes = dict.fromkeys([*own.external, *(node for edge in own.edges for node in edge.nodes)])
    number = {node: place for place, node in enumerate(nodes)}
    edges = []
    for edge in own.edges:
        pairs = sorted(
            (name if name == VARIABLE_TYPE else name.upper(), value.lower()) for name, value in edge.properties
        )
        edges.append(Edge(edge.label, edge.moved(number).nodes, edge.constant, tuple(pairs)))
    return Hypergraph(len(number), tuple(edges), tuple(range(own.rank)))


def _named(graph: Hypergraph) -> Iterator[str]:
    """Yield each edge, with its nodes named by their predicates."""
    names: dict[int, str] = {}
    for edge in sorted((e for e in graph.edges if len(e.nodes) == 1), key=lambda edge: edge.constant is not None):
        names.setdefault(edge.nodes[0], edge.label if edge.constant is None else f'{edge.label}("{edge.constant}")')
    if graph.external:
        yield f"the top {names.get(graph.external[0], '_')}"
    for edge in graph.edges:
        constant = [] if edge.constant is None else [f'"{edge.constant}"']
        text = f"{edge.label}({', '.join([*(names.get(node, '_') for node in edge.nodes), *constant])})"
        if len(edge.nodes) == 1 and names[edge.nodes[0]].partition("(")[0] == edge.label:
            text = names[edge.nodes[0]]
        yield text
        yield from (f"{text}[{name}={value}]" for name, value in edge.properties)
