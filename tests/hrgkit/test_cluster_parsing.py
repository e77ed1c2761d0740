"""The jobs themselves on a Dask cluster, started as the manual says."""

import json
import subprocess
import sys
import time

import pytest

import hrgkit
from tests import toy

pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    common = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "at.json",
    ]
    commands = [["scheduler", "--port", "0", *common], ["worker", "--nthreads", "1", "--no-nanny", *common]]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *c], cwd=folder, stderr=subprocess.DEVNULL) for c in commands
    ]
    try:
        while not ((folder / "at.json").exists() and (folder / "at.json").read_text().strip().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.1)
        yield json.loads((folder / "at.json").read_text())["address"]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_extract_eval_and_parse_give_what_they_give_here(hrg, address, treebank, held_out, extracted):
    workers, parsers = hrgkit.Workers(scheduler=address), [hrgkit.ParserOptions(extracted)]
    assert hrgkit.extract([treebank], workers=workers) == hrgkit.load_grammar(extracted)
    assert hrgkit.evaluate([held_out], parsers, workers=workers) == hrgkit.evaluate([held_out], parsers)
    texts = [item[0] for item in toy.analyses(70)]
    done = hrg(
        "parse",
        "--grammar",
        extracted.name,
        "--scheduler",
        address,
        "--format",
        "plain",
        stdin="\n".join(texts),
        cwd=extracted.parent,
    )
    assert done.stdout.splitlines() == [
        parse.format("plain") for parse in hrgkit.Parser.load(extracted).parse_all(texts)
    ]
