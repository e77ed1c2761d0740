"""Several analyses of a sentence from one encoding: the best derivations, or the best that differ in meaning."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, starmap, zip_longest
from typing import NamedTuple

import attrs

from hrg.canonical import canonical
from hrg.derivation import Derivation, align
from hrg.errors import HrgError, LimitError, NoParseError
from hrg.forest.kbest import best_derivations
from hrg.forest.packed import BUDGET, Budget, Forest
from hrg.frameworks import Framework
from hrg.grammar import Rule, Settings
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph
from hrg.parsing.cky_forest import string_forest
from hrg.parsing.decoded import Decoded
from hrg.parsing.pipeline import Analysis, Pipeline, in_groups, refusal
from hrg.parsing.readings import Readings
from hrg.parsing.rivals import LOOKAHEAD, Reading, likeliest_first
from hrg.parsing.tree import Encoding
from hrg.parsing.trees import TOLERANCE
from hrg.text.tokens import Token
from hrg.traversal import postorder

_PATIENCE = 100
"""How many derivations are looked through for each reading that is asked for."""
_Scored = tuple[float, Derivation]


class Analyses(NamedTuple):
    best: list[Analysis]
    forest: Forest | None
    """None if only fallback gives the sentence a tree."""


def sentence_forest(pipeline: Pipeline, encoding: Encoding, budget: Budget) -> Forest:
    """Return the forest of an encoding's one sentence, or raise `NoParseError` or `LimitError`."""
    [tokens], [leaves], [scores] = encoding.batch, encoding.leaves, encoding.syntax
    return string_forest(pipeline.candidates, tokens, leaves, scores, encoding.state, budget)


def _firsts(
    pipeline: Pipeline, batch: Sequence[tuple[Token, ...]]
) -> tuple[Encoding, list[Analysis | HrgError], Sequence[Decoded | None]]:
    """Return what plain parsing gives and, under the joint decoder, each sentence's wide search."""
    encoding = pipeline.encode(batch)
    if not pipeline.joint:
        return encoding, pipeline.analyses(encoding, pipeline.trees(encoding)), [None] * len(batch)
    charts = pipeline.joint.charts(encoding)
    searches = pipeline.joint.decode(encoding, charts)
    return encoding, pipeline.joint_analyses(encoding, searches), pipeline.joint.widened(encoding, charts, searches)


def best_analyses(pipeline: Pipeline, tokens: tuple[Token, ...], k: int, budget: Budget) -> Analyses:
    """Return at most `k` derivations, or raise `NoParseError` or `LimitError`.

    The first is what plain parsing gives. Unless the decoder is `joint`, that takes the best tree first, so a later
    one may score higher.
    """
    if error := refusal(tokens):
        raise error
    encoding, [first], [wide] = _firsts(pipeline, [tokens])
    if isinstance(first, HrgError):
        raise first
    try:
        forest = wide.forest(budget) if wide else sentence_forest(pipeline, encoding, budget)
    except NoParseError:
        return Analyses([first], None)
    steps, wanted = _steps(first.derivation), k
    while True:
        ranked = best_derivations(forest, wanted)
        others = [pair for pair in ranked if not wide or pair[0] <= first.score + TOLERANCE]
        if len(others) >= k or len(ranked) < wanted:
            break
        wanted *= 2
    same = next((at for at, (_, derivation) in enumerate(others) if _steps(derivation) == steps), k - 1)
    others = (others[:same] + others[same + 1 :])[: k - 1]
    return Analyses(_led_by(first, _finished(pipeline, encoding, [others])[0]), forest)


def distinct_analyses(
    pipeline: Pipeline, batch: Sequence[tuple[Token, ...]], n: int, budget: int = BUDGET
) -> list[list[Analysis] | HrgError]:
    """Return at most `n` analyses of each sentence whose graphs differ in more than their spans, or why it has none.

    The first is what plain parsing gives. Only `joint` lists several sentences from one encoding; the other decoders
    may spend `budget` steps on each.
    """

    def work(group: list[int]) -> list[list[Analysis] | HrgError]:
        parts = [group] if pipeline.joint else [[number] for number in group]
        return [each for part in parts for each in _distinct(pipeline, [batch[at] for at in part], n, budget)]

    return in_groups(batch, work)


