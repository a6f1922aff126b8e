"""Telling Snakemake what a job costs, and reading its graph of jobs back."""

import atexit
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pconflearn.experiments.catalog import parse_config
from pconflearn.experiments.config.models import Config
from pconflearn.experiments.config.overrides import Layer
from pconflearn.experiments.cost import Cost
from pconflearn.experiments.datasets.spec import Spec

# Names the file to which a dry run writes its `Graph`.
GRAPH_VARIABLE = "PCONF_GRAPH"


class Node(Spec):
    rule: str
    wildcards: dict[str, str]
    inputs: dict[str, list[str]]
    outputs: dict[str, list[str]]
    # None if its outputs are up to date.
    pending_cost: Cost | None


class Graph(Spec):
    settings: Layer
    jobs: list[Node]

    @property
    def config(self) -> Config:
        return parse_config(self.settings)


def resources(cost: Callable[[Any], Cost], config: Config) -> dict[str, Any]:
    """A rule's resources, each a function of a job's wildcards as `cost` is."""

    def gpus(wildcards: Any) -> int | None:
        return 1 if config.device == "cuda" and cost(wildcards).network_seconds else None

    def partition(wildcards: Any) -> str | None:
        return (config.slurm.gpu_partition if gpus(wildcards) else None) or config.slurm.partition

    return {
        "mem_mb": lambda w, attempt: cost(w).megabytes_to_request(attempt, bool(gpus(w))),
        "runtime": lambda w, attempt: cost(w).minutes_to_request(attempt, config.slurm.max_minutes),
        # No task count beside it: with one, the plugin asks for --ntasks-per-gpu.
        "gpu": gpus,
        "slurm_partition": partition,
        "slurm_account": config.slurm.account,
        # Only for `cost_of`.
        "plain_ms": lambda wildcards: round(1000 * cost(wildcards).seconds),
        "network_ms": lambda wildcards: round(1000 * cost(wildcards).network_seconds),
    }


def cost_of(job: Any) -> Cost:
    return Cost(job.resources.plain_ms / 1000, job.resources.network_ms / 1000)


def report_at_exit(config: Config, find_dag: Callable[[], Any]) -> None:
    """At exit, because a dry run calls none of a Snakefile's hooks."""

    def by_name(files: Any) -> dict[str, list[str]]:
        return {name: [f] if isinstance(f, str) else list(f) for name, f in files.items() if f}

    def write(path: Path) -> None:
        if not (dag := find_dag()):
            return
        jobs = [
            Node(
                rule=job.rule.name,
                wildcards=dict(job.wildcards.items()),
                inputs=by_name(job.input),
                outputs=by_name(job.output),
                pending_cost=cost_of(job) if dag.needrun(job) else None,
            )
            for job in dag.jobs
            if job.is_shell
        ]
        graph = Graph(settings=config.layer(), jobs=jobs)
        path.write_text(graph.model_dump_json(), encoding="utf-8")

    if GRAPH_VARIABLE in os.environ:
        atexit.register(write, Path(os.environ[GRAPH_VARIABLE]))
