"""The scorer protocol. Decoders see nothing else of a scorer.

A scorer encodes a batch of sentences once. The state that it returns answers whichever of four queries it can. Each
query and each answer is a sequence with one element for each sentence of the batch. Higher scores are better, scores
add up over a derivation, and `-inf` forbids.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import attrs

from hrg.arrays import Bools, Floats, Ints, Ragged
from hrg.grammar import Rule
from hrg.hypergraph import AlignedGraph, Hypergraph, Properties
from hrg.text.tokens import Token


@attrs.frozen(eq=False)
class Sentence:
    """All spans in queries and answers count these tokens."""

    tokens: tuple[Token, ...]
    leaves: Ints
    """`[K, 2]`: the spans that may be leaves. Every single token is among them."""


@attrs.frozen(eq=False)
class SyntaxScores:
    """For a grammar of `L` labels and `P` productions. What is left out scores 0."""

    productions: Floats | None = None
    """`[P]`."""
    leaves: Floats | None = None
    """`[K, L]`: each of the sentence's `leaves` as one leaf with each label."""
    spans: Ints | None = None
    """`[S, 2]`: the only spans that may be phrases."""
    labels: Floats | None = None
    """`[S, L]`: each of those spans as a phrase with each label."""
    outlook: Floats | None = None
    """`[L]`: a guess at what the rest of a tree adds to a constituent with each label. It guides pruning."""
    width: int | None = None
    """The most constituents to keep for a span."""
    fallback: float = -20.0
    """The score of a production that the grammar lacks, if it allows them."""


@attrs.frozen(eq=False)
class RuleQuery:
    """The `N` nodes of a sentence's tree, in postorder; for k-best lists and joint decoding, those of all its trees.

    A label that is missing or unknown is -1.
    """

    labels: Ints
    """`[N]`."""
    spans: Ints
    """`[N, 2]`."""
    splits: Ints
    """`[N]`: where the first child ends; -1 at a leaf."""
    children: Ints
    """`[N, 2]`: the labels of the first and second child."""
    candidates: Ragged
    """For each node, the numbers of the rules that fit it."""
    fallback: Sequence[bool]
    """For each node, whether no rule fits, so that its candidates are borrowed; the likeliest comes first."""


@attrs.frozen(eq=False)
class PartQuery:
    """The `M` predicates that the candidate rules of a sentence's tree could add."""

    predicates: Sequence[str]
    spans: Ints
    """`[M, 2]`."""


@attrs.frozen(eq=False)
class PartScores:
    """The factors of §4.2.2, for a grammar of `R` roles."""

    predicates: Floats
    """`[M]`."""
    roles: Floats
    """`[M, M, R]`: each role from the first predicate to the second."""
    repeated: float = 0.0
    """The score of giving a node a role that it already has."""
    flaw: float = 0.0
    """The score of a node's second predicate, of a role with no predicate at one end, and of a piece cut off."""
    invalid: float = 0.0
    """In joint decoding, the score of a node that the framework or the SEM-I does not allow."""


@attrs.frozen(eq=False)
class FactorScores:
    """`PartScores` whose roles are multiplied out only where the joint decoder needs them.

    Role `r` from predicate `s` to `t` scores `weight` times the sum of `heads[s] @ dependents[t]`,
    `sources[s, r] @ targets[t]` and `relation_scores[r, relations[s, t]]`.
    """

    predicates: Floats
    """`[M]`."""
    heads: Floats
    dependents: Floats
    """Both `[M, A]`."""
    sources: Floats
    """`[M, R, K]`."""
    targets: Floats
    """`[M, K]`."""
    relations: Ints
    """`[M, M]`: one of `D` classes for each pair, such as how far apart they are."""
    relation_scores: Floats
    """`[R, D]`."""
    weight: float = 1.0
    repeated: float = 0.0
    flaw: float = 0.0
    invalid: float = 0.0


