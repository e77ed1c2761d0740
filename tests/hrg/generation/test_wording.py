from hrg.frameworks.naming import UNDERSCORED
from hrg.generation.search.orthography import Written
from hrg.generation.search.wording import Utterance, learn_capitalised
from hrg.hypergraph import AlignedGraph, Edge, Hypergraph


def utterance(text):
    """Each word is its own predicate."""
    edges = tuple(Edge(f"_{word.lower()}_n_1", (node,)) for node, word in enumerate(text.split()))
    words = [Written(node, word, glued=False) for node, word in enumerate(text.split())]
    return Utterance(AlignedGraph(Hypergraph(len(edges), edges, ()), (None,) * len(edges)), words)


def test_a_lemma_is_capitalised_only_where_no_name_or_place_explains_its_capital():
    texts = ["Otters like Welsh rivers", "we saw Heron Creek", "they Polish boots", "we polish spoons"]
    assert learn_capitalised(map(utterance, texts), UNDERSCORED) == {"welsh"}
