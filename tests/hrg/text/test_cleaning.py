"""Odd text gives the very tokens of the plain sentence, with offsets into the line as given."""

import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grammar_io.languages import upgraded_tokenizer
from grammar_io.shrg import reader, writer
from hrg.errors import GrammarError
from hrg.text import words
from hrg.text.tokens import Tokenizer
from hrgkit import Parser, extract
from tests import toy

CLEANING = upgraded_tokenizer({"clean": ["tags", "entities", "markdown", "brackets", "english", "penn"]})
PLAIN = upgraded_tokenizer({})
EVERY_GRAMMAR = [
    ("The otter didn´t swim.", "The otter didn't swim."),
    ("Itʼs Tobo‘s.", "It's Tobo's."),
    (unicodedata.normalize("NFD", "The naïve café 한국 opened."), "The naïve café 한국 opened."),
    ("The com\u00admit\u200btee \u200emet\u2060.", "The committee met."),
]
PENN = [
    ("I do n't know .", "I don't know."),
    ("We ca n't , and wo n't !", "We can't, and won't!"),
    ("`` It 's gon na rain , '' Tobo said -LRB- twice -RRB- .", '"It\'s gonna rain," Tobo said (twice).'),
    ("The otters ' fish cost $ 5 , or 1\\/2 % ?", "The otters' fish cost $5, or 1/2%?"),
    ('Say " yes " or ` no \' .', "Say \"yes\" or 'no'."),
]
ASKED_FOR = [
    ("It&#8217;s a <b>good</b> sign.", "It’s a good sign."),
    ("Fish &amp; caf&eacute;s&nbsp;didn&amp;#x27;t&hellip;", "Fish & cafés didn't…"),
    ('<P class="a>b">One<br/>t<i>w</i>o<!-- x --></P><p>&lt;b&gt;', "One two <b>"),
    ("The <p> tag goes in a <div>, or in a <TD>.", "The p tag goes in a div, or in a td."),
    ("One <br> two <b> and </b> three <p> Four <i>five", "One two and three Four five"),
    ("<a href=/x>Go</a> <place>home</place> with <code/>.", "Go home with code."),
    ("A **very** _odd_ [otter](https://example.org/a_b).", "A very odd otter."),
    ("[T]he otter walk[ed].", "The otter walked."),
    ("O`Neil´s ﬁsh is ｗｅｔ.", "O'Neil's fish is wet."),
    ("Im sure you didnt, and THEY CANT. Its a pity.", "I'm sure you didn't, and THEY CAN'T. It's a pity."),
    ("Lets go, Ill be there.", "Let's go, I'll be there."),
    ("We daren't, and shant.", "We dare not, and shall not."),
    ('The plank is 6" wide, a 2.5″ nail 1" long.', "The plank is 6 inches wide, a 2.5 inch nail 1 inch long."),
    ("Tobo is 5'10\" and 2' wide.", "Tobo is 5 feet 10 inches and 2 feet wide."),
    ("Bake it for ~20 minutes (~$3).", "Bake it for about 20 minutes (about $3)."),
]


def seen(tokens):
    return [(words.plain(token.text), token.glued) for token in tokens]


@pytest.mark.parametrize(("odd", "plain"), [*EVERY_GRAMMAR, *PENN, *ASKED_FOR])
def test_odd_text_gives_the_tokens_of_the_plain_sentence(odd, plain):
    assert seen(CLEANING(odd)) == seen(PLAIN(plain))
    assert (seen(PLAIN(odd)) == seen(PLAIN(plain))) == ((odd, plain) in EVERY_GRAMMAR)


@pytest.mark.parametrize(("odd", "plain"), PENN)
def test_penn_tokens_are_read_in_tokenized_text_too(odd, plain):
    assert seen(CLEANING(odd, tokenized=True)) == seen(PLAIN(plain))


