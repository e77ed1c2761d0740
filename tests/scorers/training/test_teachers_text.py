"""How a teacher's text differs from a treebank in training."""

from collections import Counter

import pytest

from hrg.generation.search.syntax import SyntaxTable
from hrgkit.progress import SILENT
from hrgkit.runtime.parallel import Workers
from hrgkit.training.datasets import treebank_dataset, with_text
from scorers.training.options import TrainingOptions

pytest.importorskip("torch")
from scorers.training.model import build_model
from scorers.training.realizer.corpus import RealizerCorpus

OPTIONS = TrainingOptions(encoder="bilstm")


@pytest.fixture(scope="module")
def dataset(treebank):
    return treebank_dataset([treebank], "dmrs", OPTIONS, None, Workers(), SILENT)


def test_it_gives_the_networks_no_new_rows(dataset):
    first = dataset.examples[0]
    new = first._replace(predicates=[each._replace(label="_stoat_n_1") for each in first.predicates], is_counted=False)
    as_text, as_treebank = with_text(dataset, [new] * 50), dataset._replace(examples=[*dataset.examples, *[new] * 50])
    rows = [build_model(each, OPTIONS, None, "cpu").builder.described.vocabulary for each in (as_text, as_treebank)]
    assert ["_stoat_n_1" in each.predicates for each in rows] == [False, True]


def test_the_generator_sees_it_in_one_variant_and_a_treebank_in_all(dataset):
    text = [example._replace(is_counted=False) for example in dataset.examples[:40]]
    sentences = RealizerCorpus(with_text(dataset, text), (), None, SyntaxTable()).sentences
    gold, taught = ([each for each in sentences if each.is_counted == wanted] for wanted in (True, False))
    assert Counter(each.variant for each in gold) == dict.fromkeys(range(3), len(dataset.examples))
    assert sum(each.weight for each in gold) == pytest.approx(len(dataset.examples))
    assert [each.weight for each in taught] == [1] * 40
    assert {each.variant for each in taught} == {0, 1, 2}
