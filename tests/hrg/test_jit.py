"""Kernels are compiled again exactly when something in them has changed, and survive Ctrl-C."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hrg.jit.fingerprints import fingerprint

ROOT = Path(__file__).parents[2]
HELPERS = '''
from typing import NamedTuple
import numpy as np
from hrg.jit import inner_kernel, dot_kernel
STEP, UNUSED, DOTTED = 1, 0, 100
TABLE = np.array([10, 20])
class Pair(NamedTuple):
    first: int
    second: int
class Made(NamedTuple):
    low: int
    high: int
@inner_kernel
def step(n, more=0):
    """Go on."""
    return n + STEP + TABLE[0] + more
'''
SCRIPT = """
import helpers
from helpers import Made, Pair, step
from hrg.jit import kernel
@kernel
def run(pair):
    return step(pair.first) + helpers.DOTTED + Made(1000, 2000).low
print(run(Pair(first=1, second=5)), len(run.stats.cache_hits))
"""


def python(folder, script):
    (folder / "script.py").write_text(script)
    variables = {"PYTHONPATH": str(ROOT), "NUMBA_CACHE_DIR": str(folder.parent / "cache")}
    done = subprocess.run(
        [sys.executable, "-B", "script.py"], capture_output=True, text=True, cwd=folder, env=os.environ | variables
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture
def checkout(tmp_path):
    """A folder in which `SCRIPT` has run once."""
    (folder := tmp_path / "checkout").mkdir()
    (folder / "helpers.py").write_text(HELPERS)
    assert python(folder, SCRIPT) == "1112 0"
    return folder


def test_only_a_change_that_matters_compiles_again(checkout):
    other = shutil.copytree(checkout, checkout.with_name("other"))
    (other / "helpers.py").write_text("# New.\n" + HELPERS.replace("1, 0,", "1, 7,").replace("Go on", "Add"))
    assert python(other, "\n\n" + SCRIPT) == "1112 1"
    (other / "helpers.py").write_text(HELPERS.replace("100", "200"))
    assert python(other, SCRIPT) == "1212 0"
    (other / "helpers.py").write_text(HELPERS.replace("first: int\n    second", "second: int\n    first"))
    assert python(other, SCRIPT) == "1112 0"
    assert python(checkout, SCRIPT) == "1112 1"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= 1, 0", "= 2, 0"),
        ("= 1, 0", "= 1.0, 0"),
        ("[10, 20]", "[11, 20]"),
        ("n + STEP", "n - STEP"),
        ("more=0", "more=1"),
        ("@inner_kernel", "@dot_kernel"),
        ("low: int\n    high", "high: int\n    low"),
    ],
)
def test_a_fingerprint_sees_what_a_kernel_names(old, new):
    def of(source):
        names = {"__name__": "helpers"}
        exec(source + "def run(): return step(Made(1, 2).low)", names)
        return fingerprint(names["run"])

    assert of(HELPERS) == of(HELPERS) != of(HELPERS.replace(old, new))


def test_a_damaged_kernel_is_compiled_and_cached_again(checkout):
    for pattern, content in ("*.nb?", b""), ("*.nbc", b"\0" * 99):
        for path in checkout.parent.rglob(pattern):
            path.write_bytes(content)
        assert [python(checkout, SCRIPT) for _ in range(2)] == ["1112 0", "1112 1"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs an interval timer")
def test_a_signal_during_a_kernel_is_raised_after_it(checkout):
    script = """
import signal
import numpy as np
from helpers import Pair
from hrg.jit import kernel
@kernel
def slow(count):
    values = np.empty(1)
    for number in range(count):
        values[0] = np.sin(values[0] + number)
    return Pair(values, Pair(values, 1)), values
signal.signal(signal.SIGALRM, signal.default_int_handler)
caught, first = 0, slow(1)
for _ in range(20):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.001)
        while True:
            slow(200_000)
    except KeyboardInterrupt:
        caught += 1
print(caught, first[0].second.second, type(slow(1)[0]).__name__)
"""
    assert [python(checkout, script) for _ in range(2)] == ["20 1 Pair"] * 2
