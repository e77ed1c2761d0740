"""What n-best lists and confidences are worth: `python -m benchmarks.readings PROFILE...`."""

import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from grammar_io.treebanks import gold_items, read_treebanks
from hrg.extraction.derive import Item
from hrg.frameworks import FRAMEWORKS
from hrg.hypergraph import AlignedGraph
from hrg.metrics.edm import core_triples
from hrgkit import Parse, Parser
from hrgkit.runtime.batching import batch_size, batched, paused_collector

READINGS = 10
THRESHOLDS = (0.0, 0.5, 0.7, 0.9, 0.97)
_BINS = 10


def _meaning(graph: AlignedGraph) -> Counter[object]:
    return core_triples(graph, FRAMEWORKS["eds"])


def _readings(parser: Parser, items: Sequence[Item], parsing: float) -> None:
    began, ranks = time.process_time(), []
    for batch in batched(items, batch_size()):
        lists = parser.batches.nbest([parser.batches.tokenize(item.text) for item in batch], READINGS)
        for item, found in zip(batch, lists, strict=True):
            ranks.append((item, [each.graph for each in found] if isinstance(found, list) else []))
    cost = (time.process_time() - began) / parsing
    first, any_ = (np.mean([_meaning(i.graph) in map(_meaning, own[:n]) for i, own in ranks]) for n in (1, READINGS))
    print(f"gold first {first:.1%}, among {READINGS} {any_:.1%}, at {cost:.1f} times the cost")


def _calibration(name: str, judged: list[tuple[float, bool]]) -> None:
    confidence, right = np.array(judged).T
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    error = np.abs(np.bincount(bins, confidence - right)).sum() / len(right)
    print(f"{name}: AUROC {roc_auc_score(right, confidence):.3f}, calibration error {error:.3f}")
    for threshold in THRESHOLDS:
        if (kept := confidence >= threshold).any():
            print(f"  at {threshold}: {kept.mean():.1%} kept, {right[kept].mean():.1%} right")


@paused_collector()
def main() -> None:
    parser = Parser.load(device="cpu")
    parser.nbest("This loads the kernels.", READINGS)
    items = gold_items(read_treebanks(map(Path, sys.argv[1:])), "eds", print)
    began = time.process_time()
    parses = list(parser.parse_all(item.text for item in items))
    _readings(parser, items, time.process_time() - began)
    graphs: list[tuple[float, bool]] = []
    predicates: list[tuple[float, bool]] = []
    for item, parse in zip(items, parses, strict=True):
        if isinstance(parse, Parse) and parse.confidence is not None:
            gold = {(span, edge.label) for edge, span in item.graph.predicates()}
            right = [(span, edge.label) in gold for edge, span in parse.graph.predicates()]
            predicates += zip(parse.confidences, right, strict=True)
            graphs.append((parse.confidence, _meaning(parse.graph) == _meaning(item.graph)))
    _calibration("predicates", predicates)
    _calibration("graphs", graphs)


if __name__ == "__main__":
    main()
