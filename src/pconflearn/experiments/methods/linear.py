"""Full-batch gradient descent for many small linear models at once."""

import numpy as np
from numpy.typing import NDArray

from pconflearn.core.logits import Floats
from pconflearn.core.risk import RiskWeights

Singles = NDArray[np.float32]

# Steps between looks for a repeated state. It finds a cycle of any length that divides it.
_STEPS_PER_ROUND = 60


def initial_coefficients(features: int, seed: int) -> Floats:
    """Slopes, then the intercept, in the initial range of `torch.nn.Linear`."""
    bound = features**-0.5
    return np.random.default_rng(seed).uniform(-bound, bound, features + 1)


def with_intercept(inputs: Floats) -> Floats:
    return np.concatenate([inputs, np.ones_like(inputs[..., :1])], axis=-1)


def linear_scores(coefficients: Floats, inputs: Floats) -> Floats:
    return with_intercept(inputs) @ coefficients


def descend(
    inputs: Floats, weights: RiskWeights, start: Floats, learning_rate: float, steps: int
) -> Singles:
    """Minimise each fit's *summed* weighted logistic loss, in float32 as PyTorch would.

    `inputs` is [fit, row, feature], the weights are [fit, row], and `start` and the result
    are [fit, feature + 1].
    """
    design = with_intercept(inputs)
    with np.errstate(all="ignore"):  # a diverged fit shows as coefficients that are not finite
        # With t = tanh(g / 2), a row's dloss/dg is (negative + positive) t / 2 plus a constant,
        # (negative - positive) / 2. So a step is two multiplies around one tanh.
        half_step = 0.5 * learning_rate * design.mT
        gain = _singles(half_step * (weights.negative + weights.positive)[:, None])
        drift = _singles((half_step * (weights.negative - weights.positive)[:, None]).sum(-1))
        half_design = _singles(0.5 * design.mT)

        result = _singles(start).copy()
        active = np.arange(len(result))
        rounds, extra_steps = divmod(steps, _STEPS_PER_ROUND)
        result = _advance(result, half_design, gain, drift, extra_steps)
        for _ in range(rounds):
            before = result[active]
            result[active] = after = _advance(before, half_design, gain, drift, _STEPS_PER_ROUND)
            # A fit that ends a round where it began, to the bit, ends every later round there.
            moving = (after != before).any(axis=1)
            if not moving.all():
                active, half_design = active[moving], half_design[moving]
                gain, drift = gain[moving], drift[moving]
            if not len(active):
                break
    return result


def _singles(array: Floats) -> Singles:
    return np.ascontiguousarray(array, dtype=np.float32)


def _advance(
    start: Singles, half_design: Singles, gain: Singles, drift: Singles, steps: int
) -> Singles:
    coefficients = start.copy()
    tanh = np.empty_like(half_design[:, 0])
    change = np.empty_like(coefficients)
    for _ in range(steps):
        np.vecmat(coefficients, half_design, out=tanh)
        np.tanh(tanh, out=tanh)
        np.matvec(gain, tanh, out=change)
        change += drift
        coefficients -= change
    return coefficients
