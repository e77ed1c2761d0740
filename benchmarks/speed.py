"""Speed and memory of parsing, beside the first release: `python -m benchmarks.speed PROFILE`. Needs git and POSIX."""

import argparse
import compileall
import io
import json
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

from llvmlite.binding import get_host_cpu_features, get_host_cpu_name

from grammar_io.treebanks import read_treebanks

RELEASE = "a6bba7a"
_ROOT = Path(__file__).resolve().parents[1]
_VECTORS = ("avx2", "avxvnni", "avx512f", "avx512vnni", "amx-int8", "neon", "dotprod", "i8mm")
_STARTS = 7
_PACKAGES = ("cli", "cxg", "grammar_io", "hrg", "hrgkit", "scorers")


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """The peak memory of the largest process."""


def _release() -> Path:
    """Return the release's code. It is kept under `build`, with its compiled kernels."""
    folder = _ROOT / "build" / RELEASE
    if not folder.is_dir():
        archive = subprocess.run(["git", "archive", RELEASE], cwd=_ROOT, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    return folder


def _parse(code: Path, *arguments: object) -> Run:
    """Run `hrg parse` from the folder `code`."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "cli", "parse", "--device", "cpu", *map(str, arguments)]
    process = subprocess.Popen(command, cwd=code, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed in {code}")
    return Run(time.perf_counter() - began, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10))


def _stages(code: Path, sentences: Path) -> dict[str, float]:
    command = [sys.executable, str(_ROOT / "benchmarks" / "stages.py"), str(sentences)]
    environment = {**os.environ, "PYTHONPATH": str(code), "OPENBLAS_NUM_THREADS": "1"}
    stages: dict[str, float] = json.loads(subprocess.check_output(command, env=environment))
    return stages | {"outside": stages["whole"] - stages["encoder"]}


def _rows(sentences: Path, count: int) -> Iterator[tuple[str, float, float | None]]:
    """Yield each measure with its value for this commit, and for the release."""
    codes = (_ROOT, _release())
    for code, package in product(codes, _PACKAGES):
        compileall.compile_dir(code / package, quiet=1)  # As installing does.
    for code in codes:
        _parse(code, "--text", "This compiles the kernels.")
    starts = [[_parse(code, "--text", "Some boys want to go.").seconds for code in codes] for _ in range(_STARTS)]
    ours, theirs = (_parse(code, sentences, "--jobs", 2) for code in codes)
    yield "Sentences a second, whole process, `--jobs 2`", count / ours.seconds, count / theirs.seconds
    yield "Peak memory of a job, MB", ours.megabytes, theirs.megabytes
    now, then = (statistics.median(column) for column in zip(*starts, strict=True))
    yield "`hrg parse --text`, start to graph, s", now, then
    own, released = (_stages(code, sentences) for code in codes)
    for stage, name in (
        ("whole", "A parse on one core, ms"),
        ("encoder", "The encoder, ms"),
        ("products", "Its matrix products alone, ms"),
        ("outside", "All outside the encoder, ms"),
        ("heads", "Of that, the heads, ms"),
        ("writing", "Of that, writing EDS, ms"),
    ):
        yield name, own[stage], released.get(stage)
    yield "The encoder over its products", own["encoder"] / own["products"], None


def _streams(texts: list[str], path: Path) -> None:
    """Parse short lines, each with a new word, so that every cache fills."""
    random = Random(0)
    lines = [
        " ".join([*random.choice(texts).split()[:2], "".join(random.choices("aeioubdklmst", k=7))])
        for _ in range(100_000)
    ]
    for count in (10_000, 100_000):
        path.write_text("\n".join(lines[:count]), encoding="utf-8")
        print(f"{count:,} short lines: {_parse(_ROOT, path).megabytes:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", type=Path)
    parser.add_argument("--streams", action="store_true", help="measure only the memory for 10,000 and 100,000 lines")
    arguments = parser.parse_args()
    texts = [record.text for record in read_treebanks([arguments.profile])]
    features = get_host_cpu_features()
    print(f"{get_host_cpu_name()} with {', '.join(filter(features.get, _VECTORS))}; {len(texts):,} sentences\n")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sentences.txt")
        if arguments.streams:
            return _streams(texts, path)
        path.write_text("\n".join(texts), encoding="utf-8")
        print(f"| Measure | Now | Release `{RELEASE}` | Ratio |\n|---|--:|--:|--:|")
        for name, ours, theirs in _rows(path, len(texts)):
            beside = " | " if theirs is None else f"{theirs:.3g} | {ours / theirs:.2f}"
            print(f"| {name} | {ours:.3g} | {beside} |", flush=True)
    return None


if __name__ == "__main__":
    main()
