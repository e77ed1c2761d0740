"""Several analyses of a sentence from one encoding: the best derivations, or the best that differ in meaning."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import cast

from hrg.canonical import canonical
from hrg.derivation import Derivation, align
from hrg.errors import HrgError
from hrg.forest.kbest import best_derivations
from hrg.forest.packed import BUDGET, Forest
from hrg.frameworks import FRAMEWORKS, Framework
from hrg.grammar import Rule, Settings
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from hrg.metrics.edm import core_triples
from hrg.parsing.constraints import Constraint
from hrg.parsing.decoded import Decoded
from hrg.parsing.decoder import EncodedBatch
from hrg.parsing.pipeline import Analysis, Pipeline, in_groups, refusal
from hrg.parsing.trees import TOLERANCE
from hrg.text.tokens import Token
from hrg.traversal import postorder

_PATIENCE = 100
"""How many derivations are looked through for each reading that is asked for."""
_LOOKAHEAD = 10
"""How many readings are compared for each place in the list."""
_Scored = tuple[float, Derivation]


def best_analyses(pipeline: Pipeline, tokens: tuple[Token, ...], k: int, budget: int) -> tuple[list[Analysis], Forest]:
    """Return at most `k` derivations and their forest, or raise `NoParseError` or `LimitError`.

    The first is what plain parsing gives. That prunes more, so a later one may score higher.
    """
    if error := refusal(tokens):
        raise error
    batch = pipeline.encode([tokens])
    [first] = pipeline.analyses(batch, pipeline.decoder.decode(batch))
    if isinstance(first, HrgError):
        raise first
    forest, steps = pipeline.forest(batch, budget), _steps(first.derivation)
    others = best_derivations(forest, k)
    same = next((at for at, (_, derivation) in enumerate(others) if _steps(derivation) == steps), k - 1)
    lists = [[first]]
    _extend(pipeline, batch, lists, [others[:same] + others[same + 1 :]])
    return lists[0], forest


def distinct_analyses(
    pipeline: Pipeline, sentences: Sequence[tuple[Token, ...]], n: int, budget: int = BUDGET
) -> list[list[Analysis] | HrgError]:
    """Return at most `n` analyses of each sentence whose graphs differ in more than their spans, or why it has none.

    The first is what plain parsing gives. The search of each sentence may take `budget` steps.
    """

    def work(group: list[int]) -> list[list[Analysis] | HrgError]:
        batch = pipeline.encode([sentences[number] for number in group])
        firsts = pipeline.analyses(batch, pipeline.decoder.decode(batch))
        results: list[list[Analysis] | HrgError] = []
        others: list[list[_Scored]] = []
        for first, wide in zip(firsts, pipeline.decoder.widened(batch, budget), strict=True):
            if isinstance(first, HrgError) or isinstance(wide, HrgError):
                results.append(first if isinstance(first, HrgError) else cast(HrgError, wide))
                others.append([])
            else:
                results.append([first])
                others.append(list(islice(_other_readings(pipeline, first, wide, n), n - 1)))
        _extend(pipeline, batch, results, others)
        return results

    return in_groups(sentences, work)


def obeying_analyses(
    pipeline: Pipeline, tokens: tuple[Token, ...], constraints: Sequence[Constraint], n: int
) -> list[Analysis]:
    """Return at most `n` analyses that obey constraints and differ in meaning, or raise as `constrained` does."""
    batch, first, found = pipeline.constrained(tokens, constraints)
    lists = [[first]]
    if n > 1 and (wide := found or pipeline.decoder.obeying(batch, first.score)):
        _extend(pipeline, batch, lists, [list(islice(_other_readings(pipeline, first, wide, n), n - 1))])
    return lists[0]


def _other_readings(pipeline: Pipeline, first: Analysis, wide: Decoded, n: int) -> Iterator[_Scored]:
    """Yield the readings that mean something new, the likeliest to be right first.

    Each part's score has an error of its own, so the doubt about a gap between two readings grows as the square root
    of the number of predicates and roles in which they differ.
    """
    tokens, settings = wide.shortlist.tokens, pipeline.tables.grammar.settings
    best, meanings = align(*pipeline.interpret(first.derivation, tokens), tokens), _Meanings(settings)
    meanings.is_new(best.hypergraph)
    own, most = core_triples(best, settings.framework), _unknown_words(best, settings.framework)
    lookahead = _LOOKAHEAD if wide.parts else 1
    waiting: list[tuple[float, int, float, Derivation]] = []
    for place, (score, links) in enumerate(islice(wide.readings(), _PATIENCE * (n + lookahead))):
        derivation = wide.derivation(links)
        graph = align(*pipeline.interpret(derivation, tokens), tokens)
        # Not knowing a word is no other reading of it.
        if not (wide.parts and _unknown_words(graph, settings.framework) > most) and meanings.is_new(graph.hypergraph):
            other = core_triples(graph, settings.framework)
            differences = max((own - other).total() + (other - own).total(), 1)
            heapq.heappush(waiting, ((first.score - score) / math.sqrt(differences), place, score, derivation))
        if len(waiting) >= lookahead:
            yield heapq.heappop(waiting)[2:]
    yield from (each[2:] for each in sorted(waiting))


def _unknown_words(graph: AlignedGraph, framework: Framework) -> int:
    return sum(framework.naming.is_unknown(edge.label) for edge, _ in graph.predicates())


def _extend(
    pipeline: Pipeline,
    batch: EncodedBatch,
    lists: Sequence[list[Analysis] | HrgError],
    others: Sequence[list[_Scored]],
) -> None:
    """Annotate each sentence's other derivations, a rank at a time, and add them to its list."""
    for rank in zip_longest(*others):
        graphs = pipeline.annotate(batch, [pair and pair[1] for pair in rank])
        for own, pair, graph in zip(lists, rank, graphs, strict=True):
            if pair and isinstance(own, list):
                is_tie = 0 < pair[0] - own[0].score <= TOLERANCE  # Sums round apart.
                own.append(Analysis(pair[1], graph, own[0].score if is_tie else pair[0]))


