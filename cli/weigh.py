"""`hrg weigh`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cli import options as shared
from cli.console import progress_bars, say
from cli.options import Budget, From
from grammar_io.files import DEFAULT_ENCODING, check_writable


def weigh(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The examples; - is standard input.")],
    grammar: Annotated[Path, typer.Option(metavar="G.shrg", help="The rules, with the weights to start from.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.shrg", help="The grammar to write.")],
    data: Annotated[Literal["strings", "graphs", "pairs"], typer.Option(help="What the files hold.")] = "strings",
    source: From = None,
    iterations: Annotated[int, typer.Option(metavar="N", min=1, help="The most rounds of EM.")] = 20,
    smoothing: Annotated[float, typer.Option(metavar="COUNT", min=0, help="Added to each rule's expected count.")] = 0,
    budget: Budget = None,
    encoding: shared.Encoding = DEFAULT_ENCODING,
    grammar_encoding: shared.GrammarEncoding = DEFAULT_ENCODING,
) -> None:
    """Learn a grammar's weights from strings, graphs or pairs, by inside-outside EM."""
    from hrgkit.runtime.loading import load_grammar
    from hrgkit.workbench.estimation import WeighedFiles, read_examples, weigh

    check_writable(output, *files)
    weighed = WeighedFiles(shared.grammar_file(grammar), output, grammar_encoding)
    loaded = load_grammar(shared.grammar_file(grammar), encoding=grammar_encoding)
    examples = read_examples(files, data, source, loaded.settings.graph, encoding)
    with progress_bars() as progress:
        result = weigh(loaded, examples, iterations=iterations, smoothing=smoothing, budget=budget, progress=progress)
    written = weighed.save(result.grammar)
    names = ", ".join(map(str, written or [output]))
    say(f"{len(examples) - result.skipped} examples used, {result.skipped} skipped; weights written to {names}")
    if result.skipped:
        raise typer.Exit(1)
