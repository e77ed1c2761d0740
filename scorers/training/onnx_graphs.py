"""The networks as ONNX graphs without weights, and the encoder's int8 form."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper
from torch import Tensor, nn

from grammar_io.files import replacing
from grammar_io.npz import Arrays
from scorers.neural import weights
from scorers.neural.runtime import PRODUCT_MATRIX

_OPSET = 20
_ROOT = "network."


class _Method(nn.Module):
    """Makes one method of a network the `forward` of the whole, so that weights keep their full names."""

    def __init__(self, network: nn.Module, method: Callable[..., Any]) -> None:
        super().__init__()
        self.network = network
        self._call: Callable[..., Any] = lambda *tensors: method(*tensors)

    def forward(self, *tensors: Tensor) -> Any:
        return self._call(*tensors)


def trace(network: nn.Module, method: Callable[..., Any], example: Sequence[Tensor]) -> onnx.ModelProto:
    """Every axis of every input is left free."""
    names = [f"input{place}" for place in range(len(example))]
    axes = {
        name: {axis: f"{name}_{axis}" for axis in range(each.ndim)} for name, each in zip(names, example, strict=True)
    }
    written: Any = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            _Method(network, method).eval(),
            tuple(example),
            written,
            input_names=names,
            dynamic_axes=axes,
            opset_version=_OPSET,
            do_constant_folding=False,
            keep_initializers_as_inputs=True,  # Or equal weights are merged.
            dynamo=False,
        )
    model = onnx.load_from_string(written.getvalue())
    del model.graph.input[len(names) :]
    model.graph.ClearField("initializer")
    for node in model.graph.node:
        node.name = node.doc_string = ""
        node.input[:] = [name.removeprefix(_ROOT) for name in node.input]
    return model


def _transposed(model: onnx.ModelProto) -> dict[str, str]:
    """Return what each `Transpose` reads, by its output. A linear layer is traced as a `MatMul` by such an output."""
    return {node.output[0]: node.input[0] for node in model.graph.node if node.op_type == "Transpose"}


def multiplied(model: onnx.ModelProto) -> set[str]:
    """Return the names of the matrices that a network's linear layers multiply by."""
    transposed = _transposed(model)
    return {transposed[n.input[1]] for n in model.graph.node if n.op_type == "MatMul" and n.input[1] in transposed}


def quantised(model: onnx.ModelProto, stored: Arrays) -> onnx.ModelProto:
    """Return a copy that multiplies by large matrices in int8, and widens only the embeddings that it looks up."""
    result = onnx.ModelProto()
    result.CopyFrom(model)
    small = {name for name in stored if f"{name}:scale" in stored}
    transposed = {output: name for output, name in _transposed(model).items() if name in small}
    nodes: list[onnx.NodeProto] = []
    levelled = set()
    for node in model.graph.node:
        if node.op_type == "MatMul" and (name := transposed.get(node.input[1])):
            if node.input[0] not in levelled:
                levelled.add(node.input[0])
                nodes += _levelling(node.input[0])
            nodes += _int8_product(node.input[0], name, node.output[0])
        elif node.op_type == "Gather" and node.input[0] in small:
            nodes += _widened_lookup(node.input[0], node.input[1], node.output[0])
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    result.graph.ClearField("node")
    result.graph.node.extend(node for node in nodes if node.output[0] in used or node.output[0] not in transposed)
    result.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return result


def _levelling(rows: str) -> list[onnx.NodeProto]:
    """The runtime takes one scale for all rows, so a token with outliers would coarsen the others. Level them first."""
    return [
        helper.make_node("Constant", [], [f"{rows}/last"], value_ints=[-1]),
        helper.make_node("Constant", [], [f"{rows}/tiny"], value_float=1e-12),
        helper.make_node("Abs", [rows], [f"{rows}/sizes"]),
        helper.make_node("ReduceMax", [f"{rows}/sizes", f"{rows}/last"], [f"{rows}/largest"]),
        helper.make_node("Max", [f"{rows}/largest", f"{rows}/tiny"], [f"{rows}/peak"]),
        helper.make_node("Div", [rows, f"{rows}/peak"], [f"{rows}/level"]),
    ]


def _int8_product(rows: str, matrix: str, output: str) -> list[onnx.NodeProto]:
    inputs = [f"{rows}/level", f"{matrix}:columns", f"{matrix}:scale", f"{matrix}:zero"]
    return [
        helper.make_node("DynamicQuantizeMatMul", inputs, [f"{output}/small"], domain="com.microsoft"),
        helper.make_node("Mul", [f"{output}/small", f"{rows}/peak"], [output]),
    ]


def _widened_lookup(table: str, places: str, output: str) -> list[onnx.NodeProto]:
    return [
        helper.make_node("Gather", [f"{table}:rows", places], [f"{output}/rows"]),
        helper.make_node("Cast", [f"{output}/rows"], [f"{output}/wide"], to=TensorProto.FLOAT),
        helper.make_node("Gather", [f"{table}:scale", places], [f"{output}/scale"]),
        helper.make_node("Constant", [], [f"{output}/last"], value_ints=[-1]),
        helper.make_node("Unsqueeze", [f"{output}/scale", f"{output}/last"], [f"{output}/column"]),
        helper.make_node("Mul", [f"{output}/wide", f"{output}/column"], [output]),
    ]


def product(shape: Sequence[int]) -> onnx.ModelProto:
    """Return the network that multiplies rows of bytes by an int8 matrix of this shape."""
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["rows", PRODUCT_MATRIX], ["sums"])],
        "product",
        [helper.make_tensor_value_info("rows", TensorProto.UINT8, ["count", shape[0]])],
        [helper.make_tensor_value_info("sums", TensorProto.INT32, ["count", shape[1]])],
    )
    _declare(graph, PRODUCT_MATRIX, np.empty(shape, np.int8))
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", _OPSET)])


def _declare(graph: onnx.GraphProto, name: str, values: NDArray[Any]) -> None:
    placeholder = graph.initializer.add(name=name, dims=values.shape, data_location=TensorProto.EXTERNAL)
    placeholder.data_type = helper.np_dtype_to_tensor_dtype(values.dtype)
    placeholder.external_data.add(key="location", value="weights.npz")


def declare_weights(model: onnx.ModelProto, stored: Mapping[str, Any]) -> list[str]:
    """Add a placeholder for each weight that the graph uses, and return their names."""
    requests = sorted({name for node in model.graph.node for name in node.input if name.partition(":")[0] in stored})
    for request in requests:
        _declare(model.graph, request, weights.fetch(dict(stored), request))
    return requests


def save(model: onnx.ModelProto, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())
