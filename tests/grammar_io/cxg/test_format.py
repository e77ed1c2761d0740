from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxg.corpus import normalise
from cxg.grammar import Construction, Grammar, Kind, Slot
from grammar_io.cxg.reader import MAX_CHARACTERS, load, loads, parse_query
from grammar_io.cxg.writer import dump, dumps
from hrg.errors import FormatError, LimitError
from tests.cxg.helpers import construction, constructions

FIXTURE = Path(__file__).parents[2] / "fixtures" / "version1.cxg"
TEXT = FIXTURE.read_text(encoding="utf-8")
GRAMMAR = Grammar(
    (construction("a lot", "NOUN"), construction("of course")),
    (construction("DET NOUN", "NOUN"), construction("ADV ADJ")),
    constructions("PRON (transfer) PRON NOUN", "PRON gave PRON NOUN", "VERB a+lot", 'say "hi" (2)'),
    {"gave": "transfer", "sent": "transfer", "lent": "transfer", "twice": "2", "à": "2"},
    40,
)


def test_version_1_opens_whole():
    assert load(FIXTURE) == GRAMMAR


def test_a_file_is_written_in_the_first_version_that_holds_it():
    assert dumps(GRAMMAR).startswith("%cxg 2\n")
    for text in "[<give> — X]", "[X — _]", '["that"&SCONJ|PRON? — X]', "[X{2} — _{0,3}]":
        written = dumps(loads(text))
        assert written.startswith("%cxg 2\n")
        assert written.endswith(f"\n{text}\n")


@pytest.mark.parametrize(
    "text", ["<GIVE> PRON DET? NOUN", "[<give>-PRON-DET{0,1}-NOUN{1}]", " [<give> PRON DET? NOUN] "]
)
def test_a_query_may_leave_out_its_brackets_and_dashes(text):
    assert str(parse_query(text)) == "[<give> — PRON — DET? — NOUN]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "is empty"),
        ("[DET NOUN", r"expected .*\]"),
        ("(food) X", "only a grammar"),
        ('"a lot"', "give each a slot"),
    ],
)
def test_a_malformed_query_is_explained(text, message):
    with pytest.raises(FormatError, match=message):
        parse_query(text)


def test_arrows_count_in_a_grammars_equality():
    assert loads(TEXT.replace("-> NOUN", "-> VERB")) != GRAMMAR


@pytest.mark.parametrize("name", ["g.cxg", "g.cxg.gz"])
def test_a_written_grammar_is_read_back(tmp_path, name):
    dump(GRAMMAR, tmp_path / name)
    assert load(tmp_path / name) == GRAMMAR


@given(
    st.text(min_size=1) | st.sampled_from(["\\", '"', "#", "]", "—", "İ", "a\u2028b", "%full", "<", ">", "_", "\ufeff"])
)
def test_any_word_survives_writing(form):
    word = normalise(form)
    grammar = Grammar(full=(Construction((Slot(Kind.WORD, word), Slot(Kind.LEMMA, word))),), domains={word: "1"})
    assert loads(dumps(grammar)) == grammar


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("%cxg", "\ufeff%cxg"),
        ("%cxg 2", ""),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \t\n\n"),
        (" — ", "-"),
        ("—", "---"),
        ("—", "–"),
        (" — ", "\u00a0—\u00a0"),
        ("->", "→"),
        ('"gave"', "“GAVE”"),
        ('"gave"', "„gave“"),
        ('"gave"', "‘gave’"),
        ('"gave"', "'gave'"),
        ("(2)]", "2]"),
        ("à", "a\u0300"),
    ],
)
def test_a_file_as_people_type_and_save_it(tmp_path, old, new):
    (tmp_path / "g.cxg").write_bytes(TEXT.replace(old, new).encode())
    assert load(tmp_path / "g.cxg") == GRAMMAR


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be"])
def test_another_encoding_is_named(tmp_path, encoding):
    (tmp_path / "g.cxg").write_bytes(TEXT.replace("à", "a").encode(encoding))
    with pytest.raises(FormatError, match=r"g\.cxg is not UTF-8 text: save it as UTF-8$"):
        load(tmp_path / "g.cxg")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("%cxg 3\nnew { syntax }", "version 3 .* reads 1 and 2"),
        ("# nothing", "no constructions"),
        ("\n[DET NOUN]", r"g:2: expected a dash or \]\n\[DET NOUN\]\n     \^"),
        ("[DET -", "g:1: expected a tag"),
        ("[the - NOUN]", "g:1: the is not a Universal POS tag.*needs quotes"),
        ("[DET - NOUN]\n[DET - NOUN]", "g:2: .*already on line 1"),
        ("[DET - NOUN] -> NOUN", "only constructions under %lexical or %syntactic"),
        ("%syntactic [DET - NOUN] -> NP", "NP is not a Universal POS tag"),
        ("%syntactic [NOUN] -> NOUN", "2 to 5 slots, not 1"),
        ("[" + "X-" * 12 + "X]", "1 to 12 slots, not 13"),
        ('%syntactic ["the" - NOUN]', "only tag slots"),
        ("[(food) - NOUN]", r"the domain \(food\) has no words"),
        ('[X]\n(a) = "x"\n(b) = "y"\n "X"', r'g:4: "x" is already in the domain \(a\)'),
        ('[X] (a) = "x y"', "single words"),
        ('["a lot" - ADJ]', "not a word that %lexical fuses"),
        ('%lexical ["a" - "lot"] -> NOUN %full [VERB - "a" - "lot"]', 'write "a lot"'),
        (r'["\q"]', "bad escape"),
        (r'["\ud800"]', "bad escape"),
        ('[" "]', "cannot be empty"),
        ("[ADV? - _{0,2}]", "could match no words"),
        ("[_{3,1} - X]", "no less than the first"),
        ("[X - _{1,60}]", "limit of 60"),
        ("[NOUN&VERB]", r"write \| for either"),
        ("[DET - ADJ* - NOUN]", r"repeated slot ADJ\{1,3\}"),
        ("[<give up>]", "more than one word"),
        ("%syntactic [DET? - NOUN] -> NOUN", "with an arrow has no"),
        ("%lexical [<a> - <b>]", "only word slots"),
    ],
)
def test_a_mistake_is_explained(text, message):
    with pytest.raises(FormatError, match=message):
        loads(text, "g")


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(LimitError, match="past the limit"):
        loads(" " * (MAX_CHARACTERS + 1))
