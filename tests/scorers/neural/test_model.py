"""A model folder of format 1, trained on the toy treebank. Later releases must open it as it stands."""

import json
import shutil
from pathlib import Path

import pytest

import hrgkit
from hrg.errors import ModelError
from hrgkit.options import find_source
from scorers.neural.model import Model

FOLDER = Path(__file__).parents[2] / "fixtures" / "version1-model"


@pytest.mark.parametrize("without", ["nothing", "tables.npz"])
def test_version_1_opens_whole(tmp_path, without):
    folder = shutil.copytree(FOLDER, tmp_path / "m", ignore=shutil.ignore_patterns(without))
    graph = hrgkit.Parser.load(folder).parse("Tobo hoped to chase the damp otter.").eds()
    top = graph[graph.top]
    chased = graph[graph[top.edges["ARG2"]].edges["ARG2"]]
    assert (top.predicate, top.properties, graph[top.edges["ARG1"]].carg) == ("_hope_v_1", {"TENSE": "past"}, "Tobo")
    assert (chased.predicate, chased.cfrom, len(graph.nodes)) == ("_otter_n_1", 29, 7)


@pytest.mark.parametrize("absolute", [False, True])
def test_a_network_cannot_read_a_file_outside_the_folder(tmp_path, absolute):
    onnx = pytest.importorskip("onnx")
    folder = shutil.copytree(FOLDER, tmp_path / "m")
    (tmp_path / "outside").write_bytes(bytes(4096))
    network = onnx.load(folder / "eds" / "labels.onnx", load_external_data=False)
    [bias] = [each for each in network.graph.initializer if each.name.endswith("leaf_bias")]
    bias.external_data[0].value = str(tmp_path / "outside") if absolute else "../../outside"
    (folder / "eds" / "labels.onnx").write_bytes(network.SerializeToString())
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["networks"]["eds/labels"].remove(bias.name)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match=r"labels\.onnx"):
        hrgkit.Parser.load(folder)


def test_the_bundled_large_model_fits_the_grammar_that_it_shares():
    large = Model(find_source("english-large"))
    assert large.grammar_folder == find_source("english").resolve()
    assert large.vocabulary.labels == tuple(map(str, large.tables.labels))