@pytest.mark.parametrize(
    "text",
    [
        "If x <y and z> 3, or a <b and c> 2, use List<String> at <tobo@example.org>.",
        "AT&T; sells a[i] for 2 * 3 * 4 to snake_case_name [sic] [4] in ~/bin.",
        "We saw \"Otter 2\" and the '90s, as is our wont, at 5 o'clock . . . in its den.",
        "The firm got its just reward, in its not too distant past. A session id like this one is wont to lapse.",
        "Write `<br>` after \\bf{t}_i^T x_{1}.",
        "The cant of the Ex-Im Bank's IM lets ill otters go :)",
        "👩\u200d🔬 می\u200cرود",
    ],
)
def test_plain_text_is_left_alone(text):
    assert CLEANING(text) == PLAIN(text)
    assert all(text[token.start : token.end] == token.text for token in CLEANING(text))


def test_offsets_point_into_the_line_as_given():
    line = "[T]he <b>cafe\u0301</b> do n't&#8230; ~2 com\u00admittees Im in"
    shown = "[T]he|cafe\u0301|do n't|&#8230;|~|2|com\u00admittees|I|m|in"
    assert [line[token.start : token.end] for token in CLEANING(line)] == shown.split("|")


_PIECES = ["<b>", "</b>", "&amp;", "&#39;", " ", "n't", "dont", "-LRB-", "``", '"', "[T]", "6", "~", "\u0301", "e", "*"]


@given(st.lists(st.sampled_from(_PIECES) | st.characters(), max_size=12).map("".join), st.booleans())
def test_tokens_lie_in_order_inside_the_line(text, tokenized):
    tokens = CLEANING(text, tokenized=tokenized)
    assert all(token.text and 0 <= token.start < token.end <= len(text) for token in tokens)
    assert all(one.start <= other.start and one.end <= other.end for one, other in pairwise(tokens))


def test_a_word_may_have_signs_that_do_not_compose():
    assert words.is_word("हिन्दी")
    assert words.shape("हिन्दी") == "x"
    assert not words.is_word("a1")


def test_an_unknown_cleaner_is_refused():
    with pytest.raises(GrammarError, match="expected some of tags"):
        Tokenizer(clean=("html",))


GRAMMAR = 'S(e) -> N(x) "opens" { _open_v(e) agent(e, x) }\nN(x) -> <word> { _{lemma}_u(x) }\n'


@pytest.mark.parametrize("word", ["naïve", "हिन्दी"])
def test_a_template_matches_a_word_with_combining_marks(word):
    parse = Parser.load(reader.loads(GRAMMAR)).parse(unicodedata.normalize("NFD", f"{word} opens"))
    assert f"_{word}_u" in {edge.label for edge, _ in parse.graph.predicates()}


def test_a_grammar_carries_its_own_tokens_and_rewrites():
    directives = '%format 3\n%token "[ld]\'"\n%rewrite "\\b(d)u\\b" "\\1e le"\n%nonbreaking "M\\."\n'
    grammar = reader.loads(directives + GRAMMAR)
    tokens = grammar.settings.tokenizer("l'eau du Tobo's")
    assert [token.text for token in tokens] == ["l'", "eau", "de", "le", "Tobo's"]
    assert reader.loads(writer.dumps(grammar)) == grammar


def test_a_replacement_that_names_no_group_is_refused():
    with pytest.raises(GrammarError, match="cannot replace"):
        Tokenizer(rewrite=[("a", r"\2")])


def test_an_older_grammar_keeps_the_tokens_that_its_format_implied():
    grammar = reader.loads(f"%format 2\n%clean tags english\n{GRAMMAR}")
    assert [token.text for token in grammar.settings.tokenizer("Tobo's didnt")] == ["Tobo", "'s", "didn't"]
    assert reader.loads(writer.dumps(grammar)) == grammar


def test_an_extracted_grammar_cleans_its_text(tmp_path):
    toy.write_profile(tmp_path / "toy", toy.analyses(5))
    tokenizer = extract(tmp_path / "toy").settings.tokenizer
    assert {"tags", "entities", "penn"} <= set(tokenizer.clean)
