"""Learning a grammar's weights from strings, graphs or pairs."""

import codecs
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

import attrs

from grammar_io import pairs as example_files
from grammar_io.files import check_ours, check_writable, read_chunks, read_text, source_name, write_text
from grammar_io.formats import InputFormat
from grammar_io.graphs.records import EMPTY
from grammar_io.lines import read_lines
from grammar_io.shrg.quoting import quote
from grammar_io.shrg.source import Source
from hrg.errors import FormatError, LimitError, NoParseError, UsageError
from hrg.forest.em import improve
from hrg.forest.packed import BUDGET, Forest
from hrg.frameworks import GraphKind
from hrg.grammar import Grammar, Rule
from hrgkit.progress import SILENT, Progress
from hrgkit.results import as_graph
from hrgkit.workbench.forests import Forests

_SETTLED = 1e-6
"""A round that gains less log-likelihood than this for each example is the last."""
_WEIGHTS = re.compile(r"(?<![^\s@,;])[-+]?\.?\d[\d.e+-]*(?![^\s,;%#])|[^\S\n]|@")
_LEAST = 1e-9
"""The probability that a rule keeps however little the examples use it, so that what parsed before still does."""


class Weighing(NamedTuple):
    grammar: Grammar
    likelihoods: list[float]
    """The log-likelihood of the usable examples: under the weights given, then after each round."""
    skipped: int


def weigh(
    grammar: Grammar,
    examples: Iterable[object] | Mapping[str, object],
    *,
    iterations: int = 20,
    smoothing: float = 0.0,
    budget: int | None = None,
    progress: Progress = SILENT,
) -> Weighing:
    """Run inside-outside EM. An example is a sentence, a graph object, or a tuple of a sentence and a graph.

    One that the grammar cannot derive is skipped, and named by its key or its number.
    """
    if isinstance(examples, str) or iterations < 0 or not 0 <= smoothing < math.inf:
        raise UsageError("weigh takes several examples, and iterations and smoothing of zero or more")
    named = examples if isinstance(examples, Mapping) else {f"example {n}": e for n, e in enumerate(examples, 1)}
    maker, forests = Forests(grammar, budget or BUDGET), []
    progress.stage("Parsing", len(named))
    for name, example in named.items():
        try:
            forests.append(_forest(maker, example, grammar.settings.graph))
        except (NoParseError, LimitError) as error:
            progress.note(f"skipped {name}: {error}")
        progress.advance()
    if not forests:
        raise NoParseError(f"the grammar derives none of the {len(named)} examples")
    rules = list(grammar.rules)
    weights = better = [rule.weight for rule in rules]
    likelihoods: list[float] = []
    progress.stage("Weighing", iterations + 1)
    for done in range(iterations + 1):
        weights = better
        likelihood, better = improve(rules, weights, forests, smoothing)
        better = _tied(rules, better)
        likelihoods.append(likelihood)
        progress.note(f"round {done}: log-likelihood {likelihood:.6f}")
        progress.advance()
        if done and abs(likelihood - likelihoods[-2]) < _SETTLED * len(forests):
            break
    if iterations:
        least = [min(_LEAST, math.exp(score)) for score in grammar.log_probabilities]
        weights = list(map(max, weights, _tied(rules, least)))
    totals = grammar.label_totals if grammar.settings.policy.weights_are_counts and iterations else {}
    weighted = (
        attrs.evolve(rule, weight=w * totals.get(rule.label, 1)) for rule, w in zip(rules, weights, strict=True)
    )
    return Weighing(Grammar(tuple(weighted), grammar.settings), likelihoods, len(named) - len(forests))


def _forest(maker: Forests, example: object, kind: GraphKind | None) -> Forest:
    if isinstance(example, str):
        return maker.of_string(example)
    if isinstance(example, tuple):
        return maker.of_pair(example[0], as_graph(example[1], kind).hypergraph)
    return maker.of_graph(as_graph(example, kind).hypergraph)


