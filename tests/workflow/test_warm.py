"""A job that the server forks does what it would in a new interpreter."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

from pconflearn.experiments.catalog import check_config
from pconflearn.experiments.runs.plan import Plan
from pconflearn.experiments.runs.snapshot import Snapshot
from pconflearn.experiments.runs.warm.commands import Commands
from tests.helpers.project import has_ended, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its jobs")

ROOT = Path("results/run")
WAITS = "import os, time; print(os.getpid(), flush=True); time.sleep(300)"
IS_FORKED = "import sys; print('socketserver' in sys.modules)"


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    (tmp_path / "a folder's name").mkdir()
    monkeypatch.chdir(tmp_path / "a folder's name")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    snapshot = Snapshot(check_config({"name": "run"}), "commit")
    snapshot.take()
    return snapshot


@pytest.fixture
def commands(snapshot):
    commands = Commands(snapshot, in_conda=False)
    with commands.served(ROOT):
        wait_for(address_of(commands).exists)
        yield commands


def address_of(commands):
    return Path(shlex.split(commands.of_script("job.py"))[-2])


def start(snapshot, commands, code, output=subprocess.PIPE, **variables):
    snapshot.script("job.py").write_text(code)
    return subprocess.Popen(
        f"exec env {commands.of_script('job.py')}",
        shell=True,
        env=os.environ | variables,
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=subprocess.STDOUT,
        text=True,
    )


def run(*arguments, **variables):
    with start(*arguments, **variables) as job:
        return job.communicate("given")[0].splitlines()[-1:], job.returncode


@pytest.mark.parametrize(
    "code",
    [
        "import os, sys; print(__name__, sys.stdin.read(), os.getcwd(), os.environ['OWN'], end='')",
        "raise SystemExit",
        "raise SystemExit(3)",
        "raise SystemExit('Error: a cause')",
        "1 / 0",
    ],
)
def test_the_output_and_the_status_are_those_of_a_new_interpreter(snapshot, commands, code):
    alone = Commands(snapshot, in_conda=False)
    assert run(snapshot, commands, IS_FORKED) == (["True"], 0)
    assert run(snapshot, alone, IS_FORKED) == (["False"], 0)
    assert run(snapshot, commands, code, OWN="value") == run(snapshot, alone, code, OWN="value")


def test_jobs_share_their_imports_and_nothing_else(snapshot, commands):
    code = """
import os, sys
had = "colorsys" in sys.modules
import colorsys
print(had, hasattr(colorsys, "mark"), "MARK" in os.environ)
colorsys.mark = os.environ["MARK"] = "left behind"
"""
    assert run(snapshot, commands, code) == (["False False False"], 0)
    assert run(snapshot, commands, code) == (["True False False"], 0)


def test_a_job_ends_with_its_client(snapshot, commands):
    with start(snapshot, commands, WAITS) as client:
        job = psutil.Process(int(client.stdout.readline()))
        assert job.pid != client.pid
        client.kill()
    wait_for(lambda: has_ended(job), seconds=60)


def test_a_killed_job_fails_and_says_so(snapshot, commands):
    with start(snapshot, commands, WAITS) as client:
        os.kill(int(client.stdout.readline()), signal.SIGKILL)
        assert "the job was killed" in client.stdout.read()
    assert client.returncode == 1


def test_a_signal_to_the_whole_run_ends_its_jobs_and_leaves_the_server_to_tidy_up(
    snapshot, commands
):
    with start(snapshot, commands, WAITS) as client:
        job = psutil.Process(int(client.stdout.readline()))
        job.parent().terminate()
        job.terminate()
        assert "the job was killed" in client.stdout.read()
    assert client.returncode == 1
    assert run(snapshot, commands, IS_FORKED) == (["True"], 0)


def test_a_job_starts_anew_with_more_threads_or_no_server(snapshot, commands):
    assert run(snapshot, commands, IS_FORKED, OMP_NUM_THREADS="2") == (["False"], 0)
    address_of(commands).unlink()
    assert run(snapshot, commands, IS_FORKED) == (["False"], 0)


def test_the_benchmark_has_the_jobs_own_memory_and_time_and_no_socket_is_left(snapshot):
    log, benchmark = ROOT / "logs/step/0.1.log", ROOT / "benchmarks/step/0.1.tsv"
    for path in (log, benchmark):
        path.parent.mkdir(parents=True)
    code = "import time\nheld = b'x' * 200 * 2**20\nwhile time.process_time() < 0.5: pass"
    commands = Commands(snapshot, in_conda=False)
    with commands.served(ROOT), log.open("w") as output:
        wait_for(address_of(commands).exists)
        assert address_of(commands).parent.stat().st_mode & 0o077 == 0
        with start(snapshot, commands, code, output) as job:
            assert job.wait() == 0
        benchmark.write_text("s\tmax_rss\tmax_uss\tcpu_time\n1.25\t9.00\t4.00\t0.01\n")
    row = pd.read_csv(benchmark, sep="\t").iloc[0]
    assert row["s"] == 1.25
    assert 200 < row["max_rss"] < 300
    assert row["cpu_time"] >= 0.49
    assert pd.isna(row["max_uss"])
    assert not address_of(commands).parent.exists()


@pytest.mark.parametrize(
    ("settings", "has_gpu", "alone"),
    [
        ({}, False, set()),
        ({"digits": {"epochs": 100_000}}, False, {"train_images"}),
        ({}, True, {"train_images", "confidence_images"}),
        ({"device": "cpu"}, True, set()),
    ],
)
def test_long_jobs_and_those_for_a_gpu_start_anew(snapshot, monkeypatch, settings, has_gpu, alone):
    monkeypatch.setattr("shutil.which", lambda name: has_gpu)
    snapshot.config = check_config({"name": "run", "experiments": ["digits", "noise"]}, settings)
    commands = Commands(snapshot, in_conda=False)
    with commands.served(ROOT):
        jobs = Plan(snapshot.config).jobs.values()
        found = {job.rule for job in jobs if "client.py" not in commands.of_step(job)}
    assert found == {"download", *alone}
