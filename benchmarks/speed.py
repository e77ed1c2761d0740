"""The speed of every command and public call, beside a release and beside peers. This is `make bench`; it needs POSIX.

A command is timed on the clock, in a process of its own, with its caches warm unless its name says otherwise. A call
is timed in processor time. A cell is empty where a checkout or a peer lacks the feature.
"""

import argparse
import gzip
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from delphin import commands, itsdb
from llvmlite.binding import get_host_cpu_name

from benchmarks.calls import STACKED
from hrgkit.runtime.parallel.machine import usable_cores

ROOT = Path(__file__).resolve().parents[1]
_SPACY = """python -c 'import spacy, sys
for doc in spacy.load("en_core_web_sm").pipe(open(sys.argv[1])): print([word.head.i for word in doc])'"""
_TIMER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = used.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
print(time.perf_counter() - began, used.ru_utime + used.ru_stime, megabytes)
sys.exit(status)
"""
"""It is a small process, because a child's peak memory is at least that of its parent."""
_SMALL = 20
_TEXT = "--text 'Some boys want to go.'"


class Command(NamedTuple):
    """A row. In its lines, `{in}` is the folder of inputs, and `{out}` one that is empty at first."""

    name: str
    line: str
    peer: str = ""
    is_sized: bool = True
    cold: str = ""
    """The variable of a cache that starts empty."""


COMMANDS = (
    Command("--help", "--help", "delphin --help", is_sized=False),
    Command("parse --text", f"parse {_TEXT}", f"{_SPACY} {{in}}/one.txt", is_sized=False),
    Command("parse --text, a grammar", f"parse {_TEXT} --grammar boys.shrg", is_sized=False),
    Command("the first parse", f"parse {_TEXT}", is_sized=False, cold="NUMBA_CACHE_DIR"),
    Command("the first parse, a grammar", f"parse {_TEXT} --grammar boys.shrg", is_sized=False, cold="NUMBA_CACHE_DIR"),
    Command("parse, no options", "parse {in}/sentences.txt", f"{_SPACY} {{in}}/sentences.txt"),
    Command("parse --jobs 1", "parse {in}/sentences.txt --jobs 1"),
    Command("parse --jobs 2", "parse {in}/sentences.txt --jobs 2"),
    Command("parse --nbest 5", "parse {in}/sentences.txt --jobs 1 --nbest 5"),
    Command("parse --model english-large", "parse {in}/sentences.txt --model english-large"),
    Command("parse, 50 times as many short lines", "parse {in}/stream.txt --jobs 1"),
    Command("generate, a tenth as many", "generate {in}/few.mrs"),
    Command("process", "process {out}/profile --source {in}/profile"),
    Command("eval", "eval {in}/profile"),
    Command(
        "eval --parsed",
        "eval {in}/gold.mrs --parsed {in}/gold.mrs",
        "delphin edm -f simplemrs {in}/gold.mrs {in}/gold.mrs",
    ),
    Command("convert", "convert {in}/gold.mrs --from simplemrs --to eds", "delphin convert --to eds {in}/gold.mrs"),
    Command("search", "search '_say_v*(e) ARG1(e, x)' {in}/gold.mrs"),
    Command("extract", "extract {in}/profile -o {out}/g.shrg --jobs 1"),
    Command("train", "train {in}/profile --dev {in}/profile -o {out}/m --encoder bilstm --graph eds --epochs 1"),
    Command("inspect english", "inspect english", is_sized=False),
    Command("inspect its text, uncached", "inspect {in}/english.shrg.gz", is_sized=False, cold="HRG_CACHE"),
    Command("workbench: test", "test english-amr.shrg grammars/english-amr.suite", is_sized=False),
    Command("workbench: weigh", "weigh {in}/plain.txt --grammar fragment.shrg -o {out}/g.shrg"),
    Command(
        "workbench: --kbest 1000", f"parse --grammar fragment.shrg --text '{STACKED}' --kbest 1000", is_sized=False
    ),
    Command("workbench: 20,000 words", "parse --grammar {in}/words.shrg --text 'w1 w730'", is_sized=False),
    Command(
        "workbench: the same, uncached", "parse --grammar {in}/words.shrg --text 'w1 w730'", "", False, "HRG_CACHE"
    ),
    Command("cxg learn", "cxg learn {in}/corpus.conllu -o {out}/g.cxg"),
    Command("cxg learn --objective code", "cxg learn {in}/corpus.conllu --objective code -o {out}/g.cxg"),
    *(
        Command(f"cxg {name}", f"cxg {name} {{in}}/g.cxg {{in}}/corpus.conllu")
        for name in ("evaluate", "match", "network")
    ),
    *(Command(f"cxg {name}", f"cxg {name} 'DET ADJ NOUN' {{in}}/corpus.conllu") for name in ("search", "fillers")),
    Command("cxg compare", "cxg compare {in}/g.cxg {in}/corpus.conllu {in}/corpus.conllu"),
)


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float
    """The peak memory of the largest process."""


