"""A trained network as a model's arrays."""

from pconflearn.core.scaling import Scaling
from pconflearn.experiments.datasets.arrays import Arrays
from pconflearn.nn.architectures import Parameters


def network_arrays(parameters: Parameters, scaling: Scaling) -> Arrays:
    return {f"parameter{i}": array for i, array in enumerate(parameters)} | scaling._asdict()


def stored_network(arrays: Arrays) -> tuple[Parameters, Scaling]:
    count = sum(name.startswith("parameter") for name in arrays)
    parameters = [arrays[f"parameter{index}"] for index in range(count)]
    return parameters, Scaling(arrays["offset"], arrays["scale"])
