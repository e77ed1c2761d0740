import pytest

from grammar_io.chosen_readings import ChosenReading, read_chosen_readings
from hrg.errors import FormatError


@pytest.mark.parametrize(
    "text",
    [
        "sentence\trequire\tforbid\nGo, now\tARG1(<0:2>, <0:7>); <0:2>\n",
        '\ufeffnote,Require,Sentence\r\nx,"ARG1(<0:2>, <0:7>);<0:2>;","Go, now"\r\n,,\r\n',
        'sentence;require\nGo, now;"ARG1(<0:2>, <0:7>); <0:2>"',
    ],
)
def test_a_table_reads_alike_however_it_is_saved(tmp_path, text):
    (tmp_path / "table").write_bytes(text.encode())
    assert read_chosen_readings(tmp_path / "table") == [
        ChosenReading(2, "Go, now", ["ARG1(<0:2>, <0:7>)", "<0:2>"], [])
    ]


def test_a_title_is_skipped_and_lines_keep_their_numbers(tmp_path):
    (tmp_path / "table").write_text("My corrections, one sentence a row\n\nsentence\tforbid\nGo\t<0:2>\n")
    assert read_chosen_readings(tmp_path / "table") == [ChosenReading(4, "Go", [], ["<0:2>"])]


def test_a_row_without_a_word_is_no_sentence(tmp_path):
    (tmp_path / "table").write_text("```tsv\nsentence\tforbid\n---\t---\nGo\t<0:2>\n```\n")
    assert read_chosen_readings(tmp_path / "table") == [ChosenReading(4, "Go", [], ["<0:2>"])]


def test_properties_have_spans(tmp_path):
    (tmp_path / "table").write_text("sentence,properties\nWe put it,TENSE=past<3:6>; NUM = pl <0:2>\n")
    [row] = read_chosen_readings(tmp_path / "table")
    assert row.properties == (("TENSE", "past", (3, 6)), ("NUM", "pl", (0, 2)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a header"),
        ("Go\t<0:2>\n", "needs a header"),
        ("sentence,require\n", "lists no sentences"),
        ("sentence,properties\nGo,TENSE=past\n", "table:2: 'TENSE=past' is no property on a span"),
        ("sentence,require\nGo,ARG1(<0:2>, <0:2>)\n", "table:2: more cells than the header"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, text, message):
    (tmp_path / "table").write_text(text)
    with pytest.raises(FormatError, match=message):
        read_chosen_readings(tmp_path / "table")
