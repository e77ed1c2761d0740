import json
import shutil
from pathlib import Path

import attrs
import numpy as np
import pytest

import hrgkit
from hrg.errors import HrgError, ModelError, UsageError
from tests import toy

torch = pytest.importorskip("torch")
torch.set_num_threads(1)
QUICK = hrgkit.TrainingOptions(encoder="bilstm", epochs=2, batch_tokens=60, graphs=["eds"])


class Interrupting(hrgkit.Progress):
    def note(self, message):
        if message.endswith("saved"):
            raise KeyboardInterrupt


@pytest.fixture(scope="module")
def model(treebank, held_out, tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "toy"
    options = attrs.evolve(QUICK, encoder=tiny_bert, layers=1, graphs=())
    return folder, hrgkit.train([treebank], [held_out], folder, options, device="cpu")


def test_a_transformer_learns_both_kinds_of_graph(model, held_out):
    folder, scores = model
    assert min(scores["eds"]["edm_all"], scores["dmrs"]["scope"]) > 90
    assert hrgkit.evaluate([held_out], [hrgkit.ParserOptions(folder, "dmrs")])[0].scores == scores["dmrs"]
    assert not (folder / "checkpoint").exists()
    assert str(folder.parent.parent) not in (folder / "manifest.json").read_text(encoding="utf-8")


def test_a_treebank_without_spans_gives_a_model_that_is_sure_of_what_it_gets_right(tiny_bert, tmp_path):
    held_out = toy.without_spans(toy.analyses(25, seed=1))
    train = toy.write_profile(tmp_path / "train", toy.without_spans(toy.analyses(150)))
    dev = toy.write_profile(tmp_path / "dev", held_out)
    options = attrs.evolve(QUICK, encoder=tiny_bert, layers=1, graphs=(), generator=False, checkpoint_minutes=0.01)
    scores = hrgkit.train([train], [dev], tmp_path / "model", options, device="cpu")
    assert scores["eds"]["bag"] > 90
    parses = hrgkit.Parser.load(tmp_path / "model").parse_all(text for text, _, _ in held_out)
    assert np.mean([sure for parse in parses for sure in parse.confidences]) > 0.8


def test_the_papers_recipe_learns(treebank, held_out, tmp_path):
    (tmp_path / "vectors.txt").write_text("otter 1 0 0\nheron 0 1 0\n")
    options = attrs.evolve(QUICK, objective="margin", vectors=tmp_path / "vectors.txt", epochs=2.5, generator=False)
    assert hrgkit.train([treebank], [held_out], tmp_path / "m", options, device="cpu")["eds"]["edm"] > 90


def test_an_interrupted_run_resumes_to_the_same_weights(treebank, held_out, tiny_bert, tmp_path):
    options = attrs.evolve(QUICK, encoder=tiny_bert, epochs=0.3)
    data = ([treebank], [held_out])
    hrgkit.train(*data, tmp_path / "whole", options, device="cpu")
    with pytest.raises(KeyboardInterrupt):
        hrgkit.train(
            *data, tmp_path / "m", attrs.evolve(options, checkpoint_minutes=1e-9), device="cpu", progress=Interrupting()
        )
    with pytest.raises(UsageError, match="add --resume"):
        hrgkit.train(*data, tmp_path / "m", options)
    with pytest.raises(UsageError, match="another seed"):
        hrgkit.train(*data, tmp_path / "m", attrs.evolve(options, seed=1), resume=True)
    hrgkit.train(*data, tmp_path / "m", hrgkit.TrainingOptions(checkpoint_minutes=9), resume=True, device="cpu")
    whole, resumed = (np.load(tmp_path / name / "weights.npz") for name in ("whole", "m"))
    assert all(np.array_equal(whole[name], resumed[name]) for name in whole.files)


def test_going_on_from_a_model_adds_words_and_forgets_nothing(model, held_out, tmp_path):
    built = toy.Builder()
    small = toy.write_profile(tmp_path / "small", [built.clause(built.phrase("the", None, "quokka"), "doze")])
    options = hrgkit.TrainingOptions(init=model[0], epochs=1, graphs=["eds"])
    assert hrgkit.train([small], [held_out], tmp_path / "m", options, device="cpu")["eds"]["edm_all"] > 90
    assert any(edge.label == "_quokka_n_1" for rule in hrgkit.load_grammar(tmp_path / "m").rules for edge in rule.edges)


def test_a_finished_model_is_never_overwritten(model, treebank):
    with pytest.raises(UsageError, match="not empty"):
        hrgkit.train([treebank], [treebank], model[0], QUICK)


def test_any_file_missing_or_cut_short_gets_one_message(model, tmp_path):
    folder = shutil.copytree(model[0], tmp_path / "m")
    needed = [p for p in folder.rglob("*.*") if p.name not in ("encoder.onnx", "tables.npz")]
    assert len(needed) > 9
    for path in needed:
        whole = path.read_bytes()
        for damage in (lambda: path.write_bytes(whole[: len(whole) // 2]), path.unlink):  # noqa: B023
            damage()
            if path.name in ("completion.json.gz", "properties.npz") and not path.exists():  # Not every model has them.
                continue
            with pytest.raises(HrgError, match=path.name):
                (hrgkit.Generator if path.parent.name == "realizer" else hrgkit.Parser).load(folder)
        path.write_bytes(whole)
    (folder / "dmrs" / "tables.npz").write_bytes(b"junk")
    assert hrgkit.Parser.load(folder, device="cpu").parse("Ilka dozed.").graph.predicates()


@pytest.mark.parametrize(("change", "message"), [({"format": 99}, "upgrade hrgkit"), ({"scorer": "x.py:X"}, "damaged")])
def test_a_newer_or_meddling_manifest_is_refused(model, tmp_path, change, message):
    path = shutil.copytree(model[0], tmp_path / "m") / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ModelError, match=message):
        hrgkit.Parser.load(path.parent)


def test_a_model_cannot_reach_outside_its_folder(model, tmp_path):
    folder = shutil.copytree(model[0], tmp_path / "m")
    (folder / "weights.npz").unlink()
    (folder / "weights.npz").symlink_to(model[0] / "weights.npz")
    with pytest.raises(ModelError, match="leaves the model folder"):
        hrgkit.Parser.load(folder)


def test_another_grammar_does_not_fit_the_networks(model, extracted, tmp_path):
    folder = shutil.copytree(model[0], tmp_path / "m")
    hrgkit.save_grammar(hrgkit.load_grammar(extracted), folder / "dmrs" / "grammar.shrg.gz")
    with pytest.raises(ModelError, match="do not fit"):
        hrgkit.Parser.load(folder)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_is_an_error_and_auto_is_not(model):
    with pytest.raises(ModelError, match="cannot use --device cuda"):
        hrgkit.Parser.load(model[0], device="cuda")
    assert hrgkit.Parser.load(model[0]).provider == "CPUExecutionProvider"


def test_a_resumed_run_takes_a_limit_that_equals_the_default(treebank, held_out, tiny_bert, tmp_path):
    options = attrs.evolve(QUICK, encoder=tiny_bert, epochs=0.1, checkpoint_minutes=1e-9, generator=False, seed=3)
    with pytest.raises(KeyboardInterrupt):
        hrgkit.train(treebank, held_out, tmp_path / "m", options, device="cpu", progress=Interrupting())
    with pytest.raises(UsageError, match="another seed"):
        hrgkit.train(treebank, held_out, tmp_path / "m", hrgkit.TrainingOptions(seed=0), resume=True)
    moved = shutil.copytree(treebank, tmp_path / "elsewhere")
    limits = hrgkit.TrainingOptions(epochs=10, tokens=200, checkpoint_minutes=5)
    hrgkit.train(moved, held_out, tmp_path / "m", limits, resume=True, device="cpu")
    record = json.loads((tmp_path / "m" / "manifest.json").read_text())["training"]
    assert (record["epochs"], record["checkpoint_minutes"]) == (10, 5)
    assert 200 <= record["tokens_seen"] < 260


def test_our_own_parses_come_back_as_the_same_rules_and_change_no_weight(model, held_out, tmp_path):
    parses = list(hrgkit.Parser.load(model[0]).parse_all(text for text, _, _ in toy.analyses(8)))
    hrgkit.save_treebank(parses, tmp_path / "own")
    hrgkit.train(tmp_path / "own", held_out, tmp_path / "m", hrgkit.TrainingOptions(init=model[0]), device="cpu")
    assert hrgkit.load_grammar(tmp_path / "m") == hrgkit.load_grammar(model[0])
    before, after = (json.loads((each / "manifest.json").read_text()) for each in (model[0], tmp_path / "m"))
    assert (after["tuning"], after["calibration"]) == (before["tuning"], before["calibration"])
    assert after["training"]["tokens_seen"] == 0


def test_a_correction_is_learned_and_other_words_stay(tiny_bert, tmp_path):
    train = toy.write_profile(tmp_path / "train", toy.ambiguous(150))
    hrgkit.train(
        train, train, tmp_path / "old", attrs.evolve(QUICK, encoder=tiny_bert, layers=1, graphs=(), generator=False)
    )
    old = hrgkit.Parser.load(tmp_path / "old")
    first, chosen = old.nbest("The otter dozed.", 2)
    hrgkit.save_treebank([chosen], own := tmp_path / "own")
    hrgkit.train(own, own, tmp_path / "new", hrgkit.TrainingOptions(init=tmp_path / "old", rate=4, generator=False))
    new = hrgkit.Parser.load(tmp_path / "new")
    assert new.parse(chosen.text).derivation == chosen.derivation != first.derivation
    assert new.parse("Ilka nudged every heron.").graph == old.parse("Ilka nudged every heron.").graph
    before, after = (np.load(tmp_path / each / "weights.npz") for each in ("old", "new"))
    of_layers = [name for name in before.files if ".layer." in name and ":" not in name]
    assert {before[name].ndim for name in of_layers if not np.array_equal(before[name], after[name])} == {1}


def test_a_new_label_starts_below_the_old_ones_however_low_those_score(model, tmp_path):
    from scorers.neural.model import Model
    from scorers.training.encoders import rebuild_encoder
    from scorers.training.inheritance import inherit
    from scorers.training.network import Network

    earlier = Model(shutil.copytree(model[0], tmp_path / "old"))
    stored = dict(np.load(earlier.folder / "weights.npz"))
    stored["heads.dmrs.phrase_bias"] -= 100
    np.savez(earlier.folder / "weights.npz", **stored)
    vocabulary = attrs.evolve(earlier.vocabulary, phrase_labels=("new/1", *earlier.vocabulary.phrase_labels))
    network = Network(rebuild_encoder(earlier.manifest.encoder), {"dmrs": vocabulary})
    naming = earlier.tables.grammar.settings.framework.naming
    inherit(network, vocabulary, earlier, hrgkit.TrainingOptions(init=earlier.folder), naming)
    heads = network.heads_for("dmrs")
    scores = torch.rand(50, heads.size) @ heads.phrase_labels.T + heads.phrase_bias
    assert scores.softmax(1)[:, 0].max() < 0.01


def test_a_users_own_folder_named_checkpoint_is_left_alone(treebank, tmp_path):
    (tmp_path / "checkpoint").mkdir()
    (tmp_path / "checkpoint" / "thesis.txt").write_text("mine")
    with pytest.raises(UsageError, match="not empty"):
        hrgkit.train(treebank, treebank, tmp_path, QUICK)


def test_a_finished_generator_trains_on_and_keeps_what_it_knew(treebank, held_out, tmp_path):
    old, syntax = Path(__file__).parents[1] / "fixtures" / "version2-model", tmp_path / "marks.toml"
    syntax.write_text('question = "?"\n')
    options = hrgkit.TrainingOptions(init=old, parser=False, tokens=120, batch_tokens=60, syntax=syntax)
    hrgkit.train([treebank], [held_out], tmp_path / "new", options, device="cpu")
    graph = hrgkit.Parser.load(old).parse("Ilka admired the tiny heron.").dmrs()
    before, after = (hrgkit.Generator.load(folder).generate(graph)[0] for folder in (old, tmp_path / "new"))
    assert (after.text, after.faults) == ("Ilka admired the tiny heron.", ())
    assert 0 < abs(after.score - before.score) < 1
    assert (tmp_path / "new" / "realizer" / "syntax.toml").read_text() == syntax.read_text()
