"""The way of a GPU, run on the CPU: float graphs, which workers share."""

import hrgkit
from hrgkit.options import BUNDLED_MODEL
from scorers.neural.model import Model
from scorers.neural.runtime import OnnxNetworks
from scorers.neural.sharing import hosting

TEXTS = ["Otters doze.", "The old heron wanted to catch two fish.", "Who left?"]


def test_shared_float_networks_give_the_graphs_of_the_cpu():
    model = Model(BUNDLED_MODEL, device="cpu")
    networks = OnnxNetworks(BUNDLED_MODEL, model.manifest, model.kind, model.weights, "cpu", quantised=False)
    with hosting(networks, model.pieces) as host:
        shared = [
            each.format() for each in hrgkit.Parser.from_options(hrgkit.ParserOptions(host=host)).parse_all(TEXTS)
        ]
    assert shared == [each.format() for each in hrgkit.Parser.load(device="cpu").parse_all(TEXTS)]
