"""Models that a configuration builds: one with adapters, which shares its grammar, and one that it teaches."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import hrgkit
from hrg.errors import FormatError, ModelError, UsageError
from hrg.text.tokens import Tokenizer
from scorers.neural import pretrained, weights
from scorers.neural.model import Model
from tests import toy
from tests.progress import Notes

torch = pytest.importorskip("torch")
torch.set_num_threads(1)
ENCODER = "example/tiny-bert"
CONFIG = f"""
treebanks = "$TOY/train"
dev = ["dev"]
batch-tokens = 60
generator = false

[[stages]]
name = "first"
output = "small"
encoder = "{ENCODER}"
layers = 1
tokens = 1500

[[stages]]
name = "adapters"
output = "large"
init = "small"
grammar-of = "small"
encoder = "{ENCODER}"
adapters = 4
rate = 3
tokens = 2500

[[stages]]
name = "more"
output = "large"
init = "large"
grammar-of = "small"
average = 0.5
tokens = 60

[[stages]]
name = "taught"
output = "student"
encoder = "{ENCODER}"
layers = 1
text = "*.txt"
readings = "chosen.csv"
teacher = "large"
tokens = 2000
"""
CHOSEN = """Forbid,Sentence,Require,Properties
,Ilka dozed.,"ARG1(<5:10>, <0:4>); named<0:4>"
named<0:4>,Ilka dozed.,named<0:4>
,Ilka dozed.,<0:2>
,Ilka dozed.,,TENSE=past<0:4>
"""


@pytest.fixture(scope="module")
def built(treebank, held_out, tiny_bert, tmp_path_factory):
    folder, progress = tmp_path_factory.mktemp("stages"), Notes()
    shutil.copytree(tiny_bert, pretrained.provided_folder(ENCODER))
    shutil.copytree(held_out, folder / "dev")
    (folder / "raw.txt").write_text(" ".join(text for text, _, _ in toy.analyses(40, seed=2)) + "\n\n" + "x " * 400)
    (folder / "chosen.csv").write_text(CHOSEN)
    (folder / "models.toml").write_text(CONFIG)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOY", str(treebank.parent))
        scores = hrgkit.train_stages(folder / "models.toml", folder, until="adapters", device="cpu")
        assert list(scores) == ["first", "adapters"]
        (folder / "large" / "notes.npz").write_text("mine")
        scores |= hrgkit.train_stages(folder / "models.toml", folder, device="cpu", progress=progress)
    return folder, scores, progress.notes


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HRG_CACHE", str(tmp_path / "cache"))


def test_finished_stages_are_not_run_again(built):
    folder, scores, notes = built
    assert notes[:3] == ["stage first is finished", "stage adapters is finished", "stage more"]
    assert min(each["eds"]["edm"] for each in scores.values()) > 90
    assert hrgkit.train_stages(folder / "models.toml", folder) == {}
    assert (folder / "large" / "notes.npz").read_text() == "mine"


def test_a_model_with_adapters_holds_neither_its_encoder_nor_the_grammar_that_it_shares(built):
    folder, *_ = built
    names = np.load(folder / "large" / "weights.npz").files
    assert any(name.endswith("query.up") for name in names)
    assert not any(name.endswith(("query.weight", "words.weight")) for name in names)
    assert not (folder / "large" / "dmrs" / "grammar.shrg.gz").exists()
    assert hrgkit.load_grammar(folder / "large") == hrgkit.load_grammar(folder / "small")


def test_a_teachers_sentences_are_used_and_give_no_rules(built):
    folder, _, notes = built
    [used] = (int(note.split()[0]) for note in notes if "sentences of the text's 2 lines" in note)
    assert 20 < used <= 40
    assert json.loads((folder / "student" / "manifest.json").read_text())["training"]["sentences"] == 150 + used + 1
    assert hrgkit.load_grammar(folder / "student") == hrgkit.load_grammar(folder / "small")


def test_a_chosen_reading_that_cannot_be_used_is_named(built):
    skipped = [note.partition("chosen.csv:")[2] for note in built[2] if note.startswith("skipped")]
    assert skipped[0].startswith("3: forbidding named<0:4>")
    assert skipped[1].startswith("4: in the constraint <0:2>, <0:2> cuts the word 'Ilka'")
    assert skipped[2] == "5: no predicate on <0:4> has TENSE"
    assert "1 of the 4 chosen readings are used" in built[2]


def test_a_model_that_shares_names_what_must_lie_beside_it(built, tmp_path):
    with pytest.raises(ModelError, match="copy the two together"):
        hrgkit.Parser.load(shutil.copytree(built[0] / "large", tmp_path / "large"))


def with_stages(built, folder, *stages):
    shutil.copytree(built[0], folder)
    tables = "".join(f'[[stages]]\nname = "later-{n}"\ntokens = 60\n{each}\n' for n, each in enumerate(stages))
    (folder / "models.toml").write_text(CONFIG.replace("$TOY/train", "dev") + tables)
    return folder / "models.toml"


def test_a_model_takes_up_the_new_words_of_a_grammar_that_it_shares(built, tmp_path):
    config = with_stages(
        built, folder := tmp_path / "m", 'output = "small"\ninit = "large"\nlayers = 1\nwords = "w.csv"'
    )
    (folder / "w.csv").write_text("ermine,_stoat_n_1\n")
    before = hrgkit.Parser.load(folder / "large").parse("Ilka nudged every heron.")
    hrgkit.train_stages(config, folder, device="cpu")
    large = hrgkit.Parser.load(folder / "large")
    assert large.parse(before.text).score == pytest.approx(before.score)
    assert "_stoat_n_1" in large.parse("The ermine dozed.", require=["_stoat_*<4:10>"]).format()
    assert not (folder / "large" / "dmrs" / "grammar.shrg.gz").exists()
    layers = {name.split(".layer.")[1][0] for name in np.load(folder / "small" / "weights.npz") if ".layer." in name}
    assert layers == {"0"}


def test_a_model_keeps_a_shared_grammar_whose_successor_has_other_labels(built, tmp_path):
    anew = f'output = "small"\nencoder = "{ENCODER}"\nlabels = "none"'
    config = with_stages(built, folder := tmp_path / "m", anew)
    old = hrgkit.load_grammar(folder / "large")
    hrgkit.train_stages(config, folder, device="cpu")
    assert hrgkit.load_grammar(folder / "large") == old != hrgkit.load_grammar(folder / "small")
    assert "_doze_v_1" in hrgkit.Parser.load(folder / "large").parse("Ilka dozed.").format()


def test_a_word_that_only_the_teacher_lacks_is_not_learned_as_unknown():
    from hrg.compiled.lexicon import Lexicon
    from hrgkit.training.distillation import _guesses_known_word
    from scorers.training.examples import Example, GoldPredicate

    tables = Model(Path(__file__).parents[2] / "grammars" / "english").tables
    lexicon, naming = Lexicon.of(tables), tables.grammar.settings.framework.naming
    examples = [
        Example(tuple(Tokenizer()(word)), [], [GoldPredicate(f"_{word}/nn_u_unknown", 0, 1, "")], [], 0, 0)
        for word in ("otter", "blicket")
    ]
    assert [_guesses_known_word(lexicon, naming, each) for each in examples] == [True, False]


def test_without_a_network_the_encoder_is_provided_and_checked(built, tiny_bert, empty_cache, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    place = pretrained.provided_folder(ENCODER)
    with pytest.raises(ModelError, match=f"model.safetensors elsewhere, and put it in the folder {place}"):
        hrgkit.Parser.load(built[0] / "large")
    place.mkdir(parents=True)
    (place / "model.safetensors").write_bytes(b"other weights")
    with pytest.raises(ModelError, match="SHA-256"):
        hrgkit.Parser.load(built[0] / "large")
    shutil.copy(f"{tiny_bert}/model.safetensors", place)
    graph = hrgkit.Parser.load(built[0] / "large").parse("Ilka dozed.").graph
    shutil.rmtree(place)
    assert hrgkit.Parser.load(built[0] / "large").parse("Ilka dozed.").graph == graph


def test_a_model_that_no_stage_made_is_not_replaced(built, tmp_path):
    shutil.copytree(built[0] / "student", tmp_path / "small")
    with pytest.raises(UsageError, match="holds a model that no stage here made"):
        hrgkit.train_stages(built[0] / "models.toml", tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tokens = 2000", "token = 2000", "stage taught: there is no option token; did you mean tokens"),
        ("tokens = 2000", 'tokens = "2M"', "tokens must be a whole number"),
        ("tokens = 2000", "tokens = ", "not TOML"),
        ('output = "student"', 'output = "../student"', "plain name"),
        ('name = "more"', 'name = "first"', "the same name"),
        ('dev = ["dev"]', "", "dev is missing"),
        ('text = "*.txt"\nreadings = "chosen.csv"', "", "stage taught: --teacher needs"),
    ],
)
def test_a_mistake_in_any_stage_is_named_before_training(tmp_path, old, new, message):
    (tmp_path / "models.toml").write_text(CONFIG.replace(old, new))
    with pytest.raises((FormatError, UsageError), match=message):
        hrgkit.train_stages(tmp_path / "models.toml", tmp_path)


def test_merged_adapters_compute_what_was_trained(built):
    from scorers.training.encoders import rebuild_encoder

    model = Model(built[0] / "large")
    spec, rows = model.manifest.encoder, model.pieces.encode([Tokenizer()("Ilka hoped to chase the damp otter.")])
    plain = {key: value for key, value in spec.items() if key != "adapters"}
    states = []
    for own, stored in ((spec, model.shipped_weights()), (plain, model.weights())):
        encoder = rebuild_encoder(own).eval()
        for name, parameter in encoder.named_parameters(prefix="spans.encoder"):
            if name in stored:
                parameter.data = torch.from_numpy(weights.fetch(stored, name))
        states.append(encoder(*map(torch.as_tensor, rows[:2])).detach())
    assert (states[0] - states[1]).norm() < 0.03 * states[0].norm()


def test_the_packed_encoder_agrees_with_torch(built):
    from scorers.training.encoders import rebuild_encoder
    from scorers.training.network import Spans

    model = Model(built[0] / "large", device="cpu")
    stored = model.weights()
    spans = Spans(rebuild_encoder({key: value for key, value in model.manifest.encoder.items() if key != "adapters"}))
    for name, parameter in spans.eval().named_parameters(prefix="spans"):
        parameter.data = torch.from_numpy(weights.fetch(stored, name))
    sentences = [Tokenizer()(text) for text, _, _ in toy.analyses(60, seed=3)]
    packed = model.networks.encode(model.pieces, sentences)
    for tokens, first, brackets in zip(sentences, packed.first, packed.brackets, strict=True):
        posts, wanted = (
            each[0].detach().numpy() for each in spans(*map(torch.as_tensor, model.pieces.encode([tokens])))
        )
        above = np.triu_indices(len(posts), 1)
        assert np.linalg.norm(packed.posts[first : first + len(posts)] - posts) < 0.03 * np.linalg.norm(posts)
        assert np.linalg.norm(brackets[above] - wanted[above]) < 0.03 * np.linalg.norm(wanted[above])
