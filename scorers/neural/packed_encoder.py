"""A BERT encoder on the CPU, with the word pieces of many sentences packed into each matrix product.

ONNX Runtime does the products, in integers; `encoder_kernels` does the rest. Integer sums are exact, and all else is
done a row or a sentence at a time, so a sentence gets the same numbers in any batch.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammar_io.npz import Arrays
from hrg.arrays import Floats, Ints, ints
from hrg.text.tokens import Token
from scorers.neural import encoder_kernels as kernels
from scorers.neural import tiles, weights
from scorers.neural.encoder_kernels import Norm, Rows
from scorers.neural.networks import Encoding, first_posts
from scorers.neural.wordpieces import Pieces, Split

Product = Callable[[NDArray[np.uint8]], Ints]
"""Multiplies rows of bytes by one matrix."""

_FAMILY = ("bert", "roberta", "xlm-roberta")
_ROOM = 256
"""Word pieces in one product. More would no longer fit the processor's caches."""
BODY = "spans.encoder.body"
_SPAN_MATRICES = ("spans.opening", "spans.closing", "spans.splitting")


def can_pack(config: Mapping[str, Any]) -> bool:
    """Whether the transformer of this configuration is one that the kernels compute."""
    return (
        config.get("model_type") in _FAMILY
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and config["hidden_size"] % (config["num_attention_heads"] * tiles.COLUMNS) == 0
    )


def is_multiplied(name: str) -> bool:
    """Whether a parameter is the matrix of one of the integer products."""
    return name.startswith((f"{BODY}.encoder.", *_SPAN_MATRICES)) and name.endswith(".weight") and "Norm" not in name


class _Linear(NamedTuple):
    product: Product
    columns: Floats
    """Each column's scale, its scaled sum, and its bias."""

    def __call__(self, rows: Rows) -> tuple[Ints, Floats, Floats]:
        return self.product(rows.values), rows.ranges, self.columns


class _Layer(NamedTuple):
    attention: _Linear
    attended: _Linear
    attention_norm: Norm
    intermediate: _Linear
    output: _Linear
    output_norm: Norm


