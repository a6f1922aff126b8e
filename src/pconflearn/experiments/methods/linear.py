"""Full-batch gradient descent for many small linear models at once."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pconflearn.core.logits import Floats
from pconflearn.core.risk import RiskWeights

Singles = NDArray[np.float32]

# The steps after which a fit is looked at, to see whether its end can be worked out.
_LOOKS = (150, 400, 1000, 2000)
_NEWTON_STEPS = 4
# In the coefficients. The rounding of thousands of float32 steps adds up to more.
_TOLERANCE = 1e-5
# A fit with a longer step, or more curvature times the rate, may be swinging to and fro for good.
_CALM_STEP, _CALM_CURVATURE = 3e-3, 1.98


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
    are [fit, feature + 1]. A fit that has come near its minimum takes its last steps at once.
    """
    design = with_intercept(inputs)
    with np.errstate(all="ignore"):  # a diverged fit shows as coefficients that are not finite
        # With t = tanh(g / 2), a row's dloss/dg is (negative + positive) t / 2 plus a constant,
        # (negative - positive) / 2. So a step is two multiplies around one tanh.
        half_step = 0.5 * learning_rate * design.mT
        gain = _singles(half_step * (weights.negative + weights.positive)[:, None])
        drift = _singles((half_step * (weights.negative - weights.positive)[:, None]).sum(-1))
        half_design = _singles(0.5 * design.mT)

        result, active = _singles(start).copy(), np.arange(len(start))
        for done, until in pairwise([0, *(look for look in _LOOKS if look < steps), steps]):
            if done:
                own = RiskWeights(*(side[active] * learning_rate for side in weights))
                ends, is_known = _ends(result[active], design[active], own, steps - done)
                result[active[is_known]], active = ends[is_known], active[~is_known]
            if not len(active):
                break
            given = result[active], half_design[active], gain[active], drift[active]
            result[active] = _advance(*given, until - done)
    return result


def _ends(
    now: Singles, design: Floats, weights: RiskWeights, steps: int
) -> tuple[Floats, NDArray[np.bool_]]:
    """Where that many more steps of length 1 lead, and for which fits that can be trusted.

    Near its minimum, each step shrinks the distance along each axis of the curvature by one factor.
    """
    total, minimum, step_lengths = weights.positive + weights.negative, now.astype(np.float64), []
    columns = np.ascontiguousarray(design.mT)
    for _ in range(_NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-np.vecmat(minimum, columns)))
        slope = np.matvec(columns, total * chance - weights.positive)
        curvature = (columns * (total * chance * (1 - chance))[:, None]) @ design
        sizes, axes = np.linalg.eigh(np.nan_to_num(curvature, posinf=0, neginf=0))
        correction = np.matvec(axes, np.vecmat(slope, axes) / sizes)
        minimum -= correction
        step_lengths.append(np.linalg.norm(slope, axis=1))
    away, shrunk = np.vecmat(now - minimum, axes), (1 - sizes) ** steps
    # What this leaves out is of the second order in the distance, or in Newton's last correction.
    error = np.square(away).sum(1) * abs(shrunk).max(1) + 100 * np.square(correction).sum(1)
    is_calm = (step_lengths[0] < _CALM_STEP) & (sizes[:, -1] < _CALM_CURVATURE)
    return minimum + np.matvec(axes, away * shrunk), is_calm & (error < _TOLERANCE)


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
