from collections import Counter
from itertools import product

import attrs
import pytest

import hrgkit
from grammar_io.shrg import compiled, reader, writer
from grammar_io.treebanks.dictionary import read_dictionary
from grammar_io.treebanks.erg import CONVENTIONS
from grammar_io.word_lists import read_words
from hrg import spelling
from hrg.compiled.lexicon import Lexicon
from hrg.compiled.tables import compile_grammar
from hrg.errors import FormatError
from hrg.extraction.induction import Tally
from hrg.extraction.lexicon import Dictionary, ListedWord
from hrg.frameworks import DMRS
from hrg.frameworks.semi import Argument, SemI, Synopsis
from hrg.frameworks.validity import is_valid
from hrg.generation.realization import example
from hrg.grammar import Nonterminal, Recipe, Rule, Template, Word
from hrg.hypergraph import Edge
from hrg.text import words
from hrg.text.tokens import Tokenizer, join
from scorers.lexical_counts import LexicalCounts

SMI = """variables:
  u.
  e < u.
  x < u.
roles:
  ARG0 : u.
  ARG1 : u.
  ARG2 : u.
predicates:
  _vole_n_1 : ARG0 x.
  _sea+cow_n_1 : ARG0 x.
  _rumble_v_1 : ARG0 e, ARG1 x, [ ARG2 x ].
  _nudge_v_1 : ARG0 e, ARG1 x.
  _sleep_v_1 : ARG0 e, ARG1 x.
"""


def grammar_of(seen, predicates=None, listed=()):
    """`seen` has lines of a label, a word, a predicate and perhaps a count and a constant."""
    uses = Counter()
    for line in seen:
        label, text, predicate, count, constant = [*line.split(), None, None][:5]
        rule = Rule.of(label, [0], [Word(text)], [Edge(predicate, (0,), constant)])
        uses[rule, words.shape(text)] += int(count or 1)
    tally = Tally(uses, arguments={(line.split()[2], frozenset()) for line in seen})
    semi = None if predicates is None else SemI.of(dict.fromkeys(predicates, ()))
    return tally.grammar("eds", Recipe(), CONVENTIONS, Dictionary(semi, listed))


def offered(grammar, text, label):
    """Return the predicates and constants of the candidates for a whole text as one leaf."""
    tables, tokens = compile_grammar(grammar), Tokenizer()(text)
    lexicon = Lexicon(tables)
    entries = lexicon.leaves(tokens).get((0, len(tokens)), ())
    rules = [grammar.rules[number] for number in lexicon.rules(entries, tables.label_numbers[label, 1])]
    return sorted(edge.constant or edge.label for rule in rules for edge in rule.edges_for(join(tokens)))


@pytest.mark.parametrize(
    ("form", "lemma", "wanted"),
    [
        ("hurried", "hurry", ("word", "ied", "y")),
        ("dibaca", "baca", ("form", "di{1}", "{1}")),
        ("menulis", "tulis", ("form", "men{1}", "t{1}")),
        ("buku-buku", "buku", ("form", "{1}-{1}", "{1}")),
        ("sea cows", "sea+cow", ("form", "{1} {2}s", "{1}+{2}")),
        ("push-ups", "pushup", ("form", "{1}-{2}s", "{1}{2}")),
        ("re-elected", "elect", ("form", "re-{1}ed", "{1}")),
    ],
)
def test_a_change_of_spelling_works_both_ways(form, lemma, wanted):
    found = spelling.change(form, lemma)
    assert found == wanted
    assert found.matches(form)
    assert found.lemma(form) == lemma
    assert found.lemma(found.form(lemma)) == lemma


VERBS = ["v turned _turn_v_1 900", "v walked _walk_v_1", "adj walked _walk_v_1", "n turn _turn_n_of"]


def test_a_frequent_word_gets_every_listed_sense_once_in_every_frame():
    grammar = grammar_of(VERBS, ["_turn_v_on", "_rain_v_1", "_rain_n_of"])
    assert offered(grammar, "turned", "v") == offered(grammar, "turned", "adj") == ["_turn_v_1", "_turn_v_on"]
    assert offered(grammar, "Rained", "adj") == ["_rain_v_1"]
    assert offered(grammar, "walked", "n") == []


def test_a_word_that_the_semi_lacks_is_only_unknown():
    grammar = grammar_of([*VERBS, "v blorfed _blorfed/vbd_u_unknown"], [])
    assert set(offered(grammar, "glorped", "v")) == {"_glorped/vbd_u_unknown"}


