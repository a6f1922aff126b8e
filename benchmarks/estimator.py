"""The linear estimator beside scikit-learn's LogisticRegression, on as many labelled rows."""

import time
import tracemalloc
from collections.abc import Callable

import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks import Settings
from pconflearn import PconfClassifier
from pconflearn.core.logits import Floats, to_confidence

_ROWS, _FEATURES = 1_000_000, 50
_POPULATION_SIZES = (2000, 20_000, 200_000)


def compare() -> Settings:
    """Two Gaussians with one covariance and means two apart: the easiest case for both sides."""
    rng = np.random.default_rng(0)
    shift = np.full(_FEATURES, 2 / np.sqrt(_FEATURES))
    positives = rng.standard_normal((_ROWS, _FEATURES)) + shift / 2
    confidence = to_confidence(positives @ shift)
    labels = np.arange(_ROWS) % 2
    labelled = positives - np.outer(1 - labels, shift)

    def fit(rows: int = _ROWS) -> None:
        PconfClassifier(C=1, method="paper").fit(positives[:rows], confidence[:rows])

    with threadpool_limits(1):
        ours, theirs, tenth = _quickest(
            fit, lambda: LogisticRegression(C=1).fit(labelled, labels), lambda: fit(_ROWS // 10)
        )
        tracemalloc.start()
        fit()
        _, extra_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    return {
        "seconds": {"ours": round(ours, 3), "logistic_regression": round(theirs, 3)},
        "time_over_logistic_regression": round(ours / theirs, 2),
        "time_over_a_tenth_of_the_rows": round(ours / tenth, 1),
        "memory_over_data": round(1 + extra_bytes / positives.nbytes, 2),
        "with_a_population": _with_a_population(positives, confidence, labelled),
    }


def _with_a_population(positives: Floats, confidence: Floats, everyone: Floats) -> Settings:
    """As large as the positives, with C cross-validated. It is other rows than theirs."""

    def times(rows: int) -> list[float]:
        given, population = (positives[:rows], confidence[:rows]), everyone[-rows:]
        return _quickest(
            lambda: PconfClassifier(positive_share=0.5).fit(*given, population=population),
            lambda: PconfClassifier(positive_share=0.5, method="paper").fit(*given),
            lambda: PconfClassifier(method="paper").fit(*given),
        )

    with threadpool_limits(1):
        by_size = {rows: times(rows) for rows in _POPULATION_SIZES}
    return {
        str(rows): {
            "seconds": round(ours, 2),
            "time_over_the_paper_with_a_share": round(ours / corrected, 2),
            "time_over_the_plain_fit": round(ours / plain, 2),
        }
        for rows, (ours, corrected, plain) in by_size.items()
    }


def _quickest(*works: Callable[[], object]) -> list[float]:
    times = np.empty((2, len(works)))
    for repeat, place in np.ndindex(times.shape):
        started = time.process_time()
        works[place]()
        times[repeat, place] = time.process_time() - started
    return [float(seconds) for seconds in times.min(axis=0)]
