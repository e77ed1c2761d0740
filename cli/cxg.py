"""`hrg cxg`: learn, evaluate and match construction grammars, and question a corpus."""

import gzip
import json
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cli.console import progress_bars, say
from cli.options import Encoding, Jobs, Json, Scheduler, Seed
from grammar_io.extras import require
from grammar_io.files import DEFAULT_ENCODING, check_writable, replacing

if TYPE_CHECKING:
    from hrgkit.cxg import Finder, Sentence

app = typer.Typer(
    help="Learn construction grammars from a corpus, find their constructions, and search for your own.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


GrammarFile = Annotated[Path, typer.Argument(metavar="G.cxg", help="A construction grammar.")]
Corpora = Annotated[list[Path], typer.Argument(metavar="CORPUS...", help="CoNLL-U files or folders, or raw text.")]
Pipeline = Annotated[str | None, typer.Option(metavar="NAME", help="Read raw text, tagged by this spaCy pipeline.")]
Lines = Annotated[bool, typer.Option("--lines", help="The raw text has one sentence a line.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")]
Query = Annotated[str, typer.Argument(metavar="QUERY", help="A construction, such as '<give> PRON DET? NOUN'.")]
WhichLevel = Annotated[Literal["full", "syntactic", "lexical"], typer.Option(help="Whose constructions to find.")]
MatchFormat = Annotated[
    Literal["json", "csv", "concordance", "counts", "documents"],
    typer.Option("--format", help="Spans as JSON lines, CSV or a concordance; CSV counts, in all or by document."),
]
TableFormat = Annotated[Literal["csv", "json"], typer.Option("--format", help="CSV, or JSON lines.")]


@app.callback()
def _plain_warnings(context: typer.Context) -> None:
    context.with_resource(_warnings_as_messages())


@app.command()
def learn(
    corpus: Corpora,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="G.cxg", help="The grammar to write.")],
    objective: Annotated[
        Literal["paper", "code"], typer.Option(help="Minimise the paper's measure, or a true code.")
    ] = "paper",
    report: Annotated[Path | None, typer.Option(metavar="PAGE", help="Also write an HTML report.")] = None,
    seed: Seed = 0,
    domains: Annotated[int, typer.Option(metavar="K", help="The number of semantic domains.")] = 100,
    vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Cluster these word2vec or GloVe vectors.")
    ] = None,
    floor: Annotated[int | None, typer.Option(metavar="N", help="How often a candidate must occur.")] = None,
    examples: Annotated[bool, typer.Option(help="Quote the corpus in the grammar's comments.")] = True,
    pipeline: Pipeline = None,
    lines: Lines = False,
    encoding: Encoding = DEFAULT_ENCODING,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Learn a grammar. After an interruption, the same command resumes."""
    from grammar_io.cxg.tables import evaluation_table
    from hrgkit import cxg
    from hrgkit.runtime.parallel import Workers

    check_writable(output, vectors, *corpus)
    if report:
        check_writable(report, output, vectors, *corpus)
        require("cxg", "jinja2")
    is_device = output.exists() and not output.is_file()
    checkpoint = None if is_device else output.with_name(f"{output.name}.partial")
    with progress_bars() as progress:
        learned = cxg.learn(
            cxg.read_corpus(*corpus, pipeline=pipeline, lines=lines, encoding=encoding),
            cxg.Settings(objective, seed, domains, floor),
            vectors=vectors,
            checkpoint=checkpoint,
            workers=Workers(jobs, scheduler),
            progress=progress,
        )
        progress.stage("Writing")
        learned.save(output, examples=examples)
        if report:
            learned.write_report(report)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    say(f"wrote {output}; these figures are for the tenth of the corpus that was held out")
    say("\n".join(evaluation_table(learned.evaluation, learned.stability)))


@app.command()
def evaluate(
    grammar: GrammarFile,
    corpus: Corpora,
    as_json: Json = False,
    verify: Annotated[bool, typer.Option("--verify", help="Prove the true code: encode and decode the text.")] = False,
    pipeline: Pipeline = None,
    lines: Lines = False,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Measure how well a grammar compresses a corpus, beside baselines."""
    from grammar_io.cxg.tables import evaluation_table
    from hrgkit import cxg

    sentences = cxg.read_corpus(*corpus, pipeline=pipeline, lines=lines, encoding=encoding)
    evaluation = cxg.evaluate(grammar, sentences, verify=verify)
    _write([json.dumps(evaluation.as_dict())] if as_json else evaluation_table(evaluation), None)


@app.command()
def match(
    grammar: GrammarFile,
    corpus: Corpora,
    form: MatchFormat = "json",
    level: WhichLevel = "full",
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="CONSTRUCTION", help="Find just this, such as '[DET - NOUN]'. Repeatable."),
    ] = None,
    tiled: Annotated[bool, typer.Option("--tiled", help="Keep only matches that tile the text.")] = False,
    output: Output = None,
    pipeline: Pipeline = None,
    lines: Lines = False,
    encoding: Encoding = DEFAULT_ENCODING,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Find or count a grammar's constructions in a corpus."""
    from hrgkit import cxg
    from hrgkit.runtime.parallel import Workers

    if output:
        check_writable(output, grammar, *corpus)
    finder = cxg.Finder(grammar, level, only=only or (), tiled=tiled, workers=Workers(jobs, scheduler))
    _write(_found(finder, cxg.read_corpus(*corpus, pipeline=pipeline, lines=lines, encoding=encoding), form), output)


