import shutil
from pathlib import Path

import attrs
import numpy as np
import pytest

import hrgkit
from grammar_io.treebanks import gold_items, read_treebanks
from hrg.arrays import ints
from hrg.parsing.confidence import GRAPH_FEATURES, PREDICATE_FEATURES, Features
from scorers.neural import kernels, states
from scorers.neural.features import distances
from scorers.neural.manifest import Manifest
from scorers.neural.model import Model

fitting = pytest.importorskip("scorers.training.fitting")
RELEASED = Path(__file__).parents[2] / "fixtures" / "version1-model"


@pytest.fixture(scope="module")
def items(held_out):
    kind = Model(RELEASED).kind
    return gold_items(read_treebanks([held_out], kind), kind, print)


def test_a_fitted_model_decodes_jointly_and_says_how_sure_it_is(items, tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "model")
    assert hrgkit.Parser.load(folder).parse(items[0].text).confidence is None
    fitting.fit_model(folder, items)
    parser = hrgkit.Parser.load(folder)
    together = list(parser.parse_all(item.text for item in items))
    alone = [parser.parse(item.text) for item in items]
    assert Manifest.load(folder).decoder == "joint"
    assert [(p.graph, p.score, p.confidences) for p in together] == [(p.graph, p.score, p.confidences) for p in alone]
    for parse in together:
        assert len(parse.confidences) == len(parse.graph.predicates())
        assert 0 < parse.confidence <= min(parse.confidences) <= max(parse.confidences) < 1
    assert hrgkit.Parser.load(folder, decoder="beam").parse(items[0].text).confidence is None


def test_the_features_of_a_reading_add_up_to_its_score(items):
    bundle = Model(RELEASED).bundle
    free = {"flaw": 0, "repeated_role": 0, "fallback": -50, "label_margin": 50}
    tuning = attrs.evolve(bundle.tuning, leaves=0.3, rules=0.2, predicate_bias=-0.2, role_bias=0.1, **free)
    lists = fitting.ranked_readings(attrs.evolve(bundle, tuning=tuning), items)
    weights = [getattr(tuning, name) for name in fitting.WEIGHTS]
    assert lists
    assert [each.scores[0] for each in lists] == pytest.approx([each.features[0] @ weights for each in lists], abs=1e-3)


def test_calibration_corrects_an_overconfident_posterior():
    random = np.random.default_rng(0)
    rows = np.zeros((4000, len(PREDICATE_FEATURES)))
    rows[:, 0], rows[:, 1] = 1, random.normal(3, 4, len(rows))
    right = random.random(len(rows)) < 1 / (1 + np.exp(1 - rows[:, 1] / 2))
    known = (Features(row[None], np.zeros(len(GRAPH_FEATURES))) for row in rows)
    found = fitting.calibration_of(list(map(fitting.Judged, known, right[:, None].tolist(), right)))
    assert (found.predicate["bias"], found.predicate["log_odds"]) == pytest.approx((-1, 0.5), abs=0.1)


def test_the_kernel_of_distances_agrees_with_trainings():
    spans = ints([(start, start + size) for start in range(0, 150, 3) for size in (1, 2, 7)])
    classes = np.zeros((len(spans), len(spans)), np.int32)
    kernels.fill_distances(spans, states._GAPS, classes)
    assert (classes == distances(spans)).all()
