"""From a trained network to a model folder."""

import json
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from grammar_io import npz
from grammar_io.files import write_text
from grammar_io.shrg import cache, compiled, writer
from hrg.arrays import Floats
from hrg.errors import ModelError
from hrg.frameworks import GraphKind
from hrg.text.tokens import Token, Tokenizer
from scorers.neural import features, packed_encoder, pretrained, weights
from scorers.neural import manifest as files
from scorers.neural.manifest import Manifest, Tuning
from scorers.neural.networks import Encoding, encode_padded
from scorers.neural.runtime import OnnxNetworks, product_name
from scorers.neural.scorer import Bundle
from scorers.neural.wordpieces import Pieces
from scorers.training import onnx_graphs
from scorers.training.adapters import remove_adapters
from scorers.training.model import TrainableModel

_TRACED = ("A first line to trace the networks with.", "A shorter one.")
_CHECKED = ("Other lengths show whether an axis was fixed by mistake, we hope.", "So does this.", "And this one, too.")
_TOLERANCE = 1e-3
"""Of a difference, relative to the largest score."""
_BATCH_TOKENS = 1024


class TorchNetworks:
    """A model's networks while they are in training, as a scorer needs them."""

    provider = "torch"

    def __init__(self, model: TrainableModel) -> None:
        self._model, heads = model, model.heads
        model.network.eval()
        methods = (heads.label_scores, heads.node_vectors, heads.factors, heads.parts, heads.annotations)
        self.methods: dict[str, Callable[..., Any]] = dict(zip(files.HEADS, methods, strict=True))
        self.methods[files.ENCODER] = model.network.spans.forward

    def encode(self, pieces: Pieces, sentences: Sequence[Sequence[Token]]) -> Encoding:
        return encode_padded(lambda *arrays: self.run(files.ENCODER, *arrays), pieces, sentences, _BATCH_TOKENS)

    def has(self, head: str) -> bool:
        return head in self.methods

    def run(self, head: str, posts: Any, *arrays: NDArray[Any]) -> Sequence[Floats]:
        with torch.no_grad():
            outputs = self.methods[head](*(torch.as_tensor(a, device=self._model.device) for a in (posts, *arrays)))
        return [each.contiguous().cpu().numpy() for each in (outputs if isinstance(outputs, tuple) else [outputs])]

    def array(self, name: str) -> Floats:
        owner = self._model.network.spans if name == "leaf_counts" else self._model.heads
        values: Floats = owner.get_parameter(name).detach().cpu().numpy()
        return values


def bundle(model: TrainableModel, tuning: Tuning) -> Bundle:
    """Return what a scorer needs to parse with a network that is still in training."""
    described = model.builder.described
    return Bundle(
        model.builder.tables, described.vocabulary, described.rule_features, model.pieces, TorchNetworks(model), tuning
    )


def _head_inputs(encoding: Encoding) -> dict[str, list[NDArray[Any]]]:
    """Return inputs for each head, from the first sentence of a batch."""
    last = len(encoding.brackets[0]) - 1
    spans, zeros = np.array([(start, last) for start in range(last)]), np.zeros(last, np.int64)
    return {
        "labels": [encoding.posts, spans, spans[1:]],
        "nodes": [encoding.posts, spans, spans[:, 0] - 1, np.stack([zeros, zeros, zeros - 1], 1)],
        "factors": [encoding.posts, spans, zeros],
        "parts": [encoding.posts, spans, zeros, features.distances(spans)],
        "annotations": [encoding.posts, spans, zeros],
    }


