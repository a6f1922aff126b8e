"""One step of the workflow, described fully enough to run without Snakemake."""

import json
import logging
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from pconflearn.errors import UserError

Settings = dict[str, Any]


@dataclass(frozen=True)
class Job:
    # The name of its script, and of its module in `stages`.
    stage: str
    # What decides the result. A change here reruns the job.
    settings: Settings
    inputs: dict[str, str]
    outputs: dict[str, str]
    # What may change without a rerun: the device, the mirrors, the commit.
    options: Settings = field(default_factory=dict)
    experiment: str = ""
    task: str = ""
    method: str = ""
    trials: list[int] = field(default_factory=list)

    def input(self, name: str) -> Path:
        return Path(self.inputs[name])

    def output(self, name: str) -> Path:
        return Path(self.outputs[name])

    def to_json(self) -> str:
        return json.dumps(asdict(self))


def main(run: Callable[[Job], None]) -> None:
    """Run the job that is given as JSON on standard input."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("pconflearn").setLevel(logging.INFO)
    # Imported by name: how a run is guarded is no part of a job's fingerprint.
    import_module("pconflearn.experiments.running.run_lock").exit_with_run()
    try:
        run(Job(**json.load(sys.stdin)))
    except UserError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error}. Mend that and repeat the command; finished work is kept.")
