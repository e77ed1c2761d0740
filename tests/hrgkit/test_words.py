import pickle

import pytest

import hrgkit
from grammar_io.shrg import reader
from hrg.errors import FormatError, NoParseError, UsageError

WORDS = [
    ("warfarin", "_warfarin_n_1"),
    ("stop word", "_stop+word_n_1"),
    ("rule of inference", "_rule+of+inference_n_1"),
    ("heart attack", "_infarction_n_med"),
    ("titrate up", "_titrate_v_up"),
    ("check in", "_check_v_in"),
    ("ghost", "_ghost_v_ignore"),
    ("gluten free", "_gluten+free_a_1"),
    ("IT", "_information+technology_n_1"),
    ("janky", "_janky_a_1"),
    ("octopodes", "_octopus_n_1", "pl"),
    ("flied", "_fly_v_1", "past"),
]
WRITTEN = reader.loads("""%graph eds
S(e) -> N(x)[NUM=?n] V(e)[NUM=?n] { ARG1(e, x) }
N(x)[NUM=pl] -> "dogs" { _dog_n_1(x)[NUM=pl] }
N(x)[NUM=pl] -> "cats" { _cat_n_1(x)[NUM=pl] }
N(x)[NUM=sg] -> "dog" { _dog_n_1(x)[NUM=sg] }
V(e)[NUM=pl] -> "bark" { _bark_v_1(e) }
V(e)[NUM=sg] -> "barks" { _bark_v_1(e) }
""")


def predicates(parse):
    return {edge.label: dict(edge.properties) for edge, _ in parse.graph.predicates()}


@pytest.fixture(scope="module")
def parser():
    return hrgkit.Parser.load(words=WORDS)


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("Warfarin thins the blood.", "_warfarin_n_1", "named"),
        ("The filter removes stop words.", "_stop+word_n_1", "compound"),
        ("We have five rules of inference.", "_rule+of+inference_n_1", "_rule_n_of"),
        ("He survived two heart attacks.", "_infarction_n_med", "_attack_n_1"),
        ("We titrated the dose up.", "_titrate_v_up", "_up_p"),
        ("The nurse is titrating up the dose.", "_titrate_v_up", "_up_p"),
        ("Check the oil in the car.", "_in_p_state", "_check_v_in"),
        ("My date ghosted me.", "_ghost_v_ignore", "_ghost_n_1"),
        ("I saw a ghost.", "_ghost_n_1", "_ghost_v_ignore"),
        ("This menu is jankier.", "_janky_a_1", "named"),
        ("Two octopodes escaped.", "_octopus_n_1", "named"),
        ("The batter flied.", "_fly_v_1", "named"),
        ("It pays well.", "pron", "_information+technology_n_1"),
        ("Kim works in IT.", "_information+technology_n_1", "pron"),
        ("IT is a big department.", "_information+technology_n_1", "pronoun_q"),
        ("The fly buzzed.", "_fly_n_1", "_fly_v_1"),
    ],
)
def test_the_bundled_model_takes_listed_words_at_once(parser, text, wanted, unwanted):
    parse = parser.parse(text)
    assert wanted in predicates(parse)
    assert unwanted not in predicates(parse)
    assert parse.valid


def test_a_verb_without_its_particle_is_not_the_listed_one(parser):
    assert "_titrate_v_up" not in predicates(parser.parse("We titrated the dose."))


def test_a_parse_with_a_listed_word_can_be_sent_to_another_process(parser):
    parse = parser.parse("He survived a heart attack.")
    rules = pickle.loads(pickle.dumps(parse.derivation))
    assert rules == parse.derivation
    assert "_infarction_n_med" in predicates(pickle.loads(pickle.dumps(parse)))


def test_the_bundled_generator_says_listed_words(parser):
    generator = hrgkit.Generator.load(words=WORDS)
    for text in ("The filter removes stop words.", "We titrated it up.", "It is gluten free.", "My date ghosted me."):
        assert generator.generate(parser.parse(text))[0].text == text


def test_a_hand_written_grammar_lends_its_frames_and_features_in_both_directions():
    words = [("sea otter", "_otter_n_sea"), ("doze", "_doze_v_1")]
    parser = hrgkit.Parser.load(WRITTEN, words=words)
    parse = parser.parse("sea otters bark")
    assert predicates(parse)["_otter_n_sea"] == {"NUM": "pl"}
    assert "sea otters bark" in [each.text for each in hrgkit.Generator.load(WRITTEN, words=words).generate(parse, 5)]
    with pytest.raises(NoParseError):
        parser.parse("sea otters barks")


def test_an_extracted_grammar_takes_listed_words(extracted):
    parser = hrgkit.Parser.load(extracted, words=[("sea cow", "_manatee_n_1"), ("snooze", "_nap_v_1")])
    assert predicates(parser.parse("The sea cow snoozed.")).keys() >= {"_manatee_n_1", "_nap_v_1"}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("vole", "vole"), "no predicate with the stem 'vole'"),
        (("vole", "_vole_z_1"), "part of speech 'z'; the grammar has n, v"),
        (("sea cow", "_sea cow_n_1"), r"write \+ for a space"),
        (("voles", "_vole_n_1", "dual"), "no inflection 'dual', only -s, stem"),
        (("voles", "_voles/nns_u_unknown"), "unknown word"),
        ((" ", "_vole_n_1"), "cannot be a word"),
    ],
)
def test_a_row_that_cannot_be_used_is_named(row, cause):
    with pytest.warns(UserWarning, match=f"skipped row 2: .*{cause}"):
        parser = hrgkit.Parser.load(WRITTEN, words=[("hen", "_hen_n_1"), row])
    assert "_hen_n_1" in predicates(parser.parse("hens bark"))
    with pytest.raises(FormatError, match=f"no row .*{cause}"):
        hrgkit.Parser.load(WRITTEN, words=[row])


def test_a_row_that_says_nothing_new_changes_nothing():
    assert "_dog_n_1" in predicates(hrgkit.Parser.load(WRITTEN, words=[("dog", "dog")]).parse("dogs bark"))


def test_a_grammar_with_no_frame_to_lend_says_so():
    with pytest.raises(FormatError, match="no word like _doze_v_1"):
        hrgkit.Parser.load(reader.loads('S(e) -> "ran" { _run_v_1(e) }'), words=[("doze", "_doze_v_1")])


def test_rows_are_pairs():
    with pytest.raises(UsageError, match="row 1"):
        hrgkit.Parser.load(WRITTEN, words=["hen"])


def test_the_commands_name_a_bad_row_once_and_go_on(hrg, tmp_path):
    hrgkit.save_grammar(WRITTEN, tmp_path / "g.shrg")
    (tmp_path / "terms.txt").write_text("form,predicate\nhen,_hen_n_1\nfox,\n")
    shared = ("--grammar", "g.shrg", "--words", "terms.txt")
    parsed = hrg("parse", *shared, "--format", "plain", stdin="hens bark\n", cwd=tmp_path)
    assert parsed.stderr.count("skipped terms.txt:3: expected a form") == 1
    assert hrg("generate", *shared, stdin=parsed.stdout, cwd=tmp_path).stdout == "hens bark\n"