def export(
    model: TrainableModel,
    folder: Path,
    tuning: Tuning,
    record: dict[str, Any],
    view: GraphKind,
    *,
    fine_heads: bool = False,
    owner: Path | None = None,
) -> Manifest:
    """Write a model folder but for its manifest, which is returned, and check the networks against torch.

    `view` is the kind of graph that it gives by default. The model is left on the CPU, with its weights as stored.
    `fine_heads` are stored in float16, as int8 would round small changes away. The grammar's files are copied from
    the model folder `owner`, if it has one, since a model that shares a grammar knows it by its hash.
    """
    network = model.network.cpu().eval()
    model.tagger.cpu()
    spec = network.spans.encoder.spec
    packs = packed_encoder.can_pack(spec.get("config", {}))
    parameters = {name: values.detach().numpy() for name, values in network.named_parameters()}
    if "adapters" in spec:
        frozen = {weights.WORDS, *(f"{name.removesuffix('.up')}.weight" for name in parameters if name.endswith(".up"))}
        parameters = {name: values for name, values in parameters.items() if name not in frozen} | _centres(model)
    multiplied = [name for name in parameters if packs and packed_encoder.is_multiplied(name)]
    fine = [name for name in parameters if pretrained.is_adapter(name) or (fine_heads and name.startswith("heads."))]
    stored = shipped = weights.shrink(parameters, multiplied, fine)
    if "adapters" in spec:
        stored = pretrained.merged(shipped, pretrained.Pretrained(**spec["pretrained"]).fetch())
        remove_adapters(network)
    for name, parameter in network.named_parameters():
        parameter.data = torch.from_numpy(weights.fetch(stored, name))
    _save_grammar(model, folder / model.kind, owner)
    npz.save_arrays(folder / files.WEIGHTS, shipped)
    write_text(folder / files.PIECES, model.pieces.tokenizer.to_str())
    graphs = _traced(model)
    if packs:
        for shape in packed_encoder.product_shapes(stored):
            onnx_graphs.save(onnx_graphs.product(shape), folder / f"{product_name(shape)}.onnx")
    else:
        graphs[files.QUANTISED_ENCODER] = onnx_graphs.quantised(graphs[files.ENCODER], stored)
    requests = {name: onnx_graphs.declare_weights(graph, stored) for name, graph in graphs.items()}
    for name, graph in graphs.items():
        onnx_graphs.save(graph, folder / f"{name}.onnx")
    marks = (model.pieces.opening, model.pieces.closing)
    manifest = Manifest(
        [model.kind],
        spec,
        *marks,
        requests,
        tuning,
        training=record,
        default_graph=view,
        cpu_encoder=files.PACKED if packs else files.QUANTISED_ENCODER,
    )
    _check(model, OnnxNetworks(folder, manifest, model.kind, lambda: stored, "cpu", quantised=False))
    return manifest


def _centres(model: TrainableModel) -> dict[str, Floats]:
    """Return the mean output of each layer normalisation."""
    centres, hooks = {}, []

    def note(name: str, _module: object, _inputs: object, states: torch.Tensor) -> None:
        centres[f"{name}.centre"] = states.mean((0, 1)).numpy()

    for name, module in model.network.named_modules():
        if isinstance(module, torch.nn.LayerNorm):
            hooks.append(module.register_forward_hook(partial(note, name)))
    TorchNetworks(model).encode(model.pieces, [Tokenizer()(" ".join(_TRACED + _CHECKED))])
    for hook in hooks:
        hook.remove()
    return centres


def _traced(model: TrainableModel) -> dict[str, onnx.ModelProto]:
    networks, sentences = TorchNetworks(model), [Tokenizer()(text) for text in _TRACED]
    inputs = {files.ENCODER: list(model.pieces.encode(sentences))}
    inputs |= _head_inputs(networks.encode(model.pieces, sentences))
    return {
        name if name == files.ENCODER else f"{model.kind}/{name}": onnx_graphs.trace(
            model.network, networks.methods[name], [*map(torch.as_tensor, arrays)]
        )
        for name, arrays in inputs.items()
    }


def _save_grammar(model: TrainableModel, folder: Path, owner: Path | None) -> None:
    tables, described = model.builder.tables, model.builder.described
    folder.mkdir(parents=True, exist_ok=True)
    if owner:
        for name in (files.GRAMMAR, files.TABLES):
            shutil.copyfile(files.member(owner, f"{model.kind}/{name}"), folder / name)
    else:
        writer.dump(tables.grammar, folder / files.GRAMMAR)
        compiled.save_tables(folder / files.TABLES, tables, cache.fingerprint(folder / files.GRAMMAR), compress=True)
    write_text(folder / files.VOCABULARY, json.dumps(attrs.asdict(described.vocabulary)))
    npz.save_arrays(folder / files.BAGS, described.rule_features._asdict(), compress=True)


def _check(model: TrainableModel, exported: OnnxNetworks) -> None:
    trained, sentences = TorchNetworks(model), [Tokenizer()(text) for text in _CHECKED]
    wanted, found = (networks.encode(model.pieces, sentences) for networks in (trained, exported))
    outputs = {files.ENCODER: ([wanted.posts, *wanted.brackets], [found.posts, *found.brackets])}
    for head, arrays in _head_inputs(wanted).items():
        outputs[head] = (list(trained.run(head, *arrays)), list(exported.run(head, *arrays)))
    for name, (ours, theirs) in outputs.items():
        for one, other in zip(ours, theirs, strict=True):
            if one.shape != other.shape or not np.abs(one - other).max() <= _TOLERANCE * np.abs(one).max():
                raise ModelError(f"the exported {name} network does not agree with torch")
