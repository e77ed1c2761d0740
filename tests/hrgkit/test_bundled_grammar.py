"""Words of closed classes that the treebank lacks in some frame, and that the language's table gives the grammar."""

import pytest

import hrgkit


@pytest.fixture(scope="module")
def parser():
    return hrgkit.Parser.load()


@pytest.mark.parametrize(("word", "number"), [("twenty", "20"), ("fifty", "50"), ("ninety", "90")])
def test_tens_are_minutes_after_an_hour_and_not_after_hundred(parser, word, number):
    count, time = (parser.parse(text).eds().nodes for text in (f"Two hundred {word} geese left.", f"Go at six {word}."))
    assert ["minute_n" in {node.predicate for node in nodes} for nodes in (count, time)] == [False, True]
    assert [node.carg for node in count if node.carg] == ["2", "100", number]


def test_whomever_heads_a_free_relative(parser):
    parse = parser.parse("Hire whomever you trust.")
    assert {"person", "free_relative_ever_q"} <= {node.predicate for node in parse.eds().nodes}
    assert not parse.fallback