def test_a_slash_in_a_listed_lemma_is_no_tag():
    grammar = grammar_of([*VERBS, "adj quick _quick_a_1"], ["_on/off_a_1", "_slow_a_1", "_on_p"])
    assert offered(grammar, "slow", "adj") == ["_slow_a_1"]
    assert offered(grammar, "whence", "adj") == offered(grammar, "on", "adj") == []


def test_an_unknown_word_gets_the_tags_that_fit_its_ending_in_every_frame_of_their_class():
    stems = ["blorf", "gark", "snurp", "twal", "vind"]
    seen = [f"transitive {stem}ing _{stem}ing/vbg_u_unknown" for stem in stems]
    seen += [f"v {stem}s _{stem}s/vbz_u_unknown" for stem in stems]
    seen += [f"n {stem} _{stem}/nn_u_unknown" for stem in stems]
    grammar = grammar_of(seen, [])
    assert set(offered(grammar, "glorps", "transitive")) == {"_glorps/vbz_u_unknown"}
    assert set(offered(grammar, "glorping", "v")) == {"_glorping/vbg_u_unknown"}
    assert set(offered(grammar, "glorping", "n")) == {"_glorping/nn_u_unknown"}
    assert offered(grammar, "glorp", "v") == []


def test_british_spellings_reach_american_lemmas_in_an_english_grammar_alone():
    seen = ["v hoped _hope_v_1", "v hoping _hope_v_1", "v baked _bake_v_1", "v baking _bake_v_1"]
    seen += ["n cats _cat_n_1", "n dogs _dog_n_1"]
    predicates = ["_organize_v_1", "_color_n_1"]
    english = grammar_of([*seen, *(f"w {word} {word}" for word in ("the", "and", "not", "about"))], predicates)
    assert offered(english, "organised", "v") == offered(english, "organising", "v") == ["_organize_v_1"]
    assert offered(english, "colours", "n") == ["_color_n_1"]
    assert offered(english, "contours", "n") == offered(grammar_of(seen, predicates), "colours", "n") == []


def test_a_prefix_takes_the_inflections_that_other_prefixes_show_and_irregular_forms_too():
    def prefixed(prefix, form, lemma):
        edges = [Edge(f"_{prefix}-_a_1", (1,)), Edge(f"_{lemma}_v_1", (0,)), Edge("ARG1", (1, 0))]
        return Rule.of("v", [0], [Word(prefix + form)], edges), "x"

    uses = [prefixed("re", stem + ending, stem) for stem in ("load", "pack") for ending in ("ed", "ing")]
    uses += [prefixed("under", stem, stem) for stem in ("bid", "cook")]
    forms = [(stem + ending, stem) for stem in ("walk", "talk") for ending in ("", "ed", "ing")]
    uses += [(Rule.of("v", [0], [Word(form)], [Edge(f"_{stem}_v_1", (0,))]), "x") for form, stem in forms]
    semi = SemI.of(dict.fromkeys(["_heat_v_1", "_pay_v_1", "_walk_v_1", "_re-_a_1", "_under-_a_1"], ()))
    dictionary = Dictionary(semi, [ListedWord("paid", "pay", "PAST")])
    grammar = Tally(Counter(uses)).grammar("eds", Recipe(), CONVENTIONS, dictionary)
    assert offered(grammar, "underheating", "v") == ["ARG1", "_heat_v_1", "_under-_a_1"]
    assert offered(grammar, "reheat", "v") == ["ARG1", "_heat_v_1", "_re-_a_1"]
    assert offered(grammar, "underpaid", "v") == ["ARG1", "_pay_v_1", "_under-_a_1"]
    assert offered(grammar, "underglorping", "v") == []


def test_the_lexicon_weighs_the_labels_of_a_rare_word_alone():
    tables = compile_grammar(grammar_of(VERBS, ["_rain_v_1", "_turn_v_on"]))
    counts = LexicalCounts(tables)
    labels, seen, listed = counts.labels("rained")
    assert {tables.labels[label].name for label in labels} == {"v", "adj"}
    assert listed.all() and not seen.any()
    assert not counts.labels("turned").listed.any()
    assert len(counts.labels("glorped").labels) == 0


