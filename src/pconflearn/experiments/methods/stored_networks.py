"""A trained network as a model's arrays, and its outputs on new rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.core.scaling import Scaling
from pconflearn.experiments.datasets.arrays import Arrays
from pconflearn.nn.architectures import Architecture, Parameters

_ACTIVATIONS: dict[str, Any] = {
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "none": np.asarray,
}


def network_arrays(parameters: Parameters, scaling: Scaling) -> Arrays:
    return {f"parameter{i}": array for i, array in enumerate(parameters)} | scaling._asdict()


def stored_network(arrays: Arrays) -> tuple[Parameters, Scaling]:
    count = sum(name.startswith("parameter") for name in arrays)
    parameters = [arrays[f"parameter{index}"] for index in range(count)]
    return parameters, Scaling(arrays["offset"], arrays["scale"])


def dense_outputs(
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
