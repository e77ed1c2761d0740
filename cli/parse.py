"""`hrg parse`."""

import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import options as shared
from cli.console import progress_bars, say
from cli.options import Budget, Kbest
from grammar_io.files import DEFAULT_ENCODING, check_writable, write_text
from grammar_io.formats import Format, format_spec
from grammar_io.lines import STANDARD_INPUT, Line, read_lines
from hrg.errors import UsageError
from hrgkit.options import MOST_READINGS, ParserOptions

if TYPE_CHECKING:
    from hrgkit.streams.records import Answer


def parse(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE...]", help="One sentence a line; by default standard input.")
    ] = None,
    text: Annotated[str | None, typer.Option(metavar="TEXT", help="Parse this in place of a file.")] = None,
    grammar: Annotated[Path | None, typer.Option(metavar="G.shrg", help="Parse with this grammar.")] = None,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="Parse with this model.")] = None,
    words: shared.Words = None,
    graph: shared.Graph = None,
    syntax: shared.Syntax = None,
    scorer: Annotated[str | None, typer.Option(metavar="NAME", help=shared.SCORER_HELP)] = None,
    add_scorer: shared.AddScorer = None,
    scorer_option: shared.ScorerOption = None,
    decoder: shared.Decoder = None,
    beam: shared.Beam = None,
    nbest: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=MOST_READINGS, help="List N parses that differ in meaning.")
    ] = None,
    require: Annotated[
        list[str] | None, typer.Option(metavar="C", help="With --text: a phrase, predicate or role that the parse has.")
    ] = None,
    forbid: Annotated[list[str] | None, typer.Option(metavar="C", help="With --text: one that it lacks.")] = None,
    kbest: Kbest = None,
    budget: Budget = None,
    device: shared.Device = "auto",
    format: Annotated[Format | None, typer.Option(help="By default, the usual one for the kind of graph.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="PAGE", help="Also draw the first parses on a page.")] = None,
    tokenized: shared.Tokenized = False,
    ids: Annotated[bool, typer.Option("--ids", help="Each line is an id, a tab and a sentence.")] = False,
    split_sentences: Annotated[bool, typer.Option("--split-sentences", help="A line may be a paragraph.")] = False,
    encoding: shared.Encoding = DEFAULT_ENCODING,
    grammar_encoding: shared.GrammarEncoding = DEFAULT_ENCODING,
    jobs: shared.FreeJobs = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Turn sentences into graphs, by default with the bundled English model."""
    from hrgkit.runtime.parallel import Workers
    from hrgkit.streams.parse import parse_lines
    from hrgkit.streams.records import LineOptions

    source = shared.source(grammar, model)
    if nbest and kbest:
        raise UsageError("--nbest lists meanings, and --kbest derivations: give only one")
    if (require or forbid) and (text is None or "\n" in text.strip() or split_sentences or kbest):
        raise UsageError("--require and --forbid are for one sentence in --text, without --split-sentences or --kbest")
    if html:
        check_writable(html, grammar, *(files or ()))
    if html or (format and format_spec(format).draws):
        from grammar_io.graphs import svg

        svg.check_installed()
    rows = shared.word_rows(words, source, grammar_encoding)
    plugins = add_scorer, shared.scorer_options(scorer_option)
    options = ParserOptions(
        source, graph, syntax, scorer, decoder, beam, device, grammar_encoding, *plugins, words=rows
    )
    lines = LineOptions(
        format, tokenized, ids, split_sentences, kbest, budget, html is not None, nbest, require or (), forbid or ()
    )
    workers = Workers.of(1 if jobs is None and text is not None else jobs, scheduler)
    with closing(parse_lines(_arrivals(files, text, encoding), options, lines, workers, say)) as batches:
        if _report(_paged(batches, html) if html else batches, bars=text is None and not sys.stdout.isatty()):
            raise typer.Exit(1)


def _arrivals(files: list[Path] | None, text: str | None, encoding: str) -> Iterable[Sequence[Line]]:
    if text is None:
        for path in set(files or ()) - {STANDARD_INPUT}:
            path.stat()  # A mistyped name shows before the work on the files ahead of it.
        return (lines for path in files or [STANDARD_INPUT] for lines in read_lines(path, encoding))
    if files:
        raise UsageError("give files or --text, not both")
    if any("\ud800" <= mark <= "\udfff" for mark in text):
        raise UsageError("--text is not in the terminal's encoding: put it in a file, and give its --encoding")
    lines = [
        Line("--text", number, line.rstrip("\r")) for number, line in enumerate(text.split("\n"), 1) if line.strip()
    ]
    if not lines:
        raise UsageError("--text is empty")
    return [lines]


def _paged(batches: "Iterable[list[Answer]]", path: Path) -> "Iterator[list[Answer]]":
    """Pass the answers on, and then write their page."""
    from grammar_io.drawing import pages, readings

    sections: list[readings.Section] = []
    total = 0
    for answers in batches:
        sections = [*sections, *(section for answer in answers for section in answer.sections)][: pages.MOST_PARSES]
        total += sum(answer.records for answer in answers)
        yield answers
    write_text(path, pages.parses_page(sections, total))


def _report(batches: "Iterable[list[Answer]]", *, bars: bool) -> int:
    """Write the records and a summary. Return how many sentences had no result."""
    began = time.monotonic()
    counts: Counter[str] = Counter()
    providers = set()
    with progress_bars(wanted=bars) as progress:
        progress.stage("Parsing")
        for answers in batches:
            for answer in answers:
                is_rowless = answer.header and not answer.text  # A table has no empty lines.
                print("" if counts else answer.header, answer.text, sep="", end="" if is_rowless else "\n")
                for message in filter(None, (answer.note, answer.problem)):
                    sys.stdout.flush()
                    progress.note(message)
                counts.update(sentences=1, tokens=answer.tokens, failed=bool(answer.problem), fallback=answer.fallback)
                providers.add(answer.provider)
            sys.stdout.flush()
            progress.advance(len(answers))
    ran_on = ", ".join(sorted(filter(None, providers)))
    noun, where = "sentence" if counts["sentences"] == 1 else "sentences", f" on {ran_on}" if ran_on else ""
    tokens = "token" if counts["tokens"] == 1 else "tokens"
    say(
        f"{counts['sentences']} {noun}, {counts['tokens']} {tokens} in {time.monotonic() - began:.1f} s{where}: "
        f"{counts['failed']:d} without a result, {counts['fallback']:d} with fallback"
    )
    return counts["failed"]
