"""`pconf trials`: rows with no Snakemake, in slices, on several cores."""

import subprocess
import sys
from itertools import count

import pandas as pd
import pytest
from pconflearn.experiments.runs.direct import run_trials

from pconflearn.cli import main
from pconflearn.experiments import fingerprint
from pconflearn.experiments.catalog import check_config
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.results.trials_table import read_trials
from pconflearn.experiments.runs.promotion import Run, promote
from tests.helpers.project import TINY, accuracy_column

NOISE = {"experiments": ["noise"]}
SMALL = ["experiments=[noise]", "noise={setups: [B], levels: [5e-2]}"]


def test_it_needs_no_snakemake_and_keeps_every_config_flag(tmp_path):
    block = "import sys; sys.modules['snakemake'] = None; import pconflearn.__main__"
    flags = ["--config", *SMALL, "--config", "trials=1"]
    subprocess.run([sys.executable, "-c", block, "trials", "-d", tmp_path, *flags], check=True)
    assert list(pd.read_csv(tmp_path / "results/demo/trials.csv")["task"]) == ["B_0.05"] * 2


def test_it_goes_on_from_its_own_rows_and_replaces_no_others(tmp_path, capsys):
    def run(*settings):
        return main(["trials", "-d", str(tmp_path), "--config", *SMALL, *settings])

    results = tmp_path / "results/demo"
    assert run("trials=1") == 0
    first = read_trials(results / "trials.csv").drop(columns="note")
    assert run("trials=2") == 0
    both = read_trials(results / "trials.csv").drop(columns="note")
    assert len(both) == 4
    # With their seconds, so they were not made again.
    pd.testing.assert_frame_equal(both.query("trial == 0").reset_index(drop=True), first)

    before = (results / "trials.csv").read_bytes()
    (tmp_path / "results/other").mkdir()
    (tmp_path / "results/other/notes.txt").touch()
    for change in (["trials=1"], ["trials=2", "seed=1"], ["name=other"], ["name=reference"]):
        assert run(*change) == 1
        assert "is taken" in capsys.readouterr().err
    assert (results / "trials.csv").read_bytes() == before


def test_slices_give_whole_trials_first_and_end_with_an_unbroken_runs_rows(
    run_directly, tmp_path, monkeypatch, caplog
):
    digits = {"methods": ["pconf", "auxiliary"], "trials_per_job": 1, "auxiliary": {"epochs": 4}}
    changes = {"experiments": ["digits"], "digits": digits}
    unbroken, sliced = accuracy_column(run_directly(**changes)), tmp_path / "sliced"
    caplog.set_level("INFO", "pconflearn")
    whole = []
    for number in range(20):
        # The time is up when it is asked for the eighth time, and so in mid-training.
        asked = count()
        late = property(lambda runtime, asked=asked: bool(runtime.deadline) and next(asked) >= 7)
        monkeypatch.setattr(Runtime, "is_late", late)
        outcome = run_trials(check_config(TINY, changes), sliced, seconds=1)
        whole.append(outcome.trials["digits"][0])
        assert (sliced / "trials.csv").exists() == bool(whole[-1])
        if whole[-1] == 1:
            promote(sliced, tmp_path / f"reference{number}", replace=False)
            assert set(Run.read(tmp_path / f"reference{number}").rows["trial"]) == {0}
        if outcome.is_finished:
            break
    assert list(dict.fromkeys(whole)) == [0, 1, 2]
    assert "Resuming" in caplog.text
    assert accuracy_column(sliced) == unbroken
    assert not list(sliced.rglob("*.checkpoint"))


def test_a_run_that_is_out_of_time_says_so(tmp_path, capsys):
    assert main(["trials", "-d", str(tmp_path), "--time-limit", "1e-9", "--config", *SMALL]) == 0
    assert "repeat the command to go on" in capsys.readouterr().out
    assert not (tmp_path / "results/demo/trials.csv").exists()


def test_an_edit_to_an_own_method_leaves_no_stale_row(run_directly, tmp_path):
    changes = NOISE | {"noise": {"methods": ["mine"]}}
    changes["own_methods"] = {"mine": {"file": str(tmp_path / "mine.py")}}
    found = []
    for weight in ("0", "1 / sample.confidence - 1"):
        (tmp_path / "mine.py").write_text(f"def weights(sample):\n    return 1, {weight}\n")
        sys.modules.pop("pconf_own_method_mine", None)  # as in a new process
        fingerprint.fingerprint.cache_clear()
        fingerprint._scan.cache_clear()
        found.append(read_trials(run_directly(**changes) / "trials.csv")["accuracy"].mean())
    assert found[0] < 60 < 80 < found[1]


def test_several_cores_give_the_rows_of_one(run_directly, tmp_path):
    run_trials(check_config(TINY, NOISE), tmp_path / "several", cores=3)
    one, several = (
        read_trials(f / "trials.csv") for f in (run_directly(**NOISE), tmp_path / "several")
    )
    pd.testing.assert_frame_equal(several.drop(columns="seconds"), one.drop(columns="seconds"))


@pytest.mark.parametrize(
    ("cores", "fault", "message"),
    [
        ("0", "pass", "--cores is 0"),
        ("2", "return None", "weights"),
        ("2", "import os; os._exit(9)", "use fewer cores"),
    ],
)
def test_a_fault_on_any_core_is_explained(tmp_path, capsys, cores, fault, message):
    (tmp_path / "mine.py").write_text(f"def weights(sample):\n    {fault}\n")
    settings = ["experiments=[noise]", "trials=1", "own_methods={mine: {file: mine.py}}"]
    settings.append("noise={setups: [B], levels: [0.1], methods: [mine]}")
    assert main(["trials", "-d", str(tmp_path), "--cores", cores, "--config", *settings]) == 1
    assert message in capsys.readouterr().err
