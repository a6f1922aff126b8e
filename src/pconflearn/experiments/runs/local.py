"""The scheduler behind `pconf trials`: a run's jobs with no Snakemake, in slices if need be."""

import logging
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd

from pconflearn.core.errors import UserError
from pconflearn.core.files import tidy_on_termination
from pconflearn.experiments.catalog import experiment_of, own_files
from pconflearn.experiments.config.models import Config
from pconflearn.experiments.jobs import Job, each_file
from pconflearn.experiments.methods.runtime import OutOfTimeError, Runtime
from pconflearn.experiments.results import layout
from pconflearn.experiments.results.run_record import code_version
from pconflearn.experiments.results.trials_table import read_rows
from pconflearn.experiments.runs import recovery
from pconflearn.experiments.runs.plan import jobs_behind
from pconflearn.experiments.runs.preflight import require_working_files
from pconflearn.experiments.runs.publishing import Progress, publish, require_same_run
from pconflearn.experiments.runs.script import run_job, start_job_process
from pconflearn.experiments.runs.snapshot import Snapshot

logger = logging.getLogger(__name__)


def run_trials(config: Config, cores: int = 1, seconds: float | None = None) -> Progress:
    """Go on from what the run's folder holds, and write the results of the whole trials."""
    if config.name == layout.REFERENCE:
        raise UserError(f"the name {layout.REFERENCE} is taken: give this run another")
    deadline = None if seconds is None else time.time() + seconds
    root, snapshot = Path(layout.root_of(config.name)), Snapshot(config, code_version())
    require_same_run(config, root)
    with (
        tidy_on_termination(),
        recovery.taken_over(root, snapshot) as plan,
        _workers(cores, snapshot) as pool,
    ):
        require_working_files(plan, snapshot)
        runtime = replace(snapshot.runtime, deadline=deadline)
        run_jobs(plan.pending(), plan.work, runtime, pool, cores)
        return pool.submit(publish, config.raw(), root, snapshot.commit).result()


def run_jobs(
    jobs: list[Job], work: Path, runtime: Runtime, pool: futures.Executor, cores: int = 1
) -> None:
    """Each starts once its inputs are made, until the runtime's deadline."""
    waiting, running = list(jobs), dict[futures.Future[None], Job]()
    unmade = {job.folder for job in jobs}
    while running or (waiting and not runtime.is_late):
        ready = (j for j in waiting if unmade.isdisjoint(f.job.folder for f in each_file(j.inputs)))
        for job in list(islice(ready, 0 if runtime.is_late else cores - len(running))):
            waiting.remove(job)
            running[pool.submit(run_job, job.arguments(work, runtime))] = job
        for future in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
            job = running.pop(future)
            if not isinstance(future.exception(), OutOfTimeError):
                future.result()
                unmade.remove(job.folder)
                logger.info("Finished job %d of %d: %s", len(jobs) - len(unmade), len(jobs), job)


@contextmanager
def _workers(cores: int, snapshot: Snapshot) -> Iterator[futures.Executor]:
    """They import the snapshot's code, and end with the block, however it ends."""
    # Spawned, because CUDA does not survive a fork. A spawned process takes our `sys.path`.
    context = multiprocessing.get_context("spawn")
    sys.path.insert(0, str(snapshot.library))
    with futures.ProcessPoolExecutor(cores, context, start_job_process) as pool:
        try:
            yield pool
        except BrokenProcessPool as error:
            raise UserError("a job was killed, perhaps for its memory: use fewer cores") from error
        finally:
            sys.path.remove(str(snapshot.library))
            for worker in context.active_children():
                worker.kill()


def rerun_row(config: Config, name: str, task: str, method: str, trial: int) -> pd.Series:
    """Make one row again, with the settings of the run whose config this is."""
    rows = experiment_of(name, config).task(task).rows(method, (trial,))
    runtime = Runtime(config.device, config.checkpoint_seconds, None, own_files(config))
    with tempfile.TemporaryDirectory() as scratch:
        for job in jobs_behind([rows]).values():
            run_job(job.arguments(Path(scratch), runtime))
        return pd.Series(read_rows([Path(scratch, rows.path)])[0])
