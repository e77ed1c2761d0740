"""What a worker answers the playground."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

import attrs

from grammar_io.drawing import pages, readings
from grammar_io.drawing.comparison import outline
from grammar_io.suites import Case, read_cases
from hrg.errors import HrgError, LimitError
from hrg.forest.packed import Forest
from hrg.frameworks import GraphKind, gives
from hrgkit.generator import Generator
from hrgkit.parser import Parser
from hrgkit.results import Parse, Ranking, viewed
from hrgkit.server.playground.corrections import corrections
from hrgkit.server.playground.drafts import Choices, Draft
from hrgkit.server.playground.loaded import MOST_GENERATED, QUICK_BUDGET, Json, load
from hrgkit.server.playground.verdicts import verdicts
from hrgkit.server.tools import Tools
from hrgkit.workbench.page_sections import record_of, sections

MOST_SENTENCES = 200
MOST_READINGS = 20
_SEMANTICS: dict[str, tuple[GraphKind, str]] = {
    "EDS": ("eds", "eds"),
    "DMRS": ("dmrs", "simpledmrs"),
    "MRS": ("dmrs", "simplemrs"),
}
"""The kind of graph that is drawn, and the format of its text."""


def run(tools: Tools, draft: Draft) -> Json:
    """Return the grammar's problems, the chosen reading, the first verdicts, and what a hand-written grammar generates.

    A model takes longer to generate, so the page asks for that next.
    """
    try:
        loaded = load(tools, draft)
    except HrgError as error:
        return {"problems": [_problem(error)], "broken": True}
    reply: Json = {"problems": loaded.problems, "samples": loaded.samples, "lines": [], "pending": []}
    parse = None
    if loaded.parser and (cases := list(islice(read_cases(draft.sentences), MOST_SENTENCES + 1))):
        chosen = min(
            read_cases(draft.sentences), key=lambda case: (case.line < draft.line, abs(case.line - draft.line))
        )
        view, parse = _view(loaded.parser, chosen.sentence, draft, by_meaning=loaded.is_learned)
        reply |= view | {"line": chosen.line, "sentence": chosen.sentence}
        reply |= verdicts(loaded.parser, _wanted(cases, draft), quick=True)
        reply["most"] = MOST_SENTENCES if len(cases) > MOST_SENTENCES else None
    graph = draft.graph.strip() or parse
    return reply | (_generated(loaded.generator, graph) if graph and not loaded.is_learned else {})


def judge(tools: Tools, draft: Draft) -> Json:
    """Return further verdicts."""
    parser, cases = load(tools, draft).parser, _wanted(list(islice(read_cases(draft.sentences), MOST_SENTENCES)), draft)
    return verdicts(parser, cases, quick=False) if parser else {"lines": [], "pending": []}


def generate(tools: Tools, draft: Draft) -> Json:
    """Return what the draft's graph generates."""
    return _generated(load(tools, draft).generator, draft.graph)


def _wanted(cases: Sequence[Case], draft: Draft) -> list[Case]:
    return [case for case in cases[:MOST_SENTENCES] if draft.lines is None or case.line in draft.lines]


def _problem(error: HrgError) -> Json:
    """The page shows the place itself, so the message goes without its excerpt."""
    place = ":".join(str(part) for part in (error.file, error.line, error.column) if part is not None)
    message = str(error).partition("\n")[0].removeprefix(f"{place}: ")
    return {"file": error.file, "line": error.line, "column": error.column, "message": message, "severity": "error"}


@lru_cache(maxsize=4)
def _readings(parser: Parser, text: str, require: tuple[str, ...], forbid: tuple[str, ...]) -> list[Parse]:
    """These are kept, since a click on another reading asks for the same list."""
    return parser.nbest(text, MOST_READINGS, require=require, forbid=forbid)


def _derivations(parser: Parser, text: str) -> tuple[Ranking, Forest | None]:
    if isinstance(sentence := parser.batches.tokenize(text), HrgError):
        raise sentence
    try:
        return parser.batches.kbest(sentence, MOST_READINGS, QUICK_BUDGET)
    except LimitError:
        return Ranking((parser.parse(text),), 1, pruned=True), None


def _view(parser: Parser, text: str, draft: Draft, *, by_meaning: bool) -> tuple[Json, Parse | None]:
    """Show a sentence's readings: those that differ in meaning, or else its derivations."""
    choices, forest = draft.choices.get(text, Choices()), None
    parses: Sequence[Parse]
    try:
        if by_meaning:
            parses = _readings(parser, text, choices.require, choices.forbid)
        else:
            parses, forest = _derivations(parser, text)
    except HrgError as error:
        view = pages.reading_view([], readings.Section(text, str(error)))
        return {"view": view, "blame": error.line and _problem(error)}, None
    rank = min(max(draft.rank or choices.rank, 1), len(parses))
    reply, name = {}, None
    if (own := (parses[0].source or parses[0]).kind) and gives(own, "dmrs"):
        semantics = draft.semantics if draft.semantics in _SEMANTICS else str(parses[0].kind).upper()
        kind, name = _SEMANTICS[semantics]
        shown = tuple([viewed(parse, kind) for parse in parses])
        parses = attrs.evolve(parses, parses=shown) if isinstance(parses, Ranking) else shown
        reply = {"semantics": semantics} | (corrections(parser, parses[rank - 1], choices) if by_meaning else {})
    [section] = sections(parser, parses, forest, [rank])
    view = pages.reading_view([outline(record_of(parse)) for parse in parses], section)
    try:
        graph = parses[rank - 1].format(name).strip()
    except HrgError as error:
        graph = f"# {error}\n{parses[rank - 1].format('plain')}"
    return reply | {"view": view, "graph": graph, "rank": rank}, parses[rank - 1]


def _generated(generator: Generator, graph: object) -> Json:
    try:
        if generator.grammar.is_synchronous:
            return {"generated": [each.text for each in generator.generate(graph, MOST_GENERATED, budget=QUICK_BUDGET)]}
        return {"generated": [each.format("derivation") for each in generator.derive(graph, 3, budget=QUICK_BUDGET)]}
    except HrgError as error:
        return {"generated": [], "ungenerated": str(error)}