@app.command()
def search(
    query: Query,
    corpus: Corpora,
    form: MatchFormat = "json",
    output: Output = None,
    pipeline: Pipeline = None,
    lines: Lines = False,
    encoding: Encoding = DEFAULT_ENCODING,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Find or count a pattern of your own. It needs no grammar.

    A slot is a TAG, a "word", a <lemma> or _ for any word. A|B is either and A&B is both; A? is optional, and _{1,3}
    is one to three words.
    """
    from hrgkit import cxg
    from hrgkit.runtime.parallel import Workers

    if output:
        check_writable(output, *corpus)
    finder = cxg.Finder.of_query(query, workers=Workers(jobs, scheduler))
    _write(_found(finder, cxg.read_corpus(*corpus, pipeline=pipeline, lines=lines, encoding=encoding), form), output)


@app.command()
def fillers(
    query: Query,
    corpus: Corpora,
    slot: Annotated[
        int | None, typer.Option(metavar="N", help="The slot, counting from 1. By default, every open slot.")
    ] = None,
    by: Annotated[Literal["word", "lemma"], typer.Option(help="Count fillers as words or as lemmas.")] = "word",
    form: TableFormat = "csv",
    output: Output = None,
    pipeline: Pipeline = None,
    lines: Lines = False,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """List what fills a pattern's slots, with counts and collostruction strength."""
    from cxg.fillers import Filler
    from grammar_io.cxg.tables import record_lines
    from hrgkit import cxg

    if output:
        check_writable(output, *corpus)
    found = cxg.fillers(query, cxg.read_corpus(*corpus, pipeline=pipeline, lines=lines, encoding=encoding), slot, by=by)
    _write(record_lines(Filler, found, form), output)


@app.command()
def compare(
    grammar: GrammarFile,
    first: Annotated[Path, typer.Argument(metavar="CORPUS_A", help="A file or folder. Positive measures mark it.")],
    second: Annotated[Path, typer.Argument(metavar="CORPUS_B", help="Another. Negative measures mark it.")],
    form: TableFormat = "csv",
    level: WhichLevel = "full",
    output: Output = None,
    pipeline: Pipeline = None,
    lines: Lines = False,
    encoding: Encoding = DEFAULT_ENCODING,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """List the constructions that mark one corpus against another, the most significant first."""
    from cxg.keyness import Contrast
    from grammar_io.cxg.tables import record_lines
    from hrgkit import cxg
    from hrgkit.runtime.parallel import Workers

    if output:
        check_writable(output, grammar, first, second)
    a, b = (cxg.read_corpus(path, pipeline=pipeline, lines=lines, encoding=encoding) for path in (first, second))
    found = cxg.compare(grammar, a, b, level=level, workers=Workers(jobs, scheduler))
    _write(record_lines(Contrast, found, form), output)


@app.command()
def network(
    grammar: GrammarFile,
    corpus: Corpora,
    output: Output = None,
    pipeline: Pipeline = None,
    lines: Lines = False,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """List, as CSV, which constructions specialise which. The corpus gives each word's usual tag."""
    from grammar_io.cxg.tables import csv_lines
    from hrgkit import cxg

    if output:
        check_writable(output, grammar, *corpus)
    parents = cxg.network(grammar, cxg.read_corpus(*corpus, pipeline=pipeline, lines=lines, encoding=encoding))
    _write(csv_lines(("child", "parent"), ((child, each) for child in parents for each in parents[child])), output)


def _found(finder: "Finder", sentences: Iterable["Sentence"], form: str) -> Iterator[str]:
    """Return a finder's results in one of the formats of `match`."""
    from grammar_io.cxg import tables

    if form == "counts":
        return tables.total_counts(finder.constructions, finder.count(sentences, by_document=False))
    if form == "documents":
        return tables.document_counts(finder.constructions, finder.count(sentences))
    if form == "concordance":
        return tables.concordance(finder.find(sentences))
    write = tables.json_lines if form == "json" else tables.csv_lines
    return write(tables.SPAN_COLUMNS, tables.span_rows(finder.find(sentences)))


@contextmanager
def _warnings_as_messages() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"hrg: {message}")
        yield


def _write(lines: Iterable[str], path: Path | None) -> None:
    if path is None:
        sys.stdout.writelines(f"{line}\n" for line in lines)
        return
    opener = gzip.open if path.suffix == ".gz" else open
    with replacing(path) as scratch, opener(scratch, "wt", encoding="utf-8", newline="") as stream:
        stream.writelines(f"{line}\n" for line in lines)
