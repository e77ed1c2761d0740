"""What n-best lists, constraints and confidences are worth: `python -m benchmarks.readings PROFILE... [--every N]`."""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from sklearn.metrics import roc_auc_score

from grammar_io.treebanks import gold_items, read_treebanks
from hrg.extraction.derive import Item
from hrg.frameworks import FRAMEWORKS
from hrg.hypergraph import AlignedGraph
from hrg.metrics.edm import core_triples
from hrg.parsing.constraints import written
from hrgkit import HrgError, Parse, Parser
from hrgkit.runtime.batching import batch_size, batched, paused_collector

READINGS = 10
THRESHOLDS = (0.0, 0.5, 0.7, 0.9, 0.97)
_BINS = 10
_MOST_CHOICES = 20
_MARKED = re.compile(r"([\[{])(.*?)[\]}]|.")
T = TypeVar("T")


def _meaning(graph: AlignedGraph) -> Counter[Any]:
    return core_triples(graph, FRAMEWORKS["eds"])


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    began = time.process_time()
    return work(), time.process_time() - began


def _lists(parser: Parser, items: Sequence[Item], n: int) -> list[list[Parse]]:
    batches = ([parser.batches.tokenize(item.text) for item in batch] for batch in batched(items, batch_size()))
    return [each if isinstance(each, list) else [] for batch in batches for each in parser.batches.nbest(batch, n)]


def readings(parser: Parser, items: Sequence[Item]) -> None:
    lists = _lists(parser, items, READINGS)
    rights = [
        [_meaning(each.graph) == _meaning(item.graph) for each in own] for item, own in zip(items, lists, strict=True)
    ]
    first, any_ = (np.mean([any(own[:n]) for own in rights]) for n in (1, READINGS))
    print(f"gold first {first:.2%}, among {READINGS} {any_:.2%}")
    pairs = [
        [(each.confidence or 0, is_right) for each, is_right in zip(*own, strict=True)]
        for own in zip(lists, rights, strict=True)
    ]
    _calibration("other readings", [pair for own in pairs for pair in own[1:]])


def speed(parser: Parser, items: Sequence[Item]) -> None:
    """A constrained parse is timed on the most even discriminant that the plain parse does not meet."""
    _lists(parser, items, 5)  # So that both find the words in the lexicon's caches, as late in a long file.
    (_, plain), (_, listed) = (_timed(partial(_lists, parser, items, n)) for n in (1, 5))
    print(f"--nbest 5: {listed / plain:.2f} plain parses")
    texts = [item.text for item in items[::4]]
    pairs = [(text, [each for each in parser.discriminants(text) if not each.holds][:1]) for text in texts]
    _, plain = _timed(lambda: [parser.parse(text) for text, own in pairs if own])
    _, constrained = _timed(lambda: [parser.parse(text, require=own) for text, own in pairs if own])
    print(f"a constrained parse: {constrained / plain:.2f} plain parses")


def attachments(parser: Parser, _items: Sequence[Item]) -> None:
    lines, both = Path(__file__).with_name("attachments.txt").read_text(encoding="utf-8").splitlines()[1:], 0
    for line in lines:
        text = ""
        spans: dict[str, list[tuple[int, int]]] = {"[": [], "{": []}
        for found in _MARKED.finditer(line):
            word = found[2] or found[0]
            spans.get(found[1], []).append((len(text), len(text) + len(word)))
            text += word
        roles = {(fact[0], fact[-1]) for each in parser.nbest(text, 3) for fact in _meaning(each.graph)}
        both += (has_both := all((spans["{"][0], target) in roles for target in spans["["]))
        if not has_both:
            print(f"  not both: {line}")
    print(f"both attachments among three readings: {both} of {len(lines)}")


def _choices(parser: Parser, item: Item) -> int | None:
    """Answer from gold the first discriminant that the parse gets wrong, until it is right. Count the answers."""
    gold = _meaning(item.graph)
    answers: dict[bool, list[Any]] = {True: [], False: []}
    facts = {written(label, (span, *target)) for span, label, *target in gold if span and all(target)}
    for choices in range(_MOST_CHOICES + 1):
        if _meaning(parser.parse(item.text, require=answers[True], forbid=answers[False]).graph) == gold:
            return choices
        if not (found := parser.discriminants(item.text, require=answers[True], forbid=answers[False])):
            break
        wrong = next((each for each in found if each.holds != (each.constraint in facts)), None)
        if wrong is None:
            break
        answers[wrong.constraint in facts].append(wrong)
    return None


def discriminants(parser: Parser, items: Sequence[Item]) -> None:
    counts = []
    for item in items:
        with suppress(HrgError):
            counts += [choices] if (choices := _choices(parser, item)) is not None else []
    corrected = np.median([each for each in counts if each])
    print(f"reached {len(counts) / len(items):.1%}; median choices {np.median(counts):g}, or {corrected:g} if any")


def _calibration(name: str, judged: list[tuple[float, bool]]) -> None:
    confidence, right = np.array(judged).T
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    error = np.abs(np.bincount(bins, confidence - right)).sum() / len(right)
    print(f"{name}: AUROC {roc_auc_score(right, confidence):.3f}, calibration error {error:.3f}")
    for threshold in THRESHOLDS:
        if (kept := confidence >= threshold).any():
            print(f"  at {threshold}: {kept.mean():.1%} kept, {right[kept].mean():.1%} right")


def confidences(parser: Parser, items: Sequence[Item]) -> None:
    parses = list(parser.parse_all(item.text for item in items))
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


@paused_collector()
def main() -> None:
    parts = {each.__name__: each for each in (attachments, readings, speed, discriminants, confidences)}
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("profiles", nargs="+", type=Path)
    options.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth sentence")
    options.add_argument("--first", type=int, default=0, metavar="N", help="begin with the Nth, from 0")
    options.add_argument("--only", action="append", choices=list(parts))
    options.add_argument("--model")
    given = options.parse_args()
    parser = Parser.load(given.model, graph="eds", device="cpu")
    parser.nbest("This loads the kernels.", READINGS)
    items = gold_items(islice(read_treebanks(given.profiles), given.first, None, given.every), "eds", print)
    print(f"{len(items)} sentences")
    for name in given.only or parts:
        parts[name](parser, items)


if __name__ == "__main__":
    main()
