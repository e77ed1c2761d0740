import pytest

import hrgkit
from grammar_io.suites import read_cases
from hrg.errors import FormatError

GRAMMAR = """S(e) -> N(x)[NUM=?n] V(e)[NUM=?n] { ARG1(e, x) }
N(x)[NUM=pl] -> "geese" { goose(x) }
N(x)[NUM=sg] -> "Zoé" { named(x, "Zoé # 1") }
V(e)[NUM=pl] -> "sleep" { sleep(e) }
V(e)[NUM=sg] -> "sleeps" { sleep(e) }
"""


@pytest.fixture
def run(tmp_path):
    def run(text, encoding="utf-8", **options):
        (tmp_path / "g.shrg").write_text(GRAMMAR, "utf-8")
        (tmp_path / "suite").write_text(text, encoding)
        return hrgkit.run_suite(tmp_path / "g.shrg", tmp_path / "suite", encoding=encoding, **options)

    return run


@pytest.mark.parametrize("comment", ["  # should fail", " # should fail", "\t#should fail", "  #why", " #"])
def test_a_comment_may_follow_a_sentence(run, comment):
    assert [(each.sentence, each.outcome) for each in run(f"*geese sleep{comment}")] == [("geese sleep", "gained")]


def test_a_hashtag_and_an_escaped_sign_belong_to_the_sentence():
    assert [case.sentence for case in read_cases("We are #1\nIt cost \\# 5")] == ["We are #1", "It cost # 5"]


def test_a_starred_line_that_fails_on_an_unknown_word_gets_a_note(run):
    misspelled, ungrammatical = run("*gese sleep\n*geese sleeps")
    assert misspelled.holds and "only on the unknown word 'gese'" in misspelled.message
    assert ungrammatical.holds and not ungrammatical.message


@pytest.mark.parametrize("after", ["ask Ilka about this", "(e) { sleep(e) ARG1(e x) }", "(see above)", "{} {}"])
def test_updating_refuses_what_it_cannot_read(run, tmp_path, after):
    text = f"Zoé sleeps\ngeese sleep\t{after}\n"
    with pytest.raises(FormatError, match="suite:2: "):
        run(text, update=True)
    assert (tmp_path / "suite").read_text("utf-8") == text


def test_updating_keeps_comments_and_the_encoding(run, tmp_path):
    run("# Agreement\n  Zoé sleeps  # singular\n", "cp1252", update=True)
    updated = (tmp_path / "suite").read_text("cp1252")
    graph = '(a) { ARG1(a, b) named(b, "Zoé # 1") sleep(a) }'
    assert updated == f"# Agreement\n  Zoé sleeps\t{graph}\t1 reading  # singular\n"
    assert all(each.holds for each in run(updated, "cp1252", update=True))
    assert (tmp_path / "suite").read_text("cp1252") == updated
