"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from grammar_io.formats import InputFormat
from hrg.errors import UsageError
from hrg.frameworks import GraphKind
from hrg.policy import DecoderName
from hrgkit.options import find_source
from scorers import devices

Treebanks = Annotated[
    list[Path], typer.Argument(metavar="TREEBANK...", help="Profiles, export files, graph banks, or folders of them.")
]
Graph = Annotated[GraphKind | None, typer.Option(help="The kind of graph.")]
Syntax = Annotated[str | None, typer.Option(metavar="NAME", help="Who scores trees: count, span, or a plug-in.")]
SCORER_HELP = "Who scores rules: count, embedding, structured, or a plug-in (NAME, module:Name or FILE.py:Name)."
AddScorer = Annotated[
    list[str] | None, typer.Option(metavar="NAME[=WEIGHT]", help="Add this scorer's scores to the others'.")
]
ScorerOption = Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="Pass an argument to a plug-in.")]
Decoder = Annotated[DecoderName | None, typer.Option(help="How rules are chosen.")]
Beam = Annotated[int | None, typer.Option(metavar="K", min=1, help="The width of the beam.")]
Device = Annotated[devices.Device, typer.Option(help="Where the encoder runs.")]
Tokenized = Annotated[bool, typer.Option("--tokenized", help="Split at spaces only.")]
Encoding = Annotated[str, typer.Option(metavar="NAME", help="The encoding of the input.", show_default="UTF-8")]
GrammarEncoding = Annotated[str, typer.Option(metavar="NAME", help="The grammar's encoding.", show_default="UTF-8")]
Jobs = Annotated[int, typer.Option(metavar="N", help="Worker processes, of one thread each.")]
FreeJobs = Annotated[
    int | None,
    typer.Option(metavar="N", help="Worker processes, of one thread each.", show_default="the free cores, if needed"),
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster.")]
Json = Annotated[bool, typer.Option("--json", help="Write one JSON object.")]

Labels = Annotated[Literal["coarse", "fine", "none"], typer.Option(help="The nonterminals' names.")]
Style = Annotated[Literal["construction", "lexicalized"], typer.Option(help="Which rule adds a role.")]
Trees = Annotated[
    Literal["gold", "learned", "fuzzy"],
    typer.Option(help="The bank's trees if it has any, learned ones, or random ones."),
]
Semi = Annotated[Path | None, typer.Option(metavar="FILE", help="A SEM-I: the predicates that words may have.")]
Words = Annotated[Path | None, typer.Option(metavar="FILE", help="A table of forms and their stems or predicates.")]
Seed = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same result.")]


def grammar_file(path: Path) -> Path:
    if path.is_dir():
        raise UsageError(f"{path} is a folder: --grammar takes a .shrg file, and --model a folder")
    path = find_source(path)
    return path.absolute() if path.exists() else path  # A cluster's workers stand in another folder.


def model_folder(path: Path) -> Path:
    path = find_source(path)
    if not path.is_dir():
        cause = "--model takes a folder, and --grammar a .shrg file" if path.exists() else "there is no such folder"
        raise UsageError(f"{path} is not a model: {cause}")
    return path.absolute()


def source(grammar: Path | None, model: Path | None) -> Path | None:
    """Return what `--grammar` or `--model` names, or `None` for the bundled model."""
    if grammar and model:
        raise UsageError("give --grammar or --model, not both")
    return grammar_file(grammar) if grammar else model and model_folder(model)


def word_rows(words: Path | None, source: Path | None, encoding: str) -> tuple[tuple[str, ...], ...] | None:
    """Read `--words`, and name the rows that the grammar or model cannot use."""
    if words is None:
        return None
    from cli.console import say
    from hrgkit.runtime.word_lists import usable_rows

    return usable_rows(words, source, encoding, say)


def scorer_options(pairs: list[str] | None) -> dict[str, str]:
    """Return what `--scorer-option` gives."""
    options = {}
    for pair in pairs or ():
        key, sign, options[key] = pair.partition("=")
        if not (key and sign):
            raise UsageError(f"--scorer-option takes KEY=VALUE, not {pair!r}")
    return options


def default_jobs(most: int | None = 4) -> int:
    """Return as many as the machine has room for. One process that reads a treebank cannot feed more than four."""
    from hrgkit.runtime.parallel import machine

    room = max(min(machine.usable_cores(), machine.jobs_in_memory()), 1)
    return min(room, most or room)


Kbest = Annotated[
    int | None, typer.Option(metavar="K", min=1, max=100_000, help="List the K best, and count them all.")
]
Budget = Annotated[
    int | None,
    typer.Option(metavar="STEPS", min=1, help="Give up on an input after so much search.", show_default="2,000,000"),
]
From = Annotated[
    InputFormat | None, typer.Option("--from", help="The graphs' format.", show_default="told from the file")
]
