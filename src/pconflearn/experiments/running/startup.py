"""What is settled before any job starts: the config, the device, the lock and the code."""

import json
import os
from pathlib import Path

from pconflearn.errors import UserError
from pconflearn.experiments.job import Settings
from pconflearn.experiments.planning import layout
from pconflearn.experiments.planning.config import check_config
from pconflearn.experiments.planning.project import CONFIG_COPY_VARIABLE
from pconflearn.experiments.planning.provenance import code_version
from pconflearn.experiments.run_record import read_record
from pconflearn.experiments.running import recovery
from pconflearn.experiments.running.invocation import current_invocation
from pconflearn.experiments.running.snapshot import Snapshot, inherited_run


def start(merged: Settings) -> tuple[Settings, str]:
    """The run's config and commit, in Snakemake's main process."""
    invocation, config, commit = current_invocation(), check_config(merged), code_version()
    root = Path(layout.root_of(config["name"]))
    if config["name"] == layout.REFERENCE:
        config = _reference_config(root)
    if invocation.is_local and config["device"] == "cuda":
        from pconflearn.nn.devices import resolve_device

        resolve_device("cuda")
    if invocation.unlock:
        recovery.unlock(root)
    elif invocation.writes:
        recovery.take_over(root, trust_results=invocation.vouches)
        Snapshot(config).take(commit)
    if copy := os.environ.get(CONFIG_COPY_VARIABLE):
        Path(copy).write_text(json.dumps(config), encoding="utf-8")
    return config, commit


def join() -> tuple[Settings, str]:
    """The same, in a job on a cluster."""
    config, commit = inherited_run()
    if config["device"] == "auto":
        config["device"] = "cpu"  # it asked for no GPU, so any that it sees is someone else's
    return config, commit


def _reference_config(root: Path) -> Settings:
    if not (root / layout.RECORD).exists():
        raise UserError(
            f"the name {layout.REFERENCE} rebuilds the tables from the rows in {root}, and there "
            "are none: choose another name"
        )
    return check_config(read_record(root / layout.RECORD)["config"])
