"""Generation with a scorer of words: it proposes sentences, and the grammar must derive each with the graph."""

import math
from collections.abc import Generator, Sequence
from functools import cache
from typing import NamedTuple

import attrs

from hrg.arrays import ints
from hrg.compiled.tables import Tables
from hrg.derivation import Derivation
from hrg.errors import LimitError, NoParseError
from hrg.forest.packed import Budget
from hrg.frameworks import VIEWS, GraphKind
from hrg.frameworks.base import predicates_by_node
from hrg.frameworks.clauses import Clauses
from hrg.generation.graph_parsing.uses import use_scores
from hrg.generation.search.aligned import AlignedChart, Derived, IndexedGraph
from hrg.generation.search.checks import Checks
from hrg.generation.search.choices import Chooser, SentenceChoices
from hrg.generation.search.orthography import Written, cased, with_beginnings, write
from hrg.generation.search.rule_index import RuleIndex
from hrg.generation.search.syntax import SyntaxTable
from hrg.generation.search.word_search import BeamLimits, Hypothesis, best_sentences
from hrg.generation.search.wording import NO_NODE, Wording
from hrg.hypergraph import AlignedGraph
from hrg.morphology import Morphology
from hrg.scoring import UseQuery, UseState, WordQuery, WordScores
from hrg.text.tokens import Token
from hrg.traversal import postorder
from hrg.views import view_derivation, view_role

MOST_PREDICATES = 400
MOST_SENTENCES = 200
"""In a k-best list."""
FALLBACK = -12.0
"""The score of being a fallback. A sentence that passes every check is no better if it is this much less likely."""
_BEAMS = (BeamLimits(4, 4.0), BeamLimits(12, 9.0))
"""The second search runs only if the first finds nothing but fallbacks."""
_LIST_MARGIN = 9.0
"""In a k-best list, how far a sentence may score below the best. Less likely ones are mostly ungrammatical."""
_MOST_RETRIED = 80
"""A graph of more predicates gets only the first search."""
_NOT_DERIVED = "the grammar does not derive this sentence with the graph"


class Generated(NamedTuple):
    """A sentence for a graph."""

    score: float
    text: str
    tokens: tuple[Token, ...]
    derivation: Derivation
    graph: AlignedGraph
    """The graph as given, aligned to the text."""
    kind: GraphKind | None
    left_out: tuple[str, ...]
    """The predicates that no word was found for."""
    faults: tuple[str, ...]
    """Why it is a fallback, if it is one."""


class PreparedGraph(NamedTuple):
    """A graph that is ready for the search."""

    graph: AlignedGraph
    kind: GraphKind | None
    clauses: Clauses
    """Their graph is the one that the model's own scorer encodes."""
    choices: SentenceChoices


class _Candidate(NamedTuple):
    """A proposed sentence, which has been checked and parsed."""

    score: float
    text: str
    tokens: tuple[Token, ...]
    chart: AlignedChart
    derived: Derived | None
    faults: tuple[str, ...]