@attrs.frozen(eq=False)
class GraphQuery:
    """A finished graph."""

    graph: Hypergraph
    spans: Ints
    """`[E, 2]`: the span of the step that added each edge."""


@attrs.frozen
class Annotation:
    """Changes to a finished graph. What is left out stays as the rules made it."""

    top: int | None = None
    index: int | None = None
    properties: dict[int, Properties] = attrs.field(factory=dict)
    """By the edge's place in the graph."""
    constants: dict[int, str] = attrs.field(factory=dict)


@runtime_checkable
class Scorer(Protocol):
    def encode(self, sentences: Sequence[Sentence]) -> object:
        """Return a state that has some of the methods `syntax`, `rules`, `parts` and `annotations`."""


@runtime_checkable
class SyntaxState(Protocol):
    def syntax(self) -> Sequence[SyntaxScores]: ...


@runtime_checkable
class RuleState(Protocol):
    def rules(self, queries: Sequence[RuleQuery]) -> Sequence[Floats]:
        """Return a score for each of `candidates.values`."""


@runtime_checkable
class PartState(Protocol):
    def parts(self, queries: Sequence[PartQuery]) -> Sequence[PartScores]: ...


@runtime_checkable
class FactorState(Protocol):
    def factors(self, queries: Sequence[PartQuery]) -> Sequence[FactorScores]:
        """Give the same scores as `parts`, in a form that is quicker for a forest."""


@runtime_checkable
class PruningState(Protocol):
    def widened(self, breadth: float, closed: Sequence[Bools] | None) -> object:
        """Return a state that gives the same scores, and whose margins for pruning are `breadth` times as wide.

        If sentences have constraints, `closed` has an array `[N + 1, N + 1]` for each: the spans that it cannot use.
        """


@runtime_checkable
class AnnotationState(Protocol):
    def annotations(self, queries: Sequence[GraphQuery]) -> Sequence[Annotation]: ...


# Generation. A scorer encodes one graph, and its state answers `uses`, `words` or both.


@attrs.frozen(eq=False)
class UseQuery:
    """`N` uses of rules, each of which derives a part of the graph."""

    rules: Sequence[Rule]
    """As they are used: a template has become its word."""
    numbers: Ints
    """`[N]`: each rule's number in the grammar."""
    parts: Sequence[int]
    """The edges that each use derives with all below it, as a bit set of their places in the graph."""
    nodes: Sequence[tuple[int, ...]]
    """The nodes of the graph that are each rule's external ones; -1 for one that no edge of the part touches."""


class WordChoice(NamedTuple):
    """A word that may say a node of the graph. Punctuation, particles and the like say the node -1."""

    node: int
    text: str


@attrs.frozen(eq=False)
class WordQuery:
    """`K` beginnings of a sentence, each of `T` words. The queries about one graph come in the order of `T`."""

    choices: Sequence[WordChoice]
    """`C` of them, the same in each query. The first has no text, and ends the sentence."""
    said: Ints
    """`[K, T]`: places in `choices`."""
    parents: Ints
    """`[K]`: the beginning in the query before that each one extends."""


@attrs.frozen(eq=False)
class WordScores:
    """What may come next, and how to write the last word. By default that is as it stands, after a space."""

    scores: Floats
    """`[K, C]`, none above 0."""
    cases: Ints | None = None
    """`[K]`: 0 as it stands, 1 with a first capital, 2 in capitals, 3 in lower case, 4 with a capital on each part."""
    glued: Ints | None = None
    """`[K]`: 1 for no space before it."""


@runtime_checkable
class GraphScorer(Protocol):
    def encode_graph(self, graph: AlignedGraph) -> object:
        """Return a state that has the method `uses`, the method `words`, or both."""


@runtime_checkable
class UseState(Protocol):
    def uses(self, query: UseQuery) -> Floats:
        """Return a score for each use."""


@runtime_checkable
class WordState(Protocol):
    def words(self, query: WordQuery) -> WordScores: ...
