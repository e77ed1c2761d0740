"""The first parse on a machine, with an empty cache of kernels.

Usage: python -m benchmarks.first_parse [CHECKOUT...]   Time it here, and in each other checkout.
       python -m benchmarks.first_parse --record        Rewrite hrgkit/runtime/kernels.json, after a kernel has changed.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

SENTENCE = "Some boys want to go."


def measure(checkout: Path, *options: str) -> str:
    """Return the seconds that `hrg parse` takes on the clock, and those of the processor in all its processes."""
    with TemporaryDirectory() as cache:
        variables = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": str(checkout)}
        command = [sys.executable, "-m", "cli", "parse", "--text", SENTENCE, *options]
        before = os.times()
        subprocess.run(command, cwd=checkout, env=variables, capture_output=True, check=True)
        spent = [then - now for then, now in zip(os.times(), before, strict=True)]
    return f"{spent[4]:.1f} s, {spent[2] + spent[3]:.1f} s of CPU"


def record() -> None:
    """Compile every kernel of a parse anew, and list them. They go to the usual cache too."""
    import hrgkit
    from hrg.jit.dispatch import before_compiling, stop_interpreting
    from hrg.jit.storage import KernelCache
    from hrgkit.runtime import precompiling
    from hrgkit.runtime.batching import paused_collector

    parser, entries = hrgkit.Parser.load(device="cpu"), []

    def timed(kernel: Any) -> None:
        def compile_signature(signature: Any) -> Any:
            began, compiled = time.process_time(), type(kernel).compile(kernel, signature)
            entry = {"kernel": precompiling.name_of(kernel), "seconds": round(time.process_time() - began, 1)}
            entries.append(entry | {"arguments": [precompiling.described(kind) for kind in signature]})
            del kernel.compile
            return compiled

        kernel.compile = compile_signature

    stop_interpreting()
    before_compiling.clear()
    before_compiling[__name__] = timed
    KernelCache.has = KernelCache.load_overload = lambda *_: None  # type: ignore[assignment, method-assign]
    with paused_collector():
        parser.parse(SENTENCE).format()
    Path(str(precompiling.LIST)).write_text("[\n" + ",\n".join(map(json.dumps, entries)) + "\n]\n")


if __name__ == "__main__":
    if sys.argv[1:] == ["--record"]:
        record()
    else:
        for folder in [Path(__file__).parents[1], *map(Path, sys.argv[1:])]:
            print(f"{folder}: the model {measure(folder)}; a grammar {measure(folder, '--grammar', 'boys.shrg')}")
