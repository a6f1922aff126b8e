"""Adam's step for a whole stack. PyTorch's would take a launch for every few dozen slices."""

from math import ceil
from pathlib import Path

from torch import Tensor

from pconflearn.nn.stacked.gpu.launch import launch

SOURCE = Path(__file__).with_suffix(".cu")
CONSTANTS = {"THREADS": 256, "AT_ONCE": 4}


def step(tensors: tuple[Tensor, ...], decays: Tensor, steps: Tensor, learning_rate: float) -> None:
    """The `tensors` are a parameter, its gradient and its two moments, each [network, ...]."""
    networks, size = len(tensors[0]), tensors[0][0].numel()
    threads = CONSTANTS["THREADS"]
    blocks = ceil(size / (threads * CONSTANTS["AT_ONCE"])), networks, 1
    arguments = decays, steps, size, len(decays), float(learning_rate)
    launch(SOURCE, "adam_step", CONSTANTS, blocks, threads, *tensors, *arguments)
