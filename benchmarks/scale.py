"""How planning and aggregation grow from the paper's trials to ten times as many."""

import json
import subprocess
import sys
import time
import tracemalloc
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks import Settings
from pconflearn.experiments.catalog import check_config, chosen_experiments
from pconflearn.experiments.config.overrides import read_yaml
from pconflearn.experiments.project import SCALES
from pconflearn.experiments.protocol import TRIALS
from pconflearn.experiments.report.document import judge_claims
from pconflearn.experiments.report.section import Results, section_of
from pconflearn.experiments.results.trials_table import (
    experiment_rows,
    gather_rows,
    read_trials,
    write_csv,
)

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
    rng, experiments = np.random.default_rng(0), chosen_experiments(config)
    root.mkdir(parents=True, exist_ok=True)
    for each in experiments:
        for task, method in product(each.tasks, each.methods):
            cell = {"experiment": each.name, "task": task, "method": method, "seed": 0}
            cell["settings"] = json.dumps(each.task(task).trial_settings(method))
            rows = [cell | {"trial": n, "accuracy": rng.uniform(80, 90)} for n in range(trials)]
            (root / f"{each.name}.{task}.{method}.json").write_text(json.dumps(rows), "utf-8")

    def aggregate() -> None:
        write_csv(root / "trials.csv", gather_rows(root.glob("*.json"), experiments))
        results = {}
        for each in experiments:
            own = experiment_rows(read_trials(root / "trials.csv"), each)
            results[each.name] = Results(section_of(each).summarise(own), own)
        judge_claims(experiments, results)

    started = time.perf_counter()
    aggregate()
    seconds = time.perf_counter() - started
    tracemalloc.start()  # a second pass, as tracing is slow
    aggregate()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {"seconds": round(seconds, 1), "megabytes": round(peak_bytes / 1e6, 1)}