def test_irregular_forms_take_the_frames_of_their_inflection():
    rows = [ListedWord("took", "take", "PAST"), ListedWord("went", "go", "PAST"), ListedWord("mice", "mouse", "PL")]
    seen = [*VERBS, "v went _go_v_1", "n geese _goose_n_1"]
    predicates = ["_take_v_1", "_take_v_off", "_take_n_1", "_mouse_n_1", "_mouse_v_1"]
    grammar = grammar_of(seen, predicates, [*rows, ListedWord("geese", "goose", "PL")])
    assert offered(grammar, "took", "v") == ["_take_v_1", "_take_v_off"]
    assert offered(grammar, "mice", "n") == ["_mouse_n_1"]
    assert offered(grammar, "took", "n") == offered(grammar, "mice", "v") == []


def test_a_constant_takes_the_frames_of_its_kind():
    grammar = grammar_of(
        ["a eight card 5 8", "b eight card 5 8", "a seven card 2 7", "b seven card 1 7", "a nine card 1 9"]
    )
    assert offered(grammar, "nine", "b") == ["9"]
    assert offered(grammar, "canine", "b") == []


def test_prefixes_and_doubling_are_learned_from_two_lemmas_and_not_from_one():
    seen = ["v dibaca _baca_v", "v dimakan _makan_v", "v terbuka _buka_v", "n buku-buku _buku_n", "n ibu-ibu _ibu_n"]
    grammar = grammar_of(seen)
    assert offered(grammar, "ditulis", "v") == ["_tulis_v"]
    assert offered(grammar, "anak-anak", "n") == ["_anak_n"]
    assert offered(grammar, "tertulis", "v") == offered(grammar, "anak-ibu", "n") == []
    assert 'v(a) -> <form "di{1}" "{1}"> { _{lemma}_v(a) }' in writer.dumps(grammar)


def test_unknown_words_are_told_by_their_scripts_where_lemmas_are_transliterated():
    grammar = grammar_of(["n カメラ _kamera_n", "n ノート _nooto_n", "v 歩く _aruku_v", "v 書く _kaku_v"])
    assert offered(grammar, "ピアノ", "n") == ["_ピアノ_n_unknown"]
    assert offered(grammar, "泣く", "v") == ["_泣く_v_unknown"]
    assert offered(grammar, "泣む", "v") == offered(grammar, "ピアノ", "v") == offered(grammar, "泣く", "n") == []
    assert '<"Han+Hiragana" "く" "く">' in writer.dumps(grammar)
    templates = [symbol for rule in grammar.rules for symbol in rule.symbols if isinstance(symbol, Template)]
    assert all(template.matches(example(template)) for template in templates)


def test_a_form_that_is_listed_for_very_many_stems_is_a_dummy(tmp_path):
    rows = [f"nevermatch\tstem{letters}" for letters in map("".join, product("abcdefgh", repeat=2))]
    (tmp_path / "words.tsv").write_text("\n".join([*rows, "lay\tlie", "lay\tlay"]))
    assert [word.form for word in read_dictionary(None, tmp_path / "words.tsv").words] == ["lay", "lay"]


def test_a_word_list_needs_no_semi():
    grammar = grammar_of(VERBS, listed=[ListedWord("ran away", "_flee_v_1"), ListedWord("slept", "sleep")])
    assert offered(grammar, "ran away", "v") == ["_flee_v_1"]
    assert "_sleep_v_1" in offered(grammar, "slept", "v")


@pytest.fixture(scope="module")
def with_semi(treebank, tmp_path_factory):
    folder = tmp_path_factory.mktemp("semi")
    (folder / "toy.smi").write_bytes(SMI.replace("\n", "\r\n").encode("utf-8-sig"))
    (folder / "irregs.tab").write_text('"\nslept V_PST sleep\n"\n')
    return hrgkit.extract([treebank], semi=folder / "toy.smi")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [("The vole rumbled.", {"_vole_n_1", "_rumble_v_1"}), ("The sea cow slept.", {"_sea+cow_n_1", "_sleep_v_1"})],
)
def test_unseen_words_of_a_semi_are_parsed(with_semi, text, wanted):
    assert {node.predicate for node in hrgkit.Parser.load(with_semi).parse(text).eds().nodes} == {"_the_q", *wanted}


def test_the_semi_also_allows_what_the_treebank_shows(with_semi):
    semi = with_semi.settings.semi
    assert semi.synopses("_rumble_v_1")[0].arguments[-1] == Argument("ARG2", "x", optional=True)
    assert semi.allows("_nudge_v_1", ["ARG1", "ARG2"])
    assert not semi.allows("_nudge_v_1", ["ARG1", "ARG2"], declared=True)
    assert not semi.allows("_sleep_v_1", ["ARG2"])
    assert not semi.allows("_sleep_v_off")
    assert semi.allows("_glorp/nn_u_unknown", ["ARG1"])


