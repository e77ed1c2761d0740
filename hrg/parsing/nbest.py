"""Several analyses of a sentence from one encoding: the best derivations, or the best that differ in meaning."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from hrg.canonical import canonical
from hrg.derivation import Derivation
from hrg.errors import HrgError, LimitError
from hrg.forest.kbest import best_derivations
from hrg.forest.packed import BUDGET, Forest
from hrg.frameworks import FRAMEWORKS
from hrg.grammar import Rule, Settings
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from hrg.parsing.constraints import Constraint, Fact
from hrg.parsing.decoded import Decoded
from hrg.parsing.decoder import EncodedBatch
from hrg.parsing.limits import LISTING, LISTING_SHORT, WIDER
from hrg.parsing.pipeline import Analysis, Pipeline, in_groups, refusal
from hrg.parsing.readings import LARGE_POOL, SMALL_POOL, Difference, Links, Pool, Readings, odds_of
from hrg.parsing.repair import Expansion
from hrg.parsing.trees import TOLERANCE
from hrg.text.tokens import Token
from hrg.traversal import postorder

_PATIENCE = 100
"""How many derivations are looked through for each reading that is asked for."""
_SHORT = 14
"""The most tokens of a short sentence."""
_EARLY = 5
"""How many readings a model lists before it searches more widely. So a short list is quick, and begins a long one."""


class _Confidence(NamedTuple):
    """The probability that a reading is right, and that of each of its sentence's predicates."""

    graph: float
    predicates: Mapping[Fact, float]

    def of_edges(self, graph: AlignedGraph) -> tuple[float | None, ...]:
        """No predicate is less likely than its whole graph."""
        return tuple(
            max(self.predicates.get((edge.label, (span or (0, 0),)), 0), self.graph) if len(edge.nodes) == 1 else None
            for edge, span in zip(graph.hypergraph.edges, graph.spans, strict=True)
        )


_Listed = tuple[float, Links, _Confidence | None]
"""A derivation with its score, before its graph is built."""


class _Other(NamedTuple):
    """A derivation for a place after the first."""

    score: float
    derivation: Derivation
    graph: Expansion
    confidence: _Confidence | None = None


def best_analyses(pipeline: Pipeline, tokens: tuple[Token, ...], k: int, budget: int) -> tuple[list[Analysis], Forest]:
    """Return at most `k` derivations and their forest, or raise `NoParseError` or `LimitError`.

    The first is what plain parsing gives. That prunes more, so a later one may score higher.
    """
    if error := refusal(tokens):
        raise error
    batch = pipeline.encode([tokens], budget)
    [first] = pipeline.analyses(batch, pipeline.decoder.decode(batch))
    if isinstance(first, HrgError):
        raise first
    forest, steps = pipeline.forest(batch), _steps(first.derivation)
    others = best_derivations(forest, k)
    same = next((at for at, (_, derivation) in enumerate(others) if _steps(derivation) == steps), k - 1)
    lists = [[first]]
    rest = [_Other(*each, pipeline.interpret(each[1], tokens)) for each in others[:same] + others[same + 1 :]]
    _extend(pipeline, batch, lists, [rest])
    return lists[0], forest


def distinct_analyses(
    pipeline: Pipeline, sentences: Sequence[tuple[Token, ...]], n: int, budget: int = BUDGET
) -> list[list[Analysis] | HrgError]:
    """Return at most `n` analyses of each sentence whose graphs differ in more than their spans, or why it has none.

    The first is what plain parsing gives. The search of each sentence may take `budget` steps.
    """

    def work(group: list[int]) -> list[list[Analysis] | HrgError]:
        found: dict[int, list[Analysis] | HrgError] = {}
        for is_short in (True, False):
            if own := [number for number in group if (len(sentences[number]) <= _SHORT) == is_short]:
                batch = pipeline.encode([sentences[number] for number in own], budget)
                found.update(zip(own, _lists(pipeline, batch, n, is_short), strict=True))
        return [found[number] for number in group]

    return in_groups(sentences, work)


def _lists(pipeline: Pipeline, batch: EncodedBatch, n: int, is_short: bool) -> list[list[Analysis] | HrgError]:
    """Short sentences get one very wide search. Others get a second, wider than their first, if the list needs it."""
    firsts = pipeline.analyses(batch, pipeline.decoder.decode(batch))
    searches = pipeline.decoder.widened(batch, LISTING_SHORT if is_short else LISTING)
    wider = cache(partial(pipeline.decoder.widened, batch, WIDER))
    results: list[list[Analysis] | HrgError] = []
    others: list[list[_Other]] = []
    for place, (first, wide) in enumerate(zip(firsts, searches, strict=True)):
        results.append(first if isinstance(first, HrgError) else wide if isinstance(wide, LimitError) else [first])
        others.append([])
        if isinstance(first, Analysis) and isinstance(wide, Decoded):
            later = None if is_short else partial(lambda own: wider()[own], place)
            others[-1] += islice(_other_readings(pipeline, first, wide, n, later), n - 1)
    _extend(pipeline, batch, results, others)
    return results


