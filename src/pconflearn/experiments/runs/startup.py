"""What is settled before any job starts: the config, the device, the lock and the code."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pconflearn.core.errors import UserError
from pconflearn.experiments.catalog import check_config
from pconflearn.experiments.config.models import Config
from pconflearn.experiments.config.overrides import Layer, read_assignment, read_yaml
from pconflearn.experiments.results import layout
from pconflearn.experiments.results.provenance import code_version
from pconflearn.experiments.results.run_record import read_record
from pconflearn.experiments.runs import cluster, recovery
from pconflearn.experiments.runs.invocation import current_invocation
from pconflearn.experiments.runs.snapshot import Snapshot, inherited_run


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")


def start(merged: Layer, files: Iterable[Path]) -> tuple[Config, str]:
    """The run's config and commit, in Snakemake's main process."""
    invocation, commit = current_invocation(), code_version()
    # Read again, as Snakemake's reading lets a repeated key or a decimal comma pass.
    written = [*(read_yaml(Path(f)) for f in files), *map(read_assignment, invocation.assignments)]
    config = check_config(merged, *written)
    root = Path(layout.root_of(config.name))
    if config.name == layout.REFERENCE:
        config = _reference_config(root)
    if config.device == "cuda":
        cluster.declare_cuda()
    if invocation.is_local and config.device == "cuda":
        from pconflearn.nn.devices import resolve_device

        resolve_device("cuda")
    if invocation.unlock:
        recovery.unlock(root)
    elif invocation.writes:
        recovery.take_over(root, trust_results=invocation.vouches)
        Snapshot(config).take(commit)
        if not invocation.is_local:
            cluster.wrap_slurm_commands(Snapshot(config).folder / "bin")
    return config, commit


def join() -> tuple[Config, str]:
    """The same, in a job on a cluster."""
    config, commit = inherited_run()
    # With auto it asked for no GPU, so any that it sees is someone else's.
    return config.changed({"device": "cpu"} if config.device == "auto" else {}), commit


def _reference_config(root: Path) -> Config:
    if not (root / layout.RECORD).exists():
        raise UserError(
            f"the name {layout.REFERENCE} rebuilds the tables from the rows in {root}, and there "
            "are none: choose another name"
        )
    return check_config(read_record(root / layout.RECORD)["config"])
