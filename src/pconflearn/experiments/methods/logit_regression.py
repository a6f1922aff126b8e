"""Huber regression on the confidence's log-odds.

Pconf learns next to nothing from a confident row. Here each row says how far it is from the
boundary, and none has more weight than another.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.experiments.job import Settings
from pconflearn.experiments.learners import huber, linear, network
from pconflearn.experiments.models import Model
from pconflearn.experiments.runtime import Runtime
from pconflearn.experiments.samples import Trial

NEEDS = {"confidence"}
KINDS = {"gaussians", "images", "sweeps"}
SETTINGS = {"images": huber.NETWORK_SETTINGS}


def fit(trials: Sequence[Trial], settings: Settings, runtime: Runtime) -> list[Model]:
    if "network" in settings:
        return huber.fit_networks(trials, settings, runtime, lambda rows: np.ones(len(rows.inputs)))
    return [huber.fit_line(trial.train) for trial in trials]


def predict(
    model: Model, inputs: NDArray[Any], settings: Settings, runtime: Runtime
) -> NDArray[Any]:
    if "network" in settings:
        return network.predict(model, inputs, settings, runtime)
    return linear.predict(model, inputs, settings, runtime)