def write_inputs(folder: Path, data: Path, size: int) -> None:
    """Write what the commands read: `size` sentences, repeated if the data has fewer."""
    source, random = itsdb.TestSuite(data / "redwoods/dev/wsj20"), Random(0)
    items = list(islice(source["item"], size))
    commands.mkprof(folder / "profile", source.path, where=f"i-id <= {items[-1]['i-id']}", full=True, quiet=True)
    structures = [row["mrs"] for row in itsdb.TestSuite(folder / "profile")["result"]]
    texts = list(islice(cycle(item["i-input"] for item in items), size))
    with gzip.open(data / "ud/en/en_ewt-ud-sources.conllu.gz", "rt", encoding="utf-8") as file:
        corpus = file.read().split("\n\n")[: max(5 * size, 300)]
    features = " ".join(f"{name}={{{name}}}" for name in "ABCDEF")
    shared = " ".join(f"{name}=?{name}" for name in "ABCDEF")
    words = (f"w{n},{','.join(f'v{n // 3**place % 3}' for place in range(6))}" for n in range(20_000))
    files = {
        "one.txt": texts[:1],
        "sentences.txt": texts,
        "calls.txt": texts[: max(size // 5, 20)],
        # Each has a new word, so that every cache fills.
        "stream.txt": [
            " ".join([*text.split()[:2], "".join(random.choices("aeioubdklmst", k=7))]) for text in texts * 50
        ],
        "plain.txt": ["The girls see the boys" + " with the telescopes" * (n % 4) + "." for n in range(size)],
        "gold.mrs": structures,
        "few.mrs": structures[: max(size // 10, 2)],
        "corpus.conllu": [sentence + "\n" for sentence in corpus],
        "words.csv": ["word,A,B,C,D,E,F", *words],
        "words.shrg": [
            f"S(x) -> N(x)[{shared}] N(y)[{shared}] {{ like(x, y) }}",
            f'N(x)[{features}] -> "{{word}}" {{ {{word}}(x) }} %from "words.csv"',
        ],
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    shutil.copy(ROOT / "tests/fixtures/version2.cxg", folder / "g.cxg")


def _environment(checkout: Path) -> dict[str, str]:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return os.environ | {"PYTHONPATH": str(checkout), "PATH": path}


def run(line: str, checkout: Path, inputs: Path, cold: str = "") -> Run | None:
    """Return what a command takes, or `None` if it fails. A status of 1 only says that some input had no result."""
    shutil.copy(checkout / "grammars/english/dmrs/grammar.shrg.gz", inputs / "english.shrg.gz")
    with TemporaryDirectory() as out:
        words = [word.replace("{in}", str(inputs)).replace("{out}", out) for word in shlex.split(line)]
        variables = _environment(checkout) | ({cold: out} if cold else {})
        command = [sys.executable, "-S", "-c", _TIMER, *words]
        done = subprocess.run(command, cwd=checkout, env=variables, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        print(f"{checkout}: {line}: {done.stderr.strip()[-300:]}", file=sys.stderr)
        return None
    return Run(*map(float, done.stdout.split()))


def _row(name: str, size: object, figures: list[float | None], peer: str, *more: str) -> str:
    ours, release, theirs = figures
    cells = [f"{value:.3g}" if value else "" for value in (ours, release, ours and release and ours / release)]
    return f"| {' | '.join([name, str(size), *cells, f'{theirs:.3g}, {peer}' if theirs else '', *more])} |"


def commands_table(
    checkouts: list[Path], inputs: dict[int, Path], small: Path, pattern: str, runs: int
) -> Iterator[str]:
    """Runs of the checkouts and the peer take turns, so that a busy machine slows them alike.

    The inputs in `small` warm the caches.
    """
    yield (
        "| Command | Sentences | Seconds | Release | Ratio | Peer | Processor seconds | Peak MB |\n|---"
        + "|--:" * 7
        + "|"
    )
    for name, line, peer, is_sized, cold in (each for each in COMMANDS if re.search(pattern, f"hrg {each.name}")):
        lines = [(f"python -m cli {line}", checkout) for checkout in checkouts] + [(peer, ROOT)] * bool(peer)
        working = [each for each in lines if cold or run(*each, small)]
        for size, folder in inputs.items() if is_sized else [(0, small)]:
            rounds = [[run(*each, folder, cold) for each in working] for _ in range(runs)]
            medians = {
                each: Run(*map(statistics.median, zip(*filter(None, own), strict=True)))
                for each, own in zip(working, zip(*rounds, strict=True), strict=True)
                if all(own)
            }
            found = [medians.get(each) for each in (lines[0], lines[1] if checkouts[1:] else ("", ROOT), (peer, ROOT))]
            more = [
                "; ".join(f"{getattr(each, field):.3g}" for each in found[:2] if each)
                for field in ("processor_seconds", "megabytes")
            ]
            who = "PyDelphin" if peer.startswith("delphin") else "spaCy"
            yield _row(f"hrg {name}", size or "", [each and each.seconds for each in found], who, *more)


def _calls(checkout: Path, inputs: Path, pattern: str) -> dict[str, float]:
    scripts = [["calls.py", pattern], *[["interfaces.py"]] * bool(re.search(pattern, "interfaces"))]
    found = {}
    for script, *rest in scripts:
        command = [sys.executable, str(ROOT / "benchmarks" / script), str(inputs / "calls.txt"), *rest]
        done = subprocess.run(
            command, cwd=checkout, env=_environment(checkout), stdout=subprocess.PIPE, text=True, check=False
        )
        for name, value in (line.rsplit(None, 1) for line in done.stdout.splitlines()):
            found[name if rest else f"interfaces: {name}"] = float(value)
    return found


def calls_table(checkouts: list[Path], inputs: dict[int, Path], pattern: str) -> Iterator[str]:
    yield "| Call | Sentences | Milliseconds each | Release | Ratio | Peer |\n|---" + "|--:" * 5 + "|"
    for folder in inputs.values():
        size = len((folder / "calls.txt").read_text(encoding="utf-8").splitlines())
        ours, release, *_ = *(_calls(checkout, folder, pattern) for checkout in checkouts), dict[str, float]()
        peers = {name: (peer, ours[key]) for key in ours for name, _, peer in [key.partition(" ~ ")] if peer}
        for name in (name for name in ours if " ~ " not in name):
            peer, theirs = peers.get(name, ("", None))
            yield _row(name, size, [ours[name], release.get(name), theirs], peer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with redwoods/dev/wsj20 and ud/en")
    parser.add_argument("--release", type=Path, help="another checkout, to time side by side")
    parser.add_argument("--only", default="", metavar="PATTERN", help="a regular expression for the rows' names")
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[_SMALL, 2000], metavar="N", help="sentences in the inputs"
    )
    parser.add_argument("--runs", type=int, default=1, metavar="N", help="take the median of N runs of each command")
    given = parser.parse_args()
    checkouts = [ROOT, given.release.resolve()] if given.release else [ROOT]
    print(f"{get_host_cpu_name()}, {usable_cores()} cores\n")
    with TemporaryDirectory() as name:
        folders = {size: Path(name, str(size)) for size in (_SMALL, *given.sizes)}
        for size, folder in folders.items():
            folder.mkdir()
            write_inputs(folder, given.data, size)
        inputs = {size: folders[size] for size in given.sizes}
        for line in commands_table(checkouts, inputs, folders[_SMALL], given.only, given.runs):
            print(line, flush=True)
        print()
        for line in calls_table(checkouts, inputs, given.only):
            print(line, flush=True)


if __name__ == "__main__":
    main()
