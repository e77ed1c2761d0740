"""Scoring parsers, or files of their output, against a treebank."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import attrs

from grammar_io.delphin.convert import from_mrs
from grammar_io.files import DEFAULT_ENCODING
from grammar_io.formats import GraphFormat
from grammar_io.graphs import all_good
from grammar_io.graphs.records import GraphRecord
from grammar_io.pairs import read_graphs
from grammar_io.treebanks import Record, Treebanks, gold_items, read_treebanks
from grammar_io.treebanks.graphbank import kind_of
from grammar_io.treebanks.preparation import conventions_for
from grammar_io.treebanks.semantics import gold_mrs, is_equal
from grammar_io.treebanks.spans import with_spans
from hrg.derivation import Derivation
from hrg.errors import ExtractionError, FormatError, HrgError, UsageError
from hrg.extraction import derive
from hrg.extraction.derive import Item
from hrg.frameworks import DEFAULT_KIND, FRAMEWORKS, GraphKind, gives
from hrg.hypergraph import AlignedGraph
from hrg.metrics import edm
from hrg.metrics.parseval import tree_triples
from hrg.text.tokens import Token
from hrgkit.batches import Tokenized
from hrgkit.evaluation.report import Evaluation, Outcome, add_outcomes
from hrgkit.options import ParserOptions
from hrgkit.parser import Parser
from hrgkit.progress import SILENT, Progress
from hrgkit.results import Parse
from hrgkit.runtime.batching import batch_size, batched
from hrgkit.runtime.parallel import Workers, ordered_map
from hrgkit.runtime.shared_gpu import shared_gpu


def judge(
    parser: Parser,
    items: Sequence[Item],
    *,
    own: Sequence[Item | None] | None = None,
    gold_trees: bool = False,
    tokenized: bool = False,
    structures: Sequence[Any] = (),
) -> list[Outcome]:
    """Parse the items' text, and compare. An item whose gold tree is wanted but unusable counts as unparsed.

    If the parser gives a view of its grammar's graphs, `own` has the same items with the grammar's kind of graph.
    `structures` has their whole MRSs, if those are to be judged.
    """
    settings = parser.grammar.settings
    golds: list[tuple[tuple[Token, ...], Derivation] | None] = [None] * len(items)
    for number, item in enumerate(own or items):
        if item and settings.recipe and (gold_trees or settings.recipe.trees == "gold"):
            with suppress(ExtractionError):
                golds[number] = derive.extract(item, settings.recipe, conventions_for(settings.graph))
    sentences: list[Tokenized | HrgError]
    if gold_trees:
        if not settings.recipe:
            raise UsageError("--gold-trees needs a grammar that was extracted from a treebank")
        if settings.recipe.trees == "learned":
            raise UsageError("--gold-trees needs a treebank's own trees, and this grammar's were learned")
        pairs = zip(items, golds, strict=True)
        sentences = [Tokenized(item.text, gold[0]) if gold else ExtractionError("no tree") for item, gold in pairs]
    else:
        tokenized = tokenized or (settings.framework.is_bilexical and all(map(_is_spaced, items)))
        sentences = [parser.batches.tokenize(item.text, tokenized=tokenized) for item in items]
    results = parser.batches.parse(sentences, [gold[1] for gold in golds if gold] if gold_trees else None)
    outcomes = []
    for item, gold, result in zip(items, golds, results, strict=True):
        if settings.framework.is_learned:
            graph, spans = (result.graph, result.fallback) if isinstance(result, Parse) else (None, [])
            outcomes.append(Outcome.in_bank(item, graph, settings.framework, fallback=bool(spans)))
            continue
        wanted = edm.triples_for(item.graph, item.graph, scope=settings.graph == "dmrs")
        wanted |= tree_triples(gold[1], gold[0]) if gold else {}
        found, fallback = {}, False
        if isinstance(result, Parse):
            found = edm.triples_for(item.graph, result.graph, scope=True)
            found |= tree_triples(result.derivation, result.tokens)
            fallback = bool(result.fallback)
        outcomes.append(Outcome.of(wanted, found, item.text, fallback=fallback))
    if structures and gives(parser.pipeline.tables.grammar.settings.graph or DEFAULT_KIND, "dmrs"):
        return list(map(_with_wholes, outcomes, structures, results))
    return outcomes


def _is_spaced(item: Item) -> bool:
    """Whether no span of a gold graph ends inside a stretch between spaces."""
    return not any(item.text[span[1] : span[1] + 1].strip() for span in item.graph.spans if span)


def _with_wholes(outcome: Outcome, gold: Any, result: Parse | HrgError) -> Outcome:
    if gold is None:
        return outcome
    wholes = {"mrs_equal": False}
    if isinstance(result, Parse):
        with suppress(FormatError):
            wholes["mrs_equal"] = is_equal(gold, result.mrs())
        wholes |= {} if result.valid is None else {"mrs_valid": result.valid}
    return outcome._replace(wholes=wholes)


class _Evaluators:
    """Runs in a worker."""

    def __init__(self, parsers: Sequence[ParserOptions], gold_trees: bool, tokenized: bool, whole_mrs: bool) -> None:
        self._whole_mrs = whole_mrs
        self._parsers = [Parser.from_options(options) for options in parsers]
        pairs = zip(self._parsers, parsers, strict=True)
        kinds = {parser.grammar.settings.graph or options.graph or DEFAULT_KIND for parser, options in pairs}
        if len(kinds) > 1:
            raise UsageError("EDS and DMRS parsers cannot be compared: give --graph")
        self._kind = kinds.pop()
        self._judge = partial(judge, gold_trees=gold_trees, tokenized=tokenized)

    def __call__(self, records: Sequence[Record]) -> tuple[list[list[Outcome]], list[str]]:
        notes: list[str] = []
        pairs = [(record, item) for record in records for item in gold_items([record], self._kind, notes.append)]
        items = [item for _, item in pairs]
        if any(not item.text for item in items):
            raise FormatError(f"{records[0].source} has no sentences to parse: score a file of parses with --parsed")
        outcomes, structures = [], [gold_mrs(record) for record, _ in pairs if self._whole_mrs]
        for parser in self._parsers:
            kind = parser.pipeline.tables.grammar.settings.graph or self._kind
            own = None if kind == self._kind else [_item(record, kind) for record, _ in pairs]
            outcomes.append(self._judge(parser, items, own=own, structures=structures))
        return outcomes, notes


def _item(record: Record, kind: GraphKind) -> Item | None:
    with suppress(ExtractionError, FormatError, UsageError):
        return record.items([kind])[0]
    return None


def evaluate(
    treebanks: Treebanks,
    parsers: Sequence[ParserOptions] = (ParserOptions(),),
    *,
    gold_trees: bool = False,
    tokenized: bool = False,
    workers: Workers | None = None,
    progress: Progress = SILENT,
    whole_mrs: bool = False,
) -> list[Evaluation]:
    """Parse a treebank's sentences with each of `parsers`, and return an evaluation of each.

    Every item with a readable gold graph counts, parsed or not. With `gold_trees`, leaves and labels are taken as
    given; with `tokenized`, text is split at spaces only; with `whole_mrs`, `whole_scores` has the MRSs' too.
    Raises `FormatError` if there is no gold graph.
    """
    if not parsers:
        raise UsageError("evaluate needs at least one parser")
    evaluations = [Evaluation(options.name) for options in parsers]
    progress.stage("Parsing")
    records = read_treebanks(treebanks, parsers[0].graph or DEFAULT_KIND)
    batches = batched(with_spans(records, progress.note) if gold_trees else records, batch_size())
    with ExitStack() as stack:
        workers = workers or Workers()
        parsers = [stack.enter_context(shared_gpu(options, workers, progress.note)) for options in parsers]
        setup = partial(_Evaluators, parsers, gold_trees, tokenized, whole_mrs)
        for outcomes, notes in ordered_map(setup, batches, workers):
            for evaluation, own in zip(evaluations, outcomes, strict=True):
                add_outcomes(evaluation, own)
            for note in notes:
                progress.note(note)
            progress.advance(len(outcomes[0]))
    if not evaluations[0].sentences:
        raise FormatError("the treebank has no readable gold graph of the parser's kind")
    _explain_measure(evaluations[0], progress)
    return evaluations


def score(
    treebanks: Treebanks,
    parsed: str | PathLike[str],
    *,
    graph: GraphKind | None = None,
    format: GraphFormat | None = None,
    encoding: str = DEFAULT_ENCODING,
    progress: Progress = SILENT,
) -> Evaluation:
    """Score `parsed`, a file of any parser's graphs, against a treebank.

    They are matched to the items by id, or else in order. `graph` and `format` are told from the file unless given.
    Raises `FormatError` if the graphs cannot be matched.
    """
    records = [each for each in all_good(read_graphs(Path(parsed), format, encoding, graph)) if each.rank == 1]
    kind = graph or kind_of(records)
    stored, holds_mrs = list(read_treebanks(treebanks, kind)), any(record.mrs is not None for record in records)
    if holds_mrs and not graph and any(getattr(gold, "kind", None) == "dmrs" for gold in stored):
        kind = "dmrs"  # An MRS gives either kind.
        records = [attrs.evolve(each, graph=each.graph and from_mrs(each.mrs, kind)) for each in records]
    golds = [(gold, item) for gold in stored for item in gold_items([gold], kind, progress.note)]
    items = [item for _, item in golds]
    if not items:
        raise FormatError("the treebank has no readable gold graph")
    evaluation = Evaluation(str(parsed))
    for (gold, item), record in zip(golds, _paired(items, records, str(parsed)), strict=True):
        if FRAMEWORKS[kind].is_learned:
            add_outcomes(evaluation, [Outcome.in_bank(item, _on_words(record, item), FRAMEWORKS[kind])])
            continue
        found = edm.triples_for(item.graph, record.graph, scope=True) if record.graph else {}
        wanted = edm.triples_for(item.graph, item.graph, scope=kind == "dmrs")
        structure = gold_mrs(gold) if holds_mrs else None
        wholes = None if structure is None else {"mrs_equal": is_equal(structure, record.mrs)}
        add_outcomes(evaluation, [Outcome.of(wanted, found, item.text)._replace(wholes=wholes)])
    _explain_measure(evaluation, progress)
    return evaluation


def _on_words(record: GraphRecord, gold: Item) -> AlignedGraph | None:
    """Move a graph's spans to the gold sentence, if its own differs from that in spaces alone."""
    if not record.graph or not record.text or "".join(record.text.split()) != "".join(gold.text.split()):
        return record.graph
    own, theirs = ([at for at, mark in enumerate(text) if not mark.isspace()] for text in (record.text, gold.text))
    moved = dict(zip(own, theirs, strict=True))
    spans = (span and (moved.get(span[0], -1), moved.get(span[1] - 1, -1) + 1) for span in record.graph.spans)
    return attrs.evolve(record.graph, spans=tuple(spans))


def _explain_measure(evaluation: Evaluation, progress: Progress) -> None:
    if edm.BAG in evaluation.scores:
        progress.note("gold graphs without spans are scored by `bag`, which names each node by its predicate")


def _paired(items: Sequence[Item], records: Sequence[GraphRecord], name: str) -> Sequence[GraphRecord]:
    """MRP must have ids, so `hrg parse` gives it line numbers; those are not the treebank's."""
    if all(each.id in (None, str(each.line or 1)) for each in records):
        records = [attrs.evolve(each, id=None) for each in records]
    by_id = {record.id: record for record in records if record.id is not None}
    if not by_id or (len(records) == len(items) and by_id.keys().isdisjoint(item.id for item in items)):
        if len(records) != len(items):
            raise FormatError(f"{name} has {len(records)} graphs without ids, for {len(items)} gold graphs")
        return records
    if len(by_id) < sum(record.id is not None for record in records):
        raise FormatError(f"{name} gives one id to several graphs")
    if by_id.keys().isdisjoint(item.id for item in items):
        raise FormatError(f"{name} shares no id with the gold graphs")
    return [by_id.get(item.id, GraphRecord(None)) for item in items]
