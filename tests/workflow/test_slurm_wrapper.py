"""What the Slurm plugin learns of its jobs, with scripts in place of Slurm's commands."""

import asyncio
import logging
import os
import subprocess

import pytest
from snakemake_executor_plugin_slurm import job_status_query as plugin

from pconflearn.experiments.runs import cluster

QUERIES = {"squeue": plugin.query_job_status_squeue, "sacct": plugin.query_job_status_sacct}


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    """Takes each command's script, and submits job 7."""

    def install(**scripts):
        for name, script in {"sbatch": "echo 7", **scripts}.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
        cluster.wrap_slurm_commands(tmp_path / "a run's folder")
        assert subprocess.check_output(["sbatch", "--parsable"]) == b"7\n"

    return install


def states(command):
    return asyncio.run(plugin.query_job_status(QUERIES[command]("run"), logging.getLogger()))[0]


@pytest.mark.parametrize(
    ("asked", "squeue", "sacct", "expected"),
    [
        ("squeue", "echo '7|PREEMPTED'", "exit 1", "CANCELLED"),
        ("squeue", "", "exit 1", "UNKNOWN"),
        ("squeue", "[ $SQUEUE_PARTITION ] || echo '7|RUNNING'", "exit 1", "RUNNING"),
        ("sacct", "echo '7|PREEMPTED'", "exit 1", "CANCELLED"),
        ("sacct", "", "exit 1", "UNKNOWN"),
        ("sacct", "", "echo '7|PREEMPTED'", "CANCELLED"),
        ("sacct", "", "echo '7|CANCELLED by 1000'", "CANCELLED"),
        ("sacct", "", "echo '7|TIMEOUT'", "TIMEOUT"),
        ("sacct", "echo '7|PENDING'", "echo '7|PREEMPTED'", "PENDING"),  # requeued
    ],
)
def test_a_job_has_a_state_that_the_plugin_acts_on(
    slurm, monkeypatch, asked, squeue, sacct, expected
):
    monkeypatch.setenv("SQUEUE_PARTITION", "another")
    slurm(squeue=squeue, sacct=sacct)
    assert states(asked) == {"7": expected}


@pytest.mark.parametrize("asked", QUERIES)
def test_no_job_is_given_up_while_the_controller_is_down(slurm, asked):
    slurm(squeue="exit 1", sacct="exit 1")
    assert states(asked) is None


def test_other_calls_and_a_refused_submission_pass_through(slurm):
    slurm(squeue="", sacct='echo "$@"', sbatch='[ "$1" = --parsable ] && echo 7')
    assert subprocess.check_output(["sacct", "-j", "7.0"]) == b"-j 7.0\n"
    assert subprocess.run(["sbatch", "--time=too long"], check=False).returncode == 1
