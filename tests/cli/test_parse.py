import json
import os
import subprocess
import sys
from pathlib import Path

import platformdirs
import pytest

from grammar_io.lines import LONGEST_LINE, read_lines
from hrg.errors import FormatError
from tests import toy

ROOT = Path(__file__).parent.parent.parent
BOYS = ("--grammar", "boys.shrg")


def start(*arguments, **streams):
    command = [sys.executable, "-m", "cli", "parse", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, text=True, stderr=subprocess.PIPE, **streams)


def test_each_line_gives_one_record_in_order(hrg):
    lines = [
        "a\tSome boys want to go.",
        "",
        "b\t" + "boys " * 600,
        "no tab",
        "c\tSome zorbs",
        "d\tsome boys want to go",
    ]
    done = hrg("parse", *BOYS, "--ids", "--format", "eds-json", stdin="\n".join(lines))
    records = list(map(json.loads, done.stdout.splitlines()))
    assert [record and (record["id"], record["line"]) for record in records] == [("a", 1), None, None, None, ("d", 6)]
    assert done.returncode == 1
    for message in (":3: 600 tokens are past the limit", ":4: expected an id", ":5: unknown word 'zorbs'", "3 without"):
        assert message in done.stderr


def test_a_paragraph_is_split_with_offsets_into_the_line(hrg, extracted):
    text = "Ilka dozed. The otter wobbled."
    done = hrg("parse", "--grammar", extracted, "--split-sentences", "--format", "eds-json", "--text", text)
    second = json.loads(done.stdout.splitlines()[1])
    assert second["span"] == [12, 30]
    assert second["nodes"][second["top"]]["lnk"] == {"from": 22, "to": 29}


def test_output_is_the_same_for_any_number_of_jobs(hrg):
    text = "\n".join(item[0] for item in toy.analyses(70))
    one, two = (hrg("parse", "--format", "simplemrs", "--device", "cpu", "--jobs", n, stdin=text) for n in (1, 2))
    assert one.stdout == two.stdout
    assert one.stdout.count("RELS") == 70
    assert "on CPUExecutionProvider" in two.stderr


def test_a_piped_line_is_answered_at_once_and_a_closed_pipe_is_quiet():
    with start(*BOYS, "--format", "tree", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        print("Some boys want to go", file=process.stdin, flush=True)
        assert process.stdout.readline().startswith("(S (NP")
        process.stdout.close()
        print("Some boys want to go", file=process.stdin, flush=True)
        assert process.stderr.read() == ""


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_full_disk_is_a_clear_error():
    with Path("/dev/full").open("w") as full, start(*BOYS, "--text", "Some boys want to go", stdout=full) as process:
        assert process.stderr.read() == "hrg: No space left on device\n"
    assert process.returncode == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "missing.txt: No such file"),
        (["--model", "missing"], "no such folder"),
        ([*BOYS, "--scorer", "structured"], "needs trained networks"),
        ([*BOYS, "--format", "simplemrs"], "needs DMRS"),
    ],
)
def test_bad_usage_gets_one_line(hrg, arguments, message):
    done = hrg("parse", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_no_utf8_locale_is_needed(hrg, extracted):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Žofka" in hrg("parse", "--grammar", extracted, stdin="Žofka dozed.", env=env).stdout


def texts(path, data, *encoding):
    path.write_bytes(data)
    return [(line.number, line.text) for lines in read_lines(path, *encoding) for line in lines]


@pytest.mark.parametrize("data", [b"a b\n\nc\n", b"\xef\xbb\xbfa b\r\n \r\nc", b"a b\r\rc\r"])
def test_line_ends_and_a_byte_order_mark_change_nothing(tmp_path, data):
    assert texts(tmp_path / "in.txt", data) == [(1, "a b"), (3, "c")]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_other_encodings_are_named_or_given(tmp_path, encoding):
    data = ("café" if encoding == "latin-1" else "cafe").encode(encoding)
    with pytest.raises(FormatError, match=r"in\.txt is not UTF-8.*--encoding"):
        texts(tmp_path / "in.txt", data)
    assert texts(tmp_path / "in.txt", data, encoding) == [(1, data.decode(encoding))]


def test_an_endless_line_is_not_kept_whole(tmp_path):
    (_, long), after = texts(tmp_path / "in.txt", b"x" * 30 * LONGEST_LINE + b"\nnext")
    assert LONGEST_LINE < len(long) < 2 * LONGEST_LINE
    assert after == (2, "next")


def test_parsing_stores_no_telemetry(hrg, tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    kernels = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("numba")
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "NUMBA_CACHE_DIR": kernels}
    done = hrg("parse", "--text", "Otters doze.", env=home)
    assert "_otter_" in done.stdout
    assert list(tmp_path.iterdir()) == []
