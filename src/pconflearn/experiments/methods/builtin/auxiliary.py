"""The classifier that made the images' confidences, tested like a method. It saw negatives."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.experiments.methods.base import BaseMethod
from pconflearn.experiments.methods.models import Model
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.methods.testing_networks import outputs_for_testing
from pconflearn.nn.architectures import classifier


class Auxiliary(BaseMethod):
    learners = ("network",)

    network: str
    epochs: int
    dropout: float

    def predict(self, model: Model, inputs: NDArray[Any], runtime: Runtime) -> NDArray[np.float32]:
        architecture = classifier(self.network, inputs[0].size)
        return outputs_for_testing(architecture, model.arrays, inputs, runtime)[:, 0]
