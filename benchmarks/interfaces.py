"""The processor's milliseconds for a sentence through each interface, start-up aside. Needs Linux.

Usage: python benchmarks/interfaces.py SENTENCES.txt
It uses only what the manual shows, so with another checkout as PYTHONPATH and working folder it times that one.
"""

import os
import subprocess
import sys
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import spacy
from delphin import commands

import hrgkit

_SCHEMA = """item:\n i-id :integer :key\n i-input :string\n\nrun:\n run-id :integer :key\n
parse:\n parse-id :integer :key\n i-id :integer :key\n
result:\n parse-id :integer :key\n result-id :integer\n derivation :string\n mrs :string\n"""


def seconds_of(pid: int) -> float:
    """Return the processor time so far of a process and those under it."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK") + sum(seconds_of(int(each)) for each in children)


def report(name: str, work: Callable[[list[str]], object], texts: list[str], pid: int = os.getpid()) -> None:
    """Time `work` on the texts, less its time on one of them."""
    marks = []
    for part in texts[:1], texts[:1], texts:
        work(part)
        marks.append(seconds_of(pid))
    spent = (marks[2] - marks[1]) - (marks[1] - marks[0])
    print(f"{name:44}{1000 * spent / (len(texts) - 1):7.1f}", flush=True)


@contextmanager
def serving() -> Iterator[tuple[httpx.Client, int]]:
    """Yield a client of a new server, and that server's process id."""
    command = [sys.executable, "-m", "cli", "serve", "--port", "0", "--jobs", "1", "--timeout", "600"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr or () if line.startswith("Listening")).split()[-1]
            yield httpx.Client(base_url=address, timeout=600), server.pid
        finally:
            server.terminate()


def process(texts: list[str]) -> None:
    """Fill a new profile."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "schema").write_text(_SCHEMA)
        (folder / "in").write_text("\n".join(texts))
        commands.mkprof(folder / "profile", folder / "in", folder / "schema", quiet=True)
        hrgkit.process(folder / "profile")


def through(nlp: Any, texts: list[str], jobs: int = 1) -> object:
    """Return each sentence's parse from a spaCy pipeline."""
    return [each._.hrg for doc in nlp.pipe(texts, n_process=jobs) for each in doc.sents]


def main(texts: list[str]) -> None:
    """Print a line for each interface."""
    parser, nlp = hrgkit.Parser.load(), spacy.blank("en")
    report("Parser.parse_all", lambda part: list(parser.parse_all(part)), texts)
    report("Parser.process_item", lambda part: list(map(parser.process_item, part)), texts)
    report("hrg process", process, texts)
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    resolve_name(project["entry-points"]["spacy_factories"]["hrg"])
    nlp.add_pipe("hrg")
    report("spaCy: nlp.pipe", partial(through, nlp), texts)
    report("spaCy: nlp.pipe(n_process=2)", partial(through, nlp, jobs=2), texts)
    with serving() as (client, pid):

        def ask(part: list[str]) -> object:
            return [client.get("parse", params={"input": text, "mrs": "json"}).raise_for_status() for text in part]

        def click(part: list[str]) -> object:
            return [client.post("playground/run", json={"sentences": text}).raise_for_status() for text in part]

        report("/parse, mrs=json", ask, texts, pid)
        report("The playground, until a reading shows", click, texts[:9], pid)


if __name__ == "__main__":
    main(Path(sys.argv[1]).read_text().splitlines())
