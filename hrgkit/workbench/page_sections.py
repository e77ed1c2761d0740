"""A sentence's readings, made ready for a page."""

from collections.abc import Iterable, Iterator
from functools import partial

import attrs

from grammar_io.drawing import readings
from grammar_io.graphs import GraphRecord
from hrg.forest.alternatives import Alternatives
from hrg.forest.packed import Forest
from hrg.frameworks import VIEWS
from hrg.views import view_rule
from hrgkit.parser import Parser
from hrgkit.results import Parse, Ranking, describe
from hrgkit.workbench.forests import forest_as_written


def record_of(parse: Parse, rank: int = 1) -> GraphRecord:
    return GraphRecord(
        parse.graph,
        parse.text,
        rank=rank,
        score=parse.score,
        derivation=parse.derivation,
        tokens=parse.tokens,
        kind=parse.kind,
    )


def sections(
    parser: Parser, ranking: Ranking, forest: Forest | None, ranks: Iterable[int]
) -> Iterator[readings.Section]:
    """Yield the readings of some ranks, which count from 1. The `forest` has the alternatives to their steps."""
    grammar = parser.pipeline.tables.grammar
    view = VIEWS.get((grammar.settings.graph, parser.grammar.settings.graph))
    alternatives = None
    for rank in ranks:
        if forest and not alternatives:
            alternatives = Alternatives(forest_as_written(forest, grammar), view and partial(view_rule, view=view))
        parse = ranking[rank - 1]
        note = f"Rank {rank} of {describe(attrs.evolve(ranking, parses=(parse,)))}"
        note += "" if forest else "; there is no forest to find rivals in"
        yield readings.section(record_of(parse, rank), note, alternatives)
