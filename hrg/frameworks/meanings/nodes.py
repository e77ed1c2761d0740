"""A graph's predicates as linked objects, with what the ERG's names say about each."""

from collections.abc import Container, Iterator, Mapping
from functools import cached_property

from hrg.frameworks.base import predicates_by_node
from hrg.frameworks.delphin import BOUND_VARIABLE, MODIFIED, is_conjunction
from hrg.frameworks.meanings import vocabulary
from hrg.frameworks.naming import UNDERSCORED
from hrg.frameworks.scopes import INSTANCE, MODIFIER, RESTRICTION, split_link
from hrg.hypergraph import VARIABLE_TYPE, AlignedGraph, Edge, Span

_TAGS = {"vb": "v", "nn": "n", "jj": "a", "rb": "a"}


class EP:
    """An elementary predication: one node of an EDS or a DMRS."""

    def __init__(self, edge: Edge, span: Span | None, nodes: "Nodes") -> None:
        self.number, self.label, self.constant, self.span = edge.nodes[0], edge.label, edge.constant, span
        self.properties = {name: value.lower() for name, value in edge.properties}
        self._parts, self._text, self._stems = UNDERSCORED.split(edge.label), nodes.text, nodes.stems
        parts = self._parts
        self.part_of_speech = _TAGS.get(parts.tag[:2].lower(), parts.part_of_speech) if parts else ""
        self.sense = parts.sense if parts else ""
        self.is_verb = self.part_of_speech == "v" or self.label in vocabulary.ABSTRACT_VERBS
        self.is_modal = self.is_verb and self.sense.startswith(("modal", "qmodal"))
        self.is_tensed = self.properties.get("TENSE", "untensed") != "untensed"
        self.is_instance = self.properties.get(VARIABLE_TYPE) == INSTANCE
        """Whether its variable is one that a quantifier binds."""
        self.is_prefix = bool(parts and parts.lemma.endswith("-"))
        is_implicit = self.properties.get("PT") == "zero" or self.properties.get("PRONTYPE") == "zero_pron"
        self.is_word = bool(parts or self.constant or self.label in vocabulary.ABSTRACT_WORDS) and not is_implicit
        """Whether it stands for a word. A construction does not, nor does the subject of an imperative."""
        self.binds = False
        """Whether it is a quantifier."""
        self.roles: dict[str, EP] = {}
        self.holders: list[EP] = []
        """The nodes whose roles it fills."""

    def is_in(self, names: Container[str]) -> bool:
        """Tell whether the predicate or its lemma is listed. A lemma of several words is listed as `ad+hoc`."""
        return self.label in names or bool(self._parts and self._parts.lemma in names)

    def coordination(self, *, is_first: bool = False) -> "EP":
        """Return the largest coordination of clauses or modifiers that has this node, or that begins with it."""
        line = [self]
        for each in line if not self.is_instance else ():
            above = [one for one in each.holders if is_conjunction(one.label) and not one.is_instance]
            above = [one for one in above if not is_first or one.roles.get(MODIFIED, each) is each]
            line += [one for one in above if one not in line][:1]
        return line[-1]

    @property
    def connective(self) -> str:
        """The predicate, but the comma of *a, b or c* stands for the conjunction that ends its list."""
        line = [self]
        while line[-1].label == "implicit_conj" and (rest := line[-1].roles.get("ARG2")) and rest not in line:
            line.append(rest)
        return line[-1].label if is_conjunction(line[-1].label) else self.label

    @cached_property
    def lemma(self) -> str:
        """A name's or number's constant, a word's stem, a pronoun in lower case, or else the predicate."""
        if self.constant:
            return self.constant
        if self._parts:
            return self._stems.get(self.label) or self._parts.lemma.replace("+", " ")
        word = self._text[slice(*self.span)].strip(' ,.;:?!"“”()') if self.span and self.is_instance else ""
        return word.lower() if word and self.is_word else self.label


class Nodes:
    """The nodes of a graph, in the order of its predicates. Raises `FormatError` if it is no dependency graph.

    `stems` has the lemmas of unknown words, by predicate.
    """

    def __init__(self, graph: AlignedGraph, text: str | None, stems: Mapping[str, str]) -> None:
        self.text, self.stems = text or "", stems
        self._nodes = {number: EP(*predicate, self) for number, predicate in predicates_by_node(graph).items()}
        self.top = None if graph.top is None else self._nodes.get(graph.top)
        spans = {node.span for node in self if node.span and node.is_word}
        for node in self:
            if node.is_word and node.label in vocabulary.ABSTRACT_WORDS and (own := node.span):
                node.is_word = not any(own[0] <= span[0] and span[1] <= own[1] and span != own for span in spans)
        for edge in graph.roles():
            source, target, role = self[edge.nodes[0]], self[edge.nodes[1]], split_link(edge.label).role
            if role != MODIFIER and source is not target:
                source.roles[role] = target
                target.holders.append(source)
            if role in (BOUND_VARIABLE, RESTRICTION):
                source.binds = True
                target.is_instance |= role == BOUND_VARIABLE

    def __getitem__(self, number: int) -> EP:
        return self._nodes[number]

    def __iter__(self) -> Iterator[EP]:
        return iter(self._nodes.values())
