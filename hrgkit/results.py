"""What parsing and generation return. PyDelphin is imported only when one of its objects is wanted."""

import math
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, overload

import attrs

from grammar_io import graphs
from grammar_io.formats import JSON, Format, default_format, format_spec, kind_for
from grammar_io.graphs.records import EMPTY, GraphRecord
from hrg.derivation import Derivation, fallback_spans
from hrg.errors import FormatError, LimitError, UsageError
from hrg.frameworks import DEFAULT_KIND, VIEWS, GraphKind, gives
from hrg.frameworks.scopes import Scopes
from hrg.frameworks.semi import INTRINSIC
from hrg.hypergraph import AlignedGraph, Hypergraph, IndividualConstraint, Span
from hrg.text.tokens import Token
from hrg.views import view_derivation
from scorers.completion.supplement import Supplement

if TYPE_CHECKING:  # A plain parse imports none of the views.
    from grammar_io.delphin.scopes import ScopeReadings
    from grammar_io.graphs.meanings import EdsViews
    from hrg.frameworks.meanings.propositions import Proposition

MOST_KBEST = 100_000
_SHOWN = 10


@attrs.frozen(repr=False)
class Parse:
    """One analysis of a sentence. Spans are character offsets into `text`."""

    text: str
    tokens: tuple[Token, ...]
    _derivation: Derivation
    graph: AlignedGraph
    score: float
    kind: GraphKind | None = None
    source: "Parse | None" = None
    """The parse that this is a view of, if `kind` is not the grammar's own."""
    confidence: float | None = None
    """The probability that the whole graph is right, if the model can tell."""
    confidences: tuple[float, ...] = ()
    """Then also, for each of `graph.predicates()`, the probability that it is right on its span."""
    _supplement: Supplement | None = attrs.field(default=None, eq=False)
    left_out: tuple[str, ...] = ()
    """In generation, the predicates that no word was found for. The sentence is then a fallback."""
    faults: tuple[str, ...] = ()
    """In generation, why the sentence is a fallback."""
    _output: tuple[str, ...] = attrs.field(default=(), eq=False, kw_only=True)
    """The grammar's `%output`."""

    def __repr__(self) -> str:
        return f"<Parse of {self.text!r}, score {self.score:.2f}>"

    @cached_property
    def derivation(self) -> Derivation:
        """The steps of the analysis, with the rules of `Parser.grammar`."""
        if self.source is None:
            return self._derivation
        return view_derivation(self._derivation, VIEWS[self.source.kind, self.kind])

    @property
    def fallback(self) -> list[Span]:
        """The spans that were built without a rule of the grammar."""
        return fallback_spans(self._derivation, self.tokens)

    @property
    def valid(self) -> bool | None:
        """Whether its MRS is well-formed, binds every instance and obeys the SEM-I. `None` without a SEM-I."""
        return self._supplement.valid if self._supplement else None

    def eds(self) -> Any:
        """Return the analysis as a PyDelphin EDS."""
        from grammar_io.delphin import convert

        return convert.to_eds(_for_format(self, "eds").graph, self.text)

    def dmrs(self) -> Any:
        """Return the analysis as a PyDelphin DMRS. Raises `UsageError` if the grammar is one for EDS."""
        from grammar_io.delphin import convert

        return convert.to_dmrs(_for_format(self, "simpledmrs").graph, self.text)

    def mrs(self) -> Any:
        """Return the analysis as a PyDelphin MRS, with the unexpressed arguments and ICONS that the model predicts.

        Raises `UsageError` if the grammar is one for EDS.
        """
        from grammar_io.delphin import mrs

        record = as_record(self, "simplemrs")
        return mrs.to_mrs(record.graph or EMPTY, self.text, record.additions)

    @cached_property
    def _views(self) -> "EdsViews":
        from grammar_io.graphs.meanings import EdsViews

        return EdsViews(as_record(self, "propositions"))

    def phrase(self, node: str) -> str:
        """Return the words of the phrase that a node heads. `node` is its id in `eds()`."""
        return self._views.phrases.phrase(self._views.node(node))

    def lemma(self, node: str) -> str:
        """Return a node's lemma, an unknown word's too. A name or a number has its constant."""
        return self._views.node(node).lemma

    def propositions(self) -> "list[Proposition]":
        """Return a row for each verb or other main predicate, as `--format propositions` does."""
        return self._views.propositions()

    def scopes(self) -> "ScopeReadings":
        """Return the scope readings of `mrs()`. Raises `NoReadingError`, which says why, if it has none."""
        from grammar_io.graphs.meanings import scope_readings

        return scope_readings(as_record(self, "logic"), self.mrs)

    def format(self, name: Format | None = None) -> str:
        """Return the text that `hrg parse --format NAME` gives."""
        name = name or default_format(self.kind, self._output)
        return format_spec(name).header + graphs.dumps(as_record(self, name), name)

    def _repr_svg_(self) -> str | None:
        """Jupyter shows the arcs over the sentence, or a graph that has no such picture, or else the plain `repr`."""
        for name in ("arcs", "svg"):
            with suppress(FormatError, LimitError, UsageError):
                return self.format(name)
        return None

    def _repr_html_(self) -> str | None:
        """Jupyter would shrink a wide picture until it could not be read, so this one scrolls."""
        if (picture := self._repr_svg_()) is None:
            return None
        source = f"data:image/svg+xml;base64,{b64encode(picture.encode()).decode()}"
        image = f'<img style="max-width: none" alt="{escape(self.text)}" src="{source}">'
        return f'<div style="overflow-x: auto">{image}</div>'


