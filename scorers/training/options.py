"""The settings of a training run. This module does not import torch."""

from collections.abc import Iterable
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal, Self

import attrs

from hrg.errors import UsageError, check_choice
from hrg.frameworks import GraphKind
from hrg.grammar import Recipe

ObjectiveName = Literal["likelihood", "margin"]
BILSTM = "bilstm"
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_EPOCHS = 10.0
PATHS = ("vectors", "init", "semi", "words", "syntax", "text", "readings", "teacher", "grammar_of")
"""The options that name files."""
MODELS = ("init", "teacher", "grammar_of")
_Path = str | PathLike[str]


def _positive(_options: object, field: "attrs.Attribute[Any]", value: Any) -> None:
    if value is not None and not value > 0:
        raise UsageError(f"{field.name} must be more than zero")


def _share(_options: object, field: "attrs.Attribute[Any]", value: Any) -> None:
    if not 0 <= value < 1:
        raise UsageError(f"{field.name} must be at least 0, and less than 1")


def _absolute(path: _Path | None) -> str | None:
    return None if path is None else fspath(Path(path).resolve())


def _all_absolute(paths: _Path | Iterable[_Path]) -> tuple[str, ...]:
    return tuple(fspath(Path(path).resolve()) for path in ([paths] if isinstance(paths, str | PathLike) else paths))


def _kinds(kinds: Iterable[GraphKind]) -> tuple[GraphKind, ...]:
    return tuple(dict.fromkeys(kinds))


@attrs.frozen(kw_only=True)
class TrainingOptions:
    """A run ends after `epochs`, `tokens` or `minutes`, whichever comes first; its learning rate reaches zero then."""

    graphs: tuple[GraphKind, ...] = attrs.field(default=(), converter=_kinds)
    """By default those of `init`, or else both. Both are one DMRS grammar, of which EDS is a view."""
    recipe: Recipe = attrs.field(factory=Recipe)
    encoder: str | None = None
    """`bilstm`, or a transformer's hub id or folder. By default that of `init`, or else `DEFAULT_ENCODER`."""
    layers: int | None = attrs.field(default=None, validator=_positive)
    """How many of the transformer's lowest layers to keep, be it a new one or that of `init`."""
    adapters: int | None = attrs.field(default=None, validator=_positive)
    """The rank of adapters, which are then trained and stored in place of the transformer's matrices."""
    vectors: str | None = attrs.field(default=None, converter=_absolute)
    """A file of word vectors for the BiLSTM."""
    init: str | None = attrs.field(default=None, converter=_absolute)
    """A finished model to go on from. With an `encoder`, only its grammar and its heads are kept."""
    new_grammar: bool = False
    """Whether the treebanks' grammar replaces that of `init`, and is not merged with it."""
    grammar_of: str | None = attrs.field(default=None, converter=_absolute)
    """A finished model whose grammar is used as it is. The treebanks then only teach."""
    average: float = attrs.field(default=0.0, validator=_share)
    """The share of the weights of `init` in the finished ones."""
    text: tuple[str, ...] = attrs.field(default=(), converter=_all_absolute)
    """Files of raw text to learn from as well, as `teacher` parses them."""
    readings: str | None = attrs.field(default=None, converter=_absolute)
    """A table of sentences to learn from as well, as `teacher` parses each under its constraints."""
    teacher: str | None = attrs.field(default=None, converter=_absolute)
    """A finished model; by default `init`."""
    objective: ObjectiveName = "likelihood"
    epochs: float | None = attrs.field(default=None, validator=_positive)
    """By default `DEFAULT_EPOCHS`, unless `tokens` is given."""
    tokens: int | None = attrs.field(default=None, validator=_positive)
    minutes: float | None = attrs.field(default=None, validator=_positive)
    seed: int = 0
    batch_tokens: int = attrs.field(default=800, validator=_positive)
    rate: float = attrs.field(default=1.0, validator=_positive)
    """Multiplies every learning rate."""
    checkpoint_minutes: float = attrs.field(default=5.0, validator=_positive)
    dropout: float = attrs.field(default=0.1, validator=_share)
    """The share of a transformer's states that is hidden at each step. Half as many word pieces are."""
    semi: str | None = attrs.field(default=None, converter=_absolute)
    """A SEM-I, to compile into the model's lexicon."""
    words: str | None = attrs.field(default=None, converter=_absolute)
    """A table of forms and their stems or predicates."""
    syntax: str | None = attrs.field(default=None, converter=_absolute)
    """A table of auxiliaries and marks, by which the generator checks its sentences; by default that of `init`."""
    trim_pieces: bool = False
    """Whether a transformer drops the word pieces of scripts that the treebank lacks."""
    parser: bool = True
    """Without it, the parser of `init` is kept as it is, and its generator is trained on."""
    generator: bool = True
    """Whether the model gets a trained generator too, after the parser. One that `init` has is kept as it is."""

    given: frozenset[str] = attrs.field(init=False, eq=False, repr=False)
    """The names of the options that the caller gave, be it at their defaults. A resumed run heeds only these."""

    def __new__(cls, **given: object) -> Self:
        options = object.__new__(cls)
        object.__setattr__(options, "given", frozenset(given))
        return options

    def __attrs_post_init__(self) -> None:
        check_choice("objective", self.objective, ObjectiveName)
        for kind in self.graphs:
            check_choice("graph", kind, GraphKind)
        for_transformer = self.layers or self.adapters or self.trim_pieces
        if self.init and not self.encoder and (self.adapters or self.trim_pieces or self.vectors):
            raise UsageError("--adapters, --trim-pieces and --vectors are for a new --encoder")
        if for_transformer if self.encoder == BILSTM else self.vectors:
            raise UsageError(
                "--vectors is for --encoder bilstm, and --layers, --adapters and --trim-pieces for a transformer"
            )
        if self.adapters and self.trim_pieces:
            raise UsageError("--trim-pieces would change word pieces that --adapters leaves as they are")
        if not self.init and (self.average or self.new_grammar):
            raise UsageError("--average and --new-grammar are for a run that goes on from a model: add --init")
        if self.new_grammar and self.grammar_of:
            raise UsageError("give either --new-grammar or --grammar-of")
        changes_parser = self.encoder or self.layers or self.new_grammar or self.grammar_of
        if not self.parser and not (self.init and self.generator and not changes_parser):
            raise UsageError("--no-parser trains only the generator of --init, with that model's grammar")
        if (self.text or self.readings) and not (self.teacher or self.init):
            raise UsageError(f"--{'text' if self.text else 'readings'} needs a model to parse it: add --teacher")
        if self.teacher and not (self.text or self.readings):
            raise UsageError("--teacher needs something to parse: add --text or --readings")

    def as_dict(self) -> dict[str, Any]:
        """Return the options as values that JSON can hold."""
        return attrs.asdict(self, filter=lambda field, _: field.init)
