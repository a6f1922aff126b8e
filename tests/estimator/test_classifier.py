import pickle
import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn
from lightgbm import LGBMClassifier
from scipy import sparse, special
from sklearn.ensemble import (
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from pconflearn import PconfClassifier
from pconflearn.confidence import from_activity
from pconflearn.core import risk
from pconflearn.estimator import logistic
from pconflearn.estimator.caution import estimate_caution
from tests.helpers.project import CHECKOUT, code_blocks
from tests.helpers.worlds import World


@pytest.mark.parametrize("prior", [0.01, 0.2, 0.5, 0.99])
@pytest.mark.parametrize(("features", "distance"), [(2, 1.0), (10, 2.0), (30, 4.0)])
def test_it_comes_within_a_point_and_a_half_of_bayes_at_any_prior(prior, features, distance):
    world = World(prior, features, seed=features, distance=distance)
    assert world.accuracy(PconfClassifier().fit(*world.positives(3000))) > world.bayes - 0.015


@pytest.mark.parametrize("rows", [300, 40_000])
@pytest.mark.parametrize("strength", [0.01, 10])
def test_the_linear_model_is_scikit_learns_on_weighted_copies(rows, strength):
    X, exact = World().positives(rows)
    r = np.clip(exact + np.random.default_rng(1).normal(0, 0.1, rows), 0.01, 1)
    scaled = StandardScaler().fit_transform(X)
    expected = LogisticRegression(C=strength, solver="newton-cholesky", tol=1e-10).fit(
        np.r_[scaled, scaled], np.repeat([1, 0], rows), np.r_[np.ones(rows), (1 - r) / r]
    )
    ours = PconfClassifier(C=strength, method="paper").fit(X, r)
    np.testing.assert_allclose(ours.predict_proba(X), expected.predict_proba(scaled), atol=1e-3)
    np.testing.assert_allclose(ours.decision_function(X), X @ ours.coef_[0] + ours.intercept_)


@pytest.mark.parametrize("seed", range(3))
def test_units_offsets_and_constant_features_change_nothing(seed):
    X, r = World(seed=seed).positives()
    r = np.ceil(r * 5) / 5 - 0.1
    other = np.c_[X * [1e-8, 1, -3, 1e9, 60] + [0, 1.7e9, 0, 5, -40], np.full(len(X), 0.1)]
    np.testing.assert_allclose(
        PconfClassifier().fit(other, r).predict_proba(other),
        PconfClassifier().fit(X, r).predict_proba(X),
        atol=1e-4,
    )


def test_cross_validation_regularises_noise_more_than_signal():
    X, r = World(features=20).positives(200)
    shuffles = [np.random.default_rng(seed).permutation(r) for seed in range(9)]
    assert np.median([PconfClassifier().fit(X, shuffled).C_ for shuffled in shuffles]) <= 0.01
    assert max(logistic.STRENGTHS) == PconfClassifier().fit(X, r).C_


def test_a_large_fit_needs_less_memory_than_its_data_again():
    X, r = World(features=50).positives(200_000)
    tracemalloc.start()
    PconfClassifier(C=1).fit(X, r)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < X.nbytes


def test_score_estimates_the_accuracy_on_both_classes():
    world = World(prior=0.7, distance=1.0)
    model = PconfClassifier().fit(*world.positives())
    assert model.score(*world.positives(100_000)) == pytest.approx(world.accuracy(model), abs=0.01)
    assert model.positive_share_ == pytest.approx(0.7, abs=0.02)
    model.threshold_ = -np.inf  # always positive
    assert model.score(np.zeros((2, 5)), [0.5, 0.25]) == pytest.approx(2 / (2 + 1 + 3))
    assert model.score(np.zeros((2, 5)), [0.5, 0.25], sample_weight=[1, 0]) == pytest.approx(0.5)


@pytest.mark.parametrize(
    "estimator", [None, LogisticRegression(), LGBMClassifier(verbose=-1, n_jobs=1)]
)
def test_frames_of_any_index_and_sparse_matrices_give_what_arrays_do(estimator):
    X, r = World().positives(300)
    X[np.abs(X) < 1] = 0
    frame = pd.DataFrame(X, columns=list("abcde"), index=["same"] * 300)
    backwards = pd.Series(r, index=range(300, 0, -1))
    model = PconfClassifier(estimator, miss_rate=0.1)
    with warnings.catch_warnings(action="ignore"):  # LightGBM makes up names for an array's columns
        expected = model.fit(X, r).predict_proba(X)
        for same in (frame, X.tolist(), sparse.csr_matrix(X), sparse.coo_array(X)):
            np.testing.assert_allclose(
                model.fit(same, backwards).predict_proba(same), expected, atol=2e-3
            )


@pytest.mark.parametrize("routing", [False, True])
def test_it_works_in_a_pipeline_in_a_grid_search(routing):
    world = World()
    pipeline = make_pipeline(StandardScaler(), PconfClassifier())
    with sklearn.config_context(enable_metadata_routing=routing):
        search = GridSearchCV(pipeline, {"pconfclassifier__C": [1e-7, 10]}).fit(*world.positives())
    assert search.best_params_ == {"pconfclassifier__C": 10}
    assert world.accuracy(search) > world.bayes - 0.015


def test_a_stated_share_undoes_a_skew():
    world = World(prior=0.4, distance=1.2)
    X, r = world.positives(5000)
    corrected = PconfClassifier(positive_share=0.4).fit(X, r**0.3)
    assert corrected.exponent_ == pytest.approx(1 / 0.3, rel=0.05)
    assert corrected.positive_share_ == pytest.approx(0.4)
    assert world.accuracy(corrected) > world.bayes - 0.01
    assert world.accuracy(PconfClassifier().fit(X, r**0.3)) < world.bayes - 0.1


@pytest.mark.parametrize(
    "estimator", [None, RandomForestClassifier(20, min_samples_leaf=3, random_state=0)]
)
def test_a_stated_miss_rate_is_met_on_new_positives(estimator):
    world = World(features=2)
    X, r = world.positives(1500)
    model = PconfClassifier(estimator, miss_rate=0.15).fit(X, r**0.3)
    fresh, _ = world.positives(10_000)
    assert 1 - model.predict(fresh).mean() == pytest.approx(0.15, abs=0.03)
    unmoved = PconfClassifier(estimator).fit(X, r**0.3)
    np.testing.assert_array_equal(model.predict_proba(fresh), unmoved.predict_proba(fresh))


@pytest.mark.parametrize("correction", [{"positive_share": 0.5}, {"miss_rate": 0.1}])
def test_a_correction_turns_away_rows_that_are_like_no_positive(correction):
    rng = np.random.default_rng(0)
    X, fresh = rng.normal(size=(2, 600, 200))
    strangers = rng.normal(0, 3, (600, 200))
    r = rng.choice([1, 0.98, 0.95], 600, p=[0.7, 0.25, 0.05])  # slips, unrelated to the row
    model = PconfClassifier(**correction).fit(X, r)
    assert model.predict(strangers).mean() < 0.05
    assert model.predict(fresh).mean() > 0.7
    assert PconfClassifier().fit(X, r).predict(strangers).mean() > 0.95


@pytest.mark.parametrize("method", ["paper", "robust"])
def test_a_correction_is_the_same_in_any_units_and_on_sparse_features(method):
    X, r = World(features=8).positives(400)
    X[X < 0] = 0
    model = PconfClassifier(positive_share=0.4, method=method)
    expected = model.fit(X, r).decision_function(X)
    for same in (sparse.csr_array(X), X * np.logspace(-4, 4, 8) + 1000):
        found = model.fit(same, r).decision_function(same)
        np.testing.assert_allclose(found, expected, atol=5e-3)


def test_a_scores_error_is_its_spread_over_refits_on_labels():
    rng, row, scores = np.random.default_rng(0), np.array([[3.0, -20.0]]), []
    for _ in range(300):
        X, weights = rng.normal(0, [1, 5], (400, 2)), risk.label_weights(rng.random(400) < 0.5)
        model = logistic.fit_linear(X, weights, 100)
        scores.append(row @ model.slopes)
    error = estimate_caution(X, weights, model.scores(X), 100).score_errors(row)
    assert error[0] == pytest.approx(np.std(scores), rel=0.15)


@pytest.mark.parametrize(
    "settings",
    [{}, {"method": "paper"}, {"miss_rate": 0.05}, {"estimator": LogisticRegression()}],
    ids=str,
)
def test_with_a_share_the_mean_probability_of_everyone_is_that_share(settings):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 30))
    r = special.expit(0.5 * X[:, 0] - 3)
    y = rng.random(4000) < r
    model = PconfClassifier(positive_share=r.mean(), **settings).fit(X[y], r[y])
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(r.mean(), rel=0.1)


