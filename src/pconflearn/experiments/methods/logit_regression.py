"""Huber regression on the confidence's log-odds.

Pconf learns next to nothing from a confident row. Here each row says how far it is from the
boundary, and none has more weight than another.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.confidence import DEFAULT_FLOOR
from pconflearn.experiments.job import Settings
from pconflearn.experiments.learners import linear, network
from pconflearn.experiments.models import Model
from pconflearn.experiments.runtime import Runtime
from pconflearn.experiments.samples import Sample, Trial
from pconflearn.linear import with_intercept
from pconflearn.logits import Floats, to_logit

if TYPE_CHECKING:
    from torch import Tensor

NEEDS = {"confidence"}
KINDS = {"gaussians", "images", "sweeps"}
SETTINGS = {"images": ("network", "batch_size", "learning_rate", "precision")}

# In log-odds: a larger error counts in proportion, not squared.
_HUBER_DELTA = 1.0


def fit(trials: Sequence[Trial], settings: Settings, runtime: Runtime) -> list[Model]:
    if "network" not in settings:
        return [_fit_line(trial.train) for trial in trials]
    from scipy.special import huber

    def ranking(validation: Sample) -> Any:
        targets = _targets(validation)
        return lambda epoch, scores: (float(huber(_HUBER_DELTA, scores - targets).mean()),)

    return network.fit_networks(
        trials, settings, runtime, _huber_slope, lambda train: _targets(train)[:, None], ranking
    )


def predict(
    model: Model, inputs: NDArray[Any], settings: Settings, runtime: Runtime
) -> NDArray[Any]:
    if "network" in settings:
        return network.predict(model, inputs, settings, runtime)
    return linear.predict(model, inputs, settings, runtime)


def _targets(sample: Sample) -> Floats:
    """A confidence of exactly 1 has no finite log-odds, and is read as 0.99."""
    logit = sample.confidence_logit
    return np.where(np.isposinf(logit), to_logit(1 - DEFAULT_FLOOR), logit)


def _huber_slope(outputs: "Tensor", inputs: "Tensor", targets: "Tensor") -> "Tensor":
    return (outputs - targets.unsqueeze(1)).clamp_(-_HUBER_DELTA, _HUBER_DELTA)


def _fit_line(sample: Sample) -> Model:
    from scipy.optimize import least_squares

    design, targets = with_intercept(sample.inputs), _targets(sample)
    start, *_ = np.linalg.lstsq(design, targets)
    found = least_squares(
        lambda line: design @ line - targets,
        start,
        lambda line: design.copy(),  # it rescales what it is given in place
        loss="huber",
        f_scale=_HUBER_DELTA,
    )
    return Model({"coefficients": found.x})
