"""A trained network's outputs on new rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.experiments.datasets.arrays import Arrays
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.methods.stored_networks import stored_network
from pconflearn.nn.architectures import Architecture

_ACTIVATIONS: dict[str, Any] = {
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "none": np.asarray,
}


def outputs_for_testing(
    architecture: Architecture, arrays: Arrays, inputs: NDArray[Any], runtime: Runtime
) -> NDArray[np.float32]:
    if all(layer.kind == "dense" for layer in architecture):
        return _dense_outputs(architecture, arrays, inputs)
    from pconflearn.experiments.methods.networks import network_outputs

    return network_outputs(architecture, arrays, inputs, runtime)


def _dense_outputs(
    architecture: Architecture, arrays: Arrays, images: NDArray[Any]
) -> NDArray[np.float32]:
    """By NumPy, as importing PyTorch takes several times as long as testing a job's models."""
    parameters, (offset, scale) = stored_network(arrays)
    values = ((images.astype(np.float32) - offset) / scale).reshape(len(images), -1)
    for layer, weight, bias in zip(architecture, parameters[::2], parameters[1::2], strict=True):
        # Summed in float64, where a decayed weight's products are not denormal, and so not slow.
        with np.errstate(all="ignore"):
            sums = (values @ weight.T.astype(np.float64) + bias).astype(np.float32)
        values = _ACTIVATIONS[layer.activation](sums)
    return np.asarray(values)
