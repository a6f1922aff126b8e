"""The classifier that made the images' confidences, tested like a method. It saw negatives."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.experiments.methods.base import BaseMethod
from pconflearn.experiments.methods.learners.network import network_scores
from pconflearn.experiments.methods.models import Model
from pconflearn.experiments.methods.runtime import Runtime


class Auxiliary(BaseMethod):
    learners = ("network",)

    network: str
    epochs: int
    dropout: float

    def predict(self, model: Model, inputs: NDArray[Any], runtime: Runtime) -> NDArray[np.float32]:
        return network_scores(self.network, model, inputs, runtime)
