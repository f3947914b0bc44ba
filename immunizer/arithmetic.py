"""The fastest numbers that a device has for a frozen model's forward and backward passes."""

from typing import Any

import torch
from torch import Tensor, nn

from auditkit.core.errors import InputError

# AVX2 adds two products of bytes into 16 bits, which overflows unless the weights keep to 7.
WEIGHT_LEVELS, INPUT_LEVELS, INPUT_ZERO = 63, 127, 128


def pick_arithmetic(asked: str, device: str) -> str:
    kind = torch.device(device).type
    has_int8 = kind == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if asked == "int8" and not has_int8:
        raise InputError("int8 needs an x86 CPU with AVX2. Leave the arithmetic setting out.")
    if asked != "auto":
        return asked
    if kind == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp32"
    # Emulated bf16 is many times slower than fp32.
    return "bf16" if has_int8 and torch.cpu._is_avx512_bf16_supported() else "int8" if has_int8 else "fp32"


def convert(tower: nn.Module, arithmetic: str) -> None:
    for name, module in list(tower.named_modules()):
        if arithmetic == "int8" and type(module) is nn.Linear:
            tower.set_submodule(name, Int8Linear(module))
        elif arithmetic == "bf16" and isinstance(module, nn.Linear | nn.Conv2d):
            module.bfloat16()  # Autocast would convert a frozen weight again at every call.
    for tensor in *tower.parameters(), *tower.buffers():
        tensor.data = tensor.data.clone()  # Lets go of the mapped file.


class Int8Linear(nn.Module):
    """A frozen linear layer whose products, in both directions, are taken in bytes."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.forwards, self.backwards, self.bias = _ByteMatrix(layer.weight), _ByteMatrix(layer.weight.T), layer.bias

    def forward(self, inputs: Tensor) -> Tensor:
        return _Product.apply(inputs, self)


class _ByteMatrix:
    def __init__(self, weight: Tensor) -> None:
        self._scales = weight.abs().amax(1).clamp(min=1e-12) / WEIGHT_LEVELS
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        levels = (weight / self._scales[:, None]).round().to(torch.int8).contiguous()
        self._packed = torch.ops.onednn.qlinear_prepack(levels, None)

    def times(self, inputs: Tensor) -> Tensor:
        # Each token has a scale of its own, since a few are far larger than the rest.
        rows = inputs.reshape(-1, inputs.shape[-1])
        unit = torch.maximum(rows.amax(1, True), -rows.amin(1, True)).clamp_(min=1e-30) / INPUT_LEVELS
        levels = (rows / unit).add_(INPUT_ZERO + 0.5).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            levels,
            1.0,
            INPUT_ZERO,
            self._packed,
            self._scales,
            self._zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        return products.mul_(unit).view(*inputs.shape[:-1], -1)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: Int8Linear) -> Tensor:
        context.layer = layer
        outputs = layer.forwards.times(inputs)
        return outputs if layer.bias is None else outputs.add_(layer.bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.layer.backwards.times(gradient), None
