"""`pconf trials`: rows with no Snakemake, in slices, on several cores."""

import signal
import subprocess
import sys
from itertools import count

import pandas as pd
import psutil
import pytest

from pconflearn.cli import main
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.results.trials_table import read_trials
from pconflearn.experiments.runs.promotion import Run, promote
from tests.helpers.project import Project, accuracy_column, has_ended, wait_for
from tests.helpers.steps import run_here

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
    for change, named in {
        "trials=1": "have 1 among the trials of noise",
        "seed=1": "split.seed was 0 and is 1",
        "synthetic={epochs: 7}": "train.epochs was 5000 and is 7",
        "noise={methods: [pconf]}": "have weighted among noise.methods",
        "experiments=[theory]": "have noise among experiments",
        "name=reference": "reference is taken",
    }.items():
        assert run("trials=2", change) == 1
        assert named in capsys.readouterr().err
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
        # The time is up when it is asked for the twelfth time, and so in mid-training.
        asked = count()
        late = property(lambda runtime, asked=asked: bool(runtime.deadline) and next(asked) >= 11)
        monkeypatch.setattr(Runtime, "is_late", late)
        outcome = run_here(sliced, changes, deadline=1)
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


# It says when it has started, and goes on once it is told to.
METHOD = """
import pathlib, time

def fit(train, validation, seed):
    pathlib.Path("started").touch()
    while not pathlib.Path("go").exists():
        time.sleep(0.05)
    return {}

def predict(model, inputs):
    return 2 - inputs[:, 1]
"""


@pytest.fixture
def live(tmp_path):
    """A run of two jobs in turn, whose first is waiting."""
    project = Project(tmp_path / "project")
    (project.folder / "mine.py").write_text(METHOD)
    noise = {"methods": ["mine"], "trials_per_job": 1}
    project.configure(own_methods={"mine": {"file": "mine.py"}}, noise=noise, **NOISE)
    project.process = project.start_command(project.pconf_command("trials"))
    wait_for((project.folder / "started").exists)
    yield project
    project.process.kill()
    project.process.wait()


def mean_accuracy(folder):
    return read_trials(folder / "trials.csv")["accuracy"].mean()


def test_an_edit_reaches_only_the_next_run_under_either_scheduler(live):
    assert f"in use by a live run (process {live.process.pid}" in live.pconf(
        "trials", succeeds=False
    )
    assert "in use by a live run" in live.snakemake(succeeds=False)
    live.edit("mine.py", "2 - inputs[:, 1]", "inputs[:, 1] - 2")
    live.edit("src/pconflearn/experiments/methods/evaluation.py", "100 * int", "10 * int")
    (live.folder / "go").touch()
    assert live.process.wait(120) == 0
    good = mean_accuracy(live.results)
    assert good > 80

    live.edit("src/pconflearn/experiments/methods/evaluation.py", "10 * int", "100 * int")
    live.snakemake("results/tiny/trials.csv")
    assert mean_accuracy(live.results) == pytest.approx(100 - good)

    # The old rows are out of sight from the start, and the first code's are not made again.
    live.edit("mine.py", "inputs[:, 1] - 2", "2 - inputs[:, 1]")
    assert "Finished job" not in live.pconf("trials")
    assert mean_accuracy(live.results) == good
    live.edit("mine.py", "2 - inputs", "3 - inputs")
    assert "The earlier results are in" in live.pconf("trials", "--time-limit", "1e-9")
    assert not (live.results / "trials.csv").exists()
    assert mean_accuracy(max(live.results.glob("superseded/*"))) == good


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_its_run(live, ending):
    workers = psutil.Process(live.process.pid).children(recursive=True)
    assert workers
    live.process.send_signal(ending)
    assert live.process.wait(60) != 0
    wait_for(lambda: all(map(has_ended, workers)), seconds=60)
    assert "Traceback" not in (live.folder / "started.log").read_text()


def test_working_files_that_were_cut_off_are_made_again(tmp_path):
    command = ["trials", "-d", str(tmp_path), "--cores", "2", "--config", *SMALL, "trials=1"]
    results = tmp_path / "results/demo"
    assert main(command) == 0
    before = accuracy_column(results)
    for path in (
        *results.rglob("rows.json"),
        *results.rglob("*.npz"),
        *results.glob("work/train*/**/sizes.json"),
    ):
        path.write_bytes(path.read_bytes()[:10])
    assert main(command) == 0
    assert accuracy_column(results) == before


@pytest.mark.parametrize(
    ("cores", "fault", "message"),
    [
        ("0", "pass", "--cores is 0"),
        ("2", "return None", "weights"),
        ("2", "import os; os._exit(9)", "ended its own process"),
        # Past the trial on a few made-up rows.
        ("2", "import os; return os._exit(9) if len(sample.inputs) > 99 else (1, 1)", "fewer"),
    ],
)
def test_a_fault_on_any_core_is_explained(tmp_path, capsys, cores, fault, message):
    (tmp_path / "mine.py").write_text(f"def weights(sample):\n    {fault}\n")
    settings = ["experiments=[noise]", "trials=1", "own_methods={mine: {file: mine.py}}"]
    settings.append("noise={setups: [B], levels: [0.1], methods: [mine]}")
    assert main(["trials", "-d", str(tmp_path), "--cores", cores, "--config", *settings]) == 1
    assert message in capsys.readouterr().err
