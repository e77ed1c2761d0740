"""`hrg train`."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from cli import options as shared
from cli.console import progress_bars, say


def train(
    context: typer.Context,
    treebanks: Annotated[
        list[Path] | None, typer.Argument(metavar="TREEBANK...", help="Profiles, files of graphs, or folders of them.")
    ] = None,
    dev: Annotated[
        list[Path] | None,
        typer.Option(metavar="TREEBANK", help="Held-out items to tune and score on; optional with --init."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="The model folder to write; with --config, their folder."),
    ] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="Take the options from TOML, in stages.")] = None,
    until: Annotated[str | None, typer.Option(metavar="STAGE", help="The last stage of --config to run.")] = None,
    init: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Go on from this model, such as the bundled english.")
    ] = None,
    new_grammar: Annotated[
        bool, typer.Option("--new-grammar", help="Replace the grammar of --init, in place of adding to it.")
    ] = False,
    grammar_of: Annotated[Path | None, typer.Option(metavar="MODEL", help="Use this model's grammar as it is.")] = None,
    average: Annotated[float, typer.Option(metavar="X", help="The share of --init in the finished weights.")] = 0,
    text: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Raw text to learn from as well.")] = None,
    readings: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Sentences to learn from, with constraints on their readings.")
    ] = None,
    teacher: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="What parses those two.", show_default="that of --init")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint in DIR.")] = False,
    graph: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="Learn this kind.", show_default="the bank's, or eds and dmrs"),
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
    syntax: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The auxiliaries by which the generator checks its sentences.")
    ] = None,
    parser: Annotated[bool, typer.Option(help="Without it, only the generator of --init is trained on.")] = True,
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
    from hrgkit.training.settings import SETTINGS, training_options

    sources = {name: context.get_parameter_source(name) for name in SETTINGS}
    given = {name: context.params[name] for name, source in sources.items() if source and source.name != "DEFAULT"}
    workers = hrgkit.Workers(shared.default_jobs() if jobs is None else jobs)
    job: Callable[..., object]
    if config:
        if given or treebanks or dev:
            raise hrgkit.UsageError("with --config, the treebanks and the options of training go in that file")
        job = partial(hrgkit.train_stages, config, output or ".", until=until)
    elif treebanks and (dev or init or resume) and output and not until:
        job = partial(hrgkit.train, treebanks, dev or None, output, training_options(given), resume=resume)
    else:
        raise hrgkit.UsageError(
            "--until goes with --config" if until else "give TREEBANK, --dev and -o, or else --config"
        )
    try:
        with progress_bars() as progress:
            scores = job(device=device, workers=workers, progress=progress)
    except KeyboardInterrupt:
        say(f"stopped: the same command {'' if config else 'with --resume '}goes on from the last checkpoint")
        raise
    print(json.dumps(scores))
