import numpy as np
import pytest

from hrg.arrays import Ragged, ints
from scorers.neural import weights
from scorers.realizer import features
from scorers.realizer.features import GraphFeatures
from scorers.realizer.files import Shape
from scorers.realizer.network import BeamRows, RealizerNetwork

torch = pytest.importorskip("torch")

SHAPE, FEATURES, RELATIONS = Shape(64, 1, 2, 1, 32), 9, 6


def random_graph(random, size):
    slots = ints([0, 0, *range(1, size), *range(1, size)])
    nodes, words = (Ragged.of(random.integers(FEATURES, size=(n, 3)).tolist()) for n in (size, len(slots)))
    distances = abs(np.arange(size) - np.arange(size)[:, None]).astype(np.int8)
    relations = random.integers(RELATIONS, size=(size, size), dtype=np.int16)
    return GraphFeatures(nodes, relations, distances, words, slots, np.arange(len(slots)) == 1)


def stepped(network, graphs, said):
    """Return each graph's scores after each prefix of the words `said`."""
    encoded, found = network.encode(graphs), []
    cells = [np.zeros((1, SHAPE.recurrences, 2, SHAPE.memory), np.float32)] * len(graphs)
    for length in range(len(said) + 1):
        answers = network.step(
            [BeamRows(each, ints([said[:length]]), own) for each, own in zip(encoded, cells, strict=True)]
        )
        cells = [own for _, own in answers]
        found.append([answer.scores[0] for answer, _ in answers])
    return [np.array(own) for own in zip(*found, strict=True)]


@pytest.fixture(scope="module")
def networks():
    from scorers.training.realizer.network import Realizer

    torch.manual_seed(0)
    trained = Realizer(SHAPE, FEATURES, RELATIONS, 0.0).eval()
    stored = weights.shrink({name: values.detach().numpy() for name, values in trained.named_parameters()})
    return trained, stored, RealizerNetwork(stored, SHAPE, FEATURES, RELATIONS)


def test_the_network_that_runs_scores_as_the_one_that_is_trained(networks):
    trained, _, network = networks
    graph, said = random_graph(np.random.default_rng(0), 6), [3, 1, 6, 2]
    slots = graph.slots[said]

    def batch(array):
        return torch.as_tensor(np.asarray(array)).long()[None]

    with torch.no_grad():
        nodes, words = (trained.features[batch(b.values.reshape(-1, 3))].sum(2) for b in (graph.nodes, graph.words))
        absent = torch.zeros(1, 6)
        memory = trained.encode(nodes, batch(graph.relations), absent, words, batch(graph.slots), batch(graph.named))
        history = [0, *said], features.last_slots(slots), features.ages(graph.distances, slots)
        wanted = trained.decode(memory, absent, batch(graph.slots), tuple(map(batch, history)))[0][0].log_softmax(-1)
    [found] = stepped(network, [graph], said)
    assert np.maximum(found, -50) == pytest.approx(wanted.clamp(min=-50).numpy(), abs=0.06)
    assert found[found > -50].std() > 0.3


def test_no_score_depends_on_the_other_graphs_of_a_batch(networks):
    graphs = [random_graph(np.random.default_rng(size), size) for size in (4, 9, 5, 7, 3)]
    for graph, together in zip(graphs, stepped(networks[2], graphs, [2, 1, 3]), strict=True):
        assert (stepped(networks[2], [graph], [2, 1, 3])[0] == together).all()


def test_weights_of_another_shape_are_refused(networks):
    with pytest.raises(ValueError, match="features has the shape"):
        RealizerNetwork(networks[1], SHAPE, FEATURES + 1, RELATIONS)
