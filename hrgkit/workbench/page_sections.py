"""A sentence's readings, made ready for a page."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import attrs

from grammar_io.drawing import readings
from grammar_io.graphs import GraphRecord
from hrg.forest.alternatives import Alternatives
from hrg.forest.packed import Forest
from hrg.frameworks import VIEWS
from hrg.hypergraph import Span
from hrg.views import view_rule
from hrgkit.parser import Parser
from hrgkit.results import Parse, Ranking, describe
from hrgkit.workbench.forests import forest_as_written


def record_of(parse: Parse, rank: int = 1, part: Span | None = None) -> GraphRecord:
    """Return what a page shows of a parse. `part` is where its sentence lies, if its text holds several."""
    return GraphRecord(
        parse.graph,
        parse.text,
        part=part,
        rank=rank,
        score=parse.score,
        derivation=parse.derivation,
        tokens=parse.tokens,
        kind=parse.kind,
    )


def sections(
    parser: Parser, parses: Sequence[Parse], forest: Forest | None, ranks: Iterable[int], part: Span | None = None
) -> Iterator[readings.Section]:
    """Yield the readings of some ranks, which count from 1. The `forest` has the alternatives to their steps.

    `parses` are a `Ranking` of derivations, or a list of readings that differ in meaning.
    """
    grammar = parser.pipeline.tables.grammar
    view = VIEWS.get((grammar.settings.graph, parses[0].kind))
    alternatives = None
    for rank in ranks:
        if forest and not alternatives:
            alternatives = Alternatives(forest_as_written(forest, grammar), view and partial(view_rule, view=view))
        parse = parses[rank - 1]
        if isinstance(parses, Ranking):
            note = f"Rank {rank} of {describe(attrs.evolve(parses, parses=(parse,)))}"
            note += "" if forest else "; there is no forest to find alternatives in"
        else:
            note = f"Reading {rank} of {len(parses)} listed; score {parse.score + 0.0:.4g}"
        note += "" if parse.confidence is None else f"; confidence {parse.confidence:.2f}"
        yield readings.section(record_of(parse, rank, part), note, alternatives)
