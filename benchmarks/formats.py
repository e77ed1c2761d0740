"""Reading graphs, beside PyDelphin, in CPU time.

Usage: python -m benchmarks.formats PROFILE
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module

from delphin import itsdb

from grammar_io import graphs
from grammar_io.delphin import ignore_warnings
from grammar_io.delphin.convert import from_structure
from grammar_io.formats import kind_for
from hrgkit.runtime.batching import paused_collector

READ = 200
"""Graphs that are read in each format."""


def milliseconds(read: Callable[[str], object], texts: list[str]) -> str:
    began = time.process_time()
    for text in texts:
        read(text)
    return f"{1000 * (time.process_time() - began) / len(texts):.2f} ms"


def by_pydelphin(name: str, text: str) -> object:
    return from_structure(import_module(f"delphin.codecs.{name.replace('-', '')}").decode(text))


@paused_collector()
def main(profile: str) -> None:
    ignore_warnings()
    mrss = [row["mrs"] for row in itsdb.TestSuite(profile)["result"]]
    print("| What | hrg | PyDelphin |\n|---|--:|--:|")
    for name in ("eds", "simpledmrs", "eds-json"):
        records = graphs.loads("\n".join(mrss[:READ]), "simplemrs", kind=kind_for(name) or "eds")
        texts = [graphs.dumps(record, name) for record in records]
        ours, theirs = partial(graphs.loads, name=name), partial(by_pydelphin, name)
        print(f"| Reading a graph in `{name}` | {milliseconds(ours, texts)} | {milliseconds(theirs, texts)} |")


if __name__ == "__main__":
    main(sys.argv[1])
