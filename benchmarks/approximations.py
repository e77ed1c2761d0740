"""The cost of int8 and pruning: `python -m benchmarks.approximations PROFILE`."""

import math
import sys
from pathlib import Path

import attrs

from grammar_io.treebanks import gold_items, read_treebanks
from hrg.extraction.derive import Item
from hrg.parsing.pipeline import Pipeline
from hrgkit import Evaluation, Parser
from hrgkit.evaluation.accuracy import judge
from hrgkit.evaluation.report import add_outcomes
from hrgkit.options import BUNDLED_MODEL
from hrgkit.runtime.batching import batched, paused_collector
from scorers.lookup import find_scorer
from scorers.neural.model import Model
from scorers.neural.runtime import OnnxNetworks


def evaluated(items: list[Item], *, exact: bool) -> Evaluation:
    model = Model(BUNDLED_MODEL, "eds", "cpu")
    if exact:
        tuning = attrs.evolve(model.manifest.tuning, least_span=0.0, label_margin=math.inf, rule_margin=math.inf)
        model.manifest = attrs.evolve(model.manifest, tuning=tuning)
        model.networks = OnnxNetworks(BUNDLED_MODEL, model.manifest, model.kind, model.weights, "cpu", quantised=False)
    scorer = find_scorer("structured", model.tables, model)
    parser = Parser(Pipeline(model.tables, scorer, scorer, model.manifest.decoder), kind=model.view)
    evaluation = Evaluation("float32, no pruning" if exact else "int8, pruned")
    for batch in batched(items, 8):
        add_outcomes(evaluation, judge(parser, batch))
    print(f"{evaluation.name}: edm {evaluation.scores['edm']:.2f}", flush=True)
    return evaluation


@paused_collector()
def main() -> None:
    items = gold_items(read_treebanks(map(Path, sys.argv[1:])), "eds", print)
    fast = evaluated(items, exact=False)
    print("loss {:.2f}, 95% interval {:.2f} to {:.2f}".format(*evaluated(items, exact=True).gain_over(fast)))


if __name__ == "__main__":
    main()
