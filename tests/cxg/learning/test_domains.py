from itertools import product

import pytest

from cxg.corpus import Corpus
from cxg.learning.domains import content_domains, count_vectors
from hrgkit import cxg
from hrgkit.cxg import learner
from tests.cxg.helpers import sentence

pytest.importorskip("sklearn")

FOODS, TOOLS = ("rice", "soup", "bread"), ("saw", "drill", "axe")
TEXT = [
    sentence(f"{who}/PRON {verb}/VERB {noun}/NOUN")
    for verbs, nouns in ((("eat", "cook"), FOODS), (("wield", "oil"), TOOLS))
    for who, verb, noun in product(("we", "they", "you"), verbs, nouns)
]


def test_counted_vectors_put_words_with_the_same_neighbours_in_one_domain():
    corpus = Corpus.of(TEXT)
    domains = content_domains(count_vectors(corpus, 0), corpus, 4, 0)
    [food], [tool] = ({domains[word] for word in words} for words in (FOODS, TOOLS))
    assert food != tool


def test_words_without_neighbours_have_vectors_of_zeros():
    [vector] = count_vectors(Corpus.of([sentence("yes/INTJ")] * 5), 0).values()
    assert not vector.any()


def test_learning_goes_on_where_gensim_cannot_be_installed(monkeypatch):
    monkeypatch.setattr(learner, "cannot_have_gensim", lambda: True)
    monkeypatch.setattr(learner, "train_vectors", None)
    domains = cxg.learn(TEXT * 12, cxg.Settings(domains=3)).grammar.domains
    assert domains["rice"] == domains["soup"] != domains["saw"]
