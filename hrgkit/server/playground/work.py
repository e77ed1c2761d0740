"""What a worker answers the playground. A grammar from the page is read from the page's own files, and no others."""

from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from grammar_io.drawing import pages, readings
from grammar_io.drawing.comparison import outline
from grammar_io.pairs import dump_pair
from grammar_io.shrg.folders import Texts
from grammar_io.shrg.source import Source
from grammar_io.suites import Case, read_cases
from hrg.diagnosis import checks
from hrg.errors import HrgError, LimitError
from hrg.features import without_features
from hrg.forest.packed import Forest
from hrgkit.batches import Tokenized
from hrgkit.generator import Generator
from hrgkit.parser import Parser
from hrgkit.results import Parse, Ranking, as_record
from hrgkit.server.playground import Draft
from hrgkit.workbench import suites
from hrgkit.workbench.inspection import findings
from hrgkit.workbench.page_sections import record_of, sections

if TYPE_CHECKING:
    from hrgkit.server.tools import Tools

MOST_SENTENCES = 200
MOST_READINGS = 20
MOST_GENERATED = 8
MOST_PROBLEMS = 100
BUDGET = 100_000
"""Steps of search for one sentence or graph."""

Json = dict[str, Any]


class _Bench:
    """A grammar or a model, with what has been worked out for it."""

    def __init__(self, parser: Parser | None, generator: Generator, problems: list[Json]) -> None:
        self.parser, self.generator, self.problems = parser, generator, problems
        self.verdicts: dict[Case, Json] = {}
        """By line, with its number left out."""

    @cached_property
    def samples(self) -> list[str]:
        if self.generator.grammar.settings.recipe:
            return []
        with suppress(HrgError):
            drawn = self.generator.sample(MOST_GENERATED, size=30, budget=BUDGET // 100)
            return list(dict.fromkeys(each.text or dump_pair(as_record(each, "plain"), "plain") for each in drawn))
        return []


@lru_cache(maxsize=2)
def _compiled(files: tuple[tuple[str, str], ...]) -> _Bench:
    texts = Texts(dict(files))
    name = files[0][0]
    source = Source(texts.read(name), name, texts)
    plain = without_features(source.grammar)
    found = findings(source, checks.check(plain, source.node_names))[:MOST_PROBLEMS]
    problems = [each._asdict() | {"severity": "warning"} for each in found]
    return _Bench(Parser.load(plain) if plain.is_synchronous else None, Generator(plain), problems)


@cache
def _model(tools: "Tools", served: bool) -> _Bench:
    if served or tools.options.source is None:
        return _Bench(tools.parser, tools.generator, [])
    return _Bench(Parser.load(device=tools.options.device), Generator.load(), [])


def answer(tools: "Tools", draft: Draft) -> Json:
    """Return the grammar's problems, a verdict on each sentence, the chosen reading, and what its graph generates."""
    try:
        bench = _compiled(tuple(draft.files.items())) if draft.files else _model(tools, draft.served)
    except HrgError as error:
        return {"problems": [_problem(error)], "broken": True}
    reply: Json = {"problems": bench.problems, "samples": bench.samples, "lines": []}
    graph: object = draft.graph.strip()
    if bench.parser:
        cases = list(islice(read_cases(draft.sentences), MOST_SENTENCES + 1))
        reply["lines"] = [_verdict(bench, bench.parser, case) for case in cases[:MOST_SENTENCES]]
        if len(cases) > MOST_SENTENCES:
            reply["lines"].append(_stopped(cases[-1], f"the playground parses {MOST_SENTENCES} lines: use hrg test"))
        if chosen := min(cases, key=lambda case: (case.line < draft.line, abs(case.line - draft.line)), default=None):
            view, parse = _view(bench.parser, chosen, draft.rank)
            reply |= view
            graph = graph or parse
    return reply | (_generated(bench.generator, graph) if graph else {})


def _problem(error: HrgError) -> Json:
    """The page shows the place itself, so the message goes without its excerpt."""
    place = ":".join(str(part) for part in (error.file, error.line, error.column) if part is not None)
    message = str(error).partition("\n")[0].removeprefix(f"{place}: ")
    return {"file": error.file, "line": error.line, "column": error.column, "message": message, "severity": "error"}


def _stopped(case: Case, message: str) -> Json:
    return {"line": case.line, "outcome": "stopped", "readings": "", "message": message}


def _verdict(bench: _Bench, parser: Parser, case: Case) -> Json:
    key = case._replace(line=0)
    if key not in bench.verdicts:
        if len(bench.verdicts) > 10 * MOST_SENTENCES:
            bench.verdicts.clear()
        try:
            bench.verdicts[key] = _judged(parser, case)
        except HrgError as error:
            bench.verdicts[key] = _stopped(case, str(error))
    return bench.verdicts[key] | {"line": case.line}


def _judged(parser: Parser, case: Case) -> Json:
    """A model parses nearly anything, in more ways than can be counted."""
    if parser.grammar.settings.recipe:
        parser.parse(case.sentence)
        return {"outcome": "holds", "readings": "parsed", "message": ""}
    verdict, found = suites.judge(parser, case, BUDGET)
    count = suites.readings_text(verdict.readings) if isinstance(found, Ranking) else "no parse"
    return {"outcome": verdict.outcome, "readings": count, "message": verdict.message}


def _ranked(parser: Parser, sentence: Tokenized) -> tuple[Ranking, Forest | None]:
    try:
        return parser.batches.kbest(sentence, MOST_READINGS, BUDGET)
    except LimitError:
        return Ranking((parser.parse(sentence.text),), 1, pruned=True), None


def _view(parser: Parser, case: Case, rank: int) -> tuple[Json, Parse | None]:
    try:
        if isinstance(sentence := parser.batches.tokenize(case.sentence), HrgError):
            raise sentence
        ranking, forest = _ranked(parser, sentence)
    except HrgError as error:
        view = pages.reading_view([], readings.Section(case.sentence, str(error)))
        return {"line": case.line, "view": view, "blame": error.line and _problem(error)}, None
    rank = min(max(rank, 1), len(ranking))
    [section] = sections(parser, ranking, forest, [rank])
    view = pages.reading_view([outline(record_of(parse)) for parse in ranking], section)
    try:
        text = ranking[rank - 1].format().strip()
    except HrgError as error:
        text = f"# {error}\n{ranking[rank - 1].format('plain')}"
    return {"line": case.line, "view": view, "graph": text}, ranking[rank - 1]


def _generated(generator: Generator, graph: object) -> Json:
    try:
        if generator.grammar.is_synchronous:
            return {"generated": [each.text for each in generator.generate(graph, MOST_GENERATED, budget=BUDGET)]}
        return {"generated": [each.format("derivation") for each in generator.derive(graph, 3, budget=BUDGET)]}
    except HrgError as error:
        return {"ungenerated": str(error)}
