"""`hrg generate`."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import options as shared
from cli.console import say
from cli.options import Budget, From, Kbest
from grammar_io.files import DEFAULT_ENCODING
from grammar_io.formats import Format
from grammar_io.lines import STANDARD_INPUT
from hrg.errors import UsageError

if TYPE_CHECKING:
    from hrgkit.streams.records import Answer


def generate(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE...]", help="Graphs; by default standard input.")
    ] = None,
    grammar: Annotated[
        Path | None, typer.Option("--grammar", "--model", metavar="G.shrg", help="A grammar, or a model folder.")
    ] = None,
    scorer: Annotated[
        str | None, typer.Option(metavar="NAME", help="count, or a plug-in.", show_default="the model's own")
    ] = None,
    scorer_option: shared.ScorerOption = None,
    words: shared.Words = None,
    source: From = None,
    kbest: Kbest = None,
    budget: Budget = None,
    format: Annotated[
        Format | None, typer.Option(help="Write each result's derivation, tree or graph, and not its string alone.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON object for each graph.")] = False,
    sample: Annotated[int | None, typer.Option(metavar="N", min=1, help="Draw N string and graph pairs.")] = None,
    seed: shared.Seed = 0,
    size: Annotated[int, typer.Option(metavar="N", min=1, max=5000, help="The most rules in a sample.")] = 100,
    encoding: shared.Encoding = DEFAULT_ENCODING,
    grammar_encoding: shared.GrammarEncoding = DEFAULT_ENCODING,
    jobs: shared.FreeJobs = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Turn graphs into sentences, by default with the bundled English model; find derivations; or draw samples."""
    from hrgkit.generator import Generator
    from hrgkit.options import GeneratorOptions, find_source
    from hrgkit.runtime.parallel import Workers
    from hrgkit.streams.generate import OutputOptions, generate_files, sample_outputs

    if sample and (files or source or kbest):
        raise UsageError("--sample reads no graphs: give it without files, --from and --kbest")
    for path in set(files or ()) - {STANDARD_INPUT}:
        path.stat()  # A mistyped name shows before the grammar is compiled.
    output, workers = OutputOptions(format, as_json, kbest, budget), Workers.of(jobs, scheduler)
    rows = shared.word_rows(words, grammar, grammar_encoding)
    if sample:
        generator = Generator.load(grammar, encoding=grammar_encoding, scorer="count", words=rows)
        failed = _report(sample_outputs(generator, sample, seed, size, output), "sample")
    else:
        place = find_source(grammar).absolute() if grammar and scheduler else grammar  # Workers stand elsewhere.
        options = GeneratorOptions(place, grammar_encoding, scorer, shared.scorer_options(scorer_option), words=rows)
        with closing(generate_files(options, files or [STANDARD_INPUT], source, encoding, output, workers)) as answers:
            failed = _report(answers, "graph")
    if failed:
        raise typer.Exit(1)


def _report(answers: "Iterable[Answer]", noun: str) -> int:
    total = failed = fallbacks = 0
    for answer in answers:
        print(answer.text, flush=True)
        for message in filter(None, (answer.note, answer.problem)):
            say(message)
        total, failed, fallbacks = total + 1, failed + bool(answer.problem), fallbacks + answer.fallback
    rest = f", {fallbacks} with fallback" if fallbacks else ""
    say(f"{total} {noun}{'' if total == 1 else 's'}: {failed} without a result{rest}")
    return failed
