"""`hrg process`."""

from pathlib import Path
from typing import Annotated

import typer

from cli import options as shared
from cli.console import progress_bars, say
from grammar_io.files import DEFAULT_ENCODING
from hrgkit.options import MOST_READINGS, ParserOptions


def process(
    profile: Annotated[Path, typer.Argument(metavar="PROFILE", help="The profile to fill.")],
    source: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Take the inputs from this profile or text file; PROFILE may then be new."),
    ] = None,
    generate: Annotated[bool, typer.Option("--generate", help="Generate from the MRSs of --source.")] = False,
    nbest: Annotated[
        int, typer.Option(metavar="N", min=1, max=MOST_READINGS, help="The most readings or sentences of an item.")
    ] = 1,
    force: Annotated[bool, typer.Option("--force", help="Erase decisions, or results of the other task.")] = False,
    grammar: Annotated[Path | None, typer.Option(metavar="G.shrg", help="Use this grammar.")] = None,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="Use this model.")] = None,
    scorer: Annotated[str | None, typer.Option(metavar="NAME", help=shared.SCORER_HELP)] = None,
    words: shared.Words = None,
    add_scorer: shared.AddScorer = None,
    scorer_option: shared.ScorerOption = None,
    device: shared.Device = "auto",
    encoding: shared.Encoding = DEFAULT_ENCODING,
    grammar_encoding: shared.GrammarEncoding = DEFAULT_ENCODING,
    jobs: shared.FreeJobs = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Fill an [incr tsdb()] profile with parses or sentences, as delphin process does with ACE."""
    import hrgkit

    options = ParserOptions(
        shared.source(grammar, model),
        scorer=scorer,
        device=device,
        encoding=grammar_encoding,
        add_scorers=add_scorer,
        scorer_options=shared.scorer_options(scorer_option),
        words=shared.word_rows(words, shared.source(grammar, model), grammar_encoding),
    )
    workers = hrgkit.Workers.of(jobs, scheduler)
    with progress_bars() as progress:
        inputs, failed = hrgkit.process(
            profile,
            options,
            source=source,
            generate=generate,
            nbest=nbest,
            force=force,
            encoding=encoding,
            workers=workers,
            progress=progress,
        )
    noun = "MRS" if generate else "item"
    say(f"{inputs} {noun}{'' if inputs == 1 else 's'}: {failed} without a result; written to {profile}")
    if failed:
        raise typer.Exit(1)
