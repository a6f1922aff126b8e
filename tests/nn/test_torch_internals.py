"""Each private part of PyTorch against its public twin. A failure here names what has changed."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from pconflearn.nn import torch_internals
from pconflearn.nn.architectures import Layer
from pconflearn.nn.stacked import convolution
from pconflearn.nn.stacked.adam import StackedAdam


def test_fused_adam_takes_the_steps_of_torch_optim():
    ours = torch.linspace(-1, 1, 6).view(1, 6)
    theirs, gradient = ours.clone().requires_grad_(), ours.square()
    stacked, plain = (
        StackedAdam([ours], 0.1, [0.5]),
        torch.optim.Adam([theirs], 0.1, weight_decay=0.5),
    )
    for _ in range(3):
        theirs.grad = gradient.clone()
        stacked.step([gradient])
        plain.step()
    torch.testing.assert_close(ours, theirs.detach())


def test_batch_norm_is_the_base_of_every_batch_norm_layer():
    layers = (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d, nn.SyncBatchNorm, nn.InstanceNorm2d)
    assert [issubclass(layer, torch_internals.BatchNorm) for layer in layers] == [True] * 4 + [
        False
    ]


def test_convolution_backward_and_max_pool_backward_are_autograds():
    torch.manual_seed(0)
    inputs, weight = (
        torch.randn(2, 1, 6, 6).requires_grad_(),
        torch.randn(3, 1, 3, 3).requires_grad_(),
    )
    convolved = F.conv2d(inputs, weight)
    pooled, places = F.max_pool2d_with_indices(convolved, 2)
    expected = torch.autograd.grad(pooled.sum(), [convolved, weight, inputs])
    with torch.no_grad():
        window = [2, 2], [2, 2], [0, 0], [1, 1], False
        spread = torch_internals.max_pool_backward(
            torch.ones_like(pooled), convolved, *window, places
        )
        of_weight, of_inputs = convolution.backward(
            Layer("conv", 1, 3, 3), weight[None], inputs, spread, True
        )
    torch.testing.assert_close((spread, of_weight[0], of_inputs), expected)


def test_threshold_backward_and_tanh_backward_are_the_slopes_of_relu_and_tanh():
    inputs, gradient = torch.tensor([-1.0, 0.5, 2.0]), torch.tensor([3.0, 4.0, 5.0])
    assert torch_internals.threshold_backward(gradient, inputs.relu(), 0).tolist() == [0, 4, 5]
    found = torch_internals.tanh_backward(gradient, inputs.tanh())
    torch.testing.assert_close(found, gradient / inputs.cosh() ** 2)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="a build without oneDNN")
def test_onednn_linear_is_a_linear_layer():
    rows, weight = torch.arange(6.0).view(2, 3), torch.arange(12.0).view(4, 3)
    found = torch_internals.onednn_linear(rows, weight, None, "none", [], "")
    torch.testing.assert_close(found, F.linear(rows, weight))
