"""What is settled before any job starts: the config, the device and the lock."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from pconflearn.errors import UserError
from pconflearn.experiments.job import Settings
from pconflearn.experiments.planning import layout
from pconflearn.experiments.planning.config import check_config
from pconflearn.experiments.planning.project import CONFIG_COPY_VARIABLE
from pconflearn.experiments.run_record import read_record
from pconflearn.experiments.running import recovery


@dataclass(frozen=True)
class Invocation:
    """What Snakemake was asked to do."""

    # It writes or deletes results; a dry run or a summary does not.
    writes: bool = False
    # It runs, or shows, jobs that are meant for this machine.
    is_local: bool = False
    is_cluster_job: bool = False
    unlock: bool = False
    touch: bool = False


def start(merged: Settings, invocation: Invocation) -> Settings:
    config = check_config(merged)
    root = Path(layout.root_of(config["name"]))
    if config["name"] == layout.REFERENCE:
        config = _reference_config(root)
    if invocation.is_cluster_job and config["device"] == "auto":
        config["device"] = "cpu"  # it asked for no GPU, so any that it sees is someone else's
    if invocation.is_local and config["device"] == "cuda":
        from pconflearn.nn.devices import resolve_device

        resolve_device("cuda")
    if invocation.unlock:
        recovery.unlock(root)
    elif invocation.writes:
        recovery.take_over(root, trust_results=invocation.touch)
    if copy := os.environ.get(CONFIG_COPY_VARIABLE):
        Path(copy).write_text(json.dumps(config), encoding="utf-8")
    return config


def _reference_config(root: Path) -> Settings:
    if not (root / layout.RECORD).exists():
        raise UserError(
            f"the name {layout.REFERENCE} rebuilds the tables from the rows in {root}, and there "
            "are none: choose another name"
        )
    return check_config(read_record(root / layout.RECORD)["config"])