def test_role_sets_are_the_largest_that_are_allowed():
    synopses = [Synopsis(tuple(map(Argument, roles))) for roles in ("A", "AB", "AC")]
    semi = SemI.of({"p": synopses, "free": []})
    assert [semi.role_sets[semi.signature(name)] for name in ("p", "free")] == [(0b011, 0b101), (0b111,)]


def test_a_semi_is_stored_with_its_grammar(with_semi, tmp_path):
    text = writer.dumps(with_semi)
    assert text.startswith("%format 3")
    assert reader.loads(text) == with_semi
    compiled.save_tables(tmp_path / "t.npz", compile_grammar(with_semi), "source")
    assert compiled.load_tables(tmp_path / "t.npz", "source").grammar.settings == with_semi.settings
    assert Template("form", "slept") in {rule.symbols[0] for rule in with_semi.rules}


@pytest.mark.parametrize(
    ("name", "text"), [("w.tsv", "# Mine\r\nsea cows\tPL\tsea cow\t\r\n\r\n"), ("w.csv", '"sea cows",PL,sea cow')]
)
def test_word_lists_as_they_are_saved(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode("utf-8-sig"))
    assert read_words(tmp_path / name) == [ListedWord("sea cows", "sea cow", "PL")]


@pytest.mark.parametrize(
    "text",
    [
        "went;PAST;go\n",
        "went\tPAST\tgo\n",
        "sep=|\nwent|PAST|go\n",
        "Form,Inflection,Stem\nwent,PAST,go,,\n",
        "lemma;notes;word;inflection\ngo;suppletive;went;PAST\n",
    ],
)
def test_a_word_list_may_have_any_separator_and_a_header(tmp_path, text):
    (tmp_path / "words.csv").write_text(text)
    assert read_words(tmp_path / "words.csv") == [ListedWord("went", "go", "PAST")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("w.tsv", '"form"\t"stem"\n"flew"\t"fly"\n"gave up"\t"give"\n'),
        ("w.txt", '"form" "stem"\n"1" "flew" "fly"\n"7" "gave up" "give"\n'),
        ("w.txt", '"flew" "fly"\n"gave up" "give"\n'),
        ("w.txt", '"","form","stem"\n"1","flew","fly"\n"2","gave up","give"\n'),
        ("w.tsv", "Irregular verbs\nflew\tfly\ngave up\tgive\n"),
        ("w.tsv", "Verbs, irregular\n\nword\tlemma\nflew\tfly\ngave up\tgive\n"),
        ("w.csv", "Each word and its lemma\nform;stem\nflew;fly\ngave up;give\n"),
        ("w.csv", "My verbs,,\nflew,fly\ngave up,give\n"),
    ],
)
def test_a_word_list_may_have_quotes_row_names_and_a_title(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_words(tmp_path / name) == [ListedWord("flew", "fly"), ListedWord("gave up", "give")]


def test_the_lexical_rules_of_the_erg_name_inflections(tmp_path):
    (tmp_path / "irregs.tab").write_text("oxen N_PL-IRREG_OLR ox\ntaken V_PAS-P_ODLR take\ngoin V_PRP-NF_OLR go\n")
    assert [row.inflection for row in read_words(tmp_path / "irregs.tab")] == ["plural", "participle", "V_PRP-NF_OLR"]


def test_a_term_may_have_a_no_break_space(tmp_path):
    (tmp_path / "words.tsv").write_text("sea\u00a0cow\t_manatee_n_1\n", encoding="utf-8")
    assert read_words(tmp_path / "words.tsv") == [ListedWord("sea cow", "_manatee_n_1")]


def test_a_word_list_has_its_accents_composed(tmp_path):
    (tmp_path / "words.tsv").write_text("cafe\u0301s\tcafe\u0301\n", encoding="utf-8")
    assert read_words(tmp_path / "words.tsv") == [ListedWord("cafés", "café")]


@pytest.mark.parametrize("text", ["a,b\n,PAST,go\n", "form,inflection,stem\nwent,PAST,\n"])
def test_an_empty_cell_does_not_shift_the_columns(tmp_path, text):
    (tmp_path / "words.csv").write_text(text)
    with pytest.raises(FormatError, match=r"csv:2: expected a form"):
        read_words(tmp_path / "words.csv")


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("words", "a b\nc\n", "bad:2: expected a form"),
        ("semi", "a b\n", "not a SEM-I"),
        ("semi", "x:\n", "not a whole"),
    ],
)
def test_a_bad_file_is_named_before_the_treebank_is_read(tmp_path, option, text, message):
    (tmp_path / "bad").write_text(text)
    with pytest.raises(FormatError, match=message):
        hrgkit.extract([tmp_path / "missing"], **{option: tmp_path / "bad"})


