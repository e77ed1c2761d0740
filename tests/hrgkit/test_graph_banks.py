"""From a graph bank to a grammar, and all that the grammar then does."""

import gzip
import json

import conllu
import penman
import pytest

import hrgkit
from grammar_io import graphs
from hrg.errors import UsageError
from hrgkit.evaluation.coverage import coverage
from hrgkit.evaluation.derivations import item_derivations
from tests import toy_bank
from tests.progress import Notes

PAIRS, HELD_OUT = toy_bank.pairs(150), toy_bank.pairs(30, seed=1)


@pytest.fixture(scope="module")
def grammar():
    return hrgkit.extract(iter(PAIRS))


def saved(grammar, folder):
    hrgkit.save_grammar(grammar, folder / "g.shrg")
    return folder / "g.shrg"


def test_a_gzipped_file_gives_the_grammar_of_its_pairs_and_a_bad_item_is_named(grammar, tmp_path):
    text, heard = toy_bank.as_text(PAIRS) + "# ::snt Oh .\n(a / oh :mod)\n\n(b / wordless)\n", Notes()
    (tmp_path / "bank.gz").write_bytes(gzip.compress(text.encode()))
    assert hrgkit.extract(tmp_path / "bank.gz", progress=heard) == grammar
    assert [note.split(":")[0] for note in heard.notes[-3:]] == [
        "skipped bank.gz item 151",
        "skipped bank.gz item 152",
        "150 items used, 2 skipped",
    ]


def test_penmans_objects_are_pairs_too():
    pairs = [(text.split(), penman.decode(graph)) for text, graph in PAIRS[:10]]
    assert hrgkit.extract(pairs) == hrgkit.extract(PAIRS[:10])


def test_held_out_sentences_get_their_graphs(grammar, tmp_path):
    [result] = hrgkit.evaluate(HELD_OUT, [hrgkit.ParserOptions(saved(grammar, tmp_path))])
    assert list(result.scores) == ["smatch", "exact"]
    assert result.scores["smatch"] > 97


def test_new_words_take_the_frames_of_seen_ones(grammar):
    found = penman.decode(hrgkit.Parser.load(grammar).parse("Zed jumped the gate .").format())
    assert {each.target for each in found.instances()} == {"jump-01", "person", "gate"}
    assert {(each.role, each.target) for each in found.attributes()} == {(":name", '"Zed"'), (":definite", "+")}


def concepts(pairs, text):
    found = penman.decode(hrgkit.Parser.load(hrgkit.extract(pairs)).parse(text).format())
    return {each.target for each in found.instances()}


def test_a_new_word_is_never_left_out_though_rare_words_of_the_bank_are():
    padded = [(f"{word} {text}", graph) for word, (text, graph) in zip(["well", "so", "oh"], PAIRS, strict=False)]
    assert "sadly" in concepts(PAIRS + padded, "sadly Ada saw a lamp .")


def test_what_numbers_add_is_not_offered_to_words():
    chapters = [(f"Chapter {number} .", f"(c / chapter :mod {number})") for number in range(7, 20)]
    rules = hrgkit.extract([*toy_bank.pairs(20), *chapters]).rules
    copying = [rule for rule in rules if not rule.text and any(edge.constant == "{text}" for edge in rule.edges)]
    shapes = {rule.symbols[0].shape for rule in copying if rule.edges[-1].label == "mod"}
    assert shapes == {"d"}


def test_a_function_word_is_not_taken_for_a_new_noun():
    pairs = [(f"indeed {text}", graph) for text, graph in PAIRS[:25]] + PAIRS[25:]
    assert "indeed" not in concepts(pairs, "Ada saw a indeed .")
    assert "indeed" in concepts(pairs[20:], "Ada saw a indeed .")


def test_an_ending_is_not_nearly_all_of_a_word():
    stems = ["importan", "silen", "absen", "distan"]
    pairs = [
        (f"Ada saw a {stem}ce .", f'(v / see-01 :ARG0 (p / person :name "Ada") :ARG1 (n / {stem}t))') for stem in stems
    ]
    pairs += [("Ada saw it .", '(v / see-01 :ARG0 (p / person :name "Ada") :ARG1 (n / it))')] * 9
    assert concepts(pairs, "Ada saw a patience .") == {"see-01", "person", "patient"}
    assert concepts(pairs, "Ada saw a ice .") == {"see-01", "person", "ice"}


@pytest.mark.parametrize("text", ["otter heron lamp", "never the the Ada .", "near saw kicked ; 12 raft"])
def test_any_words_give_one_graph(grammar, text):
    for parse in hrgkit.Parser.load(grammar).nbest(text, 3):
        assert penman.decode(parse.format()).instances()


