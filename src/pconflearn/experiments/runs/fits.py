"""What the rules do through files, done in memory. Only confidences and rows are kept."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pconflearn.experiments.datasets.arrays import Arrays, ClassFolder, load_arrays, save_arrays
from pconflearn.experiments.experiment import Experiment, Task, Trials
from pconflearn.experiments.methods.evaluation import evaluate, save_rows
from pconflearn.experiments.methods.models import Fitted
from pconflearn.experiments.methods.registry import AUXILIARY
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.methods.training import fit_trials
from pconflearn.experiments.runs.blocks import block_trials
from pconflearn.experiments.runs.fingerprint import fingerprint, training_code


@dataclass(frozen=True)
class Fit:
    """One method's models in one block of trials, and the rows of each task that they serve."""

    experiment: Experiment
    block: str
    task: Task
    method: str
    # Where its run keeps what is finished.
    progress: Path

    @property
    def trials(self) -> Trials:
        return block_trials(self.block)

    @cached_property
    def served(self) -> list[Task]:
        tasks, shared = self.experiment.list_tasks(), self.experiment.model_task
        return [task for task in tasks if shared(task, self.method) == self.task]

    @property
    def confidence_task(self) -> Task | None:
        is_rated = "confidence" in self.experiment.method(self.method).needs
        return self.experiment.confidence_task(self.task) if is_rated else None

    @cached_property
    def rows_file(self) -> Path:
        settings = {
            t.name: self.experiment.trial_settings(t.name, self.method) for t in self.served
        }
        code = (evaluate.__module__, *self.experiment.method(self.method).code)
        return self._file(f"{self.task.name}.{self.method}", settings, code, "json")

    def run(self, classes: ClassFolder, runtime: Runtime) -> None:
        experiment = self.experiment
        with runtime.checkpointing(self.rows_file) as resuming:
            fitted, rows = self.models(classes, resuming), []
            for task in self.served:
                spec = experiment.evaluate_spec(task, self.method, self.trials)
                tests = experiment.test_data(task, self.trials, classes)
                rows += evaluate(spec, fitted, tests, runtime)
            save_rows(self.rows_file, rows)

    def models(self, classes: ClassFolder, runtime: Runtime) -> Fitted:
        if self.method == AUXILIARY:
            auxiliary = self._rate(classes, runtime)
            assert auxiliary, "the config was checked"
            return auxiliary
        data = self.experiment.training_data(self.task, self.trials, classes)
        if self.confidence_task:
            data = replace(data, confidence=self.confidence(classes, runtime))
        spec = self.experiment.train_spec(self.task, self.method, self.trials)
        code = training_code(self.experiment.method(self.method))
        return fit_trials(spec, data, replace(runtime, code=code))

    def confidence(self, classes: ClassFolder, runtime: Runtime) -> Arrays:
        if not self._confidence_file.exists():
            self._rate(classes, runtime)
        return load_arrays(self._confidence_file)

    def _rate(self, classes: ClassFolder, runtime: Runtime) -> Fitted | None:
        experiment, task = self.experiment, self.experiment.confidence_task(self.task)
        code = (
            training_code(experiment.method(AUXILIARY)) if AUXILIARY in experiment.methods else ""
        )
        with replace(runtime, code=code).checkpointing(self._confidence_file) as resuming:
            rating = experiment.rate(task, self.trials, classes, resuming)
            save_arrays(self._confidence_file, rating.confidence)
        return rating.auxiliary

    @cached_property
    def _confidence_file(self) -> Path:
        task = self.experiment.confidence_task(self.task)
        spec = self.experiment.confidence_spec(task, self.trials).recorded()
        return self._file(task.name, [self.experiment.split_record(task), spec], (), "npz")

    def _file(self, stem: str, settings: object, code: tuple[str | Path, ...], suffix: str) -> Path:
        """Named after all that decides its contents, so that a change leaves nothing stale."""
        family = type(self.experiment).__module__
        folder = self.progress / self.experiment.name / f"trials_{self.block}"
        return folder / f"{stem}.{key_of(settings, family, *code)}.{suffix}"


def key_of(settings: object, *code: str | Path) -> str:
    text = json.dumps([settings, fingerprint(*code)], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def fits_of(experiment: Experiment, block: str, progress: Path) -> Iterator[Fit]:
    # The auxiliary classifier first, as making its models makes the others' confidences.
    for method in sorted(experiment.methods, key=lambda name: name != AUXILIARY):
        shared = (experiment.model_task(task, method) for task in experiment.list_tasks())
        for task in dict.fromkeys(shared):
            yield Fit(experiment, block, task, method, progress)
