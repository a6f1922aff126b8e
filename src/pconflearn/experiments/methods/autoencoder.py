"""An auto-encoder of the positives: an image that it rebuilds well is called positive."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.experiments.arrays import Arrays
from pconflearn.experiments.job import Settings
from pconflearn.experiments.models import Model
from pconflearn.experiments.runtime import Runtime
from pconflearn.experiments.samples import Trial
from pconflearn.logits import Floats
from pconflearn.nn.architectures import autoencoder

NEEDS: set[str] = set()
KINDS = {"images"}
SETTINGS = ("network", "brightest", "epochs", "batch_size", "learning_rate", "precision")


def fit(trials: Sequence[Trial], settings: Settings, runtime: Runtime) -> list[Model]:
    from pconflearn.experiments.networks import network_arrays, train_networks
    from pconflearn.nn.losses import reconstruction
    from pconflearn.nn.problems import Problem, Scaling

    images = trials[0].train.inputs
    half_range = np.full(images.shape[-1], settings["brightest"] / 2, dtype=np.float32)
    to_tanh_range = Scaling(half_range, half_range)
    no_targets = np.empty((len(images), 0))
    problems = [Problem(t.train.inputs, no_targets, to_tanh_range, t.seed) for t in trials]
    architecture = autoencoder(settings["network"], images[0].size)
    trained = train_networks(
        architecture, reconstruction, problems, [settings["weight_decay"]], settings, runtime
    )
    models = []
    for problem, (network,) in zip(problems, trained, strict=True):
        arrays = network_arrays(network, to_tanh_range)
        if arrays:
            errors = _errors(arrays, problem.inputs, settings, runtime)
            arrays["threshold"] = np.quantile(errors, [settings["quantile"]])
        models.append(Model(arrays, network.epoch, network.weight_decay))
    return models


def predict(model: Model, inputs: NDArray[Any], settings: Settings, runtime: Runtime) -> Floats:
    return np.asarray(model.arrays["threshold"] - _errors(model.arrays, inputs, settings, runtime))


def _errors(arrays: Arrays, images: NDArray[Any], settings: Settings, runtime: Runtime) -> Floats:
    from pconflearn.experiments.networks import network_outputs

    architecture = autoencoder(settings["network"], images[0].size)
    rebuilt = network_outputs(architecture, arrays, images, runtime)
    scaled = ((images - arrays["offset"]) / arrays["scale"]).reshape(rebuilt.shape)
    return np.asarray(np.square(rebuilt - scaled).mean(axis=1, dtype=np.float64))