@pytest.mark.parametrize("lowest", [0.1, 0.9])
def test_a_share_of_a_rare_class_does_not_call_most_rows_positive(lowest):
    rng = np.random.default_rng(0)
    X, everyone = rng.normal(size=(2, 200, 40))
    r = lowest + 0.09 * (rng.random(200) < 0.1)
    assert PconfClassifier(positive_share=0.06).fit(X, r).predict(everyone).mean() < 0.02


@pytest.mark.parametrize("share", [None, 0.5])
def test_the_robust_method_outlasts_noise_that_the_papers_does_not(share):
    world = World(distance=1.0)
    X, exact = world.positives(1000)
    r = np.round(special.expit(special.logit(exact) + world.rng.normal(0, 2, 1000)), 1)
    robust = PconfClassifier(positive_share=share).fit(X, r)
    assert world.accuracy(robust) > world.accuracy(PconfClassifier(method="paper").fit(X, r)) + 0.05
    # With no share, it only goes half way toward taking the scatter for noise.
    assert share is None or world.accuracy(robust) > world.bayes - 0.03


@pytest.mark.parametrize("settings", [{}, {"positive_share": 0.4, "miss_rate": 0.2}], ids=str)
def test_survey_weights_count_as_repeated_rows_in_any_unit(settings):
    world = World(features=2)
    X, r = world.positives(600)
    r = np.clip(r + 0.3 * np.sin(3 * X[:, 0]), 0.05, 0.85)
    counts = np.where(X[:, 1] > 0, 5, world.rng.integers(2, size=600))
    model = PconfClassifier(C=1e6, **settings)
    repeated = model.fit(X.repeat(counts, axis=0), r.repeat(counts)).decision_function(X)
    weighted = model.fit(X, r, sample_weight=1000 * counts).decision_function(X)
    assert np.abs(weighted - repeated).max() < 0.05
    assert np.abs(model.fit(X, r).decision_function(X) - repeated).max() > 0.2


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_estimators_pickled_by_the_first_release_predict_what_they_did():
    stored = pickle.loads((CHECKOUT / "tests/formats/estimators_v1.pickle").read_bytes())
    for model, decisions, probabilities in stored["models"]:
        np.testing.assert_allclose(model.decision_function(stored["rows"]), decisions)
        np.testing.assert_allclose(model.predict_proba(stored["rows"]), probabilities)
        refitted = sklearn.clone(model).fit(*stored["training"])
        np.testing.assert_allclose(refitted.decision_function(stored["rows"]), decisions, atol=1e-6)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_estimators_and_an_assessment_pickled_by_the_second_release_open():
    stored = pickle.loads((CHECKOUT / "tests/formats/estimators_v2.pickle").read_bytes())
    for model, probabilities in stored["models"]:
        np.testing.assert_allclose(model.predict_proba(stored["rows"]), probabilities)
    assert stored["assessment"].verdict == stored["verdict"]
    assert stored["assessment"].by_share == ()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_line_trees_and_a_frames_model_pickled_by_the_third_release_predict_what_they_did():
    stored = pickle.loads((CHECKOUT / "tests/formats/estimators_v3.pickle").read_bytes())
    assert len(stored["models"]) == 3
    for model, rows, decisions, probabilities in stored["models"]:
        rows = pd.DataFrame(rows) if isinstance(rows, dict) else rows
        np.testing.assert_allclose(model.decision_function(rows), decisions)
        np.testing.assert_allclose(model.predict_proba(rows), probabilities)