def read_examples(
    paths: Sequence[Path],
    data: Literal["strings", "graphs", "pairs"],
    source: InputFormat | None,
    kind: GraphKind | None,
    encoding: str,
) -> dict[str, object]:
    """Return the examples in some files, by where each stands."""
    if source and data == "strings":
        raise UsageError("--from names a format of graphs: give --data graphs or --data pairs")
    found: dict[str, object] = {}
    for path in paths:
        name = source_name(path)
        if data == "strings":
            found |= {f"{name}:{line.number}": line.text for lines in read_lines(path, encoding) for line in lines}
            continue
        text = read_text(path, encoding)
        for number, record in enumerate(example_files.load_graphs(text, source, name, kind), 1):
            if data == "pairs" and record.graph and not record.text:
                raise FormatError(
                    f"{name}: graph {number} has no sentence: expected lines of a sentence, a tab and a graph"
                )
            graph = record.graph or EMPTY
            found[f"{name}: graph {number}"] = (record.text or "", graph) if data == "pairs" else graph
    return found


def _tied(rules: Sequence[Rule], weights: list[float]) -> list[float]:
    """The rules that one written rule stands for share its weight, unless a table gives each row its own."""
    groups: dict[object, list[int]] = defaultdict(list)
    for number, rule in enumerate(rules):
        if origin := rule.origin:
            groups[origin.file, origin.line, origin.row if origin.weighted_row else ""].append(number)
    means = {number: fmean(weights[n] for n in group) for group in groups.values() for number in group[:1]}
    shared = {number: means[group[0]] for group in groups.values() for number in group}
    return [shared.get(number, weight) for number, weight in enumerate(weights)]


class WeighedFiles:
    """The author's files, to be written again with other weights and their comments as they are.

    If `output` is the `original`, each file is rewritten where it lies. Otherwise none is touched: the included files
    and tables are copied beside `output`, with names that begin with its own.
    """

    def __init__(self, original: Path, output: Path, encoding: str) -> None:
        """Raises `UsageError` if a copy would replace a file that no earlier run made."""
        self._source, self._encoding = Source.load(original, encoding), encoding
        main, *others = (file.name for file in self._source.files)
        self._in_place = output.exists() and output.samefile(original)
        self._targets = {main: output} | {name: Path(name) for name in others}
        self._new_names: dict[str, str] = {}
        if self._in_place:
            return
        for name in others:
            copies = (f"{output.stem}.{'' if n == 1 else f'{n}.'}{Path(name).name}" for n in count(1))
            taken = {*self._targets.values(), *map(Path, others)}
            self._targets[name] = next(path for path in map(output.with_name, copies) if path not in taken)
            self._new_names[name] = self._targets[name].name
        texts = self._source.with_weights([rule.weight for rule in self._source.grammar.rules], self._new_names)
        for name, target in self._targets.items():
            check_writable(target, *map(Path, (main, *others)))
            if name != main:
                is_ours = partial(self._is_earlier_copy, texts[name])
                check_ours(target, is_ours, f"move it, or give the output another name than {output.name}")

    def _is_earlier_copy(self, text: str, copy: Path) -> bool:
        """Whether another of the outputs names `copy`, and it has no line, its weights aside, that `text` lacks."""
        old = {path: "".join(read_chunks(path, errors="replace")) for path in self._targets.values() if path.is_file()}
        is_named = any(quote(copy.name) in each for each in old.values())
        return is_named and set(_WEIGHTS.sub("", old[copy]).split("\n")) <= {"", *_WEIGHTS.sub("", text).split("\n")}

    def save(self, grammar: Grammar) -> list[Path]:
        """Write the files with the weights of `grammar`, and return those that were written."""
        texts = self._source.with_weights([rule.weight for rule in grammar.rules], self._new_names)
        is_foreign = not codecs.lookup(self._encoding).name.startswith("utf-8")  # Then all become UTF-8 together.
        changed = [name for name, text in self._source.files if not self._in_place or texts[name] != text or is_foreign]
        for name in reversed(changed):
            write_text(self._targets[name], texts[name])
        return [self._targets[name] for name in changed]
