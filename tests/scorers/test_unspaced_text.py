import pytest

import hrgkit
from hrg.text.tokens import Tokenizer, join, run_together

GRAMMAR = """%format 2
%extracted labels=coarse style=construction trees=gold seed=0
S(e) -> N(x) "が" V(e) { agent(e, x) } @ 5
S(e) -> V(e) @ 5
N(x) -> "猫" { cat(x) } @ 1
N(x) -> "犬" { dog(x) } @ 99
V(e) -> "寝る" { sleep(e) } @ 1
V(e) -> <"Han+Hiragana"> { unknown(e) } @ 0.5
V(e) -> <"Han+Hiragana+Han+Hiragana"> { unknown(e) } @ 0.5
"""


@pytest.mark.parametrize(
    ("text", "predicates"),
    [("猫が寝る", {"cat", "sleep"}), ("猫 が 寝る", {"cat", "sleep"}), ("猫が泳ぐ", {"cat", "unknown"})],
)
def test_an_unknown_word_does_not_swallow_known_ones(tmp_path, text, predicates):
    (tmp_path / "g.shrg").write_text(GRAMMAR, encoding="utf-8")
    graph = hrgkit.Parser.load(tmp_path / "g.shrg").parse(text).graph
    assert {edge.label for edge, _ in graph.predicates()} == predicates


@pytest.mark.parametrize(
    ("spaced", "written"), [("猫 が 10 分 寝 た 。", "猫が10分寝た。"), ("Otters swim .", "Otters swim ."), ("", "")]
)
def test_training_sees_text_as_people_write_it(spaced, written):
    assert join(run_together(Tokenizer()(spaced))) == written
