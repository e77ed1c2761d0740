"""The directive `%inflection`, which holds a morphology: one table of one inflection on each line."""

from collections.abc import Callable
from typing import Any

import attrs

from grammar_io.shrg.quoting import quote, read_name
from hrg.grammar import Settings
from hrg.morphology import STEM, Inflection

_TABLES: dict[str, Callable[[str], object]] = {
    "properties": float, "tags": float, "patterns": str, "stems": str, "irregular": str,
}  # fmt: skip
"""The tables of an `Inflection`, and how their values are read."""
USAGE = f'PART-OF-SPEECH NAME {"|".join(_TABLES)} "KEY" "VALUE"...'


def read(settings: Settings, part_of_speech: str, name: str, table: str, *cells: str) -> Settings:
    """Add one line's keys and values to the settings' morphology."""
    if table not in _TABLES:
        raise ValueError(table)
    texts, category, name = list(map(read_name, cells)), read_name(part_of_speech), read_name(name)
    pairs = dict(zip(texts[::2], map(_TABLES[table], texts[1::2]), strict=True))
    known = {each.name: each for each in settings.morphology.paradigm(category)}
    own = known.get(name) or Inflection(category, name)
    fields: dict[str, Any] = {str(table): {**getattr(own, table), **pairs}}
    changed = attrs.evolve(own, **fields)
    return attrs.evolve(settings, morphology=settings.morphology.with_inflections([known[STEM], changed]))


def write(settings: Settings) -> list[str]:
    """Return a line for each table that is not empty."""
    lines = []
    for each in settings.morphology.inflections:
        for table in _TABLES:
            if cells := [quote(str(cell)) for pair in getattr(each, table).items() for cell in pair]:
                lines.append(" ".join([quote(each.part_of_speech), quote(each.name), table, *cells]))
    return lines
