"""`hrg inspect`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cli import options as shared
from cli.console import say, show_table
from grammar_io.files import DEFAULT_ENCODING


def inspect(
    grammar: Annotated[Path, typer.Argument(metavar="G.shrg", help="A grammar, or a model folder.")],
    find: Annotated[
        str | None, typer.Option(metavar="NAME", help="List the rules for a nonterminal, word or edge label.")
    ] = None,
    as_json: shared.Json = False,
    encoding: shared.Encoding = DEFAULT_ENCODING,
) -> None:
    """Count a grammar's rules, or look some up."""
    import hrgkit
    from grammar_io.shrg_text import rule_text
    from hrgkit.inspecting import find_rules, summarize

    loaded = hrgkit.load_grammar(grammar, encoding=encoding)
    if find is not None:
        found = [rule_text(rule) for rule in sorted(find_rules(loaded, find), key=lambda rule: -rule.weight)]
        if as_json or found:
            print(json.dumps({"rules": len(found), "found": found}) if as_json else "\n".join(found))
        if not found:
            say(f"no rule has the nonterminal, word or edge label {find!r}")
            raise typer.Exit(1)
        return
    summary = summarize(loaded)
    if as_json:
        print(json.dumps(summary))
        return
    by_rank = summary.pop("by_rank")
    show_table([str(grammar), ""], summary.items())
    show_table(
        ["Rank", "phrasal rules", "weight"], [[n, row["rules"], f"{row['weight']:.10g}"] for n, row in by_rank.items()]
    )