@attrs.frozen
class Ranking(Sequence[Parse]):
    """The best analyses of one input, best first."""

    parses: tuple[Parse, ...]
    derivations: int | float
    """How many there are in all; `math.inf` if rules can repeat without end."""
    pruned: bool = False
    """Whether the search left some out, so that there may be more."""

    def __len__(self) -> int:
        return len(self.parses)

    @overload
    def __getitem__(self, index: int) -> Parse: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Parse]: ...
    def __getitem__(self, index: int | slice) -> Parse | Sequence[Parse]:
        return self.parses[index]


def viewed(parse: Parse, kind: GraphKind | None) -> Parse:
    """Return the same analysis with a graph of `kind`. If it has none, or `kind` is `None`, return it as it is."""
    source = parse.source or parse
    if kind in (None, parse.kind) or not gives(source.kind, kind):
        return parse
    if (view := VIEWS.get((source.kind, kind))) is None:
        return source
    graph = view.graph(source.graph, source._supplement.is_taken if source._supplement else None)
    return attrs.evolve(source, graph=graph, kind=kind, source=source)


def _for_format(parse: Parse, name: Format) -> Parse:
    check_format((parse.source or parse).kind, name)
    return viewed(parse, kind_for(name))


def as_record(parse: Parse, name: Format, place: GraphRecord | None = None) -> GraphRecord:
    """Return what the format `name` writes of a parse. `place` has its id, line and rank in a stream."""
    parse, spec = _for_format(parse, name), format_spec(name)
    supplement = parse._supplement
    needs_labels = spec.is_view and spec.kind == "dmrs" and Scopes(parse.graph).has_stray_scope
    return attrs.evolve(
        place or GraphRecord(None),
        graph=parse.graph,
        kind=parse.kind,
        dialect=parse._output[1:] if name in parse._output[:1] else (),
        text=parse.text,
        score=parse.score,
        derivation=parse.derivation if spec.shows_derivation else parse._derivation,
        tokens=parse.tokens,
        confidence=parse.confidence,
        confidences=parse.confidences,
        additions=supplement.additions if supplement and (spec.holds_mrs or needs_labels) else None,
        stems=supplement.stems if supplement and spec.is_view else {},
        valid=parse.valid if spec.syntax is JSON else None,
    )


def json_count(ranking: Ranking) -> int | str:
    """JSON has no infinity, and Python writes no integer of thousands of digits."""
    count = ranking.derivations
    return "infinite" if count == math.inf else int(count) if count < 10**1000 else f"{Decimal(count):.6e}"


def describe(ranking: Ranking) -> str:
    """Say how many derivations there are, and give the first scores."""
    count = ranking.derivations
    if count == math.inf:
        many = "infinitely many"
    elif ranking.pruned:
        many = f"at least {count:d}" if count < 10**9 else f"at least {Decimal(count):.3e}"
    else:
        many = f"{count:d}" if count < 10**30 else f"{Decimal(count):.3e}"
    scores = [f"{parse.score + 0.0:.4g}" for parse in ranking[:_SHOWN]]
    if len(ranking) > _SHOWN:
        scores.append("…")
    derivations, heading = "derivation" if count == 1 else "derivations", "scores" if len(ranking) > 1 else "score"
    return f"{many} {derivations}; {heading} {' '.join(scores)}"


def check_k(k: int) -> None:
    if not 1 <= k <= MOST_KBEST:
        raise UsageError(f"--kbest must be from 1 to {MOST_KBEST:,}, not {k}")


def check_format(kind: GraphKind | None, name: Format) -> None:
    """Refuse a format for a kind of graph that a grammar of `kind` cannot give."""
    if not gives(kind, needed := kind_for(name)):
        raise UsageError(
            f"{name} needs {str(needed).upper()} graphs, but this parser makes {str(kind).upper()}: "
            f'load a model or extract a grammar with graph="{needed}" (--graph {needed})'
        )


def with_icons(parse: Parse) -> AlignedGraph:
    """Return a parse's graph with the ICONS that its model predicts, from which a generator takes voice and focus."""
    if not (additions := parse._supplement and parse._supplement.additions):
        return parse.graph
    icons = [
        IndividualConstraint(left.node, relation, right.node if right.role == INTRINSIC else -1)
        for relation, left, right in additions.facts
        if left.role == INTRINSIC
    ]
    return attrs.evolve(parse.graph, icons=tuple(icons))


def as_graph(graph: Any, kind: GraphKind | None = None) -> AlignedGraph:
    """Take one of our graphs, a `Parse`, PyDelphin's EDS, DMRS or MRS, or the text of one graph in any format."""
    if isinstance(graph, Parse):
        return with_icons(viewed(graph, kind))
    if isinstance(graph, AlignedGraph):
        return graph
    if isinstance(graph, Hypergraph):
        return AlignedGraph(graph, (None,) * len(graph.edges))
    if isinstance(graph, str):
        records = graphs.loads(graph, kind=kind or DEFAULT_KIND)
        if len(records) != 1:
            raise UsageError(f"expected the text of one graph, but it has {len(records)}")
        return records[0].graph or as_graph(Hypergraph(0, ()))
    from grammar_io.delphin import convert

    if hasattr(graph, "rels"):
        return convert.from_mrs(graph, kind or DEFAULT_KIND)
    if hasattr(graph, "predications"):
        return convert.from_structure(graph)
    raise UsageError(f"expected a graph, not {type(graph).__name__}")
