from pathlib import Path

import pytest

from scorers.neural.model import Model

torch = pytest.importorskip("torch")

ENGLISH = Path(__file__).parents[3] / "grammars" / "english"
PEOPLE, THINGS = "mother father teacher sister uncle nurse", "table bottle hammer box spoon chair"
NAMES = ["top", "form seen 3", "form the", *(f"word lemma {word}" for word in f"{PEOPLE} {THINGS}".split())]


@pytest.fixture(scope="module")
def embeddings():
    from scorers.training.realizer.word_vectors import Embeddings

    return Embeddings.of(Model(ENGLISH))


def test_only_features_that_are_a_word_have_a_vector_and_nothing_is_added_at_first(embeddings):
    from scorers.training.realizer.word_vectors import WordVectors

    vectors = WordVectors(NAMES, embeddings, 8)
    assert vectors.table.norm(dim=1).tolist() == pytest.approx([0, 0] + [1] * 13, abs=1e-5)
    assert not vectors.projected().any()


def test_nodes_and_forms_have_projections_of_their_own(embeddings):
    from scorers.training.realizer.word_vectors import WordVectors

    vectors = WordVectors(NAMES, embeddings, 8)
    torch.nn.init.normal_(vectors.of_words)
    assert vectors.projected().any(dim=1).tolist() == [name == "form the" for name in NAMES]
