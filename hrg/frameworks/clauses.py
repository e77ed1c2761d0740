"""What a graph demands of the clauses of its sentence: their tense, aspect, voice, subjects, order and force."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hrg.hypergraph import AlignedGraph, Properties

VOICE, ACTIVE, PASSIVE = "voice", "active", "passive"
"""A property that no graph has itself, and its values."""
SUBJECT, OBJECT = "subject", "object"


class Clause(NamedTuple):
    """A node that a verb, or an auxiliary before another word, may inflect for."""

    properties: Mapping[str, str]
    """Those that the verbs must express. One that is left out may have any value."""
    needs_verb: bool
    """Whether it is sure to be a verb, or to stand after a copula."""
    subjects: Mapping[str, Sequence[Properties]] = {}
    """By voice, the properties of each node that may be the subject. A voice is left out if none can be named."""
    has_agent: bool = False
    coordination: int | None = None
    """The same for all the conjuncts of one coordination, which may share their auxiliaries."""


class Clauses(NamedTuple):
    """Those of one graph."""

    graph: AlignedGraph
    """The graph as a scorer of words should see it. Its ICONS and expletives have become properties of its nodes."""
    by_node: Mapping[int, Clause] = {}
    negations: frozenset[int] = frozenset()
    """The nodes whose word may be an auxiliary, as *didn't* is."""
    order: Sequence[tuple[int, int]] = ()
    """Pairs of nodes whose words must come in this order, as what is in focus comes before its verb."""
    cases: Mapping[int, str] = {}
    """`SUBJECT` for the subject of a finite clause, and `OBJECT` for a node that is only ever an object."""
    is_question: bool | None = None
    """`None` if the graph does not say."""
    inverted: tuple[int, frozenset[int]] | None = None
    """In a yes-no question: the subject, which must follow an auxiliary or the word of one of these nodes."""
    is_sentence: bool = False
    """Whether the whole is a finite clause, and not a fragment."""
    is_command: bool = False
    expletives: int = 0
    """How many clauses need an expletive subject, as a cleft and *it rains* do."""
    may_be_cleft: bool = False
    joining: frozenset[int] = frozenset()
    """The conjunctions that have both conjuncts."""
    adverbial: frozenset[int] = frozenset()
    """The nodes that may be an adverb with its clause's tense: the graph does not tell *will likely* from *will be
    likely to*. Their form depends on no property, and they need no selected word."""
    may_need_support: bool = True
    """Whether a clause is negated or may be inverted. Elsewhere *do* would add an emphasis that the graph lacks."""
