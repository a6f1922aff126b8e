"""`density_trend` and `density`, against plain sums and a known miss rate."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logit

from pconflearn.experiments.datasets.samples import Sample, Trial
from pconflearn.experiments.methods.builtin.density import Density
from pconflearn.experiments.methods.builtin.density_trend import DensityTrend
from pconflearn.experiments.methods.runtime import Runtime


def fitted(method, rows, confidence):
    sample = Sample.of(rows, None, logit(confidence))
    (model,) = method.fit([Trial(0, sample, sample)], Runtime())
    return model


@pytest.mark.parametrize("width", [4, 50])  # fewer features than rows, and more
def test_the_score_is_a_plain_kernel_sum_and_a_covariance(width):
    rng, method = np.random.default_rng(0), DensityTrend(miss_rate=0.1)
    rows, new = rng.normal(1, rng.random(width), (2, 30, width))
    r = rng.uniform(0.2, 1, 30)
    model = fitted(method, rows, r)

    a, b = (x / np.linalg.norm(x, axis=1, keepdims=True) for x in (rows, new))
    metric = np.linalg.inv(np.cov(a.T) + np.cov(a.T).diagonal().mean() * np.eye(width))
    among, to = (cdist(x, a, "mahalanobis", VI=metric) ** 2 for x in (a, b))
    density = np.log(np.exp(-16 * to / np.median(among)).mean(axis=1))
    slopes = np.cov(r, a.T)[0, 1:]
    trend = (b @ slopes - np.mean(a @ slopes)) / np.std(a @ slopes)
    found = method.predict(model, new, Runtime()) + model.arrays["threshold"]
    np.testing.assert_allclose(found, density / model.arrays["spread"] + trend, atol=1e-8)


def test_the_miss_rate_holds_and_equal_confidences_add_nothing():
    rows, new = np.random.default_rng(0).normal(3, 1, (2, 600, 8))
    plain, trended = Density(miss_rate=0.2), DensityTrend(miss_rate=0.2)
    model = fitted(plain, rows, np.full(600, np.nan))
    scores = plain.predict(model, new, Runtime())
    assert np.mean(scores <= 0) == pytest.approx(0.2, abs=0.06)
    assert (plain.predict(model, -new, Runtime()) < 0).all()
    model = fitted(trended, rows, np.full(600, 0.7))
    np.testing.assert_allclose(trended.predict(model, new, Runtime()), scores)