class SentenceSearch:
    """Generates from graphs of an extracted grammar's own kind, or of any view of it."""

    def __init__(self, tables: Tables, morphology: Morphology, wording: Wording, syntax: SyntaxTable) -> None:
        self._settings, self._wording, self._syntax = tables.grammar.settings, wording, syntax
        self.kind = self._settings.graph
        """The grammar's own kind of graph."""
        views = {kind: view for (own, kind), view in VIEWS.items() if own == self.kind}
        self._roles = {self.kind: set(tables.roles)}
        self._roles |= {kind: {view_role(role, view) or "" for role in tables.roles} for kind, view in views.items()}
        self._index = cache(lambda kind: RuleIndex(tables, morphology, views.get(kind)))
        self._chooser = Chooser(wording, syntax, self._index(self.kind))
        self._alternations = with_beginnings(wording.alternations, syntax.alternations)

    def prepare(self, graph: AlignedGraph, k: int) -> PreparedGraph:
        """Raises `LimitError` for a graph that is too large, and `NoParseError` for one that has no words."""
        if k > MOST_SENTENCES:
            raise LimitError(f"{k:,} sentences are past the limit of {MOST_SENTENCES} for one graph")
        if (count := len(graph.predicates())) > MOST_PREDICATES:
            raise LimitError(f"{count:,} predicates are past the limit of {MOST_PREDICATES}")
        if (count := len(graph.roles())) > 4 * MOST_PREDICATES:
            raise LimitError(f"{count:,} roles are past the limit of {4 * MOST_PREDICATES:,}")
        if not graph.predicates():
            raise NoParseError("it is empty")
        if not predicates_by_node(graph, "generation").keys() >= {*graph.hypergraph.external}:
            raise NoParseError("its top has no predicate")
        graph, prefixes = self._settings.framework.modernised(graph), self._wording.prefixes
        clauses = self._settings.framework.clauses(prefixes.removed(graph))
        choices = self._chooser.choices(clauses, prefixes.placed(graph).loose)
        if choices.words[-1].node == NO_NODE:
            left_out = ", ".join(choices.left_out)
            raise NoParseError(f"no word says {left_out}" if left_out else "it has nothing to say")
        kind = max(self._roles, key=lambda kind: sum(edge.label in self._roles[kind] for edge in graph.roles()))
        return PreparedGraph(graph, kind, clauses, choices)

    def sentences(
        self, prepared: PreparedGraph, uses: UseState | None, k: int, budget: Budget
    ) -> Generator[WordQuery, WordScores, list[Generated]]:
        """Ask a scorer about words, and return at most `k` different sentences, best first.

        Only the first may be a fallback. The scores of `uses` are added to those of the words.
        """
        graph, kind, clauses, choices = prepared
        checks, indexed = Checks(self._syntax, clauses, choices), IndexedGraph(self._index(kind), graph)
        hopeless = [f"left out {', '.join(choices.left_out)}, for which there is no word"] if choices.left_out else []
        if (pieces := len(graph.hypergraph.components())) > 1:
            hopeless.append(f"the graph is in {pieces} pieces")
        found: dict[str, _Candidate] = {}
        tried = set()
        for width, margin in _BEAMS[: 1 if hopeless or len(graph.predicates()) > _MOST_RETRIED else None]:
            limits = BeamLimits(width + 2 * k - 2, margin if k == 1 else _LIST_MARGIN)
            try:
                proposals = yield from best_sentences(choices, checks, limits, budget)
            except LimitError:
                if not found:  # Otherwise a fallback is better than no sentence.
                    raise
                break
            for proposal in proposals:
                scores = sorted((each.score for each in found.values()), reverse=True)
                floor = scores[k - 1] if len(scores) >= k and not uses else -math.inf
                faults = (*hopeless, *proposal.progress.faults)
                if proposal.score + FALLBACK * bool(faults) > floor and proposal.words not in tried:
                    tried.add(proposal.words)
                    new = self._candidate(prepared, indexed, proposal, faults, uses)
                    if new.text not in found or new.score > found[new.text].score:
                        found[new.text] = new
            if not all(each.faults for each in found.values()):
                break
        if not found:
            raise NoParseError("the scorer forbids every sentence")
        first, *others = sorted(found.values(), key=lambda each: -each.score)
        return [self._generated(prepared, each) for each in [first, *(each for each in others if not each.faults)][:k]]

    def _candidate(
        self,
        prepared: PreparedGraph,
        indexed: IndexedGraph,
        proposal: Hypothesis,
        faults: tuple[str, ...],
        uses: UseState | None,
    ) -> _Candidate:
        words = self._wording.prefixed(prepared.graph, _styled(prepared, proposal, self._wording))
        text, tokens = write(words, self._alternations)
        chart = AlignedChart(indexed, [w._replace(text=token.text) for w, token in zip(words, tokens, strict=True)])
        derived = None if prepared.choices.left_out else chart.derive()
        faults = faults or (() if derived else (_NOT_DERIVED,))
        score = proposal.score + FALLBACK * bool(faults)
        if uses:
            score += float(use_scores(uses, _use_query(prepared.graph, derived or chart.pieced())).sum())
        return _Candidate(score, text, tokens, chart, derived, faults)

    def _generated(self, prepared: PreparedGraph, candidate: _Candidate) -> Generated:
        graph, kind, _, choices = prepared
        score, text, tokens, chart, derived, faults = candidate
        derivation, homes, _ = derived or chart.pieced()
        if view := VIEWS.get((self.kind, kind)):
            derivation = view_derivation(derivation, view)
        spans = [homes[edge.nodes[0]] if len(edge.nodes) == 1 else None for edge in graph.hypergraph.edges]
        aligned = attrs.evolve(graph, spans=tuple([s and (tokens[s[0]].start, tokens[s[1] - 1].end) for s in spans]))
        derivation = attrs.evolve(derivation, fallback=bool(faults))
        return Generated(score, text, tokens, derivation, aligned, kind, choices.left_out, faults)


def _styled(prepared: PreparedGraph, proposal: Hypothesis, wording: Wording) -> Sequence[Written]:
    chosen = [prepared.choices.words[place] for place in proposal.words]
    words = [Written(*word, bool(glued)) for word, (_, glued) in zip(chosen, proposal.styles, strict=True)]
    names = {
        edge.nodes[0]
        for edge, _ in prepared.graph.predicates()
        if edge.constant is not None or wording.has_capital(edge)
    }
    verbs = {node for node, clause in prepared.clauses.by_node.items() if clause.needs_verb}
    return cased(words, [case for case, _ in proposal.styles], names, verbs)


def _use_query(graph: AlignedGraph, derived: Derived) -> UseQuery:
    def part(nodes: frozenset[int]) -> int:
        return sum(1 << place for place, edge in enumerate(graph.hypergraph.edges) if nodes.issuperset(edge.nodes))

    rules = [step.rule for step in postorder(derived.derivation) if not step.fallback]
    numbers = ints([number for number, _, _ in derived.uses])
    return UseQuery(rules, numbers, [part(nodes) for _, nodes, _ in derived.uses], [each[2] for each in derived.uses])
