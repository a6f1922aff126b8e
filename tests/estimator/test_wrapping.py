"""Wrapped classifiers: the weights reach every fit and score, and twins stay together."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.feature_selection import RFECV, SelectFromModel, SelectKBest
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, RidgeClassifier
from sklearn.metrics import make_scorer
from sklearn.model_selection import (
    GridSearchCV,
    RandomizedSearchCV,
    TunedThresholdClassifierCV,
    cross_val_predict,
    cross_validate,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from pconflearn import PconfClassifier
from pconflearn.core.errors import InvalidValueError
from pconflearn.estimator.wrapping import _UNWEIGHTED_SCORER, TwinKFold
from tests.helpers.worlds import World


@pytest.mark.parametrize(
    "estimator",
    [
        HistGradientBoostingClassifier(max_iter=40, max_depth=3),
        HistGradientBoostingClassifier(max_iter=40, max_depth=3, early_stopping=True),
        LGBMClassifier(num_leaves=4, verbose=-1, n_jobs=1),
        RandomForestClassifier(15, min_samples_leaf=10, random_state=0),
        RidgeClassifier(),
        make_pipeline(StandardScaler(), LogisticRegression()),
        GridSearchCV(LogisticRegression(), {"C": [1e-6, 1]}, cv=3),
        CalibratedClassifierCV(LinearSVC()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_it_wraps_any_classifier_with_sample_weights(estimator):
    world = World(features=2, distance=1.5)
    before = repr(estimator)
    model = PconfClassifier(estimator).fit(*world.positives(2000))
    assert world.accuracy(model, 5000) > world.bayes - 0.04
    assert repr(estimator) == before


def test_a_wrapped_pipeline_gets_the_frame_with_its_text():
    frame = pd.DataFrame({"plan": ["free", "paid"] * 50}, index=range(500, 600))
    inner = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["plan"])), LogisticRegression(C=1e4)
    )
    model = PconfClassifier(inner).fit(frame, [0.2, 0.9] * 50)
    np.testing.assert_allclose(model.predict_proba(frame[:2])[:, 1], [0.2, 0.9], atol=0.01)


class Spy(ClassifierMixin, BaseEstimator):
    """Scores 1 only if it is scored on rows that it was not fitted to."""

    def fit(self, X, y, sample_weight):
        self.classes_, self.seen_ = np.unique(y), set(X[:, 0])
        return self

    def predict(self, X):
        return np.ones(len(X))

    def score(self, X, y, sample_weight=None):
        return float(self.seen_.isdisjoint(X[:, 0]))


def test_a_search_inside_never_parts_a_rows_two_copies():
    inner = make_pipeline(StandardScaler(), GridSearchCV(Spy(), {}, cv=4))
    search = PconfClassifier(inner).fit(*World().positives(100)).estimator_[-1]
    assert (search.best_score_, search.n_splits_) == (1, 4)


def test_sparse_twins_stay_together_too():
    rows = sparse.random(40, 6, density=0.9, random_state=0, format="csr")
    for train, test in TwinKFold(3).split(sparse.vstack([rows, rows]), np.repeat([1, 0], 40)):
        assert set(train % 40).isdisjoint(test % 40)


def test_early_stopping_of_boosted_trees_never_parts_a_rows_two_copies(monkeypatch):
    seen = {}
    monkeypatch.setattr(
        HistGradientBoostingClassifier,
        "fit",
        lambda self, X, y, sample_weight, **held_out: seen.update(held_out, X=X),
    )
    PconfClassifier(HistGradientBoostingClassifier()).fit(*World().positives(6000))
    assert len(seen["X_val"]) == 1200
    assert set(seen["X"][:, 0]).isdisjoint(seen["X_val"][:, 0])


def test_early_stopping_that_cannot_be_steered_is_turned_off_with_a_warning():
    trees = GradientBoostingClassifier(n_estimators=5, n_iter_no_change=1)
    with pytest.warns(
        UserWarning, match="early stopping in GradientBoostingClassifier is turned off"
    ):
        model = PconfClassifier(trees).fit(*World().positives(100))
    assert model.estimator_.n_iter_no_change is None


def scaled(last=None):
    return make_pipeline(StandardScaler(), LogisticRegression() if last is None else last)


STRENGTHS = {"logisticregression__C": [1e-7, 1]}
COMPOSITIONS = {
    "search": GridSearchCV(scaled(), STRENGTHS, cv=3),
    "scored search": RandomizedSearchCV(
        scaled(), STRENGTHS, n_iter=2, scoring="neg_log_loss", cv=3
    ),
    "searched pipelines": GridSearchCV(
        scaled(), {"logisticregression": [scaled(LogisticRegression(C=1e-7)), scaled()]}, cv=3
    ),
    "calibration": CalibratedClassifierCV(scaled(LinearSVC()), cv=3),
    "voting": VotingClassifier([("a", scaled()), ("b", scaled())], voting="soft"),
    "stacking": StackingClassifier([("a", scaled())], scaled(), cv=3),
    "bagging": BaggingClassifier(scaled(), 3, random_state=0),
    "boosting": scaled(AdaBoostClassifier(n_estimators=10)),
    "own search": scaled(
        LogisticRegressionCV(
            Cs=[1e-7, 1], l1_ratios=[0], scoring="neg_log_loss", use_legacy_attributes=False
        )
    ),
    "selection": make_pipeline(
        SelectFromModel(DecisionTreeClassifier(max_depth=1), max_features=1), LogisticRegression()
    ),
}


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("name", COMPOSITIONS)
@pytest.mark.filterwarnings("error")
def test_the_weights_reach_every_fit_and_score_of_a_composition(name, routing):
    world = World(features=3, distance=1.7)
    world.mixing = np.eye(3)[[2, 0, 1]]
    before = repr(COMPOSITIONS[name])
    with sklearn.config_context(enable_metadata_routing=routing):
        model = PconfClassifier(COMPOSITIONS[name]).fit(*world.positives(1000))
        assert world.accuracy(pickle.loads(pickle.dumps(model)), 5000) > world.bayes - 0.03
    assert repr(COMPOSITIONS[name]) == before


class Resampler(BaseEstimator):
    def fit(self, X, y):
        return self

    def fit_resample(self, X, y):
        return X, y


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (LogisticRegression(class_weight="balanced"), "class_weight in LogisticRegression"),
        (BaggingClassifier(scaled(LinearSVC(class_weight={0: 2}))), "class_weight in LinearSVC"),
        (LGBMClassifier(scale_pos_weight=5), "scale_pos_weight in LGBMClassifier"),
        (
            GridSearchCV(scaled(), [{"logisticregression__class_weight": [None, "balanced"]}]),
            "class_weight in GridSearchCV",
        ),
        (make_pipeline(Resampler(), LogisticRegression()), "Resampler resamples"),
        (make_pipeline(SelectKBest(k=1), LogisticRegression()), "SelectKBest.fit, inside Pipeline"),
        (
            make_pipeline(make_column_transformer((TargetEncoder(), [0])), LogisticRegression()),
            "TargetEncoder.fit, inside ColumnTransformer",
        ),
        (
            GridSearchCV(scaled(), {"logisticregression": [KNeighborsClassifier()]}),
            "KNeighborsClassifier.fit, inside GridSearchCV",
        ),
        (
            CalibratedClassifierCV(GridSearchCV(scaled(), STRENGTHS)),
            "GridSearchCV.fit, inside CalibratedClassifierCV",
        ),
        (GridSearchCV(scaled(), STRENGTHS, scoring=make_scorer(lambda y, found: 0)), "scoring"),
        (GridSearchCV(scaled(), STRENGTHS, scoring=lambda model, X, y: 0), "scoring"),
        (OneVsRestClassifier(scaled()), "OneVsRestClassifier.fit"),
        (TunedThresholdClassifierCV(scaled()), "TunedThresholdClassifierCV.fit"),
        (RFECV(LogisticRegression()), "RFECV.fit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_composition_that_would_lose_or_change_the_weights_is_refused(estimator, message):
    with pytest.raises(InvalidValueError, match=message):
        PconfClassifier(estimator).fit(*World().positives(40))


@pytest.mark.parametrize("levels", [2, 50])
def test_cross_val_predict_of_probabilities_says_what_to_do_instead(levels):
    X, _ = World().positives(50)
    r = np.resize(np.linspace(0.2, 0.9, levels), 50)
    with pytest.raises(InvalidValueError, match="call cross_validate with return_estimator"):
        cross_val_predict(PconfClassifier(C=1), X, r, method="predict_proba")
    found = cross_validate(PconfClassifier(C=1), X, r, return_estimator=True, return_indices=True)
    folds = zip(found["estimator"], found["indices"]["test"], strict=True)
    np.testing.assert_array_equal(
        np.concatenate([model.predict(X[test]) for model, test in folds]),
        cross_val_predict(PconfClassifier(C=1), X, r),
    )


def test_a_search_still_warns_of_an_unweighted_scorer_in_the_words_that_we_look_for():
    search = GridSearchCV(LogisticRegression(), {"C": [1]}, scoring=lambda model, X, y: 0, cv=2)
    with pytest.warns(UserWarning, match=_UNWEIGHTED_SCORER):
        search.fit(np.eye(4), [0, 1, 0, 1], sample_weight=np.ones(4))
