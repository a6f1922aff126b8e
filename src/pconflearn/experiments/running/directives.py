"""A rule's directives, as functions of its wildcards, from the description of its jobs."""

import json
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pconflearn.experiments.job import Job, Settings
from pconflearn.experiments.planning.cost import Cost, job_cost
from pconflearn.experiments.planning.designs import experiment_of
from pconflearn.experiments.planning.project import PROJECT
from pconflearn.experiments.running.snapshot import Snapshot

Wildcards = Mapping[str, str]


@dataclass
class Stage:
    describe: Callable[..., Job]
    config: Settings
    in_conda: bool
    fixed: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.describe = cache(self.describe)

    def job(self, wildcards: Wildcards) -> Job:
        return self.describe(**self.fixed, **dict(wildcards.items()))

    def inputs(self, wildcards: Wildcards) -> list[str]:
        return list(self.job(wildcards).inputs.values())

    @property
    def params(self) -> dict[str, Callable[..., str]]:
        def settings(wildcards: Wildcards) -> str:
            return json.dumps(self.job(wildcards).settings, sort_keys=True)

        # Snakemake does not track a param that takes `output`. So the device, the commit and
        # the paths in the command may change without a rerun, and only `settings` may not.
        def command(wildcards: Wildcards, output: Any) -> str:
            job = self.job(wildcards)
            script = Snapshot(self.config).command(job.stage, self.in_conda)
            return f"{script} <<< {shlex.quote(job.to_json())}"

        return {"settings": settings, "command": command}

    @property
    def resources(self) -> dict[str, Any]:
        slurm = self.config["slurm"]

        def partition(wildcards: Wildcards) -> str | None:
            name: str | None = slurm["gpu_partition"] if self._gpus(wildcards) else None
            return name or slurm["partition"]

        return {
            "mem_mb": lambda wildcards, attempt: self._cost(wildcards).megabytes_to_request(
                attempt
            ),
            "runtime": lambda wildcards, attempt: self._cost(wildcards).minutes_to_request(attempt),
            # No task count beside it: with one, the plugin asks for --ntasks-per-gpu.
            "gpu": lambda wildcards: self._gpus(wildcards),
            "slurm_partition": partition,
            "slurm_account": slurm["account"],
        }

    def environment(self, wildcards: Wildcards) -> str:
        return str(PROJECT / f"envs/{'gpu' if self._gpus(wildcards) else 'cpu'}.yaml")

    def group(self, wildcards: Wildcards) -> str | None:
        """On a cluster, jobs that take seconds share a submission."""
        if self._cost(wildcards).network_seconds:
            return None
        kind = experiment_of(self.job(wildcards).experiment, self.config).kind
        return "evaluations" if kind == "images" else kind

    def _cost(self, wildcards: Wildcards) -> Cost:
        return job_cost(self.job(wildcards), self.config)

    def _gpus(self, wildcards: Wildcards) -> int | None:
        return (
            1 if self.config["device"] == "cuda" and self._cost(wildcards).network_seconds else None
        )
