"""The realizer's files, in a folder of their own inside a model's."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from grammar_io.files import read_text, write_text
from hrg.errors import ModelError
from hrg.frameworks.naming import Naming
from hrg.generation.search.orthography import Alternation
from hrg.generation.search.wording import Wording
from scorers.neural.manifest import member

VERSION = 1
FOLDER = "realizer"
DESCRIPTION, WEIGHTS = f"{FOLDER}/realizer.json.gz", f"{FOLDER}/weights.npz"
START, STEP = f"{FOLDER}/start.onnx", f"{FOLDER}/step.onnx"
FILES = (DESCRIPTION, WEIGHTS, START, STEP)


class Shape(NamedTuple):
    """The size of the network."""

    width: int = 256
    encoder_layers: int = 4
    decoder_layers: int = 3
    recurrences: int = 2
    memory: int = 384
    """The size of each LSTM."""


@attrs.frozen
class Description:
    """All of a realizer but its weights."""

    wording: Wording
    features: list[str]
    roles: list[str]
    shape: Shape
    networks: dict[str, list[str]] = attrs.field(factory=dict)
    """The weights that each ONNX file needs."""
    training: dict[str, Any] = attrs.field(factory=dict)
    """A record of the run, for people."""

    def save(self, model: Path) -> None:
        wording = attrs.asdict(self.wording, recurse=False, filter=attrs.filters.exclude("naming"))
        fields = attrs.asdict(self, recurse=False) | {"wording": wording}
        write_text(model / DESCRIPTION, json.dumps({"format": VERSION, **fields}, separators=(",", ":")))

    @classmethod
    def load(cls, model: Path, naming: Naming) -> "Description":
        path = member(model, DESCRIPTION)
        try:
            fields = json.loads(read_text(path))
            if (version := fields.pop("format")) > VERSION:
                raise ModelError(
                    f"{path} is in format {version}, but this release reads up to {VERSION}: upgrade hrgkit"
                )
            wording = fields["wording"]
            wording["alternations"] = {usual: Alternation(*each) for usual, each in wording["alternations"].items()}
            return cls(**{**fields, "wording": Wording(**wording, naming=naming), "shape": Shape(*fields["shape"])})
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            raise ModelError(f"{path} is damaged") from error
