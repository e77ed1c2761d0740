"""`hrg test`."""

import json
import math
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from cli import options as shared
from cli.console import say
from grammar_io.files import DEFAULT_ENCODING, STANDARD_INPUT, check_writable, source_name
from hrg.errors import UsageError


def test(
    grammar: Annotated[Path, typer.Argument(metavar="G.shrg", help="The grammar to test.")],
    suite: Annotated[Path, typer.Argument(metavar="SUITE", help="A sentence a line, * before a bad one.")],
    update: Annotated[bool, typer.Option("--update", help="Record today's graphs and readings in SUITE.")] = False,
    verbose: Annotated[bool, typer.Option("--all", help="Also list the lines that hold.")] = False,
    as_json: shared.Json = False,
    budget: shared.Budget = None,
    encoding: shared.Encoding = DEFAULT_ENCODING,
    grammar_encoding: shared.GrammarEncoding = DEFAULT_ENCODING,
) -> None:
    """Run a test suite, and show what changed: lost and gained sentences, graphs, and numbers of readings."""
    from hrg.forest.packed import BUDGET
    from hrgkit.options import ParserOptions, find_source
    from hrgkit.parser import Parser
    from hrgkit.workbench.suites import readings_text, run_suite

    if update and suite == STANDARD_INPUT:
        raise UsageError("--update rewrites the suite, so that must be a file")
    if update:
        check_writable(suite, grammar)
    parser = Parser.from_options(ParserOptions(grammar, encoding=grammar_encoding), say)
    path = suite if update else find_source(suite)
    verdicts = run_suite(parser, path, update=update, budget=budget or BUDGET, encoding=encoding)
    for each in verdicts:
        if as_json:
            readings = "infinite" if each.readings == math.inf else each.readings
            print(json.dumps(each._asdict() | {"readings": readings}, ensure_ascii=False))
        elif verbose or each.message:
            noted = "note" if not each.readings else "updated" if update else "readings"
            word = noted if each.holds and each.message else each.outcome
            count = f" ({readings_text(each.readings)})" if each.readings else ""
            print(f"{source_name(suite)}:{each.line}: {word}: {each.sentence}{count}")
            if each.message:
                print(f"  {each.message}")
    sys.stdout.flush()
    counts = Counter(each.outcome for each in verdicts)
    held = counts.pop("holds", 0)
    failures = "".join(f", {count} {outcome}" for outcome, count in counts.items())
    total = sum(each.readings for each in verdicts)
    say(f"{source_name(suite)}: {held} of {len(verdicts)} lines hold{failures}; {readings_text(total)} in all")
    if counts:
        raise typer.Exit(1)
