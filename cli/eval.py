"""`hrg eval`."""

import json
from collections.abc import Sequence
from itertools import combinations, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Final

import attrs
import typer

from cli import options as shared
from cli.console import progress_bars, say, show_table
from grammar_io.files import DEFAULT_ENCODING
from grammar_io.formats import GraphFormat
from hrg.errors import UsageError

if TYPE_CHECKING:
    from hrgkit import Evaluation

_BREAKDOWNS: Final = ("predicate", "role", "length")
_ROWS = 15


def evaluate(
    treebanks: shared.Treebanks,
    grammar: Annotated[list[Path] | None, typer.Option(metavar="G.shrg", help="Evaluate this grammar.")] = None,
    model: Annotated[list[Path] | None, typer.Option(metavar="DIR", help="Evaluate this model.")] = None,
    parsed: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Score these graphs.")] = None,
    source_format: Annotated[GraphFormat | None, typer.Option("--from", help="The format of --parsed.")] = None,
    graph: shared.Graph = None,
    syntax: shared.Syntax = None,
    scorer: Annotated[list[str] | None, typer.Option(metavar="NAME", help=shared.SCORER_HELP)] = None,
    add_scorer: shared.AddScorer = None,
    scorer_option: shared.ScorerOption = None,
    decoder: shared.Decoder = None,
    beam: shared.Beam = None,
    device: shared.Device = "auto",
    tokenized: shared.Tokenized = False,
    gold_trees: Annotated[bool, typer.Option("--gold-trees", help="Take leaves and labels as given.")] = False,
    details: Annotated[bool, typer.Option("--details", help="Add scores of trees and wholes, and errors.")] = False,
    as_json: shared.Json = False,
    encoding: shared.Encoding = DEFAULT_ENCODING,
    grammar_encoding: shared.GrammarEncoding = DEFAULT_ENCODING,
    jobs: shared.FreeJobs = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Score parses against a treebank. Repeat --grammar, --model, --scorer or --parsed to compare.

    With --add-scorer, each parser is scored without and with what is added.
    """
    import hrgkit

    sources: list[Path | None] = [*map(shared.grammar_file, grammar or ()), *map(shared.model_folder, model or ())]
    scorers: Sequence[str | None] = scorer or [None]
    arguments = shared.scorer_options(scorer_option)
    parsers = [
        hrgkit.ParserOptions(source, graph, syntax, name, decoder, beam, device, grammar_encoding, added)
        for source in sources or ([None] if scorer or add_scorer or not parsed else [])
        for name in scorers
        for added in ([[], add_scorer] if add_scorer else [[]])
    ]
    if arguments and not any(each.has_plugin for each in parsers):
        raise UsageError("--scorer-option is for a plug-in, and none is named")
    parsers = [attrs.evolve(each, scorer_options=arguments) if each.has_plugin else each for each in parsers]
    if gold_trees and not parsers:
        raise UsageError("--gold-trees is for parsing, and --parsed has its graphs already")
    with progress_bars() as progress:
        results = [
            hrgkit.score(treebanks, path, graph=graph, format=source_format, encoding=encoding, progress=progress)
            for path in parsed or ()
        ]
        if parsers:
            workers = hrgkit.Workers.of(jobs, scheduler)
            results[:0] = hrgkit.evaluate(
                treebanks,
                parsers,
                gold_trees=gold_trees,
                tokenized=tokenized,
                workers=workers,
                progress=progress,
                whole_mrs=details,
            )
    if len({(each.sentences, *each.scores) for each in results}) > 1:
        raise UsageError("EDS and DMRS cannot be compared: give --graph")
    gains = [(second.name, first.name, *second.gain_over(first)) for first, second in combinations(results, 2)]
    (_write_json if as_json else _write_tables)(results, gains, details)
    for each in results:
        say(
            f"{each.name}: {each.sentences} sentences, {each.unparsed} without a result, {each.fallbacks} with fallback"
        )


def _write_json(results: "list[Evaluation]", gains: Sequence[Sequence[Any]], details: bool) -> None:
    objects: list[dict[str, Any]] = [{"sentences": each.sentences, **each.scores} for each in results]
    for fields, each in zip(objects, results, strict=True):
        if details:
            fields |= {"unparsed": each.unparsed, "fallbacks": each.fallbacks, **each.tree_scores, **each.whole_scores}
            for by in _BREAKDOWNS:
                rows = each.breakdown(by).items()
                fields[f"by_{by}"] = {label: {**match._asdict(), "f1": round(match.f1, 2)} for label, match in rows}
    measure = next(iter(results[0].scores))
    compared = {
        "systems": [{"system": each.name, **fields} for each, fields in zip(results, objects, strict=True)],
        "differences": [dict(zip(("system", "baseline", measure, "low", "high"), gain, strict=True)) for gain in gains],
    }
    print(json.dumps(compared if gains else objects[0], ensure_ascii=False))


def _write_tables(results: "list[Evaluation]", gains: Sequence[Sequence[Any]], details: bool) -> None:
    names = [each.name for each in results]
    scores = [each.scores | (each.tree_scores | each.whole_scores if details else {}) for each in results]
    measures = dict.fromkeys(measure for own in scores for measure in own)
    show_table(["F1", *names], [[measure, *(own.get(measure, "") for own in scores)] for measure in measures])
    if gains:
        rows = [[f"{name} over {baseline}", *figures] for name, baseline, *figures in gains]
        show_table([f"Gain in {next(iter(measures))}", "", "95% from", "to"], rows)
    for by in _BREAKDOWNS if details else ():
        tables = [each.breakdown(by) for each in results]
        rows = [
            [label, match.gold, *(table[label].f1 if label in table else "" for table in tables)]
            for label, match in islice(tables[0].items(), _ROWS)
        ]
        if rows:
            show_table([f"By {by}", "gold", *names], rows)
