"""The protocol's classifiers as ordinary modules, for a loss or an optimiser of one's own."""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray
from torch import nn

from pconflearn.nn.architectures import Architecture, initial_parameters


def module_of(architecture: Architecture, seed: int) -> nn.Module:
    """It starts from the weights that the stacked trainer gives this seed."""
    layers: list[nn.Module] = []
    for layer in architecture:
        if layer.kind == "conv":
            layers += [nn.Conv2d(layer.inputs, layer.outputs, layer.kernel), nn.MaxPool2d(2)]
        else:
            if not any(isinstance(earlier, _Flatten) for earlier in layers):
                layers.append(_Flatten(channels_last=not layers))
            layers.append(nn.Linear(layer.inputs, layer.outputs))
        if layer.activation == "relu":
            layers.append(nn.ReLU())
    return loaded(nn.Sequential(*layers), initial_parameters(architecture, seed))


def loaded(module: nn.Module, parameters: Sequence[NDArray[Any]]) -> nn.Module:
    """`parameters` are in the order of the module's `state_dict`."""
    names = module.state_dict()
    module.load_state_dict(dict(zip(names, map(torch.tensor, parameters), strict=True)))
    return module


def keep_gradients_channels_last(module: nn.Module) -> None:
    """Flattening hands back the other order, and a ReLU's gradient is slow between the two."""
    for layer in module.modules():
        if isinstance(layer, nn.Flatten):
            layer.register_forward_pre_hook(_reorder_gradient)


def _reorder_gradient(layer: nn.Module, given: tuple[torch.Tensor, ...]) -> None:
    for inputs in given:
        if inputs.requires_grad and inputs.is_contiguous(memory_format=torch.channels_last):
            inputs.register_hook(_channels_last)


def _channels_last(gradient: torch.Tensor | None) -> torch.Tensor | None:
    return None if gradient is None else gradient.contiguous(memory_format=torch.channels_last)


class _Flatten(nn.Flatten):
    """In the stacked trainer's order, which for an image itself is the order it is stored in."""

    def __init__(self, channels_last: bool) -> None:
        super().__init__()
        self._channels_last = channels_last

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return (inputs.movedim(1, -1) if self._channels_last else inputs).flatten(1)
