"""The dense layers' compiled loops, on any processor, against NumPy and PyTorch in float64."""

import numpy as np
import pytest
import torch

from pconflearn.nn.architectures import Layer
from pconflearn.nn.stacked import dense
from pconflearn.nn.stacked.adam import StackedAdam
from pconflearn.nn.stacked.kernels import products
from pconflearn.nn.stacked.kernels.batches import ScaledRows

ORDERS = {
    "plain": lambda array: array,
    "transposed": lambda array: array.swapaxes(1, 2).copy().swapaxes(1, 2),
    "with gaps": lambda array: array.repeat(2, axis=1).repeat(2, axis=2)[:, ::2, ::2],
}


def matrices(rng, *shape, density=1):
    return (rng.normal(size=shape) * (rng.random(shape) < density)).astype(np.float32)


@pytest.mark.parametrize("order", ORDERS.values(), ids=ORDERS)
@pytest.mark.parametrize("seed", range(8))
def test_both_products_are_numpys_at_any_size(order, seed):
    rng = np.random.default_rng(seed)
    for _ in range(10):
        lines, inner = rng.choice([1, 2, 3, 15, 16, 17, 100, 101, 230], 2)
        columns = rng.choice([100, 101, 160, 200, 333])
        left = matrices(rng, 2, lines, inner, density=rng.choice([0, 0.3, 1]))
        right = matrices(rng, 2, inner, columns) * (rng.random((2, inner, 1)) < 0.7)
        offsets, exact = matrices(rng, 2, lines), left.astype(float) @ right
        for product, expected in (
            (products.SparseProduct(exact.shape, inner), exact),
            (products.Product(exact.shape, inner), exact),
            (
                products.Product(exact.shape, inner, offsets, 0),
                (exact + offsets[..., None]).clip(0),
            ),
        ):
            product(np.full_like(left, np.nan), right)  # which must leave nothing behind
            product(order(left), order(right))
            np.testing.assert_allclose(product.result, expected, atol=1e-4)


def test_a_product_of_other_sizes_is_refused():
    for kind in (products.Product, products.SparseProduct):
        with pytest.raises(AssertionError, match="no bounds"):
            kind((1, 3, 79), 5)


@pytest.mark.parametrize("shape", [(1, 1), (5, 40), (16, 16), (100, 37)])
def test_a_transposed_copy_is_numpys(shape):
    given = matrices(np.random.default_rng(0), 2, *shape)
    products.transpose(given, copies := products.new(2, *shape[::-1]))
    np.testing.assert_array_equal(copies, given.swapaxes(1, 2))


@pytest.mark.parametrize("compiles", [False, True])
@pytest.mark.parametrize(
    ("layer", "groups"),
    [
        (Layer("dense", 784, 100), 1),
        (Layer("dense", 100, 100), 3),
        (Layer("dense", 100, 1, activation="none"), 3),
        (Layer("dense", 410, 400), 3),
        (Layer("dense", 8, 100), 3),
        (Layer("dense", 100, 30, activation="tanh"), 3),
    ],
)
def test_a_layer_and_its_gradients_are_autograds_as_the_batch_changes(layer, groups, compiles):
    rng = np.random.default_rng(0)
    weight = torch.tensor(matrices(rng, 3, *layer.weight_shape) / layer.inputs**0.5)
    bias = torch.tensor(matrices(rng, 3, layer.outputs))
    passes = dense.Passes(layer, weight, bias, compiles)
    activate = {"relu": torch.relu, "tanh": torch.tanh, "none": torch.clone}[layer.activation]
    for rows in (100, 37, 200, 100):
        weight *= 1.1
        bias += 0.1
        inputs = torch.tensor(matrices(rng, groups, rows, layer.inputs)).mT
        slopes = torch.tensor(matrices(rng, 3, layer.outputs, rows))
        outputs = passes.forward(inputs)
        found = passes.backward(inputs, outputs, slopes, to_inputs=groups > 1)

        w, b, x = (tensor.double().requires_grad_() for tensor in (weight, bias, inputs))
        exact = activate(w @ x + b[..., None])
        expected = torch.autograd.grad(exact, [w, b, x][: 2 + (groups > 1)], slopes.double())
        for ours, theirs in zip((outputs, *found), (exact, *expected), strict=False):
            assert (ours - theirs).norm() < 1e-5 * theirs.norm()


def test_no_rows_give_no_outputs():
    passes = dense.Passes(Layer("dense", 100, 5), torch.ones(1, 5, 100), torch.ones(1, 5), True)
    assert passes.forward(torch.ones(1, 100, 0)).shape == (1, 5, 0)


def test_a_diverged_network_stays_diverged_and_leaves_the_others_whole():
    weight, bias, inputs = torch.randn(2, 5, 100), torch.randn(2, 5), torch.randn(1, 100, 100)
    passes = dense.Passes(Layer("dense", 100, 5), weight, bias, compiles=True)
    before = passes.forward(inputs).clone()
    weight[1, :, 7] = torch.nan
    after = passes.forward(inputs)
    assert after[1].isnan().all()
    assert after[0].equal(before[0])


@pytest.mark.parametrize("compiles", [False, True])
def test_each_network_takes_adams_steps_with_its_own_decay(compiles):
    generator, decays = torch.Generator().manual_seed(0), [0.0, 0.1]
    ours = torch.randn(4, 11, 7, generator=generator)
    theirs = [network.double().requires_grad_() for network in ours]
    groups = [{"params": theirs[n::2], "weight_decay": decay} for n, decay in enumerate(decays)]
    plain, stacked = torch.optim.Adam(groups, lr=0.01), StackedAdam([ours], 0.01, decays, compiles)
    for size in (1, 1e-8, 0, 100, 1):
        gradient = size * torch.randn(ours.shape, generator=generator)
        for parameter, own in zip(theirs, gradient, strict=True):
            parameter.grad = own.double()
        plain.step()
        stacked.step([gradient])
    torch.testing.assert_close(ours, torch.stack(theirs).float(), rtol=0, atol=1e-6)


@pytest.mark.parametrize("dtype", [torch.uint8, torch.float32, torch.float64])
def test_a_batch_is_scaled_to_the_same_bits_as_by_pytorch(dtype):
    inputs = (torch.rand(9, 5, 7, 3, dtype=torch.float64) * 255).to(dtype)
    offsets, scales = torch.rand(2, 2, 1, 5, 7, 3) + 0.5
    rows = torch.tensor([[3, 0, 3, 1], [8, 5, 6, 4]])[:, :3]
    assert ScaledRows(inputs, offsets, scales)(rows).equal(
        (inputs[rows].float() - offsets) / scales
    )