def test_an_ending_of_verbs_makes_no_forms_of_nouns():
    filler = [f"n {stem} _{stem}_n_1" for stem in map("".join, product("bcdfghjklmpqr", repeat=3))]
    verbs = [f"v {stem}n _{stem}_v_1" for stem in ("show", "grow", "know", "blow")]
    rows = [ListedWord("shown", "show", "PSP")]
    grammar = grammar_of([*filler, *verbs, "n kronen _krone_n_1"], ["_hero_n_1", "_show_n_1", "_sow_v_1"], rows)
    assert offered(grammar, "sown", "v") == ["_sow_v_1"]
    assert offered(grammar, "hero", "n") == ["_hero_n_1"]
    assert offered(grammar, "heron", "n") == []


def test_stored_tables_know_each_lexical_rule_without_decoding_it(tmp_path):
    grammar = grammar_of([*VERBS, "a eight card 5 8"], ["_turn_v_on", "_rain_v_1"])
    fresh = compile_grammar(grammar)
    compiled.save_tables(tmp_path / "tables.npz", fresh, "source")
    stored = compiled.load_tables(tmp_path / "tables.npz", "source").stored_words
    assert [stored.get(n) for n in range(len(grammar.rules))] == list(map(fresh.rule_word, range(len(grammar.rules))))
    assert {"card(8)", "_{lemma}_v_on"} <= {stored.get(n).lexeme for n in range(len(grammar.rules))}


def test_a_known_stem_under_a_regular_prefix_is_no_unknown_noun():
    verbs = ["baca", "tulis", "beli", "jual", "masak"]
    nouns = [f"N {word}{n} _{word}{n}_n" for word in ("buku", "meja", "kursi", "pintu") for n in "abcdefgh"]
    grammar = grammar_of([*(f"P di{verb} _{verb}_v" for verb in verbs), "V bayar _bayar_v", *nouns])
    phrases = [Rule.of("ROOT", [0], [Nonterminal(name, (0,))], [], count) for name, count in (("N", 500), ("P", 5))]
    parser = hrgkit.Parser.load(attrs.evolve(grammar, rules=(*phrases, *grammar.rules)))
    labels = [parser.parse(text).graph.hypergraph.edges[0].label for text in ("dibayar", "dinding")]
    assert labels == ["_bayar_v", "_dinding_n"]


def test_a_semi_refuses_arguments_of_the_wrong_sort():
    def sorts(*arguments):
        semi = SemI.of({"_p_v_1": [Synopsis(arguments)]})
        cases = {"x": ("ARG1/NEQ", True), "e": ("ARG1/NEQ", False), "h": ("ARG1/H", False)}
        return "".join(sort for sort, (label, kind) in cases.items() if not semi.refuses(0, label, instance=kind))

    assert [sorts(Argument("ARG1", sort)) for sort in "xehipu"] == ["x", "e", "h", "xe", "xh", "xeh"]
    assert sorts(Argument("ARG1", "i", optional=True)) == "x"
    assert sorts(Argument("ARG2", "x")) == "xeh"


def test_an_argument_of_the_wrong_sort_is_neither_chosen_nor_valid():
    text = """%graph dmrs
%predicates "ARG0 e, [ARG1 x]" _go_v_1
%predicates "ARG0 e, ARG1 h" neg
S(e) -> N(n) V(e) { ARG1/NEQ(e, n) } @ 9
N(n) -> "not" { neg(n)[type=e] }
V(e) -> "go" { _go_v_1(e)[type=e] }
"""
    grammar = reader.loads(text)
    assert not is_valid(hrgkit.Parser.load(grammar).parse("not go").graph, DMRS, grammar.settings.semi)
    parse = hrgkit.Parser.load(graph="dmrs").parse("Would not recommend.")
    names = {edge.nodes[0]: edge.label for edge, _ in parse.graph.predicates()}
    assert "neg" not in [names[edge.nodes[1]] for edge in parse.graph.roles() if "recommend" in names[edge.nodes[0]]]