@pytest.mark.parametrize("share", [0.004, 0.3])
def test_any_share_is_met_whatever_the_floor_and_however_many_rows_are_sure(share):
    world = World(prior=share, features=2, distance=1.5)
    X, r = world.positives(2000)
    r[r > np.quantile(r, 0.4 if share < 0.01 else 0.01)] = 1
    model = PconfClassifier(positive_share=share / 2 if share > 0.01 else share).fit(X, r)
    assert model.positive_share_ == model.positive_share
    assert (
        np.corrcoef(model.decision_function(X), X @ np.linalg.inv(world.mixing)[:, 0])[0, 1] > 0.9
    )


def test_an_activity_counts_by_its_order_alone():
    assert list(from_activity([7, 0, 7, 10**6])) == [0.5, 0.125, 0.5, 0.875]
    with pytest.raises(ValueError, match="position 1 is missing"):
        from_activity([1, None])


def test_low_confidences_are_raised_to_the_floor_and_counted():
    X = np.arange(6.0)[:, None]
    low = PconfClassifier().fit(X, [0, 0.003, 0.01, 0.5, 0.9, 1])
    assert low.n_floored_ == 2
    np.testing.assert_array_equal(
        low.coef_, PconfClassifier().fit(X, [0.01] * 3 + [0.5, 0.9, 1]).coef_
    )


