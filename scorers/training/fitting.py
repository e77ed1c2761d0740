"""Fitting, on development data, the weights of joint decoding and then the confidences. Both need SciPy."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import expit, softmax

from hrg.arrays import Doubles, Ragged, ints
from hrg.compiled.tables import FALLBACK, INNER, numbered
from hrg.derivation import align
from hrg.errors import HrgError
from hrg.extraction.derive import Item
from hrg.frameworks import Framework
from hrg.hypergraph import AlignedGraph
from hrg.metrics.edm import core_triples, has_spans
from hrg.parsing import confidence
from hrg.parsing.chart_scores import ChartScores, chart_scores
from hrg.parsing.cky_kernel import NOTHING
from hrg.parsing.confidence import GRAPH_FEATURES, PREDICATE_FEATURES, Calibration
from hrg.parsing.decoded import Decoded
from hrg.parsing.decoder import EncodedBatch
from hrg.parsing.limits import CHOOSING, WIDE
from hrg.parsing.pipeline import Pipeline, refusal
from hrg.parsing.readings import LARGE_POOL, READING_WEIGHTS, Reading, Readings
from hrg.parsing.search import ARC, ROLES
from hrg.parsing.trees import HEAD, LEFT, PRODUCTION
from scorers.neural.manifest import Tuning
from scorers.neural.model import Model
from scorers.neural.scorer import Bundle, NeuralScorer
from scorers.neural.states import EmbeddingState

_OF_TREES = ("brackets", "leaves", "labels", "productions")
WEIGHTS = (*_OF_TREES, "rules", "predicates", "predicate_bias", "roles", "role_bias")
"""The fields of `Tuning` that are fitted. A derivation's score is linear in them."""
_SCALED = WEIGHTS.index("rules") + 1
_LEAST = 0.01
"""No score is weighed by less, so that it can be read back from its product."""
_READINGS, _BATCH = 30, 32
_LEAST_KEPT = 0.05
"""A change to a reading whose coefficient is smaller is left out of the model."""
_STIFFNESS, _READING_STIFFNESS = 10.0, 3.0
"""How hard weights are held to where they began, against the sum of the sentences' losses."""


def fit_model(folder: Path, items: Sequence[Item]) -> None:
    """Make `joint` the decoder of a finished model, and write weights and confidences fitted to `items` into it.

    The items have the kind of graph of the model's grammar. Without any, it gets the usual weights and no confidences.
    """
    model = Model(folder, device="cpu")
    tuning = fit_tuning(model.bundle, items)
    calibration = fit_calibration(attrs.evolve(model.bundle, tuning=tuning), items)
    coefficients = attrs.asdict(calibration) if calibration else {}
    attrs.evolve(model.manifest, decoder="joint", tuning=tuning, calibration=coefficients).save(folder)


def _pipeline(bundle: Bundle) -> Pipeline:
    scorer = NeuralScorer(bundle, structured=True)
    return Pipeline(bundle.tables, scorer, scorer, "joint")


def _encoded(pipeline: Pipeline, items: Sequence[Item]) -> Iterator[tuple[Sequence[Item], EncodedBatch]]:
    pairs = [(item, pipeline.tokenize(item.text)) for item in items]
    usable = [(item, tokens) for item, tokens in pairs if not isinstance(tokens, HrgError) and not refusal(tokens)]
    for first in range(0, len(usable), _BATCH):
        own, batch = zip(*usable[first : first + _BATCH], strict=True)
        yield own, pipeline.encode(batch)


def _triples(item: Item, graph: AlignedGraph, framework: Framework) -> Counter[object]:
    """Return the predicates and roles of a graph that is compared with `item`: a bag, if that has no spans."""
    return core_triples(graph, framework, spans=has_spans(item.graph))


class Ranked(NamedTuple):
    """The best readings of a sentence."""

    scores: Doubles
    features: Doubles
    """For each, what a unit of each of `WEIGHTS` adds to its score."""
    errors: Doubles
    """Its wrong and missing triples."""


def fit_tuning(bundle: Bundle, items: Sequence[Item]) -> Tuning:
    """Return the weights that make the fewest errors expected among each item's first readings (minimum risk)."""
    lists = ranked_readings(bundle, items)
    if not lists:
        return bundle.tuning
    start = np.array([getattr(bundle.tuning, name) for name in WEIGHTS])

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        change = weights - start
        total, gradient = _STIFFNESS * change @ change / 2, _STIFFNESS * change
        for scores, features, errors in lists:
            chances = softmax(scores + features @ change)
            risk = chances @ errors
            total, gradient = total + risk, gradient + (chances * (errors - risk)) @ features
        return total, gradient

    bounds = [(None if name.endswith("_bias") else _LEAST, None) for name in WEIGHTS]
    weights = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    weights *= start[:_SCALED].sum() / weights[:_SCALED].sum()  # Margins and penalties keep their meaning.
    return attrs.evolve(bundle.tuning, **dict(zip(WEIGHTS, weights.round(4).tolist(), strict=True)))