def test_the_grammar_runs_backwards(grammar):
    [found] = hrgkit.Generator.load(grammar).generate('(v / see-01 :ARG0 (p / person :name "Bo") :ARG1 (r / raft))')
    assert found.text == "Bo saw a raft ."


def test_an_items_derivation_is_shown_and_the_grammar_has_its_rules(grammar):
    assert item_derivations(grammar, PAIRS, ["2"]).startswith(f"# the pairs item 2: {PAIRS[1][0]}\nROOT(a) -> ")
    assert coverage(grammar, PAIRS)["derived"] == len(PAIRS)
    with pytest.raises(UsageError, match="no item has the id t2; the first has 1"):
        item_derivations(grammar, PAIRS[:3], ["t2"])


def test_penman_is_quoted_as_the_bank_quotes_it(tmp_path):
    pairs = [
        (f"{name} {verb}s", f'(v / "{verb}" :tense now :ARG0 (n / "{name}"))')
        for name in toy_bank.NAMES
        for verb in ("hum", "nap")
    ]
    parse = hrgkit.Parser.load(saved(hrgkit.extract(pairs), tmp_path)).parse("Zed naps")
    assert " ".join(parse.format().split("\n", 1)[1].split()) == '(n / "nap" :ARG0 (z / "Zed") :tense now)'


def as_conllu(name, verb):
    rows = (
        f"1 {name} {name} PROPN _ _ 2 nsubj _ _\n2 {verb}s {verb} VERB _ _ 0 root _ _\n3 . . PUNCT _ _ 2 punct _ _\n\n"
    )
    return rows.replace(" ", "\t")


def test_a_bank_over_words_is_written_and_scored_as_one(tmp_path):
    bank = tmp_path / "bank.conllu"
    bank.write_text("".join(as_conllu(name, verb) for name in toy_bank.NAMES for verb in ("hum", "nap", "sing")))
    path = saved(hrgkit.extract(bank), tmp_path)
    parse = hrgkit.Parser.load(path).parse("Zed yawns.")
    [sentence] = conllu.parse(parse.format())
    assert [(word["lemma"], word["head"], word["deprel"]) for word in sentence] == [
        ("Zed", 2, "nsubj"),
        ("yawn", 0, "root"),
        (".", 2, "punct"),
    ]
    assert graphs.loads(parse.format("sdp"))[0].text == "Zed yawns ."
    [result] = hrgkit.evaluate(bank, [hrgkit.ParserOptions(path)])
    assert result.scores == {"labelled": 100, "unlabelled": 100, "exact": 100}
    (tmp_path / "parsed").write_text(as_conllu("Ada", "hum").replace("nsubj", "obj"))
    assert hrgkit.score([("Ada hums .", as_conllu("Ada", "hum"))], tmp_path / "parsed").scores["labelled"] == 66.67


def test_mrp_keeps_its_framework_and_its_unanchored_nodes(tmp_path):
    def record(word):
        nodes = [{"id": 0}, {"id": 1, "anchors": [{"from": 0, "to": len(word)}]}]
        edges = [{"source": 0, "target": 1, "label": "P"}]
        return {
            "id": word,
            "flavor": 1,
            "framework": "ucca",
            "input": word,
            "tops": [0],
            "nodes": nodes,
            "edges": edges,
        }

    (tmp_path / "bank.mrp").write_text("\n".join(json.dumps(record(word)) for word in ("hum", "nap")))
    found = json.loads(hrgkit.Parser.load(saved(hrgkit.extract(tmp_path), tmp_path)).parse("nap").format())
    assert all(found[key] == value for key, value in record("nap").items() if key != "id")


def test_a_profiles_derivations_can_be_ignored(treebank, held_out, tmp_path):
    path = saved(hrgkit.extract(treebank, recipe=hrgkit.Recipe(trees="learned")), tmp_path)
    assert hrgkit.evaluate(held_out, [hrgkit.ParserOptions(path)])[0].scores["edm"] > 85


def test_a_model_is_trained_on_pairs(tmp_path):
    pytest.importorskip("torch")
    options = hrgkit.TrainingOptions(encoder="bilstm", epochs=2, batch_tokens=100)
    assert hrgkit.train(PAIRS[:60], HELD_OUT[:10], tmp_path, options, device="cpu")["amr"]["smatch"] > 70
    assert penman.decode(hrgkit.Parser.load(tmp_path).parse("Bo never saw the raft .").format()).attributes()
    text, graph = PAIRS[0]
    assert text.split()[1] in hrgkit.Generator.load(tmp_path).generate(graph)[0].text
