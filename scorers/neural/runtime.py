"""Running a model's networks: on which device, and in what batches."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from grammar_io.npz import Arrays
from hrg.arrays import Floats
from hrg.errors import ModelError
from hrg.text.tokens import Token
from scorers.devices import CPU, CUDA, Device, wants_gpu
from scorers.neural import sessions, weights
from scorers.neural.manifest import ENCODER, HEADS, PACKED, QUANTISED_ENCODER, Manifest, member
from scorers.neural.networks import ARRAYS, Encoding, encode_padded
from scorers.neural.packed_encoder import PackedEncoder, Product
from scorers.neural.sessions import Session
from scorers.neural.wordpieces import Pieces

PRODUCT_MATRIX = "matrix"
_CUDA_TOKENS = 4096
"""In one call of the encoder."""

_Result = TypeVar("_Result")


def product_name(shape: Sequence[int]) -> str:
    """Name the network that multiplies by a matrix of this shape."""
    return "products/{}x{}".format(*shape)


class _Posts(NamedTuple):
    """Fenceposts with a copy on the GPU. The other serves if the GPU fails."""

    here: Floats
    there: Any


class OnnxNetworks:
    """One grammar's networks in ONNX Runtime: on a GPU in float32, or on the CPU with the encoder in int8.

    Under `auto`, a GPU that fails at any time gives way to the CPU, and `say` hears why. With `quantised` off, the
    CPU runs what a GPU would.
    """

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        kind: str,
        read_weights: Callable[[], Arrays],
        device: Device,
        say: Callable[[str], None] | None = None,
        *,
        quantised: bool = True,
    ) -> None:
        self._folder, self._manifest, self._kind = folder, manifest, kind
        self._device, self._say, self._quantised = device, say, quantised
        self.provider = CUDA if wants_gpu(device) else CPU
        self._moving = threading.Lock()
        self._read_weights = read_weights
        stored = read_weights()
        self._attempt(lambda: self._load(stored), reload=False)

    def _attempt(self, work: Callable[[], _Result], *, reload: bool = True) -> _Result:
        """Of several threads that meet a GPU's failure, the first moves the networks."""
        was_on_gpu = self.provider == CUDA or self._moving.locked()
        try:
            return work()
        except ModelError as error:
            if not was_on_gpu:
                raise
            if self._device == "cuda":
                raise ModelError(f"cannot use --device cuda: {error}") from error
            cause = error
        with self._moving:
            if self.provider == CUDA:
                if self._say:
                    self._say(f"running on the CPU, since the GPU cannot be used: {cause}")
                self.provider = CPU
                if reload:
                    self._load(self._read_weights())
        return work()

    def _load(self, stored: Arrays) -> None:
        if self.provider == CUDA:
            sessions.prepare_cuda()
        try:
            heads = [name for name in HEADS if self.has(name)]
            self._heads = {name: self._session(f"{self._kind}/{name}", stored) for name in heads}
            self._encode = self._encoder(stored)
            owners = {name: "spans" if name == "leaf_counts" else f"heads.{self._kind}" for name in ARRAYS}
            self._arrays = {name: weights.fetch(stored, f"{owner}.{name}") for name, owner in owners.items()}
        except (LookupError, ValueError, TypeError) as error:
            raise ModelError(f"the files of the model {self._folder} do not belong together: {error}") from error

    def _session(self, name: str, stored: Arrays) -> Session:
        own = {request: weights.fetch(stored, request) for request in self._manifest.networks[name]}
        return Session(member(self._folder, f"{name}.onnx"), own, self.provider, may_saturate=name == QUANTISED_ENCODER)

    def _encoder(self, stored: Arrays) -> Callable[[Pieces, Sequence[Sequence[Token]]], Encoding]:
        """An encoder that cannot be packed takes one sentence a call, lest its numbers depend on its neighbours."""
        name, room = ENCODER, _CUDA_TOKENS
        if self.provider == CPU and self._quantised:
            name, room = self._manifest.cpu_encoder, 0
        if name == PACKED:
            return PackedEncoder(stored, self._manifest.encoder["config"], self._product).encode
        session = self._session(name, stored)
        return partial(encode_padded, session, room=room)

    def _product(self, matrix: NDArray[np.int8]) -> Product:
        session = Session(member(self._folder, f"{product_name(matrix.shape)}.onnx"), {PRODUCT_MATRIX: matrix}, CPU)
        return lambda rows: session(rows)[0]

    def encode(self, pieces: Pieces, sentences: Sequence[Sequence[Token]]) -> Encoding:
        def work() -> Encoding:
            encoding = self._encode(pieces, sentences)
            if self.provider == CUDA and sentences:
                return encoding._replace(posts=_Posts(encoding.posts, sessions.on_gpu(encoding.posts)))
            return encoding

        return self._attempt(work)

    def has(self, head: str) -> bool:
        return f"{self._kind}/{head}" in self._manifest.networks

    def run(self, head: str, posts: Any, *arrays: NDArray[Any]) -> Sequence[Floats]:
        def work() -> Sequence[Floats]:
            own = (posts.there if self.provider == CUDA else posts.here) if isinstance(posts, _Posts) else posts
            return self._heads[head](own, *arrays)

        return self._attempt(work)

    def array(self, name: str) -> Floats:
        return self._arrays[name]
