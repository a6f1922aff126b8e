"""Record the run's resolved config, commit, packages, data and hardware."""

from pconflearn.experiments.job import Job
from pconflearn.experiments.run_record import describe_run, write_record
from pconflearn.experiments.trials_table import read_trials


def run(job: Job) -> None:
    rows = read_trials(job.input("trials"))
    record = describe_run(job.settings["config"], rows["hardware"], job.options["commit"])
    write_record(job.output("record"), record)
