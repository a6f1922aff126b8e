"""A dense layer for many networks at once, on the quickest matrix multiply at hand."""

from typing import Any

import torch
from torch import Tensor

# Below this many weights, oneDNN's cost per call outweighs its speed.
_ONEDNN_MIN_WEIGHTS = 50_000
_HAS_ONEDNN = torch.backends.mkldnn.is_available() and hasattr(
    torch.ops.mkldnn, "_linear_pointwise"
)


def onednn_matmul(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right` in float32. On AMD processors this is twice as quick as `torch.mm`."""
    product: Tensor = torch.ops.mkldnn._linear_pointwise(left, right.T, None, "none", [], "")
    return product


class _OneDnnDense(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weight: Tensor, bias: Tensor, inputs: Tensor) -> Tensor:
        ctx.save_for_backward(weight, inputs)
        return onednn_matmul(weight[0], inputs[0])[None].add_(bias)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        weight, inputs = ctx.saved_tensors
        gradient = gradients[0][0]
        to_inputs = onednn_matmul(gradient.T, weight[0]).T[None] if inputs.requires_grad else None
        return (
            onednn_matmul(gradient, inputs[0].T)[None],
            gradient.sum(1, keepdim=True)[None],
            to_inputs,
        )


def dense(weight: Tensor, bias: Tensor, inputs: Tensor) -> Tensor:
    """Map [group, feature, row] to [network, feature, row].

    Consecutive networks that read the same group of inputs share one wide multiply.
    """
    networks, outputs, features = weight.shape
    groups, _, rows = inputs.shape
    if groups != networks:
        weight = weight.view(groups, -1, features)
        bias = bias.view(groups, -1, 1)
    if (
        _HAS_ONEDNN
        and groups == 1
        and weight.is_cpu
        and weight.dtype == torch.float32
        and weight.numel() >= _ONEDNN_MIN_WEIGHTS
    ):
        result: Tensor = _OneDnnDense.apply(weight, bias, inputs)
    else:
        result = torch.baddbmm(bias, weight, inputs)
    return result if groups == networks else result.view(networks, outputs, rows)
