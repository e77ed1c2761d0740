"""What extraction must be told about the way a treebank is written."""

import re
from collections.abc import Callable, Iterable

import attrs

from hrg.hypergraph import Edge, Hypergraph
from hrg.text.language import Language
from hrg.text.tokens import Tokenizer


def _unchanged(label: str) -> str:
    return label


@attrs.frozen
class Conventions:
    """How a family of treebanks marks up its text and names its constructions."""

    tokenizer: Tokenizer = attrs.field(factory=Tokenizer)
    """Knows all the markup that such a treebank may have. A grammar keeps only what its own treebank needs."""
    markup_signs: tuple[str, ...] = ()
    """A sentence has markup if it has one of these."""
    copied_markup: str = "(?!)"
    """A pattern for the markup that the treebank copies, with a word, into its predicate or constant."""
    coarse_label: Callable[[str], str] = _unchanged
    """Gives the coarse form of a construction's name."""
    language: Callable[[Callable[[str], object]], Language] = lambda _: Language()
    """Gives the tables for a treebank, from a test of whether it has a word."""

    def has_markup(self, text: str) -> bool:
        return any(sign in text for sign in self.markup_signs)

    def without_markup(self, graph: Hypergraph) -> Hypergraph:
        """Return a graph as its sentence would have it without markup, so that its rules fit plain text too."""

        def plain(edge: Edge) -> Edge:
            constant = edge.constant and re.sub(self.copied_markup, "", edge.constant)
            return edge._replace(label=re.sub(self.copied_markup, "", edge.label), constant=constant)

        return attrs.evolve(graph, edges=tuple(map(plain, graph.edges)))

    def keeps_markup(self, edges: Iterable[Edge]) -> bool:
        """Whether markup is left even so: the treebank then took it, and the marks beside it, for part of a word."""
        return any(self.has_markup(edge.label + (edge.constant or "")) for edge in edges)
