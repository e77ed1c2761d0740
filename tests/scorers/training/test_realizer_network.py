import pytest

from grammar_io.npz import load_arrays
from hrg.frameworks.naming import UNDERSCORED
from hrg.generation.search.wording import Wording
from scorers.devices import CPU
from scorers.neural import weights
from scorers.neural.sessions import Session
from scorers.realizer import features, files

torch = pytest.importorskip("torch")


def test_the_recurrence_that_is_exported_is_the_one_that_is_trained():
    from scorers.training.realizer.network import _Recurrence

    torch.manual_seed(0)
    recurrence, states, cells = _Recurrence(6, 4, 0.0), torch.rand(1, 3, 6), torch.zeros(1, 8)
    whole = recurrence(states)
    for place in range(3):
        stepped, cells = recurrence.step(states[:, place : place + 1], cells)
        assert torch.allclose(stepped[0, 0], whole[0, place], atol=1e-5)


def test_the_step_multiplies_in_seven_bits_and_scores_as_the_trained_one_does(tmp_path):
    from scorers.training.realizer.network import Realizer
    from scorers.training.realizer.task import export

    torch.manual_seed(0)
    shape = files.Shape(encoder_layers=1, decoder_layers=1, recurrences=1)
    network = Realizer(shape, 1, 4, 0.0)
    export(network, files.Description(Wording({}, {}, {}, [], {}), ["end"], [], shape), tmp_path, {})

    stored, requests = (
        load_arrays(tmp_path / files.WEIGHTS),
        files.Description.load(tmp_path, UNDERSCORED).networks[files.STEP],
    )
    multiplied = [weights.fetch(stored, request) for request in requests if request.endswith(":columns")]
    assert sum(matrix.size for matrix in multiplied) > 0.9 * sum(weights.fetch(stored, each).size for each in requests)
    assert max(abs(matrix).max() for matrix in multiplied) == 63

    slots, relations = torch.tensor([[0, 1, 1, 2, 3]]), torch.randint(4, (1, 4, 4))
    history = torch.tensor([[1, 3, 4]]), torch.tensor([[1, 2, 3]]), torch.full((1, 3, 4, features.REACHES), -1)
    with torch.no_grad():
        nodes, words = torch.randn(1, 4, shape.width), torch.randn(1, 5, shape.width)
        memory = network.start(nodes, relations, words, slots, torch.zeros(1, 5))
        inputs = (*memory, slots, *history, torch.rand(3, 1, 2 * shape.memory))
        wanted = network.step(*inputs)
    step = Session(tmp_path / files.STEP, {request: weights.fetch(stored, request) for request in requests}, CPU)
    for found, own in zip(step(*(each.numpy() for each in inputs)), wanted, strict=True):
        assert found == pytest.approx(own.numpy(), abs=0.1)