def _distinct(
    pipeline: Pipeline, batch: Sequence[tuple[Token, ...]], n: int, budget: int
) -> list[list[Analysis] | HrgError]:
    encoding, firsts, wides = _firsts(pipeline, batch)
    lists: list[list[_Scored]] = [[] for _ in batch]
    for place, (tokens, first, wide) in enumerate(zip(batch, firsts, wides, strict=True)):
        if isinstance(first, Analysis):
            ranked = (
                _readings(wide, n + LOOKAHEAD, first.score)
                if wide
                else _derivations(pipeline, encoding, n, Budget(budget))
            )
            try:
                lists[place] = list(islice(_rivals(pipeline, tokens, first, ranked), n - 1))
            except LimitError as error:
                firsts[place] = error.with_traceback(None)
    pairs = zip(firsts, _finished(pipeline, encoding, lists), strict=True)
    return [first if isinstance(first, HrgError) else _led_by(first, rest) for first, rest in pairs]


def _rivals(
    pipeline: Pipeline, tokens: tuple[Token, ...], first: Analysis, ranked: Iterator[_Scored]
) -> Iterator[_Scored]:
    """Yield those of `ranked` that mean something new."""

    def reading(score: float, derivation: Derivation) -> Reading:
        return Reading(score, derivation, align(*pipeline.interpret(derivation, tokens), tokens))

    settings = pipeline.tables.grammar.settings
    best, meanings = reading(first.score, first.derivation), _Meanings(settings)
    meanings.is_new(best.graph.hypergraph)
    # Not knowing a word is no other reading of it.
    most = _unknown_words(best.graph, settings.framework) if pipeline.joint else math.inf
    known = (each for each in starmap(reading, ranked) if _unknown_words(each.graph, settings.framework) <= most)
    new = (each for each in known if meanings.is_new(each.graph.hypergraph))
    return likeliest_first(best, new, settings.framework) if pipeline.joint else (each[:2] for each in new)


def _unknown_words(graph: AlignedGraph, framework: Framework) -> int:
    return sum(framework.naming.is_unknown(edge.label) for edge, _ in graph.predicates())


def _readings(wide: Decoded, n: int, best: float) -> Iterator[_Scored]:
    for score, links in islice(Readings(wide.search), _PATIENCE * n):
        if score <= best + TOLERANCE:
            yield score, wide.derivation(links)


def _derivations(pipeline: Pipeline, encoding: Encoding, n: int, budget: Budget) -> Iterator[_Scored]:
    """Yield the derivations of the sentence's forest, best first, from ever longer lists."""
    try:
        forest = sentence_forest(pipeline, encoding, budget)
    except NoParseError:
        return
    listed = 0
    for k in (2 * n, 10 * n, _PATIENCE * n):
        ranked = best_derivations(forest, k)
        yield from ranked[listed:]
        if (listed := len(ranked)) < k:
            return


def _finished(pipeline: Pipeline, encoding: Encoding, lists: Sequence[list[_Scored]]) -> list[list[Analysis]]:
    """Annotate the derivations of each sentence, a rank at a time. A joint search has scored their parts already."""
    if not pipeline.joint:
        totals = [(score + pipeline.score(encoding, each), each) for score, each in lists[0]]
        lists = [sorted(totals, key=lambda pair: -pair[0])]
    found: list[list[Analysis]] = [[] for _ in lists]
    for rank in zip_longest(*lists):
        graphs = pipeline.annotate(encoding, [pair and pair[1] for pair in rank])
        for own, pair, graph in zip(found, rank, graphs, strict=True):
            own += [Analysis(pair[1], graph, pair[0])] if pair else []
    return found


def _led_by(first: Analysis, rest: list[Analysis]) -> list[Analysis]:
    """Sums round apart, so what ties with the first is given its score."""
    return [first] + [
        attrs.evolve(each, score=first.score) if 0 < each.score - first.score <= TOLERANCE else each for each in rest
    ]


def _steps(derivation: Derivation) -> list[tuple[int, int, Rule]]:
    return [(step.start, step.end, step.rule) for step in postorder(derivation)]


class _Meanings:
    """The graphs seen so far, up to isomorphism.

    A treebank's grammar leaves properties and the top to its scorer, and some views of its graphs lack scope labels
    and repeatable roles, so none of these tells two of its graphs apart.
    """

    def __init__(self, settings: Settings) -> None:
        self._framework, self._is_coarse = settings.framework, settings.policy.soft_properties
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
