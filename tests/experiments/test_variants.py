"""The experiments that change one assumption at a time."""

import json
import shutil

import pandas as pd
import pytest

from pconflearn.cli import main
from pconflearn.experiments.catalog import experiment_of
from pconflearn.experiments.runs.promotion import Run
from pconflearn.nn.stacked import trainer
from tests.helpers.project import CHECKOUT

PAIR = {"dataset": "digits", "negatives": ["zero"], "methods": ["weighted"]}


@pytest.fixture
def trainings(monkeypatch):
    calls, train = [], trainer.train
    monkeypatch.setattr(trainer, "train", lambda *given: calls.append(given) or train(*given))
    return calls


def test_the_tie_break_rules_choose_among_the_epochs_of_one_training(run_directly, trainings):
    results = run_directly(experiments=["tie_break"], trials=1, tie_break=PAIR | {"epochs": 30})
    rows = pd.read_csv(results / "trials.csv").set_index("task")
    assert len(trainings) == 2  # the auxiliary classifier's, and Weighted's
    assert rows["seed"].nunique() == rows["ties"].nunique() == 1
    first, loss, last = rows["epoch"][["zero_first", "zero_loss", "zero_last"]]
    assert first <= loss <= last
    assert last - first + 1 >= rows["ties"].iloc[0] > 1


def test_each_variant_changes_its_one_setting_and_can_be_made_again(run_directly, capsys):
    grid = {"rules": ["loss", "final_last"], "scalings": ["pixel_all"], "floors": [0.4]}
    section = PAIR | grid | {"auxiliary_epochs": [1]}
    results = run_directly(experiments=["sensitivity"], sensitivity=section)
    rows = pd.read_csv(results / "trials.csv").query("trial == 0").set_index("task")
    settings = pd.json_normalize(list(map(json.loads, rows["settings"]))).set_index(rows.index)
    changed = {
        task: own[own.fillna("") != settings.loc["zero_rule_loss"].fillna("")].to_dict()
        for task, own in settings.iterrows()
    }
    assert changed == {
        "zero_rule_loss": {},
        "zero_rule_final_last": {"train.tie_break": "final_last"},
        "zero_scaling_pixel_all": {"train.scaling": "pixel_all", "confidence.scaling": "pixel_all"},
        "zero_auxiliary_1": {"confidence.epochs": 1},
        "zero_floor_0.4": {"confidence.floor": 0.4},
    }
    assert rows["seed"].nunique() == 1
    assert rows["auc"]["zero_scaling_pixel_all"] != rows["auc"]["zero_rule_loss"]

    task = "zero_scaling_pixel_all"
    trials = results / "trials.csv"
    pd.read_csv(trials).assign(hardware="an abacus").to_csv(trials, index=False)
    assert main(["rerun", "sensitivity", task, "weighted", "0", "--from", str(results)]) == 0
    printed = capsys.readouterr().out
    assert f"now: accuracy {rows['accuracy'][task]} on" in printed
    assert "The processor differs" in printed
    assert "2 recorded trials" in printed
    assert "inside their range" in printed


def test_one_auto_encoder_for_each_scaling_serves_every_pair(run_directly, trainings):
    section = {"dataset": "digits", "negatives": ["zero", "one"], "scalings": ["unit", "pixel_all"]}
    results = run_directly(experiments=["cifar10_scaling"], cifar10_scaling=section)
    assert len(trainings) == 2
    assert pd.read_csv(results / "trials.csv")["accuracy"].count() == 2 * 2 * 2


def test_a_run_of_version_1_keeps_the_scaling_that_it_was_made_with(tmp_path):
    run = Run.read(shutil.copytree(CHECKOUT / "tests/formats/run_v1", tmp_path / "run"))
    for name in ("fashion_mnist", "cifar10", "digits", "tie_break"):
        assert experiment_of(name, run.config).resolved.scaling == "mixed"
