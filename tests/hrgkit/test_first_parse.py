"""With no kernel in the cache, a small grammar parses without compiling, and a model's kernels can be shared out."""

import json
import os
import subprocess
import sys
from pkgutil import resolve_name

import numpy as np
import pytest

import hrgkit
from hrg.jit import dispatch, interpreting, kernel
from hrgkit.runtime import precompiling
from tests.conftest import ROOT

SUITES = """
import hrgkit
from grammar_io.suites import read_cases
from hrgkit.options import EXAMPLES
results = []
for name in "boys", "agreement", "fragment", "english-amr":
    parser = hrgkit.Parser.load(f"{name}.shrg")
    for case in read_cases((EXAMPLES / f"{name}.suite").read_text()):
        if case.grammatical:
            parses = [parser.parse(case.sentence), *parser.kbest(case.sentence, 5), *parser.nbest(case.sentence, 3)]
            results.append([(each.derivation, each.graph, float(each.score)) for each in parses])
"""


def test_plain_python_finds_what_the_compiled_kernels_do(tmp_path):
    script = f"from hrg.jit import dispatch\ndispatch.interpreter.seconds = 600\n{SUITES}\nprint(ascii(results))"
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, "-c", script], env=variables, capture_output=True, text=True, check=True)
    assert list(tmp_path.rglob("*.nbc")) == []
    dispatch.stop_interpreting()
    exec(SUITES, compiled := {})
    assert done.stdout.strip() == ascii(compiled["results"])


@kernel
def _one():
    return 1


@kernel
def _count(totals, times):
    for _ in range(times):
        totals[0] += _one()


@pytest.mark.parametrize(("seconds", "times"), [(60, 3), (0.01, 10**8)])
def test_an_interpreted_kernel_changes_its_arguments_once_even_if_its_time_runs_out(seconds, times):
    interpreter, totals = interpreting.Interpreter(), np.zeros(1, np.int32)
    interpreter.seconds = seconds
    interpreter.run(_count, totals, times)
    assert (totals[0], interpreter.seconds > 0) == (times, times == 3)


def test_the_list_has_the_kernels_that_a_parse_calls():
    """If this fails, run `python -m benchmarks.first_parse --record`."""
    hrgkit.Parser.load(device="cpu").parse("Some boys want to go.")
    for entry in json.loads(precompiling.LIST.read_text()):
        before = list(resolve_name(entry["kernel"]).signatures)
        assert entry["arguments"] in [list(map(precompiling.described, each)) for each in before]
        precompiling.compile_entry(entry)
        assert resolve_name(entry["kernel"]).signatures == before


def test_helpers_share_the_later_kernels_evenly():
    assert precompiling.shares([2, 2, 4, 1, 5, 3, 1], 2) == [[4], [5, 3, 6]]
    assert precompiling.shares([2, 2], 0) == precompiling.shares([9], 3) == []
