import pytest

from grammar_io.shrg import reader, writer
from hrg.errors import FormatError
from hrg.extraction.inflections import learn_morphology, morphology_of
from hrg.frameworks import EDS
from hrg.grammar import Grammar, Rule, Settings, Word
from hrg.hypergraph import Edge
from hrg.spelling import ListedWord

PAST, PRESENT, PERFECT = (("TENSE", "past"),), (("TENSE", "pres"),), (("TENSE", "perfect"),)
SINGULAR, PLURAL = (("NUM", "sg"),), (("NUM", "pl"),)


def seen(pairs, rest, properties=(), times=3):
    for pair in pairs.split():
        form, _, lemma = pair.partition(":")
        yield Rule.of("X", [0], [Word(form)], [Edge(f"_{lemma or form}{rest}", (0,), None, properties)], times)


RULES = [
    *seen("walk talk stop hope carry go take", "_v_1", PRESENT),
    *seen("walked:walk talked:talk jumped:jump asked:ask hoped:hope baked:bake raced:race", "_v_1", PAST),
    *seen("carried:carry hurried:hurry stopped:stop hummed:hum went:go took:take", "_v_1", PAST),
    *seen("taken:take gone:go walked:walk talked:talk", "_v_1", PERFECT),
    *seen("lay:lie", "_v_2", PAST, 9),
    *seen("lied:lie", "_v_1", PAST),
    *seen("dog cat fox mouse", "_n_1", SINGULAR),
    *seen("dogs:dog cats:cat hens:hen foxes:fox boxes:box mice:mouse people", "_n_1", PLURAL),
    *seen("zorbs glips", "/nns_u_unknown", PLURAL),
]
LISTED = [
    ListedWord(*row.split())
    for row in (
        "went go past", "took take past", "sang sing past", "stopped stop past", "lay lie past", "lied lie past",
        "gone go participle", "taken take participle", "sung sing participle", "stopped stop participle",
    )
]  # fmt: skip
MORPHOLOGY = learn_morphology([(rule, rule.weight) for rule in RULES], LISTED, EDS)


def named(label):
    return EDS.naming.split(label)


@pytest.mark.parametrize(
    ("predicate", "properties", "wanted"),
    [
        ("_bark_v_1", PAST, ["barked"]),
        ("_titrate_v_1", PAST, ["titrated"]),
        ("_worry_v_1", PAST, ["worried"]),
        ("_dim_v_1", PAST, ["dimmed"]),
        ("_seem_v_1", PAST, ["seemed"]),
        ("_sing_v_1", PAST, ["sang"]),
        ("_sing_v_1", PERFECT, ["sung"]),
        ("_lie_v_1", PAST, ["lied"]),
        ("_lie_v_2", PAST, ["lay", "lied"]),
        ("_lynx_n_1", PLURAL, ["lynxes"]),
        ("_field+mouse_n_1", PLURAL, ["field mice"]),
        ("_people_n_1", PLURAL, ["people"]),
        ("_blicks/nns_u_unknown", SINGULAR, ["blick"]),
        ("_under_p", PAST, ["under"]),
    ],
)
def test_a_stem_and_its_properties_give_a_form(predicate, properties, wanted):
    assert MORPHOLOGY.inflect(named(predicate), properties) == wanted


def test_a_usual_form_ousts_one_that_only_the_treebank_has():
    rules = [*RULES, *seen("screened:scroll", "_v_1", PAST, 9)]
    morphology = learn_morphology([(rule, rule.weight) for rule in rules], LISTED, EDS, {"scrolled"})
    assert morphology.inflect(named("_scroll_v_1"), PAST) == ["scrolled"]


@pytest.mark.parametrize(("usual", "wanted"), [((), ["blest"]), ({"blessed"}, ["blessed", "blest"])])
def test_a_usual_form_goes_first(usual, wanted):
    listed = [*LISTED, ListedWord("blest", "bless", "past")]
    morphology = learn_morphology([(rule, rule.weight) for rule in RULES], listed, EDS, usual)
    assert morphology.forms(named("_bless_v_1"))[morphology.paradigm("v")[1]] == wanted


def test_a_form_gives_its_stems_and_inflections():
    def analyses(form):
        return {(stem, each.name) for stem, each in MORPHOLOGY.analyses(form) if stem != form}

    assert analyses("sang") == {("sing", "past")}
    assert ("dim", "past") in analyses("dimmed")
    assert ("sing", "past") not in analyses("singed")
    assert [each.name for each in MORPHOLOGY.inflections_of("barked", named("_bark_v_1"))] == ["past", "participle"]


def test_an_unknown_word_has_a_lemma():
    labels = ["_blixes/nns_u_unknown", "_blix/jj_u_unknown", "_ad+hoc_a_1"]
    assert [MORPHOLOGY.lemma(named(label)) for label in labels] == ["blix", "blix", "ad hoc"]


def test_a_prefix_is_spelled_by_the_beginning_of_its_stem():
    forms = "membaca:baca membeli:beli membuat:buat menulis:tulis menari:tari dibaca:baca ditulis:tulis"
    morphology = morphology_of(Grammar(list(seen(forms, "_v")), Settings("X")))
    assert sorted(morphology.forms(named("_tolong_v")).values()) == [["ditolong"], ["menolong"], ["tolong"]]
    assert "bayar" in [stem for stem, _ in morphology.analyses("dibayar")]


def test_a_small_treebank_adds_no_inflections_to_a_known_part_of_speech():
    rules = [*seen("barked:bark jumped:jump", "_v_1", PAST), *seen("oddly:odd shyly:shy", "_a_1")]
    extended = MORPHOLOGY.extended(morphology_of(Grammar(rules, Settings("X"))))
    assert extended.paradigm("v") == MORPHOLOGY.paradigm("v")
    assert [each.name for each in extended.paradigm("a")] == ["stem", "-ly"]


def test_a_grammar_file_keeps_its_morphology():
    grammar = Grammar(RULES, Settings("X", morphology=MORPHOLOGY))
    assert reader.loads(writer.dumps(grammar)).settings.morphology == MORPHOLOGY


@pytest.mark.parametrize("line", ['v past forms "a" "b"', 'v past irregular "go"', 'v past tags "vbd" "often"', "v"])
def test_a_bad_line_of_a_morphology_is_named(line):
    with pytest.raises(FormatError, match=r"(?s)1.*expected %inflection"):
        reader.loads(f'%inflection {line}\nS -> "go"\n')
