"""Measure what the theory predicts, on each setup."""

from threadpoolctl import threadpool_limits

from pconflearn.experiments.job import Job
from pconflearn.experiments.theory import measure
from pconflearn.experiments.theory_table import write_theory


def run(job: Job) -> None:
    with threadpool_limits(1):  # the order of a sum depends on the thread count
        rows = [row for setup in job.settings["setups"] for row in measure(setup, job.settings)]
    write_theory(job.output("theory"), rows, job.options["commit"])
