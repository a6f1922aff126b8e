"""An auto-encoder of the positives: an image that it rebuilds well is called positive."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.core.logits import Floats
from pconflearn.experiments.datasets.arrays import Arrays
from pconflearn.experiments.datasets.samples import Trial
from pconflearn.experiments.methods.base import Method, NetworkSettings
from pconflearn.experiments.methods.models import Model
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.methods.testing_networks import outputs_for_testing
from pconflearn.nn.architectures import autoencoder


class AutoEncoder(NetworkSettings, Method):
    needs = frozenset()
    learners = ("network",)

    # Only pictures have one, so it applies to nothing else.
    brightest: int
    weight_decay: float
    quantile: float

    def fit(self, trials: Sequence[Trial], runtime: Runtime) -> list[Model]:
        from pconflearn.experiments.methods.networks import final_model, train_networks
        from pconflearn.nn.problems import Problem
        from pconflearn.nn.stacked.losses import reconstruction

        images = trials[0].train.inputs
        scaling = "symmetric" if self.scaling == "mixed" else self.scaling
        no_targets = np.empty((len(images), 0))
        problems = [Problem(t.train.inputs, no_targets, t.scaling(scaling), t.seed) for t in trials]
        architecture = autoencoder(self.network, images[0].size)
        trained = train_networks(
            architecture, reconstruction, problems, [self.weight_decay], self, runtime
        )
        models = []
        for problem, (network,) in zip(problems, trained, strict=True):
            model = final_model(network, problem.scaling)
            if model.arrays:
                errors = self._errors(model.arrays, problem.inputs, runtime)
                model.arrays["threshold"] = np.quantile(errors, [self.quantile])
            models.append(model)
        return models

    def predict(self, model: Model, inputs: NDArray[Any], runtime: Runtime) -> Floats:
        return np.asarray(model.arrays["threshold"] - self._errors(model.arrays, inputs, runtime))

    def _errors(self, arrays: Arrays, images: NDArray[Any], runtime: Runtime) -> Floats:
        architecture = autoencoder(self.network, images[0].size)
        rebuilt = outputs_for_testing(architecture, arrays, images, runtime)
        scaled = ((images - arrays["offset"]) / arrays["scale"]).reshape(rebuilt.shape)
        return np.asarray(np.square(rebuilt - scaled).mean(axis=1, dtype=np.float64))
