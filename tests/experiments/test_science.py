"""What keeps the comparison fair, and agreement with the poster."""

from itertools import combinations

import numpy as np
import pandas as pd

from pconflearn.cli import build_parser
from pconflearn.cli.workflow_commands import dry_run
from pconflearn.experiments.catalog import check_config, chosen_experiments
from pconflearn.experiments.datasets.arrays import load_images, save_arrays
from pconflearn.experiments.datasets.download import download
from pconflearn.experiments.report.poster import poster_cells
from tests.helpers.project import CHECKOUT, InMemory

PARTS = ("auxiliary", "train", "validation")


def test_the_parts_of_a_split_are_disjoint_and_redrawn_in_each_trial(tmp_path):
    run = InMemory("digits", tmp_path)
    data = run.experiment.training_data(run.experiment.task("one"), (0, 1), run.classes)
    for name, rows in (("eight", data.positives), ("one", data.negatives)):
        test = load_images(run.classes.file("test", name))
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
        InMemory("digits", tmp_path / name, parts=parts | {"test": test})
        for name, test in (("honest", parts["test"]), ("tampered", swapped))
    ]
    assert len(runs[0].fits) == 4
    for method in runs[0].fits:
        np.testing.assert_equal(*([vars(m) for m in run.models(method).values()] for run in runs))
    np.testing.assert_equal(*(run.confidence() for run in runs))
    before, after = (run.rows()["accuracy"] for run in runs)
    assert not before.equals(after)


def test_in_snakemakes_graph_no_test_data_reaches_a_model_and_few_see_negatives(tmp_path):
    every = "synthetic, noise, fashion_mnist, cifar10h, sweeps, tie_break, sensitivity"
    narrowed = [f"experiments=[{every}]", "trials=1", "noise={setups: [A]}", "sweeps={setups: [A]}"]
    narrowed += [f"{name}={{negatives: [bag]}}" for name in ("tie_break", "sensitivity")]
    files = ["--configfile", str(CHECKOUT / "config/reference.yaml")]
    args = build_parser().parse_args(["cost", "-d", str(tmp_path), *files, "--config", *narrowed])
    graph = dry_run(args)
    made_by = {path: job for job in graph.jobs for own in job.outputs.values() for path in own}
    is_test = {path for job in graph.jobs for path in job.outputs.get("test", [])}

    def upstream(job):
        direct = {path for paths in job.inputs.values() for path in paths}
        return direct.union(*(upstream(made_by[path]) for path in direct))

    fitting = [job for job in graph.jobs if {"models", "confidence"} & job.outputs.keys()]
    experiments = {each.name: each for each in chosen_experiments(graph.config)}
    assert {job.wildcards["experiment"] for job in fitting} == experiments.keys()
    assert not any(upstream(job) & is_test for job in fitting)
    assert all(upstream(job) & is_test for job in graph.jobs if "rows" in job.outputs)

    shared = {}
    for job in (job for job in fitting if "method" in job.wildcards):
        assert ("negatives" in job.inputs) == (job.wildcards["method"] == "supervised")
        for name, paths in job.inputs.items():
            key = job.wildcards["experiment"], job.wildcards["task"], name
            assert shared.setdefault(key, paths) == paths


def test_a_diverged_fit_becomes_a_failed_row(tmp_path):
    run = InMemory("digits", tmp_path, {"digits": {"methods": ["pconf", "supervised"]}})
    logits = run.confidence()
    logits["1/train"][0] = np.nan
    save_arrays(next(tmp_path.glob("progress/*/*/*.npz")), logits)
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
