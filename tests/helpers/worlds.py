"""Data whose right answers are known."""

import numpy as np
from scipy import special, stats


class World:
    """Two Gaussians with one covariance, so the best boundary is linear and known."""

    def __init__(self, prior=0.5, features=5, seed=0, distance=2.0):
        self.rng = np.random.default_rng(seed)
        self.prior, self.distance = prior, distance
        self.mixing = self.rng.normal(size=(features, features))

    def draw(self, rows, is_positive):
        latent = self.rng.normal(size=(rows, len(self.mixing)))
        latent[:, 0] += self.distance / 2 * (1 if is_positive else -1)
        return latent @ self.mixing, special.expit(
            self.distance * latent[:, 0] + special.logit(self.prior)
        )

    def positives(self, rows=1000):
        return self.draw(rows, True)

    def accuracy(self, model, rows=30_000):
        hits = [(model.predict(self.draw(rows, side)[0]) == side).mean() for side in (True, False)]
        return self.prior * hits[0] + (1 - self.prior) * hits[1]

    @property
    def bayes(self):
        shift, half = special.logit(self.prior) / self.distance, self.distance / 2
        return self.prior * stats.norm.cdf(half + shift) + (1 - self.prior) * stats.norm.cdf(
            half - shift
        )

    def population(self, rows=1000):
        positives = self.rng.binomial(rows, self.prior)
        return np.r_[self.draw(positives, True)[0], self.draw(rows - positives, False)[0]]
