"""The grammar or model of a draft, loaded. A grammar from the page is read from the page's own files, and no others."""

from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from grammar_io.pairs import dump_pair
from grammar_io.shrg.folders import Texts
from grammar_io.shrg.source import Source
from hrg.diagnosis import checks
from hrg.errors import HrgError
from hrg.features import without_features
from hrgkit.generator import Generator
from hrgkit.parser import Parser
from hrgkit.results import as_record
from hrgkit.server.playground.drafts import Draft
from hrgkit.server.tools import Tools
from hrgkit.workbench.inspection import findings
from scorers.devices import Device

MOST_GENERATED = 8
MOST_PROBLEMS = 100
QUICK_BUDGET = 100_000
"""Steps of search for one sentence or graph, while the user waits."""

Json = dict[str, Any]


class LoadedDraft:
    """A parser, if the grammar has words, with a generator and the grammar's warnings."""

    def __init__(self, parser: Parser | None, generator: Generator, problems: list[Json]) -> None:
        self.parser, self.generator, self.problems = parser, generator, problems
        self.is_learned = generator.grammar.settings.recipe is not None
        """Whether it comes from a treebank. It then parses nearly anything, in more ways than can be counted."""

    @cached_property
    def samples(self) -> list[str]:
        """Sentences or graphs, drawn at random."""
        if not self.is_learned:
            with suppress(HrgError):
                drawn = self.generator.sample(MOST_GENERATED, size=30, budget=QUICK_BUDGET // 100)
                return list(dict.fromkeys(each.text or dump_pair(as_record(each, "plain"), "plain") for each in drawn))
        return []


def load(tools: Tools, draft: Draft) -> LoadedDraft:
    """Raises `HrgError` if the draft's files are no grammar."""
    if draft.files:
        return _compiled(tuple(draft.files.items()))
    if draft.served or tools.options.source is None:
        return _served(tools.parser, tools.generator)
    return _bundled(tools.options.device)


@lru_cache(maxsize=2)
def _compiled(files: tuple[tuple[str, str], ...]) -> LoadedDraft:
    texts = Texts(dict(files))
    name = files[0][0]
    source = Source(texts.read(name), name, texts)
    plain = without_features(source.grammar)
    found = findings(source, checks.check(plain, source.node_names))[:MOST_PROBLEMS]
    problems = [each._asdict() | {"severity": "warning"} for each in found]
    return LoadedDraft(Parser.load(plain) if plain.is_synchronous else None, Generator(plain), problems)


@lru_cache(maxsize=1)
def _served(parser: Parser, generator: Generator) -> LoadedDraft:
    return LoadedDraft(parser, generator, [])


@lru_cache(maxsize=1)
def _bundled(device: Device) -> LoadedDraft:
    return LoadedDraft(Parser.load(device=device), Generator.load(), [])
