"""A run's jobs in this process, which is quicker and lets a test look inside them."""

from concurrent.futures import ThreadPoolExecutor

from pconflearn.experiments.catalog import check_config, experiment_of, own_files
from pconflearn.experiments.datasets.arrays import load_arrays, save_images
from pconflearn.experiments.datasets.samples import TaskData
from pconflearn.experiments.methods.models import load_models
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.results.trials_table import gather_rows
from pconflearn.experiments.runs.local import run_jobs
from pconflearn.experiments.runs.plan import Plan, jobs_behind
from pconflearn.experiments.runs.publishing import publish
from tests.helpers.project import TINY


def make(files, config, work, deadline=None):
    runtime = Runtime("cpu", config.checkpoint_seconds, deadline, own_files(config))
    with ThreadPoolExecutor(1) as pool:
        run_jobs(list(jobs_behind(files, work).values()), work, runtime, pool)
    return [work / file.path for file in files]


def run_here(folder, *changes, deadline=None):
    plan = Plan(check_config(TINY, *changes), folder)
    make(plan.targets, plan.config, plan.work, deadline)
    return publish(plan.config.raw(), folder, "0123456789ab")


def plant_classes(experiment, work, parts):
    """In place of the data set's download."""
    for part, classes in parts.items():
        for name, rows in classes.items():
            save_images(work / experiment.class_file(part, name).path, rows)


class Steps:
    """An experiment's first task, step by step. `parts` stands in for its data set."""

    def __init__(self, name, folder, *changes, parts=None):
        self.experiment = experiment = experiment_of(name, check_config(TINY, *changes))
        self.task, self.trials = (
            experiment.task(experiment.tasks[0]),
            tuple(experiment.trial_numbers),
        )
        self.work = folder / "work"
        plant_classes(experiment, self.work, parts or {})

    def made(self, *files):
        return make(files, self.experiment.config, self.work)

    def data(self, kind="training"):
        files = getattr(self.task, f"{kind}_files")(self.trials)
        return TaskData.load(**dict(zip(files, self.made(*files.values()), strict=True)))

    def models(self, method):
        return load_models(*self.made(self.task.models(method, self.trials))).models

    def confidence_file(self):
        return self.made(self.task.confidence_job(self.trials).output("confidence"))[0]

    def confidence(self):
        return load_arrays(self.confidence_file())

    def rows(self):
        files = [self.task.rows(method, self.trials) for method in self.experiment.methods]
        return gather_rows(self.made(*files), [self.experiment])
