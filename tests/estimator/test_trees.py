"""Our boosted trees, and the choice between them and a line."""

import pickle

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from scipy.special import expit
from threadpoolctl import threadpool_info, threadpool_limits

from pconflearn import PconfClassifier
from pconflearn.confidence import corrected_weights
from pconflearn.estimator import learning, logistic
from pconflearn.estimator.trees import LEAF_ROWS, fit_trees
from tests.helpers.worlds import World


def ring(size, seed):
    """Positives lie near the origin, which no line can say."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(size, 3))
    chance = expit(3 - 2 * np.square(X[:, :2]).sum(axis=1))
    return X, chance, rng.random(size) < chance


def test_every_leaf_holds_its_rows_however_uneven_their_weights():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 3))
    weights = corrected_weights(np.where(X[:, 0] > 2.2, 0.01, 0.95), 0.01)
    leaves = fit_trees(X, logistic.WeightedLogistic(weights), 30).booster.predict(X, pred_leaf=True)
    assert leaves.max() > 0
    assert min(np.bincount(tree).min() for tree in leaves.T) >= LEAF_ROWS


def test_trees_reach_each_groups_log_odds():
    X, r = np.repeat([[0.0], [1], [2]], 200, axis=0), np.repeat([0.2, 0.9, 0.5], 200)
    model = PconfClassifier("trees", method="paper").fit(X, r)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], r, atol=0.01)


def test_trees_with_nothing_to_split_are_a_constant():
    model = PconfClassifier("trees", method="paper").fit(np.ones((30, 1)), [0.25, 0.5] * 15)
    assert model.predict_proba([[1], [2]])[:, 1] == pytest.approx(1 / 3)


@pytest.mark.parametrize("with_population", [False, True])
@pytest.mark.parametrize("sampled", [False, True])
def test_auto_takes_trees_for_a_ring_and_a_line_for_a_line(with_population, sampled, monkeypatch):
    if sampled:
        monkeypatch.setattr(logistic, "_SAMPLE_ROWS", 900)
    (X, r, y), (everyone, chance, _) = ring(2000, 0), ring(1000, 1)
    model = PconfClassifier("auto", positive_share=y.mean())
    model.fit(X[y], r[y], population=everyone if with_population else None)
    called = pickle.loads(pickle.dumps(model)).predict(everyone)
    assert np.mean(called == (chance > 0.5)) > 0.85
    world = World(prior=y.mean(), features=3)
    model.fit(*world.positives(500), population=world.population(600) if with_population else None)
    assert hasattr(model, "coef_") and not hasattr(model, "estimator_")


@pytest.mark.parametrize("setting", ["pos_bagging_fraction", "neg_subsample", "unbalance"])
def test_lightgbms_ways_to_rebalance_the_classes_are_refused(setting):
    wrapped = LGBMClassifier(bagging_freq=1, **{setting: 0.3})
    with pytest.raises(ValueError, match=f"{setting} in LGBMClassifier reweighs the classes"):
        PconfClassifier(wrapped).fit(*World().positives(50))


@pytest.mark.parametrize("kind", ["trees", "auto"])
def test_a_fit_has_one_thread_and_gives_the_others_back(monkeypatch, kind):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    seen, search = set(), learning.search_rounds
    monkeypatch.setattr(learning, "search_rounds", lambda *a: seen.update(threads()) or search(*a))
    with threadpool_limits(2):
        before = threads()
        PconfClassifier(kind).fit(*World().positives(200))
        assert seen == {1} and threads() == before