def ranked_readings(bundle: Bundle, items: Sequence[Item]) -> list[Ranked]:
    """Return the readings of the items that have some better than others."""
    pipeline, tuning, tables = _pipeline(bundle), bundle.tuning, bundle.tables
    framework = tables.grammar.settings.framework
    # The tree's scores under one weight alone are that weight's feature.
    alone: list[dict[str, Any]] = [{each: float(each == name) for each in _OF_TREES} for name in _OF_TREES]
    units = [attrs.evolve(tuning, **weights) for weights in alone]
    probes = [NeuralScorer(attrs.evolve(bundle, tuning=unit), structured=False) for unit in units]
    lists = []
    for own, encoding in _encoded(pipeline, items):
        state = encoding.state
        assert isinstance(state, EmbeddingState)
        answers = [probe.state(state.sentences, state.encoding).syntax() for probe in probes]
        for number, found in enumerate(pipeline.decoder.widened(encoding, WIDE)):
            if isinstance(found, HrgError):
                continue
            item, tokens = own[number], encoding.tokens[number]
            gold = _triples(item, item.graph, framework)
            probed = [chart_scores(tables, len(tokens), encoding.leaves[number], each[number], 0) for each in answers]
            features, rows = _link_features(found, probed, tuning), []
            for score, links in islice(found.ranked(), _READINGS):
                graph = align(*pipeline.interpret(found.derivation(links), tokens), tokens)
                triples = _triples(item, graph, framework)
                rows.append(
                    (score, features[list(links)].sum(axis=0), (gold - triples).total() + (triples - gold).total())
                )
            lists.append(Ranked(*map(np.array, zip(*rows, strict=True))))
    return [each for each in lists if each.errors.min() < each.errors.max()]


def _link_features(found: Decoded, charts: Sequence[ChartScores], tuning: Tuning) -> Doubles:
    """Return a row of features for each link. A role is counted where its rule adds it."""
    shortlist, instances, parts = found.shortlist, found.instances, found.parts
    assert instances and parts
    steps = shortlist.forest.steps[shortlist.arcs.steps]
    labels, starts, ends = shortlist.forest.items[steps[:, HEAD]].T
    productions, is_leaf = steps[:, PRODUCTION], steps[:, LEFT] == NOTHING
    columns = []
    for chart in charts:
        own = np.where(
            is_leaf,
            chart.leaves[chart.leaf_rows[starts, ends], labels],
            chart.labels[chart.label_rows[starts, ends], labels],
        )
        columns.append(
            np.where(
                productions == INNER, 0, own + np.where(productions == FALLBACK, 0, chart.productions[productions])
            )
        )
    predicates = np.diff(instances.of_arcs.offsets)
    roles = np.diff(found.candidates.tables.rule_graphs.edges.take(ints(instances.graphs)).offsets) - predicates
    own = np.bincount(instances.of_arcs.owners(), parts.predicates[instances.of_arcs.values], len(steps))
    columns += [
        shortlist.arcs.rule_scores / tuning.rules,
        (own - tuning.predicate_bias * predicates) / tuning.predicates,
    ]
    columns += [predicates, -tuning.role_bias * roles / tuning.roles, roles]
    features: Doubles = np.column_stack(columns)[found.search.links[:, ARC]]
    features[:, WEIGHTS.index("roles")] += found.search.scores[:, ROLES] / tuning.roles
    return features


class Judged(NamedTuple):
    """A parse, against its gold graph."""

    known: confidence.Features
    predicates: list[bool]
    """Whether each is in the gold graph, and on its span if that has spans."""
    is_right: bool
    """Whether the two have the same predicates and roles."""


