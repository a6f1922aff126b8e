"""Running planned jobs in order, in this process or in several."""

import logging
import multiprocessing
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from importlib import import_module

from pconflearn.errors import UserError
from pconflearn.experiments.job import Job

logger = logging.getLogger(__name__)


def run_job(job: Job) -> None:
    import_module(f"pconflearn.experiments.stages.{job.stage}").run(job)


def run_jobs(jobs: Sequence[Job], cores: int = 1) -> None:
    """Each job must come after those that it reads from."""
    if cores == 1:
        for number, job in enumerate(jobs, start=1):
            _announce(job, number, len(jobs))
            run_job(job)
        return
    # Spawned, because CUDA does not survive a fork.
    with ProcessPoolExecutor(cores, multiprocessing.get_context("spawn")) as pool:
        try:
            _run_when_ready(jobs, pool, cores)
        except BrokenProcessPool as error:
            raise UserError("a job was killed, perhaps for its memory: use fewer cores") from error


def _run_when_ready(jobs: Sequence[Job], pool: ProcessPoolExecutor, cores: int) -> None:
    waiting = list(jobs)
    running: dict[Future[None], Job] = {}
    unmade = {path for job in jobs for path in job.outputs.values()}
    while waiting or running:
        ready = [job for job in waiting if unmade.isdisjoint(job.inputs.values())]
        for job in ready[: cores - len(running)]:
            waiting.remove(job)
            _announce(job, len(jobs) - len(waiting), len(jobs))
            running[pool.submit(run_job, job)] = job
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            future.result()
            unmade.difference_update(running.pop(future).outputs.values())


def _announce(job: Job, number: int, total: int) -> None:
    words = filter(None, [job.stage, job.experiment, job.task, job.method])
    logger.info("Job %d of %d: %s", number, total, " ".join(words))