def test_equal_confidences_give_that_constant_and_a_warning():
    X, _ = World().positives(20)
    with pytest.warns(UserWarning, match="all confidences are equal"):
        model = PconfClassifier().fit(X, [0.8] * 20)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], 0.8, atol=1e-6)


@pytest.mark.parametrize(
    ("settings", "confidence", "message"),
    [
        ({}, [0, 1, 1, 0], "look like class labels"),
        ({}, [-1, 1, 1, -1], "look like class labels"),
        ({}, [True, False, True, True], "look like class labels"),
        ({}, [1, 1, 1, 1], "like a class label"),
        ({}, [0.5, 1.2, 0.5, 0.5], "1.2 at position 1"),
        ({}, [0.5, 0.5, np.nan, 0.5], "nan at position 2"),
        ({}, [0.5, "high", 0.5, 0.5], "must be numbers"),
        ({}, [0.5, 0.6], "inconsistent numbers"),
        ({"positive_share": 30}, [0.5] * 4, "positive_share must be above 0 and below 1"),
        (
            {"positive_share": 0.02, "method": "paper"},
            [1, 1, 1, 0.9],
            r"cannot be met.*only reach 0\.0388 to 1",
        ),
        ({"floor": 0}, [0.5] * 4, "floor must be"),
        ({"method": "best"}, [0.5] * 4, "method must be"),
        ({"estimator": "forest"}, [0.5] * 4, "estimator must be"),
        ({"C": 0}, [0.5] * 4, "C must be"),
        ({"estimator": KNeighborsClassifier()}, [0.5, 0.6] * 2, "takes no sample_weight"),
    ],
)
def test_bad_input_is_refused(settings, confidence, message):
    with pytest.raises(ValueError, match=message):
        PconfClassifier(**settings).fit(np.arange(4.0)[:, None], confidence)


class FedLabels(PconfClassifier):
    """The checks pass class labels, which are refused. This makes confidences of them."""

    def fit(self, X, y):
        return super().fit(X, as_confidence(y))

    def score(self, X, y):
        return super().score(X, as_confidence(y))


def as_confidence(y):
    if y is None:
        return None
    labels = np.asarray(y)
    if labels.dtype.kind == "c" or (labels.dtype.kind == "f" and not np.isfinite(labels).all()):
        return y
    ranks = np.unique(labels, return_inverse=True)[1].reshape(labels.shape)
    return np.where(ranks == 0, 0.1, 0.9)


NOT_APPLICABLE = {
    "check_classifiers_classes": "the classes are always 0 and 1, not taken from y",
    "check_classifiers_one_label": "the same: one label cannot be learnt from y",
    "check_classifiers_regression_target": "confidences are continuous by design",
    "check_classifier_not_supporting_multiclass": "many distinct values are no error",
}


@parametrize_with_checks(
    [FedLabels(), FedLabels(LogisticRegression())],
    expected_failed_checks=lambda _: NOT_APPLICABLE,
    xfail_strict=True,
)
@pytest.mark.filterwarnings("ignore:all confidences are equal")
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


def test_the_estimator_and_the_command_import_neither_pytorch_nor_snakemake():
    code = (
        "import sys, pconflearn.cli, pconflearn.tabular.report, pconflearn.tabular.predicting\n"
        "from pconflearn import PconfClassifier\n"
        "print(sorted({'torch', 'snakemake', 'jsonschema'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_the_examples_in_the_docs_run():
    page = (CHECKOUT / "docs/how-to/estimator.md").read_text(encoding="utf-8")
    names = {}
    exec("".join(code_blocks(page, "python")), names)
    assert list(names["model"].predict([[-1, -1], [1, 1]])) == [0, 1]
    assert names["network"].weight.grad.isfinite().all()
