"""The GPU's kernels against PyTorch in float64. With no GPU, their source runs on the CPU."""

import ctypes
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from pconflearn.experiments.fingerprint import files_reached
from pconflearn.nn.stacked.gpu import adam, launch, pooled
from tests.helpers.devices import device
from tests.nn.test_compiled_loops import layer, plain

__all__ = ["device"]

# Networks, groups of input channels, input channels, outputs, side and kernel.
FIRST, SECOND = (4, 2, 3, 18, 32, 5), (2, 2, 18, 48, 14, 5)
CUDA_ON_CPU = Path(__file__).parents[1] / "helpers/cuda_on_cpu.h"
C_NAMES = {torch.float32: "float*", torch.uint8: "unsigned char*", int: "int", float: "float"}


@pytest.fixture
def kernel_device(device, monkeypatch, tmp_path):
    if device.type == "cuda":
        return device
    if sys.platform != "linux" or not shutil.which("g++"):
        pytest.skip("running a kernel on a CPU needs Linux and g++")
    libraries = {}

    def on_cpu(source, name, constants, blocks, threads, *arguments):
        if name not in libraries:
            types = [C_NAMES[getattr(a, "dtype", type(a))] for a in arguments]
            declared = ", ".join(f"{kind} a{n}" for n, kind in enumerate(types))
            passed = ", ".join(f"a{n}" for n in range(len(types)))
            program = (
                f'#include "{CUDA_ON_CPU}"\n#include "{source}"\n'
                f'extern "C" void run(int x, int y, int z, int n, {declared}) '
                f"{{ run_grid(x, y, z, n, [=] {{ {name}({passed}); }}); }}"
            )
            defined = [f"-D{key}={value}" for key, value in constants.items()]
            command = ["g++", "-shared", "-fPIC", *defined, "-xc++", "-", "-o", tmp_path / name]
            subprocess.run(command, input=program, text=True, check=True)
            libraries[name] = ctypes.CDLL(tmp_path / name)
        values = (
            launch._C_TYPES[type(a)](a.data_ptr() if torch.is_tensor(a) else a) for a in arguments
        )
        libraries[name].run(*blocks, threads, *values)

    for module in (adam, pooled):
        monkeypatch.setattr(module, "launch", on_cpu)
    return device


@pytest.mark.parametrize(("shape", "rows"), [(FIRST, 2), (SECOND, 7)])
def test_a_conv_layer_and_its_gradients_are_pytorchs(kernel_device, shape, rows, monkeypatch):
    monkeypatch.setattr(pooled, "_SLICE_ROWS", rows - 1)
    weight, bias, inputs = layer(shape, torch.float32, rows=rows)
    exact = [tensor.double().requires_grad_() for tensor in (weight, bias, inputs)]
    expected = plain(*exact).relu()
    slopes = torch.randn(expected.shape, generator=torch.Generator().manual_seed(0))
    slopes[:, ::3] = 0
    theirs = [expected, *torch.autograd.grad(expected, exact, slopes.double())]

    weight, bias, inputs, slopes = (t.to(kernel_device) for t in (weight, bias, inputs, slopes))
    outputs, places = pooled.forward(weight, bias, inputs)
    ours = [outputs, *pooled.weight_gradients(weight, inputs, places, slopes)]
    if shape == SECOND:  # the images have no gradient
        ours.append(pooled.input_gradient(weight, inputs, places, slopes))
    for found, right in zip(ours, theirs, strict=False):
        assert (found.cpu() - right).norm() < 2e-6 * right.norm()


def test_each_network_takes_adams_steps_with_its_own_decay(kernel_device):
    generator, decays = torch.Generator().manual_seed(0), [0.0, 0.1]
    start = torch.randn(4, 1100, generator=generator)
    theirs = [row.double().requires_grad_() for row in start]
    groups = [{"params": theirs[n::2], "weight_decay": decay} for n, decay in enumerate(decays)]
    optimiser = torch.optim.Adam(groups, lr=0.01)
    ours, *moments = (t.to(kernel_device) for t in (start.clone(), start * 0, start * 0))
    for step in range(1, 6):
        gradient = torch.randn(start.shape, generator=generator)
        for parameter, own in zip(theirs, gradient, strict=True):
            parameter.grad = own.double()
        optimiser.step()
        given = (torch.tensor(value, device=kernel_device) for value in (decays, float(step)))
        adam.step((ours, gradient.to(kernel_device), *moments), *given, 0.01)
    torch.testing.assert_close(ours.cpu(), torch.stack(theirs).float(), rtol=0, atol=1e-6)


@pytest.mark.skipif(not launch._HAS_BINDINGS, reason="this PyTorch has no CUDA compiler")
def test_the_kernels_compile_for_the_oldest_gpu_that_pytorch_supports():
    assert launch.compiled(adam.SOURCE, adam.CONSTANTS, (7, 5)).startswith(b"\x7fELF")
    for shape in (FIRST, SECOND):
        constants = pooled.constants_of(layer(shape, torch.float32)[0], shape[4])
        assert launch.compiled(pooled.SOURCE, constants, (7, 5)).startswith(b"\x7fELF")


def test_a_change_to_a_kernel_retrains_the_networks():
    reached = files_reached("pconflearn.experiments.methods.learners.network")
    assert {adam.SOURCE, pooled.SOURCE} <= reached
