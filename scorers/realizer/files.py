"""The realizer's files, in a folder of their own inside a model's."""

import json
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from grammar_io.files import read_text, write_text
from hrg.errors import ModelError
from hrg.frameworks.naming import Naming
from hrg.generation.search.orthography import Alternation
from hrg.generation.search.selection import Selection
from hrg.generation.search.syntax import FiniteForm, SyntaxTable
from hrg.generation.search.wording import Wording
from scorers.neural.manifest import REALIZER, member

VERSION = 2
DESCRIPTION, WEIGHTS, SYNTAX = f"{REALIZER}/realizer.json.gz", f"{REALIZER}/weights.npz", f"{REALIZER}/syntax.toml"
HEADS, RELATION = 8, 32
"""In every network: the number of attention heads, and the size of a relation's vector."""
_DAMAGED = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


class Shape(NamedTuple):
    """The size of the network."""

    width: int = 256
    encoder_layers: int = 4
    decoder_layers: int = 3
    recurrences: int = 2
    memory: int = 384
    """The size of each LSTM."""


@attrs.frozen
class RealizerManifest:
    """All that a realizer has learned but its weights."""

    wording: Wording
    features: list[str]
    roles: list[str]
    shape: Shape
    training: dict[str, Any] = attrs.field(factory=dict)
    """A record of the run, for people."""

    def save(self, model: Path) -> None:
        wording = attrs.asdict(self.wording, recurse=False, filter=attrs.filters.exclude("naming"))
        wording["selection"] = attrs.asdict(self.wording.selection, recurse=False)
        fields = attrs.asdict(self, recurse=False) | {"wording": wording}
        write_text(model / DESCRIPTION, json.dumps({"format": VERSION, **fields}, separators=(",", ":")))

    @classmethod
    def load(cls, model: Path, naming: Naming) -> "RealizerManifest":
        path = member(model, DESCRIPTION)
        try:
            fields = json.loads(read_text(path))
            if (version := fields.pop("format")) > VERSION:
                raise ModelError(
                    f"{path} is in format {version}, but this release reads up to {VERSION}: upgrade hrgkit"
                )
            wording = fields["wording"]
            if version == 1:  # It had ONNX networks and spelling changes of its own, and no selected words.
                del fields["networks"], wording["changes"]
            wording["alternations"] = {usual: Alternation(*each) for usual, each in wording["alternations"].items()}
            wording["selection"] = Selection(**wording.get("selection", {}))
            return cls(**{**fields, "wording": Wording(**wording, naming=naming), "shape": Shape(*fields["shape"])})
        except _DAMAGED as error:
            raise ModelError(f"{path} is damaged") from error


def syntax_file(model: Path) -> Path | None:
    """Return a generator's table of auxiliaries and marks, if it has one."""
    return member(model, SYNTAX) if (model / SYNTAX).exists() else None


def load_syntax(path: Path | None) -> SyntaxTable:
    """Read such a table. Without one, sentences get none of its checks."""
    try:
        fields = tomllib.loads(read_text(path)) if path else {}
        finite = {form: FiniteForm(**each) for form, each in fields.pop("finite", {}).items()}
        return SyntaxTable(**fields, finite=finite).checked()
    except _DAMAGED as error:
        raise ModelError(f"{path} is no table of a generator's syntax: {error}") from error
