"""Compiling a kernel for the GPU at hand, and starting it. No CUDA toolkit is needed."""

import ctypes
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

# PyTorch's CUDA wheels for Linux bring these bindings. Without them, its own kernels do the work.
_HAS_BINDINGS = bool(torch.version.cuda and find_spec("cuda") and find_spec("cuda.bindings"))
# Tiny numbers are flushed, as on a CPU. A quotient or a root may be off in its last two bits.
_OPTIONS = ("--std=c++17", "--ftz=true", "--prec-div=false", "--prec-sqrt=false")
_C_TYPES = {Tensor: ctypes.c_void_p, int: ctypes.c_int, float: ctypes.c_float}


def has_kernels(tensor: Tensor) -> bool:
    return tensor.is_cuda and _HAS_BINDINGS


def launch(
    source: Path,
    name: str,
    constants: dict[str, int],
    blocks: tuple[int, int, int],
    threads: int,
    *arguments: Tensor | int | float,
) -> None:
    """On PyTorch's current stream, so that it keeps its turn and a graph can record it."""
    from cuda.bindings import driver

    assert all(a.is_contiguous() for a in arguments if isinstance(a, Tensor))
    values = tuple(a.data_ptr() if isinstance(a, Tensor) else a for a in arguments)
    types = tuple(_C_TYPES[type(argument)] for argument in arguments)
    kernel = _kernel(source, name, tuple(constants.items()))
    stream = driver.CUstream(torch.cuda.current_stream().cuda_stream)
    _checked(driver.cuLaunchKernel(kernel, *blocks, threads, 1, 1, 0, stream, (values, types), 0))


def compiled(source: Path, constants: dict[str, int], capability: tuple[int, int]) -> bytes:
    from cuda.bindings import nvrtc

    program = _checked(nvrtc.nvrtcCreateProgram(source.read_bytes(), b"kernels.cu", 0, [], []))
    options = [
        *_OPTIONS,
        "--gpu-architecture=sm_{}{}".format(*capability),
        *(f"-D{name}={value}" for name, value in constants.items()),
    ]
    (status,) = nvrtc.nvrtcCompileProgram(program, len(options), [o.encode() for o in options])
    if status.value:
        log = bytes(_checked(nvrtc.nvrtcGetProgramLogSize(program)))
        nvrtc.nvrtcGetProgramLog(program, log)
        raise RuntimeError(f"{source.name} did not compile: {log.decode()}")
    binary = bytes(_checked(nvrtc.nvrtcGetCUBINSize(program)))
    _checked(nvrtc.nvrtcGetCUBIN(program, binary))
    return binary


@cache
def _kernel(source: Path, name: str, constants: tuple[tuple[str, int], ...]) -> Any:
    from cuda.bindings import driver

    return _checked(driver.cuModuleGetFunction(_module(source, constants), name.encode()))


@cache
def _module(source: Path, constants: tuple[tuple[str, int], ...]) -> Any:
    from cuda.bindings import driver

    binary = compiled(source, dict(constants), torch.cuda.get_device_capability())
    return _checked(driver.cuModuleLoadData(binary))


def _checked(returned: tuple[Any, ...]) -> Any:
    status, *results = returned
    if status.value:
        raise RuntimeError(f"CUDA reported {status.name}")
    return results[0] if results else None