def obeying_analyses(
    pipeline: Pipeline, tokens: tuple[Token, ...], constraints: Sequence[Constraint], n: int, budget: int
) -> list[Analysis]:
    """Return at most `n` analyses that obey constraints and differ in meaning, or raise as `constrained` does."""
    batch, first, found = pipeline.constrained(tokens, constraints, budget)
    lists = [[first]]
    if n > 1 and (wide := found or pipeline.decoder.obeying(batch, first.score)):
        _extend(pipeline, batch, lists, [list(islice(_other_readings(pipeline, first, wide, n), n - 1))])
    return lists[0]


def _other_readings(
    pipeline: Pipeline, first: Analysis, wide: Decoded, n: int, wider: Callable[[], Decoded | HrgError] | None = None
) -> Iterator[_Other]:
    """Yield the readings that mean something new: a model's in the order of `readings`, and others by their scores.

    A model's later readings come from a larger pool and any `wider` search, which is run only if they are asked for.
    """
    tokens, settings = wide.shortlist.tokens, pipeline.tables.grammar.settings
    meanings = _Meanings(settings)
    meanings.is_new(pipeline.interpret(first.derivation, tokens)[0])

    def new(found: Decoded, listed: Iterable[_Listed]) -> Iterator[_Other]:
        for score, links, confidence in listed:
            graph = pipeline.interpret(derivation := found.derivation(links), tokens)
            if meanings.is_new(graph[0]):
                yield _Other(score, derivation, graph, confidence)

    if not (wide.parts and settings.policy.prunes and pipeline.decoder.name == "joint"):
        yield from new(wide, ((score, links, None) for score, links in islice(wide.ranked(), _PATIENCE * n)))
        return
    ranker = _Ranker(first, pipeline.calibration.reading if pipeline.calibration else {}, _PATIENCE * n)
    for rank, other in enumerate(new(wide, ranker.likeliest(wide, SMALL_POOL)), 2):
        yield other
        if rank == _EARLY and isinstance(found := wider() if wider else wide, Decoded):
            yield from new(found, ranker.likeliest(found, LARGE_POOL))
            return


class _Ranker:
    """Orders a sentence's other readings, which share the probability that the first is wrong."""

    def __init__(self, first: Analysis, weights: Mapping[str, float], patience: int) -> None:
        self._first, self._weights, self._patience = first, weights, patience
        self._given: dict[Difference, float] = {}
        """The probabilities of the readings that have been yielded."""

    def likeliest(self, found: Decoded, pool: Pool) -> Iterator[_Listed]:
        """Yield the candidates of a search, and then its other derivations. None comes that has come before."""
        readings, given, sure = Readings(found, self._first), self._given, self._first.confidence
        candidates = [each for each in readings.candidates(pool) if each.difference not in given]
        odds = odds_of(candidates, self._weights)
        unit = max(1 - (sure or 0) - sum(given.values()), 0) / (1 + odds.sum())
        shares = given | dict(zip([each.difference for each in candidates], (unit * odds).tolist(), strict=True))
        chances: dict[Fact, float] = defaultdict(float)
        for (added, _), share in shares.items():
            for fact in added:
                chances[fact] += share
        chances.update(readings.confidences)
        rest = (readings.described([links])[0] for _, links in islice(found.ranked(), self._patience))
        order = sorted(candidates, key=lambda each: -shares[each.difference])
        for reading in chain(order if given else readings.structure_first(order), rest):
            if reading.difference not in given:
                share = given[reading.difference] = float(unit * odds_of([reading], self._weights)[0])
                yield reading.score, reading.links, None if sure is None else _Confidence(share, chances)


def _extend(
    pipeline: Pipeline,
    batch: EncodedBatch,
    lists: Sequence[list[Analysis] | HrgError],
    others: Sequence[list[_Other]],
) -> None:
    """Annotate each sentence's other derivations, a rank at a time, and add them to its list."""
    for rank in zip_longest(*others):
        graphs = pipeline.annotate(batch, [other and other.graph for other in rank])
        for own, other, graph in zip(lists, rank, graphs, strict=True):
            if other and isinstance(own, list):
                is_tie = 0 < other.score - own[0].score <= TOLERANCE  # Sums round apart.
                score = own[0].score if is_tie else other.score
                sure = (other.confidence.graph, other.confidence.of_edges(graph)) if other.confidence else ()
                own.append(Analysis(other.derivation, graph, score, *sure))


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
