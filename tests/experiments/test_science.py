"""What keeps the comparison fair, and agreement with the poster."""

from itertools import combinations

import numpy as np
import pandas as pd

from pconflearn.experiments.catalog import check_config
from pconflearn.experiments.datasets.arrays import save_arrays
from pconflearn.experiments.datasets.download import download
from pconflearn.experiments.report.poster import poster_cells
from tests.helpers.steps import Steps

PARTS = ("auxiliary", "train", "validation")


def test_the_parts_of_a_split_are_disjoint_and_redrawn_in_each_trial(tmp_path):
    run = Steps("digits", tmp_path)
    data, tests = run.data(), run.data("test")
    for side in ("positives", "negatives"):
        rows, test = getattr(data, side), getattr(tests, side)(0, "test")
        for trial in (0, 1):
            parts = [*(rows(trial, part) for part in PARTS), test]
            pictures = [{image.tobytes() for image in part} for part in parts]
            assert list(map(len, pictures)) == [45, 60, 24, 45]
            assert not any(first & second for first, second in combinations(pictures, 2))
        assert not np.array_equal(*(np.sort(rows(n, "train"), axis=0) for n in (0, 1)))


def test_changing_the_test_images_and_labels_changes_no_model(tmp_path):
    parts = download("digits", check_config().sources)
    swapped = dict(zip(parts["test"], [16 - x for x in parts["test"].values()][::-1], strict=True))
    runs = [
        Steps("digits", tmp_path / name, parts=parts | {"test": test})
        for name, test in (("honest", parts["test"]), ("tampered", swapped))
    ]
    assert len(runs[0].experiment.methods) == 4
    for method in runs[0].experiment.methods:
        np.testing.assert_equal(*([vars(m) for m in run.models(method).values()] for run in runs))
    np.testing.assert_equal(*(run.confidence() for run in runs))
    before, after = (run.rows()["accuracy"] for run in runs)
    assert not before.equals(after)


def test_a_diverged_fit_becomes_a_failed_row(tmp_path):
    run = Steps("digits", tmp_path, {"digits": {"methods": ["pconf", "supervised"]}})
    logits = run.confidence()
    logits["1/train"][0] = np.nan
    save_arrays(run.confidence_file(), logits)
    failed = run.rows().query("status == 'diverged'")
    assert list(zip(failed["method"], failed["trial"], strict=True)) == [("pconf", 1)]
    assert failed["accuracy"].isna().all()


def test_at_least_26_of_the_posters_28_noise_cells_are_reproduced(run_directly):
    full = check_config().raw()
    results = run_directly(
        experiments=["noise"], trials=20, synthetic=full["synthetic"], noise=full["noise"]
    )
    rows = pd.read_csv(results / "trials.csv")
    ours = rows.groupby(["task", "method"])["accuracy"].agg(["mean", "std"])
    both = poster_cells("noise").join(ours, rsuffix="_ours")
    error = np.hypot(both["sd"], both["std"]) / np.sqrt(20)
    close = (both["mean"] - both["mean_ours"]).abs() <= 3 * error + 0.5
    assert len(close) == 28
    assert close.sum() >= 26
