"""The verdicts of `hrg test` on a draft's sentences, as many at a time as a moment allows."""

import time
from collections.abc import Sequence

from grammar_io.suites import Case
from hrg.errors import HrgError
from hrg.forest.packed import BUDGET
from hrgkit.parser import Parser
from hrgkit.results import Ranking
from hrgkit.server.playground.loaded import QUICK_BUDGET, Json
from hrgkit.workbench import suites

_SECONDS = 0.25
"""After which a request begins no further sentence."""


def verdicts(parser: Parser, cases: Sequence[Case], *, quick: bool) -> Json:
    """Return the verdicts on the first `cases` as `lines`, and the lines that are still `pending`.

    A `quick` search gives up early. Its line has a verdict for now, and is pending too.
    """
    deadline, lines = time.monotonic() + _SECONDS, []
    for case in cases:
        try:
            verdict = _verdict(parser, case, QUICK_BUDGET if quick else BUDGET)
        except HrgError as error:
            verdict = {"outcome": "stopped", "readings": "", "message": str(error)}
        lines.append(verdict | {"line": case.line, "sentence": case.sentence})
        if time.monotonic() > deadline:
            break
    given_up = [each["line"] for each in lines if quick and each["outcome"] == "stopped"]
    return {"lines": lines, "pending": [case.line for case in cases[len(lines) :]] + given_up}


def _verdict(parser: Parser, case: Case, budget: int) -> Json:
    is_plain = case.grammatical and not (case.graph or case.readings)
    if parser.grammar.settings.recipe and is_plain and not parser.parse(case.sentence).fallback:
        return {"outcome": "holds", "readings": "parsed", "message": ""}  # Counting would take long, and say little.
    verdict, found = suites.judge(parser, case, budget)
    count = suites.readings_text(verdict.readings) if isinstance(found, Ranking) else "no parse"
    return {"outcome": verdict.outcome, "readings": count, "message": verdict.message}
