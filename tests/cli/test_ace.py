"""PyDelphin's own classes and commands, with `hrg-ace` or our classes in place of ACE."""

import subprocess
import sys
import tomllib

import pytest
from delphin import ace, commands, itsdb
from delphin.codecs import simplemrs

import hrgkit
from tests.conftest import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the launcher is a script")
QUOTED = 'Kim said "a\\b" [twice].'


@pytest.fixture(scope="module")
def executable(tmp_path_factory):
    """What installing makes of the entry point, but for this checkout."""
    module, function = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]["hrg-ace"].split(":")
    path = tmp_path_factory.mktemp("bin") / "hrg-ace"
    path.write_text(
        f"#!{sys.executable}\nimport sys\nsys.path[0] = {str(ROOT)!r}\nimport {module}\n{module}.{function}()"
    )
    path.chmod(0o755)
    return path


def run(executable, *arguments, stdin=""):
    return subprocess.run([executable, *arguments], input=stdin, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("tsdbinfo", [True, False])
def test_pydelphins_classes_get_what_ours_give(executable, tsdbinfo):
    options = {"executable": executable, "tsdbinfo": tsdbinfo}
    with ace.ACEParser("english", ["-n", "2"], **options) as theirs, hrgkit.Parser.load() as ours:
        for text in QUOTED, "word " * 300, "The cat slept.":
            got, expected = theirs.interact(text), ours.interact(text, 2)
            assert [(each.mrs(), each.derivation()) for each in got.results()] == [
                (each.mrs(), each.derivation()) for each in expected.results()
            ]
            assert not tsdbinfo or (got.get("error"), got.tokens()) == (expected.get("error"), expected.tokens())
        assert (len(got.results()), theirs.run_info["grammar"], len(theirs.run_infos)) == (2, "english", 1)
    with ace.ACEGenerator("english", **options) as generator:
        assert generator.interact("[ TOP: h0 RELS: < ]").results() == []
        for text in got.result(0)["mrs"], simplemrs.encode(got.result(0).mrs(), indent=True):
            assert generator.interact(text).result(0)["surface" if tsdbinfo else "SENT"] == "The cat slept."


def test_delphin_process_parses_and_generates(executable, tmp_path):
    hrgkit.save_treebank(hrgkit.Parser.load().parse_all([QUOTED, "The cat slept."]), tmp_path / "gold")
    options = {"executable": executable, "report_progress": False}
    manifest = run(executable, "--manifest").stdout.strip()
    commands.process(manifest, tmp_path / "parsed", source=tmp_path / "gold", **options)
    commands.process(manifest, tmp_path / "said", source=tmp_path / "parsed", generate=True, **options)
    gold, parsed, said = (itsdb.TestSuite(tmp_path / name) for name in ("gold", "parsed", "said"))
    columns = ("mrs", "derivation", "tree", "flags")
    assert [tuple(row) for row in parsed["result"].select(*columns)] == [
        tuple(row) for row in gold["result"].select(*columns)
    ]
    assert (parsed["run"][0]["platform"][:3], parsed["run"][0]["grammar"]) == ("hrg", "english")
    assert said["result"][-1]["surface"] == "The cat slept."


def test_its_output_can_be_piped_back_in(executable):
    parsed = run(executable, "-1Tf", stdin="The cat slept.\n\nShe saw him.").stdout
    assert parsed.startswith("SENT: The cat slept.\n[")
    assert run(executable, "-e", stdin=parsed).stdout == "The cat slept.\n\nShe saw him.\n\n"


@pytest.mark.parametrize(("arguments", "message"), [(["-y"], "YY input"), (["-g", "erg.dat"], "-g english")])
def test_what_it_cannot_do_is_named(executable, arguments, message):
    done = run(executable, *arguments)
    assert (done.returncode, done.stderr.count("\n"), message in done.stderr) == (2, 1, True)
