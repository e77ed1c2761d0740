import unicodedata
from itertools import pairwise

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from grammar_io.languages import language_with, treebank_tokenizer
from grammar_io.treebanks.erg import TREEBANK_TOKENIZER
from hrg.text.tokens import Tokenizer


@given(st.text(max_size=40))
def test_offsets_point_into_the_text_and_no_letter_is_lost(text):
    text = regex.sub(r"[\p{Cf}´ʼ‘′＇‛]", "", text)
    text = unicodedata.normalize("NFC", text)
    tokens = Tokenizer()(text)
    assert all(text[token.start : token.end] == token.text for token in tokens)
    assert all(one.end <= other.start for one, other in pairwise(tokens))
    assert [c for c in text if c.isalpha()] == [c for token in tokens for c in token.text if c.isalpha()]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Tobo's otter didn't doze.", "Tobo|'s|otter|didn't|doze|."),
        ("It cost $1,250.50 -- or 2 1/2%", "It|cost|$|1,250.50|--|or|2 1/2|%"),
        ("see https://example.org/a?b=c.", "see|https://example.org/a?b=c|."),
        (
            "It fell to -5°C (−1.5%), not 10-12km at 7:30pm.",
            "It|fell|to|-5|°|C|(|−1.5|%|)|,|not|10|-|12|km|at|7:30|pm|.",
        ),
        ("$5bn, €40, >=3, the 3rd of the 1990s", "$|5|bn|,|€|40|,|>=|3|,|the|3rd|of|the|1990s"),
        ("2012-03-04, 555-123-4567", "2012-03-04|,|555|-|123|-|4567"),
        ("@tobo_1 wrote to 3com@example.org", "@tobo_1|wrote|to|3com@example.org"),
        ("Yes 👍🏽 🇳🇴! © 1", "Yes|👍🏽 🇳🇴|!|©|1"),
        ("猫が寝る", "猫|が|寝|る"),
        ("a\u00a0b\tc", "a|b|c"),
        ("an \x1b[01;31m\x1b[Kott\x1b[mer", "an|otter"),
    ],
)
def test_tokens(text, wanted):
    assert [token.text for token in treebank_tokenizer()(text)] == wanted.split("|")


def test_english_is_cut_where_a_clitic_may_have_lost_its_apostrophe():
    tokenizer = treebank_tokenizer().joined(language_with(lambda _: True).tokenizer)
    tokens = tokenizer("im sure youre ill, and its a pity for its just reward")
    assert "|".join(token.text for token in tokens) == "i|m|sure|you|re|ill|,|and|it|s|a|pity|for|its|just|reward"


def test_markup_is_skipped_even_inside_a_word():
    assert TREEBANK_TOKENIZER("⌊>otter>⌋s doze")[0][:3] == ("otters", 2, 10)
    assert TREEBANK_TOKENIZER("a ⌊/⌊>otter>⌋/⌋.")[1][:3] == ("otter", 2, 15)
