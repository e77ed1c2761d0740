"""`hrg inspect`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from cli import options as shared
from cli.console import progress_bars, say, show_table
from grammar_io.files import DEFAULT_ENCODING, check_writable, write_text
from hrg.errors import UsageError

if TYPE_CHECKING:
    from hrg.grammar import Grammar

_COVERAGE = {
    "sentences": "sentences",
    "words": "with every word known",
    "parsed": "parsed",
    "graphs": "gold graph derivable",
    "derived": "derived with the gold graph",
    "stopped": "searches stopped at a limit",
}


def inspect(
    grammar: Annotated[Path, typer.Argument(metavar="G.shrg", help="A grammar, or a model folder.")],
    find: Annotated[
        str | None, typer.Option(metavar="NAME", help="List the rules for a nonterminal, word or edge label.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Report likely mistakes, by line.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="PAGE", help="Draw the rules on a searchable page.")] = None,
    format: Annotated[Literal["dot", "svg"] | None, typer.Option(help="Write one picture of the rules.")] = None,
    treebank: Annotated[
        list[Path] | None, typer.Option(metavar="TREEBANK", help="Measure coverage and description length on this.")
    ] = None,
    item: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Show the derivation of this item of --treebank.")
    ] = None,
    as_json: shared.Json = False,
    grammar_encoding: shared.GrammarEncoding = DEFAULT_ENCODING,
) -> None:
    """Count a grammar's rules, look some up, draw them or check them."""
    from grammar_io.graphs import svg
    from hrgkit.workbench.inspection import GrammarFile, summarize

    if format and (check or treebank or as_json):
        raise UsageError("--format writes a picture, so it does not go with --check, --treebank or --json")
    if item and (not treebank or check or html or as_json or find is not None):
        raise UsageError("--item goes with --treebank, and with no other option")
    if html:
        check_writable(html, grammar, *(treebank or ()))
        svg.check_installed()
    file = GrammarFile(grammar, grammar_encoding)
    if item and treebank:
        from hrgkit.evaluation.derivations import item_derivations

        with progress_bars() as progress:
            shown = item_derivations(file.grammar, treebank, item, progress)
        print(shown)
        return
    numbers = range(len(file.grammar.rules)) if find is None else file.find(find)
    if not numbers:
        say(f"no rule has the nonterminal, word or edge label {find!r}")
    elif html:
        write_text(html, file.page(numbers))
        say(f"page written to {html}")
    report: dict[str, Any] = summarize(file.tables) if find is None else {"rules": len(numbers)}
    if find is not None:
        report["found"] = file.listing(numbers)
    findings = file.findings() if check else []
    if check:
        report["problems"] = [finding._asdict() for finding in findings]
    measured = _measure(file.grammar, treebank) if treebank else {}
    if as_json:
        print(json.dumps(report | measured))
    elif format and numbers:
        print(getattr(file.picture(numbers), format))
    elif check or find is not None:
        print(*(f"{line}\n" for line in (*report.get("found", ()), *findings)), sep="", end="")
    else:
        _show_summary(grammar, report)
    if measured and not as_json:
        _show_measures(measured)
    if check:
        sys.stdout.flush()
        say(f"{grammar}: {len(findings) or 'no'} problem{'' if len(findings) == 1 else 's'}")
    if findings or not numbers:
        raise typer.Exit(1)


def _measure(grammar: "Grammar", treebanks: list[Path]) -> dict[str, Any]:
    from hrgkit.evaluation.coverage import coverage
    from hrgkit.evaluation.mdl import description_length

    with progress_bars() as progress:
        return {"coverage": coverage(grammar, treebanks, progress)} | description_length(
            grammar, treebanks, progress=progress
        )


def _show_summary(grammar: Path, summary: dict[str, Any]) -> None:
    by_rank = summary.pop("by_rank")
    show_table([str(grammar), ""], summary.items())
    show_table(
        ["Rank", "phrasal rules", "weight"], [[n, row["rules"], f"{row['weight']:.10g}"] for n, row in by_rank.items()]
    )


def _show_measures(measured: dict[str, Any]) -> None:
    counts = measured.pop("coverage")
    unknown = counts.pop("unknown")
    show_table(["Coverage", "", "%"], [[_COVERAGE[key], n, 100 * n / counts["sentences"]] for key, n in counts.items()])
    if unknown:
        show_table(["Commonest unknown words", ""], unknown.items())
    show_table(["Description length, in nats", ""], measured.items())
