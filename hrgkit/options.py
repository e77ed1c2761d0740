"""What to parse and generate with. This module is light: it is all that the first process of a parallel job needs."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

import attrs

from grammar_io.files import DEFAULT_ENCODING
from hrg.errors import UsageError, check_choice
from hrg.frameworks import GraphKind
from hrg.policy import DecoderName
from scorers.choices import Added, GraphScorerChoice, ScorerChoice, added_scorers, built_in, name_of
from scorers.devices import Device, Host

EXAMPLES = Path(__file__).parent.parent / "grammars"
BUNDLED_MODEL = EXAMPLES / "english"
MOST_READINGS = 1000
"""Of one sentence, in an n-best list."""


def find_source(source: str | PathLike[str] | None) -> Path:
    """Return the bundled model for `None`, and what is bundled under a bare name that is no file here."""
    path = BUNDLED_MODEL if source is None else Path(source)
    example = EXAMPLES / path.name
    return example if path.parent == Path() and not path.exists() and example.exists() else path


WordRows = tuple[tuple[str, ...], ...]
"""Each has a form, a predicate or a stem, and perhaps the name of an inflection."""
Words = str | PathLike[str] | Iterable[Sequence[str]] | None


def _words(words: Words) -> Path | WordRows | None:
    if words is None or isinstance(words, str | PathLike):
        return None if words is None else Path(words).absolute()
    rows = tuple([(row,) if isinstance(row, str) else tuple(row) for row in words])
    for number, row in enumerate(rows, 1):
        if len(row) not in (2, 3) or not all(isinstance(cell, str) for cell in row):
            raise UsageError(f"row {number} of the words must be a form and a predicate, not {row!r}")
    return rows


def _path(source: str | PathLike[str] | None) -> Path | None:
    return None if source is None else Path(source)


@attrs.frozen
class ParserOptions:
    """Describes a parser, for `evaluate` and for workers. The fields are the arguments of `Parser.load`.

    What is `None` is left to the grammar or model. Raises `UsageError` if the fields do not fit together.
    """

    source: Path | None = attrs.field(default=None, converter=_path)
    """A `.shrg` file or a model folder; by default the bundled model."""
    graph: GraphKind | None = None
    syntax: "ScorerChoice | None" = None
    scorer: "ScorerChoice | None" = None
    decoder: DecoderName | None = None
    beam: int | None = None
    device: Device = "auto"
    encoding: str = DEFAULT_ENCODING
    """Of a grammar file."""
    add_scorers: tuple[Added, ...] = attrs.field(default=(), converter=added_scorers)
    scorer_options: Mapping[str, object] | None = attrs.field(default=None, hash=False)
    words: Path | WordRows | None = attrs.field(default=None, converter=_words, kw_only=True, repr=False)
    host: Host | None = attrs.field(default=None, kw_only=True, repr=False)
    """Set for the workers that share a GPU. This is not public."""

    def __attrs_post_init__(self) -> None:
        for name, choices in (("graph", GraphKind), ("decoder", DecoderName), ("device", Device)):
            if (value := getattr(self, name)) is not None:
                check_choice(name, value, choices)
        if self.beam is not None and self.decoder == "greedy":
            raise UsageError("--beam needs --decoder beam")

    @property
    def has_plugin(self) -> bool:
        """Whether any of its scorers is not built in."""
        chosen = (self.syntax, self.scorer, *(added.scorer for added in self.add_scorers))
        return any(choice is not None and not built_in(choice) for choice in chosen)

    @property
    def name(self) -> str:
        """What a table of results calls this parser."""
        parts = [(self.source or BUNDLED_MODEL).name, *([] if self.scorer is None else [name_of(self.scorer)])]
        for scorer, weight in self.add_scorers:
            parts.append(f"+ {name_of(scorer)}" if weight == 1 else f"+ {name_of(scorer)}={weight:g}")
        return " ".join(parts)


@attrs.frozen
class GeneratorOptions:
    """Describes a generator, for workers. The fields are the arguments of `Generator.load`."""

    source: Path | None = attrs.field(default=None, converter=_path)
    encoding: str = DEFAULT_ENCODING
    scorer: "GraphScorerChoice | None" = None
    scorer_options: Mapping[str, object] | None = attrs.field(default=None, hash=False)
    words: Path | WordRows | None = attrs.field(default=None, converter=_words, kw_only=True, repr=False)
