"""Input scalings and test scores against NumPy and scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics

from pconflearn.core.scaling import Pixels, scaling_of
from pconflearn.experiments.methods.evaluation import score

RNG = np.random.default_rng(0)
POSITIVES = RNG.integers(0, 100, (1200, 4, 4, 3), dtype=np.uint8)
OTHERS = RNG.integers(50, 256, (300, 4, 4, 3), dtype=np.uint8)
WHOLE = np.concatenate([POSITIVES, OTHERS])


def scaled(name, images):
    offset, scale = scaling_of(name, POSITIVES, Pixels.of([POSITIVES, OTHERS], 255))
    return (images - offset.astype(float)) / scale


@pytest.mark.parametrize(
    ("name", "images", "axes"),
    [
        ("channel_positives", POSITIVES, (0, 1, 2)),
        ("channel_all", WHOLE, (0, 1, 2)),
        ("pixel_positives", POSITIVES, 0),
        ("pixel_all", WHOLE, 0),
    ],
)
def test_a_scaling_standardises_the_images_that_it_names(name, images, axes):
    expected = (images - images.mean(axes)) / images.std(axes)
    np.testing.assert_allclose(scaled(name, images), expected, atol=1e-5)


@pytest.mark.parametrize(("name", "ends"), [("symmetric", (-1, 1)), ("unit", (0, 1))])
def test_a_range_scaling_maps_black_and_white_to_its_ends(name, ends):
    assert (scaled(name, WHOLE).min(), scaled(name, WHOLE).max()) == ends


def test_a_pixel_that_never_varies_is_only_shifted():
    flat = np.full((5, 2, 2, 1), 7, np.uint8)
    offset, scale = scaling_of("pixel_all", flat, Pixels.of([flat], 255))
    assert (offset == 7).all()
    assert (scale == 1).all()


def test_the_scores_are_scikit_learns_ties_included():
    truth, scores = RNG.random(500) < 0.2, RNG.integers(-3, 4, 500).astype(float)
    scores += truth
    expected = [
        metrics.accuracy_score(truth, scores > 0),
        metrics.balanced_accuracy_score(truth, scores > 0),
        metrics.roc_auc_score(truth, scores),
        np.mean(scores > 0),
    ]
    np.testing.assert_allclose(score(scores, truth), 100 * np.array(expected), atol=1e-4)
