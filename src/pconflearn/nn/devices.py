"""Choosing a device and setting it up for quick, repeatable arithmetic."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from pconflearn.core.errors import UserError

_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3


def resolve_device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise UserError("device is cuda, but PyTorch finds no GPU here: set device to auto or cpu")
    return torch.device("cpu")


@contextmanager
def computing_on(name: str, precision: str = "float32") -> Iterator[torch.device]:
    device = resolve_device(name)
    if device.type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        # A warning only, as a module of one's own may have a layer with no repeatable kernel.
        torch.use_deterministic_algorithms(True, warn_only=True)
        # Filling each new tensor, which that turns on, would double the writes to memory.
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
        torch.backends.cuda.matmul.allow_tf32 = precision == "tf32"
        torch.backends.cudnn.allow_tf32 = precision == "tf32"
    _keep_freed_memory()
    threads = torch.get_num_threads()
    # The order of a sum depends on the thread count. Jobs run side by side instead.
    torch.set_num_threads(1)
    # Weight decay drives dead units' weights below 1e-38, where a CPU is many times slower.
    torch.set_flush_denormal(True)
    try:
        yield device
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


def _keep_freed_memory() -> None:
    """Stop glibc from handing each step's activations back, only to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 256 << 20)
