"""The CNN's compiled loops against PyTorch's own layers under autograd."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from pconflearn.nn.stacked.kernels import sparse, spectral, vectors

# Networks, groups of input channels, input channels, outputs, side and kernel.
SHARED_INPUTS = (3, 1, 3, 18, 32, 5)
OWN_INPUTS = (3, 3, 18, 48, 14, 5)
ODD_SIZES = (2, 2, 5, 7, 9, 4)


def layer(shape, dtype, seed=0, rows=5):
    networks, groups, channels, outputs, side, kernel = shape
    rng = np.random.default_rng(seed)
    shapes = (
        (networks, outputs, channels, kernel, kernel),
        (networks, outputs),
        (rows, groups * channels, side, side),
    )
    return [torch.tensor(rng.normal(size=shape), dtype=dtype) for shape in shapes]


def plain(weight, bias, inputs):
    groups = inputs.shape[1] // weight.shape[2]
    return F.max_pool2d(F.conv2d(inputs, weight.flatten(0, 1), bias.flatten(), groups=groups), 2)


@pytest.mark.parametrize(
    ("shape", "dtype", "tolerance"),
    [
        (SHARED_INPUTS, torch.float32, 2e-6),
        (OWN_INPUTS, torch.float32, 2e-6),
        (ODD_SIZES, torch.float64, 1e-13),
    ],
)
def test_a_conv_layer_and_its_gradients_are_pytorchs(shape, dtype, tolerance):
    weight, bias, inputs = layer(shape, dtype)
    exact = [tensor.double().clone().requires_grad_() for tensor in (weight, bias, inputs)]
    expected = plain(*exact).relu()
    slopes = torch.tensor(np.random.default_rng(1).normal(size=expected.shape), dtype=dtype)
    of_weight, of_bias, of_inputs = torch.autograd.grad(expected, exact, slopes.double())

    outputs, places = spectral.forward(weight, bias, inputs)
    given = weight, inputs, places, slopes
    pairs = [
        (outputs, expected),
        *zip(sparse.weight_gradients(*given), (of_weight, of_bias), strict=True),
    ]
    if shape != SHARED_INPUTS:  # only a first layer shares its inputs, and they have no gradient
        pairs.append((sparse.input_gradient(*given), of_inputs))
    for ours, theirs in pairs:
        assert (ours - theirs).norm() < tolerance * theirs.norm()


@pytest.mark.parametrize("shape", [SHARED_INPUTS, OWN_INPUTS])
def test_a_diverged_network_stays_diverged_and_leaves_the_others_whole(shape):
    def by_network(weight):
        outputs, places = spectral.forward(weight, bias, inputs)
        of_weight, _ = sparse.weight_gradients(weight, inputs, places, outputs)
        return outputs.unflatten(1, (3, -1)).transpose(0, 1), of_weight

    weight, bias, inputs = layer(shape, torch.float32)
    whole = by_network(weight)
    weight[1] = torch.nan
    for before, after in zip(whole, by_network(weight), strict=True):
        assert torch.equal(after[::2], before[::2])
    assert by_network(weight)[0][1].isnan().all()


@pytest.mark.parametrize("shape", [SHARED_INPUTS, OWN_INPUTS])
def test_the_loops_for_few_registers_and_for_many_agree_to_the_bit(shape, monkeypatch):
    def results():
        outputs, places = spectral.forward(weight, bias, inputs)
        given = weight, inputs, places, outputs
        return outputs, places, *sparse.weight_gradients(*given), sparse.input_gradient(*given)

    weight, bias, inputs = layer(shape, torch.float32)
    own = results()
    monkeypatch.setattr(vectors, "_HAS_AVX512", not vectors._HAS_AVX512)
    monkeypatch.setattr(spectral, "_compiled", spectral._compiled.__wrapped__)
    monkeypatch.setattr(sparse, "_sum_patches", sparse._sum_patches.__wrapped__)
    monkeypatch.setattr(sparse, "_spread_kernels", sparse._spread_kernels.__wrapped__)
    assert all(map(torch.equal, own, results()))


def test_an_image_that_does_not_pool_evenly_is_refused():
    with pytest.raises(AssertionError, match="pool with no remainder"):
        spectral.forward(*layer((1, 1, 3, 4, 9, 5), torch.float32))
