"""Models that hold only adapters: fetching their pretrained encoder, and merging the two."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import attrs
import numpy as np
from attrs.validators import instance_of, matches_re

from grammar_io import npz
from grammar_io.files import file_digest
from grammar_io.npz import Arrays
from grammar_io.shrg.cache import cache_folder
from hrg.arrays import Floats
from hrg.errors import FormatError, ModelError
from scorers.neural import weights
from scorers.neural.packed_encoder import BODY

ADAPTER_SCALE = 2.0
FILE = "model.safetensors"
_BLOCKS = (
    (("attention.self.query", "attention.self.key", "attention.self.value"), "attention.output"),
    (("intermediate.dense",), "output"),
)
"""The two halves of a BERT layer: the linear layers that read the states, and the part that writes them."""
Say = Callable[[str], None] | None


@attrs.frozen
class Pretrained:
    """One version of the weights of an encoder on the Hugging Face hub."""

    name: str = attrs.field(validator=matches_re(r"(\w[\w.-]*/)?\w[\w.-]*"))
    revision: str = attrs.field(validator=matches_re(r"\w+"))
    sha256: str = attrs.field(validator=instance_of(str))
    megabytes: int = attrs.field(validator=instance_of(int))

    @classmethod
    def find(cls, name: str) -> "Pretrained":
        """Describe today's version of the encoder `name`."""
        path = provided_folder(name) / FILE
        revision = "main"
        if not path.is_file():
            path = _download(name, revision)
            revision = path.parent.name
        return cls(name, revision, file_digest(path), round(path.stat().st_size / 1e6))

    def fetch(self, say: Say = None) -> Path:
        """Return its file: the one that the user has provided, or else the hub's. One with another hash is refused."""
        from huggingface_hub import try_to_load_from_cache

        path = provided_folder(self.name) / FILE
        if not path.is_file():
            if say and not isinstance(try_to_load_from_cache(self.name, FILE, revision=self.revision), str):
                say(f"downloading this model's encoder, {self.name} ({self.megabytes} MB); this happens once")
            path = _download(self.name, self.revision)
        if file_digest(path) != self.sha256:
            raise ModelError(
                f"{path} is not the {self.name} that this model was trained on, whose SHA-256 is {self.sha256}: "
                f"delete it, or replace it by {_address(self.name, self.revision)}"
            )
        return path


def provided_folder(name: str) -> Path:
    """Return where a user without a network puts the files of the encoder `name`."""
    return cache_folder() / "pretrained" / name


def _address(name: str, revision: str) -> str:
    from huggingface_hub import hf_hub_url

    return hf_hub_url(name, FILE, revision=revision)


def _download(name: str, revision: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, FILE, revision=revision))
    except Exception as error:  # The hub's errors and its HTTP client's have no common root.
        raise ModelError(
            f"cannot download the encoder {name} ({type(error).__name__}): "
            f"fetch {_address(name, revision)} elsewhere, and put it in the folder {provided_folder(name)}"
        ) from error


def frozen_weights(path: Path) -> Callable[[str], Floats]:
    """Return a reader of the parameters that a model with adapters leaves to the pretrained file at `path`."""
    from safetensors import safe_open

    def read(name: str) -> Floats:
        ending = "embeddings.word_embeddings.weight" if name == weights.WORDS else name.removeprefix(f"{BODY}.")
        with safe_open(path, "numpy") as file:  # Anew each time, or the whole file would come to lie in memory.
            [key] = (key for key in file.keys() if f".{key}".endswith(f".{ending}"))  # noqa: SIM118
            return np.asarray(file.get_tensor(key), np.float32)

    return read


def is_adapter(name: str) -> bool:
    return name.endswith((".down", ".up"))


def merged(shipped: Arrays, path: Path) -> Arrays:
    """Return the stored weights of a whole model, from those that it ships and its pretrained file.

    A few of RoBERTa's features are always large, and would leave the others few of a byte's values. So each layer
    normalisation subtracts the `centre` of its outputs, and the layers that read it add that back through their biases.
    """
    read = frozen_weights(path)
    stored = {name: values for name, values in shipped.items() if not (is_adapter(name) or name.endswith(".centre"))}
    stored |= weights.shrink({weights.WORDS: read(weights.WORDS)})

    def merge(layer: str) -> Floats:
        up, down = (weights.fetch(shipped, f"{layer}.{part}") for part in ("up", "down"))
        matrix: Floats = read(f"{layer}.weight") + ADAPTER_SCALE * up @ down
        stored.update(weights.shrink({f"{layer}.weight": matrix}, [f"{layer}.weight"]))
        return matrix

    def shift(layer: str, change: Floats) -> None:
        stored[f"{layer}.bias"] = weights.fetch(stored, f"{layer}.bias") + change

    norm = f"{BODY}.embeddings.LayerNorm"
    for number in range(sum(name.endswith("query.up") for name in shipped)):
        layer = f"{BODY}.encoder.layer.{number}"
        for readers, output in _BLOCKS:
            centre = weights.fetch(shipped, f"{norm}.centre")
            shift(norm, -centre)
            for reader in readers:
                shift(f"{layer}.{reader}", merge(f"{layer}.{reader}") @ centre)
            merge(f"{layer}.{output}.dense")
            shift(f"{layer}.{output}.dense", centre)  # Its output is added to the states.
            norm = f"{layer}.{output}.LayerNorm"
    return stored


def load_merged(path: Path, pretrained: Pretrained, say: Say = None) -> Arrays:
    """Return the weights of the model whose adapters are in the file `path`. They are merged once, and cached."""
    cached = cache_folder() / "merged" / f"{file_digest(path)[:32]}-{pretrained.sha256[:8]}.npz"
    with suppress(OSError, FormatError):
        return npz.load_arrays(cached)
    stored = merged(npz.load_arrays(path), pretrained.fetch(say))
    with suppress(OSError):  # Without a cache, loading is only slower.
        cached.parent.mkdir(parents=True, exist_ok=True)
        npz.save_arrays(cached, stored)
    return stored