def _steps(derivation: Derivation) -> list[tuple[int, int, Rule]]:
    return [(step.start, step.end, step.rule) for step in postorder(derivation)]


class _Meanings:
    """The graphs seen so far, up to isomorphism.

    A treebank's grammar leaves properties and the top to its scorer, and some views of its graphs lack scope labels
    and repeatable roles, so none of these tells two of its graphs apart.
    """

    def __init__(self, settings: Settings) -> None:
        self._framework, self._is_coarse = FRAMEWORKS[settings.graph], settings.policy.soft_properties
        self._seen: dict[object, list[Hypergraph]] = defaultdict(list)
        """By their edges, each with the labels of its nodes. Few graphs share those, so few need a canonical form."""

    def is_new(self, graph: Hypergraph) -> bool:
        """Tell whether a graph means something new, and remember it."""
        if self._is_coarse:
            names = [self._framework.role_name(e.label) if len(e.nodes) == 2 else e.label for e in graph.edges]
            edges = [Edge(name, e.nodes, e.constant) for name, e in zip(names, graph.edges, strict=True) if name]
            graph = Hypergraph(graph.size, tuple(edges))
        labels: dict[int, str] = {}
        for edge in graph.edges:
            if len(edge.nodes) == 1:
                labels[edge.nodes[0]] = max(edge.label, labels.get(edge.nodes[0], ""))
        bag = Counter((edge.label, edge.constant, *map(labels.get, edge.nodes)) for edge in graph.edges)
        alike = self._seen[frozenset(bag.items())]
        if alike:
            alike[0], graph = canonical(alike[0]) if len(alike) == 1 else alike[0], canonical(graph)
            if graph in alike:
                return False
        alike.append(graph)
        return True
