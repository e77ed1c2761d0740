"""`hrg train`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from cli import options as shared
from cli.console import progress_bars, say

_OF_THE_JOB = ("treebanks", "dev", "output", "resume", "device", "jobs")
"""The parameters that say where to train, and not how."""


def train(
    context: typer.Context,
    treebanks: shared.Treebanks,
    dev: Annotated[list[Path], typer.Option(metavar="TREEBANK", help="Held-out items to score on.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    init: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Go on from this model, such as the bundled english.")
    ] = None,
    new_grammar: Annotated[
        bool, typer.Option("--new-grammar", help="Replace the grammar of --init, in place of adding to it.")
    ] = False,
    average: Annotated[float, typer.Option(metavar="X", help="The share of --init in the finished weights.")] = 0,
    text: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Raw text to learn from as well.")] = None,
    teacher: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="What parses the --text.", show_default="that of --init")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint in DIR.")] = False,
    graph: Annotated[
        list[str] | None, typer.Option(metavar="eds|dmrs", help="Learn this kind.", show_default="both")
    ] = None,
    labels: shared.Labels = "coarse",
    style: shared.Style = "construction",
    trees: shared.Trees = "gold",
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="bilstm, or a transformer's hub id or folder.", show_default="MiniLM-L6"),
    ] = None,
    layers: Annotated[int | None, typer.Option(metavar="N", help="Keep the transformer's lowest layers.")] = None,
    adapters: Annotated[
        int | None, typer.Option(metavar="RANK", help="Train and store low-rank adapters, not the whole transformer.")
    ] = None,
    trim_pieces: Annotated[
        bool, typer.Option("--trim-pieces", help="Drop the word pieces of scripts that the treebank lacks.")
    ] = False,
    vectors: Annotated[Path | None, typer.Option(metavar="FILE", help="Word vectors for the BiLSTM.")] = None,
    objective: Annotated[Literal["likelihood", "margin"], typer.Option(help="margin is the paper's.")] = "likelihood",
    epochs: Annotated[
        float | None, typer.Option(metavar="N", help="Stop after N passes.", show_default="10, without --tokens")
    ] = None,
    tokens: Annotated[int | None, typer.Option(metavar="N", help="Stop after N tokens.")] = None,
    minutes: Annotated[float | None, typer.Option(metavar="N", help="Stop after N minutes of training.")] = None,
    rate: Annotated[float, typer.Option(metavar="X", help="Multiply the learning rates by this.")] = 1,
    batch_tokens: Annotated[int, typer.Option(metavar="N", help="The size of a batch.")] = 800,
    checkpoint_minutes: Annotated[float, typer.Option(metavar="N", help="How often to save and score.")] = 5,
    dropout: Annotated[float, typer.Option(metavar="X", help="The share of states hidden at each step.")] = 0.1,
    semi: shared.Semi = None,
    words: shared.Words = None,
    generator: Annotated[bool, typer.Option(help="Then train a generator, in up to a third more time.")] = True,
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", help="Processes for extraction, and to feed a GPU.", show_default="up to 4"),
    ] = None,
) -> None:
    """Train a model on treebanks, and print its scores on the development items."""
    import hrgkit
    from hrgkit.training.settings import training_options

    sources = {name: context.get_parameter_source(name) for name in context.params}
    given = {name: context.params[name] for name, source in sources.items() if source and source.name != "DEFAULT"}
    options = training_options({name: value for name, value in given.items() if name not in _OF_THE_JOB})
    workers = hrgkit.Workers(shared.default_jobs() if jobs is None else jobs)
    try:
        with progress_bars() as progress:
            scores = hrgkit.train(
                treebanks, dev, output, options, resume=resume, device=device, workers=workers, progress=progress
            )
    except KeyboardInterrupt:
        say("stopped: the same command with --resume goes on from the last checkpoint")
        raise
    print(json.dumps(scores))
