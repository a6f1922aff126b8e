"""Making a run's folder safe to go on in, whatever became of the last run there."""

import getpass
import subprocess
from pathlib import Path

from pconflearn.core.errors import UserError
from pconflearn.experiments.runs.run_lock import RunLock

_SNAKEMAKE_LOCKS = Path(".snakemake/locks")
# Marks the runs whose settings and code Snakemake has on record in this folder.
_KNOWN_RUNS = Path(".snakemake/pconf/runs")
# As in profiles/slurm.
_SLURM_JOB_PREFIX = "pconf"


def lock_of(root: Path) -> RunLock:
    return RunLock(root / ".lock")


def take_over(root: Path, trust_results: bool) -> None:
    """Lock `root` for this process, and clear what a killed run left in it."""
    lock = lock_of(root)
    held, holder = lock.is_held(), lock.holder()
    if held:
        raise lock.refusal()
    if holder and held is None:
        raise UserError(
            f"{root} was locked by process {holder['pid']} on {holder['host']}, and from here it "
            "cannot be told whether that still runs. If it does not, run the same command once "
            "with --unlock"
        )
    if holder and (jobs := _queued_slurm_jobs()):
        raise UserError(
            f"the last run of {root} was killed, and Slurm still has jobs from this folder: wait "
            f"for them, or cancel them with: scancel {' '.join(jobs)}"
        )
    known = _KNOWN_RUNS / root.name
    if (root / "work").exists() and not known.exists() and not trust_results:
        raise UserError(
            f".snakemake has no record of the settings and code behind {root}/work, so its results "
            "may be stale. If neither has changed, run the same command once with "
            "--touch --forceall; "
            "otherwise delete that folder, or give this run another name"
        )
    lock.acquire()
    known.parent.mkdir(parents=True, exist_ok=True)
    known.touch()
    if holder:
        for path in _SNAKEMAKE_LOCKS.glob("*.lock"):
            if path.read_text(encoding="utf-8").startswith(f"{root}/"):
                path.unlink()
    if held is False:
        for path in root.rglob(".*.part"):
            path.unlink(missing_ok=True)


def unlock(root: Path) -> None:
    """For `--unlock`, which removes Snakemake's locks of every run in the folder."""
    for folder in root.parent.glob("*/"):
        if lock_of(folder).is_held():
            raise lock_of(folder).refusal()
    lock_of(root).forget_holder()


def _queued_slurm_jobs() -> list[str]:
    command = ["squeue", "--noheader", f"--user={getpass.getuser()}", "--format=%i|%j|%Z"]
    try:
        listing = subprocess.run(command, capture_output=True, text=True, timeout=30, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return []
    jobs = [line.split("|", 2) for line in listing.stdout.splitlines() if line.count("|") >= 2]
    return [
        number
        for number, name, folder in jobs
        if name.startswith(_SLURM_JOB_PREFIX) and Path(folder) == Path.cwd()
    ]
