import codecs
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hrgkit
from grammar_io.languages import upgraded_tokenizer
from grammar_io.shrg import cache, reader, writer
from hrg.errors import FormatError, HrgError
from hrg.grammar import Grammar, Recipe, Settings
from hrg.text.tokens import Tokenizer
from tests.strategies import odd_rules

FIXTURE = Path(__file__).parents[2] / "fixtures" / "version1.shrg"


@settings(max_examples=120)
@given(st.lists(odd_rules(), min_size=1, max_size=3), st.booleans(), st.sampled_from([None, "eds", "dmrs"]))
def test_writing_then_reading_gives_the_grammar_back(rules, full, kind):
    extras = (Recipe("fine", "lexicalized", "fuzzy", 3), Tokenizer((r'<\w+ "\\>',), ("/",), ("--",))) if full else ()
    grammar = Grammar(tuple(rules), Settings(rules[0].name, rules[0].rank if full else None, kind, full, *extras))
    found = reader.loads(writer.dumps(grammar))
    assert found == grammar
    assert [rule.weight for rule in found.rules] == [rule.weight for rule in rules]


def test_only_the_newest_format_is_written():
    assert writer.dumps(reader.loads('%format 1\nS -> "x"')).startswith(f"%format {writer.VERSION}\n")


def test_version_1_opens_whole():
    grammar = reader.load(FIXTURE)
    tokenizer = Tokenizer(("</?b>",), ("_",), ("--",)).joined(upgraded_tokenizer({}))
    assert grammar.settings == Settings("S", 1, "eds", True, Recipe("fine", seed=7), tokenizer)
    assert [rule.weight for rule in grammar.rules] == [1, 2.5, 3, 1, 1]
    assert hrgkit.Parser.load(FIXTURE).parse("<b>Tobo</b> hurried!").format("plain") == (
        '(a) { ARG1(a, b) named<3:7>(b, "Tobo")[NUM=sg] ~proper_q(c) BV(c, b) _hurry_v_1<12:19>(a)[TENSE=past] }'
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('S(a) -> "x"\nS(a -> "y"', r"g:2:5: expected '\)' or ','"),
        ("S(a) -> “x”", "straight double quotes"),
        ('S(a, a) -> "x"', "g:1:1: S lists an external node twice"),
        ('S(a) -> A(a) { p(a)\n\nA(a) -> "x" { q(a) }', "g:1:14: this '{' is never closed"),
        ('S(a) -> "x" { p(a)\n  q(a) @ 2\nD -> "y"', "g:1:13: this '{' is never closed"),
        ('S(a) -> "x" { p(a)', "g:1:13: this '{' is never closed"),
        ('S(a) -> "x" {\n  p(a)\n  q(a b) }', r"g:3:7: expected '\)' or ','"),
        ('S[NUM sg] -> "x"', r"g:1:3: expected '\]' or a pair"),
        ('S -> "x" | "y"', "alternatives stand in parentheses"),
        ('S -> "x" (A B)', "a group that holds a quoted word"),
        ('S(a) -> "x" { p(a, "b) }', "g:1:20: .* not closed on its line"),
        ('S -> "x" @ heavy', "g:1:12: expected one weight"),
        ('S -> "x" @ -1', "weight"),
        ('S -> "x" @ 1e308', r"g:1:1: .* limit of 1e\+300"),
        ('%start T\nS -> "x"', "no rule has this start symbol"),
        ('%graph ucca\nS -> "x"', "expected %graph eds or dmrs"),
        ('%format 99\nS -> "x"', "upgrade hrgkit"),
        ('%skip "("\nS -> "x"', "not a regular expression"),
        ('S -> "x"\nS ->', "g:2:1: expected a word or a nonterminal"),
        ("# nothing\n", "has no rules"),
        ("S -> (. :want .) | wants ; 1.0", "hrg convert"),
        (f'S({", ".join(f"n{n}" for n in range(101))}) -> "x"', "limit of 100"),
        ("S -> " + '"x" ' * 501, "limit of 500"),
    ],
    ids=range(23),
)
def test_mistakes_are_named(text, message):
    with pytest.raises(FormatError, match=message):
        reader.loads(text, "g")


@given(st.data())
def test_damage_gives_only_our_errors(data):
    text = FIXTURE.read_text(encoding="utf-8")
    at = data.draw(st.integers(0, len(text)))
    damaged = (
        text[:at] + data.draw(st.text('"`(){}<>%@\\\n=/1', max_size=2)) + text[at + data.draw(st.integers(0, 6)) :]
    )
    try:
        grammar = reader.loads(damaged)
    except HrgError as error:
        assert str(error).startswith("<text>")
    else:
        assert reader.loads(writer.dumps(grammar)) == grammar


def test_a_question_mark_that_has_a_rule_is_a_name_in_format_1_alone():
    text = 'S -> "a"?  "b"\n? -> "c"'
    assert [len(rule.symbols) for rule in reader.loads(text).rules] == [3, 1]
    assert [len(rule.symbols) for rule in reader.loads(f"%format 2\n{text}").rules] == [2, 1, 1]


def test_a_derivation_shows_the_values_of_its_variables(tmp_path):
    (tmp_path / "g").write_text('S -> N[NUM=?n] V[NUM=?n]\nN[NUM=pl] -> "geese"\nV[NUM=?m] -> "slept"')
    lines = hrgkit.Parser.load(tmp_path / "g").parse("geese slept").format("derivation").splitlines()
    assert [line.rpartition("/g:")[2] for line in lines] == ["1 ?n=pl", "2", "3 ?m=pl"]


def test_a_cached_grammar_is_compiled_again_when_its_table_changes(tmp_path):
    (tmp_path / "g").write_text('S -> "{word}" %from "t.csv"')
    for size in (2500, 2500, 2501):
        (tmp_path / "t.csv").write_text("\n".join(["word", *(f"w{n}" for n in range(size))]))
        assert len(cache.load_tables(tmp_path / "g").weights) == size


def test_half_a_surrogate_pair_is_no_escape():
    assert reader.loads(r'S -> "\ud800\u00e9"').rules[0].symbols[0].text == "\\ud800é"


def test_files_as_editors_save_them(tmp_path):
    text, path = FIXTURE.read_text(encoding="utf-8"), tmp_path / "g.shrg"
    path.write_bytes(codecs.BOM_UTF8 + text.strip().replace("\n", " \r\n\r\n").encode())
    assert reader.load(path) == reader.load(FIXTURE)
    path.write_text(text, encoding="utf-16")
    with pytest.raises(FormatError, match=r"g.shrg is not UTF-8.*--grammar-encoding"):
        reader.load(path)
    assert reader.load(path, "utf-16") == reader.load(FIXTURE)


def test_a_damaged_or_stale_cache_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("HRG_CACHE", str(tmp_path / "cache"))
    path, said = tmp_path / "g.shrg", []
    path.write_text(FIXTURE.read_text(encoding="utf-8") + "#" * 60_000, encoding="utf-8")

    def load():
        return cache.load_tables(path, say=said.append).grammar

    assert load() == load() == reader.load(path)
    assert len(said) == 1
    [stored] = (tmp_path / "cache").rglob("*.npz")
    stored.write_bytes(stored.read_bytes()[:-200])
    assert load() == reader.load(path)
    path.write_text(path.read_text(encoding="utf-8") + '\nS(a) -> "more"', encoding="utf-8")
    assert (len(load().rules), len(said)) == (6, 3)
