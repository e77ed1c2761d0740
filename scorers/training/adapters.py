"""Low-rank adapters (Hu et al. 2022): a pretrained matrix stays as it is, and a product of two thin ones is added."""

import warnings
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from scorers.neural.pretrained import ADAPTER_SCALE

_INT8_STEPS = 63
"""Seven bits, so that no processor's sums overflow."""


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device multiplies in bfloat16 natively, which trains about three times as fast."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class AdaptedLinear(nn.Module):
    """A linear layer whose matrix is `weight + ADAPTER_SCALE * up @ down`. Only `weight` is frozen."""

    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight.requires_grad_(False), linear.bias
        self.down = nn.Parameter(nn.Linear(linear.in_features, rank).weight.data)
        self.up = nn.Parameter(torch.zeros(linear.out_features, rank))

    @cached_property
    def _int8(self) -> tuple[Any, Any]:
        return _packed(self.weight), _packed(self.weight.T)

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(0, -2)
        if _is_int8_faster(states.device):
            mean = rows.detach().mean(0)  # A few features are always large, and would leave the others few bits.
            product = _Int8Product.apply(rows - mean, *self._int8)  # type: ignore[no-untyped-call]
            frozen = product + (self.weight @ mean + self.bias)
        else:
            frozen = functional.linear(rows, self.weight, self.bias)
        return torch.addmm(frozen, rows @ self.down.T, self.up.T, alpha=ADAPTER_SCALE).view(*states.shape[:-1], -1)

    def plain(self) -> nn.Linear:
        """Return the layer without its adapter."""
        linear = nn.Linear(self.weight.shape[1], self.weight.shape[0], device="meta")
        linear.weight, linear.bias = self.weight, self.bias
        return linear


def add_adapters(body: nn.Module, rank: int) -> None:
    """Give each linear layer of a transformer an adapter."""
    for name, module in list(body.named_modules()):
        if isinstance(module, nn.Linear):
            body.set_submodule(name, AdaptedLinear(module, rank))


def remove_adapters(body: nn.Module) -> None:
    for name, module in list(body.named_modules()):
        if isinstance(module, AdaptedLinear):
            body.set_submodule(name, module.plain())


def _is_int8_faster(device: torch.device) -> bool:
    """On a CPU without bfloat16, an int8 product takes less than half the time of a float32 one."""
    return device.type == "cpu" and not has_bfloat16(device) and "fbgemm" in torch.backends.quantized.supported_engines


class _Int8Product(torch.autograd.Function):
    """Multiplies by a frozen matrix in int8, forwards and backwards."""

    @staticmethod
    def forward(context: Any, rows: Tensor, matrix: Any, transposed: Any) -> Tensor:
        context.transposed = transposed
        return _product(rows, matrix)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _product(gradient, context.transposed), None, None


def _packed(matrix: Tensor) -> Any:
    scales = matrix.abs().amax(1).clamp(min=1e-12) / _INT8_STEPS
    with warnings.catch_warnings(action="ignore"):  # PyTorch means to move these operators to another package.
        small = torch.quantize_per_channel(matrix.contiguous(), scales, torch.zeros_like(scales).long(), 0, torch.qint8)
    return torch.ops.quantized.linear_prepack(small, None)


def _product(rows: Tensor, matrix: Any) -> Tensor:
    """PyTorch takes one scale for all rows, so each is first brought to the same size."""
    peaks = rows.abs().amax(1, keepdim=True).clamp(min=1e-30)
    product: Tensor = torch.ops.quantized.linear_dynamic(rows / peaks, matrix, False)
    return product.mul_(peaks)
