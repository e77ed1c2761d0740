"""Generation with a scorer of words: it proposes sentences, and the grammar must derive each with the graph."""

import math
from contextlib import nullcontext, suppress
from functools import cache, partial
from typing import NamedTuple

import attrs

from hrg.arrays import ints
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import Tables
from hrg.derivation import Derivation
from hrg.errors import LimitError, NoParseError
from hrg.forest.packed import Budget
from hrg.frameworks import VIEWS, GraphKind
from hrg.frameworks.base import predicates_by_node
from hrg.generation.graph_parsing.uses import use_scores
from hrg.generation.search.aligned import CHART_LIMITS, AlignedChart, Derived, Phrases
from hrg.generation.search.demands import agreeing, selected_words
from hrg.generation.search.joins import Joins
from hrg.generation.search.orthography import Written, write
from hrg.generation.search.rule_index import RuleIndex
from hrg.generation.search.word_search import Needs, Proposal, best_sentences
from hrg.generation.search.wording import NO_NODE, Wording
from hrg.hypergraph import AlignedGraph
from hrg.scoring import UseQuery, UseState, WordState
from hrg.text.tokens import Token
from hrg.traversal import postorder
from hrg.views import view_derivation, view_role

MOST_PREDICATES = 400
MOST_SENTENCES = 200
"""In a k-best list."""
FALLBACK = -20.0
"""The score of a sentence that the grammar does not derive."""
_SEARCHES = ((4, 0), (16, 0), (32, 150))
"""The width of each search for words, and its detours. The next is tried if the grammar derives no sentence so far."""
_MOST_RETRIED = 80
"""A graph of more predicates gets only the first."""
_STEPS, _SPARE_STEPS = 100_000, 20_000
"""The most steps of search for the derivation of each of the best sentences, and of each that may replace one."""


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


class SentenceSearch:
    """Generates from graphs of an extracted grammar's own kind, or of any view of it."""

    def __init__(self, tables: Tables, wording: Wording) -> None:
        self._tables, self._wording, self.kind = tables, wording, tables.grammar.settings.graph
        """The grammar's own kind of graph."""
        views = {kind: view for (own, kind), view in VIEWS.items() if own == self.kind}
        self._roles = {self.kind: set(tables.roles)}
        self._roles |= {kind: {view_role(role, view) or "" for role in tables.roles} for kind, view in views.items()}
        lexicon = Lexicon.of(tables)
        self._index = cache(lambda kind: RuleIndex(tables, lexicon, views.get(kind)))

    def _kind_of(self, graph: AlignedGraph) -> GraphKind | None:
        """Return the kind of graph that has most of this one's roles."""
        return max(self._roles, key=lambda kind: sum(edge.label in self._roles[kind] for edge in graph.roles()))

    def check(self, graph: AlignedGraph, k: int) -> None:
        """Refuse a graph that is too large or is no dependency graph, before a scorer sees it."""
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

    def shown(self, graph: AlignedGraph) -> AlignedGraph:
        """Return the graph that the model's own scorer of words encodes."""
        return self._wording.prefixes.removed(graph)

    def generate(
        self, graph: AlignedGraph, state: WordState, uses: UseState | None, k: int, budget: Budget
    ) -> list[Generated]:
        """Return at most `k` different sentences, best first. The scores of `uses` are added to those of the words.

        Raises `NoParseError` if no predicate has a word.
        """
        index = self._index(self._kind_of(graph))
        choices = agreeing(self._wording.choices(self.shown(graph)), graph, index)
        sayable = {choice.node for choice in choices} - {NO_NODE}
        wanting = {e.nodes[0]: e.label for e, _ in graph.predicates() if e.constant or self._wording.needs_word(e)}
        left_out = tuple(sorted(label for node, label in wanting.items() if node not in sayable))
        if not sayable:
            raise NoParseError(f"no word says {', '.join(left_out)}" if left_out else "it has nothing to say")
        margin = -FALLBACK if k == 1 else math.inf
        needs = Needs(sayable & wanting.keys(), selected_words(choices, graph, self._tables.grammar.settings))
        propose = partial(best_sentences, state, choices, needs, margin=margin, budget=budget)
        is_whole = not left_out and len(graph.hypergraph.components()) == 1
        phrases = Phrases(Joins(index, graph))
        found: dict[str, Generated] = {}
        tried: set[tuple[Written, ...]] = set()
        for width, detours in _SEARCHES[: None if is_whole and len(graph.predicates()) <= _MOST_RETRIED else 1]:
            if not all(each.derivation.fallback for each in found.values()):
                break
            with suppress(LimitError) if found else nullcontext():  # A fallback is better than no sentence.
                for candidate in propose(width + 2 * k - 2, detours=detours):
                    best = sorted((each.score for each in found.values()), reverse=True)
                    floor = best[k - 1] if len(best) >= k and not uses else -math.inf
                    if candidate.score <= floor:
                        break
                    if (words := tuple(candidate.words)) in tried:
                        continue
                    tried.add(words)
                    steps = (_STEPS if len(found) < k else _SPARE_STEPS) if is_whole else 0
                    sentence = self._derived(phrases, candidate, uses, left_out, steps, floor)
                    if sentence and (sentence.text not in found or sentence.score > found[sentence.text].score):
                        found[sentence.text] = sentence
        if not found:
            raise NoParseError("the scorer forbids every sentence")
        return sorted(found.values(), key=lambda each: -each.score)[:k]

    def _derived(
        self,
        phrases: Phrases,
        candidate: Proposal,
        uses: UseState | None,
        left_out: tuple[str, ...],
        steps: int,
        floor: float,
    ) -> Generated | None:
        """Return a candidate with its derivation, unless it is a fallback that scores no more than `floor`."""
        graph = phrases.joins.graph
        words = self._wording.prefixed(graph, candidate.words)
        kind, (text, tokens) = self._kind_of(graph), write(words, self._wording.alternations)
        words = [word._replace(text=token.text) for word, token in zip(words, tokens, strict=True)]
        chart, derived = AlignedChart(phrases, words, Budget(steps)), None
        if steps:
            with suppress(LimitError):
                derived = next(filter(None, map(chart.derive, CHART_LIMITS)), None)
        score = candidate.score + (0 if derived else FALLBACK)
        if score <= floor:
            return None
        derived = derived or chart.pieced()
        if uses:
            score += float(use_scores(uses, _use_query(graph, derived)).sum())
        derivation, homes = derived.derivation, derived.homes
        if view := VIEWS.get((self.kind, kind)):
            derivation = view_derivation(derivation, view)
        spans = [homes[edge.nodes[0]] if len(edge.nodes) == 1 else None for edge in graph.hypergraph.edges]
        aligned = tuple([span and (tokens[span[0]].start, tokens[span[1] - 1].end) for span in spans])
        return Generated(score, text, tokens, derivation, attrs.evolve(graph, spans=aligned), kind, left_out)


def _use_query(graph: AlignedGraph, derived: Derived) -> UseQuery:
    def part(nodes: int) -> int:
        edges = enumerate(graph.hypergraph.edges)
        return sum(1 << place for place, edge in edges if all(nodes >> node & 1 for node in edge.nodes))

    rules = [step.rule for step in postorder(derived.derivation) if not step.fallback]
    numbers = ints([number for number, _, _ in derived.uses])
    return UseQuery(rules, numbers, [part(nodes) for _, nodes, _ in derived.uses], [each[2] for each in derived.uses])
