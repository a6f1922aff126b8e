"""How planning and aggregation grow from the paper's trials to ten times as many."""

import json
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np

from pconflearn.experiments.job import Settings
from pconflearn.experiments.planning.config import check_config, read_yaml
from pconflearn.experiments.planning.designs import chosen_experiments
from pconflearn.experiments.planning.project import SCALES
from pconflearn.experiments.planning.report_jobs import ReportJobs
from pconflearn.experiments.planning.trial_jobs import TrialJobs
from pconflearn.experiments.protocol import TRIALS
from pconflearn.experiments.running.workers import run_job

# Runs a command, and prints its peak memory in kB. A fresh, small parent keeps ours out of it.
_MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def compare(scratch: Path) -> Settings:
    _aggregate(2, scratch / "warm_up")
    sizes = (TRIALS, 10 * TRIALS)
    return {
        "dry_run": {f"{trials}_trials": _dry_run(trials, scratch) for trials in sizes},
        "aggregation": {f"{n}_trials": _aggregate(n, scratch / str(n)) for n in sizes},
    }


def _dry_run(trials: int, scratch: Path) -> Settings:
    command = [sys.executable, "-m", "pconflearn", "reproduce", "paper", "-d", str(scratch)]
    command += ["--dry-run", "--config", f"trials={trials}"]
    started = time.perf_counter()
    output = subprocess.check_output(
        [sys.executable, "-c", _MEASURE, *command], text=True, stderr=subprocess.STDOUT
    )
    seconds = time.perf_counter() - started
    totals = [line.split()[1] for line in output.splitlines() if line.startswith("total ")]
    megabytes = int(output.split()[-1]) // (10**6 if sys.platform == "darwin" else 1000)
    return {"jobs": int(totals[0]), "seconds": round(seconds, 1), "megabytes": megabytes}


def _aggregate(trials: int, root: Path) -> Settings:
    """On rows of random accuracies, which are thrown away."""
    config = check_config(read_yaml(SCALES["paper"]), {"trials": trials})
    rng, planner = np.random.default_rng(0), TrialJobs(config, str(root), commit="")
    for job in (job for chosen in chosen_experiments(config) for job in planner.every_job(chosen)):
        if job.stage == "evaluate":
            cell = {"experiment": job.experiment, "task": job.task, "method": job.method, "seed": 0}
            cell["settings"] = json.dumps(job.settings["trial"])
            rows = [cell | {"trial": n, "accuracy": rng.uniform(80, 90)} for n in job.trials]
            job.output("rows").parent.mkdir(parents=True, exist_ok=True)
            job.output("rows").write_text(json.dumps(rows), encoding="utf-8")
    report = ReportJobs(config, str(root), commit="")
    jobs = [report.collect(), *map(report.ttest, config["experiments"]), report.claims()]

    started = time.perf_counter()
    for job in jobs:
        run_job(job)
    seconds = time.perf_counter() - started
    tracemalloc.start()  # a second pass, as tracing is slow
    for job in jobs:
        run_job(job)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {"seconds": round(seconds, 1), "megabytes": round(peak_bytes / 1e6, 1)}
