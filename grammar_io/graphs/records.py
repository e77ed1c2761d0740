"""What the graph formats hold of one sentence."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import attrs

from grammar_io.delphin.additions import Additions
from hrg.derivation import Derivation
from hrg.frameworks import GraphKind
from hrg.frameworks.naming import UNDERSCORED
from hrg.hypergraph import AlignedGraph, Hypergraph, Span
from hrg.morphology import Morphology
from hrg.text.tokens import Token

EMPTY = AlignedGraph(Hypergraph(0, ()), ())
MRS = "mrs"
"""The format of a `Verbatim` that is a PyDelphin MRS."""
_SCOPE_LABELS = ("/EQ", "/NEQ", "/H", "/HEQ")


class Verbatim(NamedTuple):
    """A record as it was read, with what our graphs do not keep, such as variables' names and alignments."""

    format: str
    value: Any


@attrs.frozen
class GraphRecord:
    """A graph, or `None` for a sentence that has none, with whatever else is known."""

    graph: AlignedGraph | None
    text: str | None = None
    id: str | None = None
    line: int | None = None
    part: Span | None = None
    """Where the sentence lies in `text`, if that holds several."""
    rank: int = 1
    score: float | None = None
    derivation: Derivation | None = None
    tokens: tuple[Token, ...] = ()
    derivations: int | str | None = None
    """How many the sentence has, if they were counted."""
    kind: GraphKind | None = None
    """The kind of graph, if the file or the grammar says."""
    dialect: tuple[str, ...] = attrs.field(default=(), kw_only=True, eq=False)
    """What follows the format in a grammar's `%output`: MRP's name for the framework, or how PENMAN is quoted."""
    metadata: tuple[tuple[str, str], ...] = ()
    """The `# ::key value` fields of an AMR, besides its id and sentence."""
    verbatim: Verbatim | None = attrs.field(default=None, eq=False)
    confidence: float | None = None
    confidences: tuple[float, ...] = ()
    """For each of the graph's predicates, in order, if there is a `confidence`."""
    notes: Mapping[str, Any] = attrs.field(factory=dict, hash=False)
    """Further keys of a JSON record, such as the score that a graph was read with."""
    number: int | None = attrs.field(default=None, eq=False)
    """Its place among the graphs of the file that it was read from."""
    additions: Additions | None = attrs.field(default=None, eq=False)
    """What its MRS has beyond the graph, for the formats that hold an MRS."""
    stems: Mapping[str, str] = attrs.field(factory=dict, eq=False)
    """The lemmas of its unknown words, by predicate, for the formats that show lemmas."""
    valid: bool | None = None
    """Whether its MRS is well-formed, binds every instance and obeys the SEM-I, if there is one."""

    @property
    def mrs(self) -> Any | None:
        """The PyDelphin MRS that the graph was made from, if its file held one."""
        return self.verbatim.value if self.verbatim and self.verbatim.format == MRS else None

    @property
    def surface(self) -> str | None:
        """The text, if it is this graph's sentence and no more."""
        return None if self.part or not self.graph else self.text

    @property
    def is_dmrs(self) -> bool:
        """Whether the graph has an index, or roles with scope labels."""
        graph = self.graph or EMPTY
        return graph.index is not None or any(edge.label.endswith(_SCOPE_LABELS) for edge in graph.roles())


def unknown_stems(graph: AlignedGraph, morphology: Callable[[], Morphology]) -> dict[str, str]:
    """Return a record's `stems`. The morphology is asked for only if the graph has an unknown word."""
    stems = {}
    for edge, _ in graph.predicates():
        if (word := UNDERSCORED.split(edge.label)) and word.is_unknown:
            is_mistagged = word.tag == "nn" and ("NUM", "pl") in edge.properties
            stems[edge.label] = morphology().lemma(word._replace(tag="nns") if is_mistagged else word)
    return stems


def header_fields(record: GraphRecord) -> dict[str, str]:
    """Return the `# ::key value` fields to write above a graph."""
    sentence = record.text and record.text[slice(*record.part or (None,))]
    return {key: value for key, value in (("id", record.id), ("snt", sentence)) if value} | dict(record.metadata)


def identifier(record: GraphRecord) -> str:
    """Return an id that differs for each sentence of a line, and for each of its analyses."""
    name = record.id or str(record.line or record.number or 1)
    if part := record.part or record.notes.get("span"):
        name += f"@{part[0]}"
    return name if record.rank == 1 else f"{name}#{record.rank}"