def judged_parses(bundle: Bundle, items: Sequence[Item]) -> list[Judged]:
    """Parse the items, and say what is right."""
    pipeline, framework = _pipeline(bundle), bundle.tables.grammar.settings.framework
    judged = []
    for own, encoding in _encoded(pipeline, items):
        for item, tokens, found in zip(own, encoding.tokens, pipeline.decoder.decode(encoding), strict=True):
            if isinstance(found, Decoded):
                graph = align(*pipeline.interpret(found.derivation(found.best), tokens), tokens)
                gold, by_span = _triples(item, item.graph, framework), has_spans(item.graph)
                right = [(span if by_span else edge.label, edge.label) in gold for edge, span in graph.predicates()]
                is_right = _triples(item, graph, framework) == gold
                judged.append(Judged(confidence.features(found, graph), right, is_right))
    return judged


def fit_calibration(bundle: Bundle, items: Sequence[Item]) -> Calibration | None:
    """Return the regressions of whether a predicate, a graph and another reading are right; none without items."""
    if not (judged := judged_parses(bundle, items)):
        return None
    calibration = calibration_of(judged)
    lists = _other_readings(attrs.evolve(bundle, calibration=calibration), items)
    return attrs.evolve(calibration, reading=reading_weights(lists))


def _other_readings(bundle: Bundle, items: Sequence[Item]) -> Iterator[tuple[list[Reading], list[bool]]]:
    """For each item that is parsed wrongly, yield its other readings, and whether each is right."""
    pipeline = _pipeline(bundle)
    for own, batch in _encoded(pipeline, [item for item in items if has_spans(item.graph)]):
        firsts = pipeline.analyses(batch, pipeline.decoder.decode(batch))
        for item, first, wide in zip(own, firsts, pipeline.decoder.widened(batch, CHOOSING), strict=True):
            if not (isinstance(first, HrgError) or isinstance(wide, HrgError)):
                readings = Readings(wide, first)
                gold = readings.facts_of(item.graph)
                if gold != readings.first and (others := readings.candidates(LARGE_POOL)):
                    yield others, [(readings.first - each.removed) | each.added == gold for each in others]


def reading_weights(lists: Iterable[tuple[Sequence[Reading], Sequence[bool]]]) -> dict[str, float]:
    """Fit which reading of each list is right, or that none is. The coefficients are drawn towards the usual ones."""
    known = list(lists)
    if not (readings := [reading for own, _ in known for reading in own]):
        return dict(READING_WEIGHTS)
    names = numbered([*READING_WEIGHTS, *sorted(set[str]().union(*(each.changes for each in readings)))])
    offsets, columns = Ragged.of([sorted(map(names.__getitem__, each.changes)) for each in readings])
    changes = csr_array((np.ones(len(columns)), columns, offsets), (len(readings), len(names)))
    rows = hstack([csr_array([each.features for each in readings]), changes[:, len(READING_WEIGHTS) :]]).tocsr()
    right = np.concatenate([own for _, own in known]).astype(np.float64)
    owners = np.arange(len(known)).repeat([len(own) for own, _ in known])
    prior = np.array([READING_WEIGHTS.get(name, 0) for name in names])

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        scores, change = (rows @ weights).clip(max=30), weights - prior
        wholes = 1 + np.bincount(owners, odds := np.exp(scores))
        total = np.log(wholes).sum() - right @ scores + _READING_STIFFNESS * change @ change / 2
        return total, (odds / wholes[owners] - right) @ rows + _READING_STIFFNESS * change

    fitted = zip(names, minimize(loss, prior, jac=True, method="L-BFGS-B").x.round(3).tolist(), strict=True)
    return {name: weight for name, weight in fitted if name in READING_WEIGHTS or abs(weight) >= _LEAST_KEPT}


def calibration_of(judged: Sequence[Judged]) -> Calibration:
    """Fit the predicates first, since their confidences are a feature of the graph."""
    rows = np.concatenate([each.known.predicates for each in judged])
    first = Calibration(_regression(PREDICATE_FEATURES, rows, [r for each in judged for r in each.predicates]), {})
    rows = np.array([each.known.of_graph(first.of_predicates(each.known)) for each in judged])
    return attrs.evolve(first, graph=_regression(GRAPH_FEATURES, rows, [each.is_right for each in judged]))


def _regression(names: Sequence[str], rows: Doubles, answers: Sequence[bool]) -> dict[str, float]:
    """The coefficients are drawn towards the search's own posterior, which matters where there are few answers."""
    prior, targets = np.array([name == "log_odds" for name in names], np.float64), np.array(answers, np.float64)

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        scores, change = rows @ weights, weights - prior
        total = np.logaddexp(0, scores).sum() - targets @ scores + change @ change / 2
        return total, (expit(scores) - targets) @ rows + change

    return dict(zip(names, minimize(loss, prior, jac=True, method="BFGS").x.round(4).tolist(), strict=True))
