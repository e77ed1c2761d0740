"""Runs the examples of a page of the manual."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hrgkit


def examples(page):
    """The language, the file to save it as (or nothing) and the text of each runnable block."""
    block = r'^```(sh|python|shrg|penman)(?: title="(.+?)")?\n(.*?)^```'
    return re.findall(block, page.read_text(encoding="utf-8"), re.M | re.S)


def run_examples(page, treebank, held_out, folder, monkeypatch):
    """Run a page's blocks in order, in a folder that has the treebanks `train` and `dev`."""
    if not shutil.which("sh"):
        pytest.skip("needs a POSIX shell")
    if "training" in page.name:
        pytest.importorskip("torch")
    shutil.copytree(treebank, folder / "train")
    shutil.copytree(held_out, folder / "dev")
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    assert examples(page)
    for language, name, body in examples(page):
        if name:
            Path(name).write_text(body, encoding="utf-8")
        elif language == "python":
            exec(body, {})
        elif language == "sh":
            done = subprocess.run(["sh", "-ec", body], capture_output=True, encoding="utf-8", check=False)
            assert done.returncode == 0, done.stderr
        else:
            Path("g.shrg").write_text(body, encoding="utf-8")
            assert "_doze_v_1" in hrgkit.Parser.load("g.shrg").parse("Tobo hoped to doze").format()