class PackedEncoder:
    """`multiplier` turns an int8 matrix, `[inputs, outputs]`, into its `Product`."""

    def __init__(
        self, stored: Arrays, config: Mapping[str, Any], multiplier: Callable[[NDArray[np.int8]], Product]
    ) -> None:
        self._heads: int = config["num_attention_heads"]
        self._first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1

        def wide(name: str) -> Floats:
            return weights.fetch(stored, name)

        def norm(name: str) -> Norm:
            return Norm(wide(f"{name}.LayerNorm.weight"), wide(f"{name}.LayerNorm.bias"), config["layer_norm_eps"])

        def linear(*parts: tuple[str, slice, float]) -> _Linear:
            matrices, scales, biases = [], [], []
            for name, rows, factor in parts:
                matrices.append(stored[f"{name}.weight"][rows].T)
                scales.append(factor * stored[f"{name}.weight:scale"][rows])
                biases.append(factor * wide(f"{name}.bias")[rows] if f"{name}.bias" in stored else 0 * scales[-1])
            matrix = np.ascontiguousarray(np.hstack(matrices) if len(parts) > 1 else matrices[0])
            product, scale = multiplier(matrix), np.concatenate(scales)
            sums = product(np.ones((1, len(matrix)), np.uint8))[0]
            return _Linear(product, np.array([scale, scale * sums, np.concatenate(biases)], np.float32))

        whole, sharpness = slice(None), (config["hidden_size"] // self._heads) ** -0.5
        self._layers = []
        for number in range(config["num_hidden_layers"]):
            layer = f"{BODY}.encoder.layer.{number}"
            own = zip(("query", "key", "value"), (sharpness, 1, 1), strict=True)
            self._layers.append(
                _Layer(
                    linear(*((f"{layer}.attention.self.{name}", whole, factor) for name, factor in own)),
                    linear((f"{layer}.attention.output.dense", whole, 1)),
                    norm(f"{layer}.attention.output"),
                    linear((f"{layer}.intermediate.dense", whole, 1)),
                    linear((f"{layer}.output.dense", whole, 1)),
                    norm(f"{layer}.output"),
                )
            )
        self._widths = wide("spans.widths")
        self._bracket = np.column_stack([wide("spans.bracket.weight"), wide("spans.bracket.bias")])
        opening, closing, splitting = _SPAN_MATRICES
        body, ends = slice(-2 * self._widths.shape[1]), slice(-2 * self._widths.shape[1], None)
        order = [(opening, body), (closing, body), (splitting, whole), (opening, ends), (closing, ends)]
        self._spans = linear(*((name, rows, 1) for name, rows in order))
        self._words, self._word_scales = (stored[f"spans.encoder.words.weight{form}"] for form in ("", ":scale"))
        positions = wide(f"{BODY}.embeddings.position_embeddings.weight")
        positions += wide(f"{BODY}.embeddings.token_type_embeddings.weight")[0]
        tables = [wide("spans.encoder.shapes.weight"), wide("spans.encoder.suffixes.weight"), positions]
        self._extras, self._first_norm = np.concatenate(tables), norm(f"{BODY}.embeddings")
        self._offsets = ints([0, 0, len(tables[0]), len(tables[0]) + len(tables[1]) + self._first_position])
        _check_shapes(stored, config, self._widths.shape[1])
        self._last_rows = ints([len(self._words), *np.cumsum([len(table) for table in tables])]) - 1

    def encode(self, pieces: Pieces, sentences: Sequence[Sequence[Token]]) -> Encoding:
        first = first_posts(sentences)
        posts = np.empty(
            (sum(len(tokens) + 1 for tokens in sentences), self._spans.columns.shape[1] - 4 * self._widths.shape[1]),
            np.float32,
        )
        brackets: list[Floats] = []
        for group in _packed([pieces.split(tokens) for tokens in sentences]):
            brackets += self._encode(group, posts[first[len(brackets)] :])
        return Encoding(posts, first, brackets)

    def _encode(self, group: Sequence[Split], posts: Floats) -> list[Floats]:
        """Fill in the group's fenceposts at the start of `posts`, and return its sentences' bracket scores."""
        bounds = ints(np.cumsum([0, *(len(rows) for rows, _ in group)]))
        table = np.empty((bounds[-1], 4), np.int32)
        table[:, :3] = [row for rows, _ in group for row in rows]
        table[:, 3] = np.arange(bounds[-1]) - np.repeat(bounds[:-1], np.diff(bounds))
        table = np.minimum(table + self._offsets, self._last_rows)  # The kernel checks no bounds.
        states, rows = kernels.embed(table, self._words, self._word_scales, self._extras, self._first_norm)
        for layer in self._layers:
            rows = kernels.attend(*layer.attention(rows), bounds, self._heads)
            rows = kernels.add_and_normalise(*layer.attended(rows), states, layer.attention_norm)
            rows = kernels.activate(*layer.intermediate(rows))
            rows = kernels.add_and_normalise(*layer.output(rows), states, layer.output_norm)
        sizes = ints([size for _, own in group for size in own])
        tokens = np.column_stack([sizes.cumsum() - sizes, sizes.cumsum() - 1])
        counts = [len(own) - 1 for _, own in group]
        pairs = np.delete(np.hstack([tokens[:-1], tokens[1:]]), np.cumsum([n + 1 for n in counts])[:-1] - 1, axis=0)
        product = self._spans(kernels.fenceposts(states, ints(pairs)))
        scores = kernels.spans(*product, ints(np.cumsum([0, *counts])), self._widths, self._bracket, posts)
        parts = np.split(scores, np.cumsum([2 * count * count for count in counts])[:-1])
        return [part.reshape(count, count, 2) for part, count in zip(parts, counts, strict=True)]


def _check_shapes(stored: Arrays, config: Mapping[str, Any], bracket: int) -> None:
    """Refuse weights of other sizes than the kernels will assume, as those check no bounds."""
    width = config["hidden_size"]
    wanted = {"spans.bracket.weight": (2, bracket), "spans.opening.weight": stored["spans.closing.weight"].shape}
    for name, values in stored.items():
        if name.endswith(("LayerNorm.weight", "LayerNorm.bias")):
            wanted[name] = (width,)
        elif name.endswith(("query.weight", "key.weight", "value.weight", "output.dense.weight")):
            wanted[name] = (width, values.shape[1])
        elif name.endswith(("words.weight", "shapes.weight")):
            wanted[name] = (max(len(values), 1), width)
    wanted["spans.encoder.words.weight:scale"] = stored["spans.encoder.words.weight"].shape[:1]
    wrong = [name for name, shape in wanted.items() if stored[name].shape != shape]
    if wrong or not can_pack(config) or len(stored["spans.closing.weight"]) < 2 * bracket:
        raise ValueError(f"the encoder's weights have other sizes than its configuration: {' '.join(wrong[:3])}")


def _packed(sentences: Sequence[Split]) -> Iterator[Sequence[Split]]:
    """Cut split sentences into runs that fill a product."""
    start = held = 0
    for end, (rows, _) in enumerate(sentences, 1):
        held += len(rows)
        if held >= _ROOM or end == len(sentences):
            yield sentences[start:end]
            start, held = end, 0


def product_shapes(stored: Arrays) -> set[tuple[int, int]]:
    """Return the inputs and outputs of each of the encoder's products."""
    inner, width = stored[f"{BODY}.encoder.layer.0.intermediate.dense.weight"].shape
    spans = sum(len(stored[f"{name}.weight"]) for name in _SPAN_MATRICES)
    return {(width, 3 * width), (width, width), (width, inner), (inner, width), (2 * width, spans)}
