"""How good and how fast the views of an analysis are: `python -m benchmarks.meanings DATA [MEASURE...]`.

`DATA` holds `redwoods`, `samples/deepbank-1.1` and `graphbanks/dm`. The measure `rows` prints propositions to be read.
"""

import argparse
import csv
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

import attrs
from nltk.sem import Expression

from grammar_io import graphs
from grammar_io.delphin import ignore_warnings
from grammar_io.graphs.meanings import scope_readings
from grammar_io.graphs.records import GraphRecord
from grammar_io.graphs.simplemrs import record_of
from grammar_io.treebanks import read_treebanks
from grammar_io.treebanks.semantics import gold_mrs
from hrg.errors import NoReadingError
from hrg.frameworks import DMRS
from hrg.frameworks.validity import is_valid
from hrgkit import Parse, Parser, load_grammar
from tests.oracles.prover import entails

PAIRS = Path(__file__).with_name("entailments.tsv")
_READ = {"wsj20": 40, "ecpa": 20, "ws212": 10, "wlb03": 10, "handp12": 20}
_TIMED = 300


def _gold(profile: Path) -> Iterator[GraphRecord]:
    for item in read_treebanks([profile]):
        yield attrs.evolve(record_of(gold_mrs(item), "dmrs"), text=item.text, id=item.id)


def _dependencies(line: str) -> set[tuple[object, ...]]:
    """Return the labelled edges and the top of a graph in MRP, between character spans."""
    graph = json.loads(line)
    spans = {node["id"]: (graph["id"], *node["anchors"][0].values()) for node in graph["nodes"]}
    edges = {(spans[edge["source"]], edge["label"], spans[edge["target"]]) for edge in graph["edges"]}
    return {*edges, *[(spans[top],) for top in graph.get("tops", ())]}


def dm(data: Path) -> Iterator[str]:
    gold = set().union(*map(_dependencies, (data / "graphbanks/dm/wsj.mrp").read_text("utf-8").splitlines()))
    records = graphs.loads((data / "samples/deepbank-1.1/gold.mrp").read_text("utf-8"))
    parses = Parser.load().parse_all([record.text or "" for record in records])
    parsed = [attrs.evolve(r, graph=p.graph) for r, p in zip(records, parses, strict=True) if isinstance(p, Parse)]
    for name, own in (("gold EDS", records), ("raw text", parsed)):
        found = set().union(*[_dependencies(graphs.dumps(record, "dm-mrp")) for record in own])
        yield f"DM from {name}, labelled F1: {200 * len(found & gold) / (len(found) + len(gold)):.1f}"


def scopes(data: Path) -> Iterator[str]:
    settings = load_grammar("english").settings
    assert settings.semi
    outcomes: Counter[str] = Counter()
    for record in _gold(data / "redwoods/dev/wsj20"):
        if record.graph and is_valid(record.graph, DMRS, settings.semi):
            try:
                readings = scope_readings(record)
                is_closed = not Expression.fromstring(readings.first.logic()).free()
                outcomes["have a count and a closed formula" if readings.count and is_closed else "are open"] += 1
            except NoReadingError as error:
                outcomes[re.sub(r".* at \d+", "have no reading, as a predicate", str(error))] += 1
    for outcome, count in outcomes.most_common():
        yield f"Of {outcomes.total():,} valid gold MRSs, {count:,} ({count / outcomes.total():.1%}) {outcome}"


def is_proved(parser: Parser, premises: str, conclusion: str) -> bool:
    """Tell whether a prover derives one sentence's formula from those of others."""
    given = [parser.parse(text).format("logic") for text in re.split(r"(?<=\.) ", premises)]
    return entails(given, parser.parse(conclusion).format("logic"))


def entailments(_data: Path) -> Iterator[str]:
    parser, proved = Parser.load(), Counter[str]()
    with PAIRS.open(encoding="utf-8") as file:
        pairs = list(csv.DictReader(file, delimiter="\t"))
    for pair in pairs:
        proved[pair["follows"]] += (found := is_proved(parser, pair["premises"], pair["conclusion"]))
        if found != (pair["follows"] == "yes"):
            yield f"{'Wrongly' if found else 'Not'} proved: {pair['premises']} So: {pair['conclusion']}"
    true = sum(pair["follows"] == "yes" for pair in pairs)
    yield f"Proved: {proved['yes']} of {true} entailments, and {proved['no']} of {len(pairs) - true} others"


def speed(data: Path) -> Iterator[str]:
    """Each view is timed on parses that no other view has touched."""
    texts = [item.text for item in read_treebanks([data / "redwoods/dev/wsj20"])][:_TIMED]
    views: dict[str, Callable[[Parse], Any]] = {
        "a count and a first reading": lambda parse: ((each := parse.scopes()).count, next(iter(each))),
        "phrases and lemmas of all nodes": lambda p: [(p.phrase(n.id), p.lemma(n.id)) for n in p.eds().nodes],
        "propositions": Parse.propositions,
        "sdp": lambda parse: parse.format("sdp"),
        "logic": lambda parse: parse.format("logic"),
    }
    parser = Parser.load(device="cpu")
    warm = parser.parse("This loads the kernels.")
    began = time.process_time()
    parses = [parse for parse in parser.parse_all(texts) if isinstance(parse, Parse)]
    whole = time.process_time() - began
    for name, view in views.items():
        view(warm)
        began = time.process_time()
        for parse in parses:
            with suppress(NoReadingError):
                view(attrs.evolve(parse))
        yield f"Time for {name}, over a parse: {(time.process_time() - began) / whole:.2f}"


def rows(data: Path) -> Iterator[str]:
    random = Random(2)
    for name, size in _READ.items():
        for item in random.sample(list(read_treebanks([data / "redwoods/dev" / name])), size):
            record = attrs.evolve(record_of(gold_mrs(item), "dmrs"), text=item.text, id=name[:2])
            yield f"# {item.text}\n{graphs.dumps(record, 'propositions')}"


def main() -> None:
    measures = {each.__name__: each for each in (dm, scopes, entailments, speed, rows)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measures", nargs="*", metavar="|".join(measures), default=list(measures)[:-1])
    arguments = parser.parse_args()
    ignore_warnings()
    for name in arguments.measures:
        for line in measures[name](arguments.data):
            print(line, flush=True)


if __name__ == "__main__":
    main()
