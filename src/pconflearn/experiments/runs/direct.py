"""The loop behind `pconf trials`: a run's rows with no Snakemake, in slices if need be."""

import logging
import multiprocessing
import shutil
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path

import pandas as pd

from pconflearn.core.errors import UserError
from pconflearn.core.files import atomic_path
from pconflearn.experiments.catalog import (
    check_config,
    chosen_experiments,
    chosen_studies,
    experiment_of,
    parse_config,
)
from pconflearn.experiments.config.models import Config
from pconflearn.experiments.config.overrides import Layer
from pconflearn.experiments.datasets.arrays import ClassFolder
from pconflearn.experiments.experiment import Experiment, Study, own_method_files
from pconflearn.experiments.methods.runtime import OutOfTimeError, Runtime
from pconflearn.experiments.report.canvas import FORMATS
from pconflearn.experiments.report.contents import Contents
from pconflearn.experiments.report.curves import save_curves
from pconflearn.experiments.results import layout
from pconflearn.experiments.results.provenance import code_version
from pconflearn.experiments.results.run_record import describe_run, write_record
from pconflearn.experiments.results.study_table import write_study
from pconflearn.experiments.results.trials_table import (
    experiment_rows,
    gather_rows,
    read_trials,
    write_csv,
)
from pconflearn.experiments.runs.blocks import block_trials, plan_blocks
from pconflearn.experiments.runs.fits import Fit, fits_of, key_of

logger = logging.getLogger(__name__)

# In the run's folder: the finished rows, the confidences and the checkpoints.
PROGRESS = "progress"


@dataclass(frozen=True)
class Outcome:
    # By experiment: the trials that trials.csv holds, of those asked for.
    trials: dict[str, tuple[int, int]]
    is_finished: bool


def run_trials(
    config: Config, folder: Path, cores: int = 1, seconds: float | None = None
) -> Outcome:
    """Go on from what `folder` holds, and write the results of the trials that are whole."""
    _require_free(config, folder)
    (folder / PROGRESS).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        run = _Run(config, folder / PROGRESS, Path(scratch), seconds)
        run.fit(cores)
        for study in chosen_studies(config):
            if not (run.runtime.is_late or run.study_file(study).exists()):
                write_study(run.study_file(study), study.measure(), run.runtime.commit)
        return run.publish(folder)


def rerun_row(config: Config, name: str, task: str, method: str, trial: int) -> pd.Series:
    """Make one row again, with the settings of the run whose config this is."""
    whole = experiment_of(name, config)
    narrowed = whole.with_settings({"methods": [method], **whole.only(whole.task(task))})
    one = {"experiments": [name], "first_trial": trial, "trials": 1}
    with tempfile.TemporaryDirectory() as scratch:
        config = check_config(config.layer(), one, narrowed)
        run = _Run(config, Path(scratch, PROGRESS), Path(scratch, "data"))
        run.fit(cores=1)
        return run.rows(config).iloc[0]


def _require_free(config: Config, folder: Path) -> None:
    """Its own earlier slices are all that a run may replace."""
    refusal = f"{folder} is taken by other results: move it away, or give this run another name"
    is_foreign = folder.exists() and any(folder.iterdir()) and not (folder / PROGRESS).exists()
    if config.name == layout.REFERENCE or is_foreign:
        raise UserError(refusal)
    if (folder / layout.TRIALS).exists():
        rows = read_trials(folder / layout.TRIALS)
        try:
            kept = [experiment_rows(rows, e, complete=False) for e in chosen_experiments(config)]
        except UserError as error:
            raise UserError(refusal) from error
        if sum(map(len, kept)) < len(rows):
            raise UserError(refusal)


@dataclass(frozen=True)
class _Job:
    """Fits that share their confidences, in words that another process can take."""

    experiment: str
    block: str
    tasks_and_methods: list[tuple[str, str]]
    classes: ClassFolder


def _work(settings: Layer, progress: Path, runtime: Runtime, job: _Job) -> bool:
    experiment = experiment_of(job.experiment, parse_config(settings))
    with suppress(OutOfTimeError):
        for task, method in job.tasks_and_methods:
            if runtime.is_late:
                return False
            Fit(experiment, job.block, experiment.task(task), method, progress).run(
                job.classes, runtime
            )
        return True
    return False


class _Run:
    def __init__(
        self, config: Config, progress: Path, scratch: Path, seconds: float | None = None
    ) -> None:
        self.config, self._progress, self._scratch = config, progress, scratch
        self.runtime = Runtime(
            config.device,
            config.checkpoint_seconds,
            deadline=None if seconds is None else time.time() + seconds,
            commit=code_version(),
            own_methods=own_method_files(config),
        )
        self._experiments = chosen_experiments(config)
        self._fits = {
            e.name: {b: list(fits_of(e, b, progress)) for b in self._blocks(e)}
            for e in self._experiments
        }

    def fit(self, cores: int) -> None:
        jobs = self._pending_jobs()
        work = partial(_work, self.config.layer(), self._progress, self.runtime)
        with ExitStack() as stack:
            outcomes: Iterable[bool] = map(work, jobs)
            if cores > 1:
                # Spawned, because CUDA does not survive a fork.
                pool = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"))
                stack.callback(pool.shutdown, cancel_futures=True)
                outcomes = pool.map(work, jobs)
            try:
                for number, (job, is_done) in enumerate(zip(jobs, outcomes, strict=True), start=1):
                    what = f"{job.experiment} {job.tasks_and_methods[0][0]}, trials {job.block}"
                    if is_done:
                        logger.info("Finished job %d of %d: %s", number, len(jobs), what)
            except BrokenProcessPool as error:
                raise UserError(
                    "a job was killed, perhaps for its memory: use fewer cores"
                ) from error

    def publish(self, folder: Path) -> Outcome:
        counts = {e.name: (self._whole_trials(e), e.trials) for e in self._experiments}
        studies = [s for s in chosen_studies(self.config) if self.study_file(s).exists()]
        ready = {name for name, (whole, _) in counts.items() if whole} | {s.name for s in studies}
        shortened = [
            e.with_settings({"max_trials": counts[e.name][0]})
            for e in self._experiments
            if 0 < counts[e.name][0] < e.trials
        ]
        if ready:
            listed = {"experiments": [name for name in self.config.experiments if name in ready]}
            config = parse_config(self.config.layer(), listed, *shortened)
            for study in studies:
                with atomic_path(folder / layout.STUDY.format(experiment=study.name)) as copy:
                    shutil.copyfile(self.study_file(study), copy)
            self._draw(Contents(config), folder)
            self._save_curves(config, folder)
            rows = self.rows(config)
            write_csv(folder / layout.TRIALS, rows)
            record = describe_run(config, rows["hardware"], self.runtime.commit)
            write_record(folder / layout.RECORD, record)
        return Outcome(counts, len(ready) == len(self.config.experiments) and not shortened)

    def rows(self, config: Config) -> pd.DataFrame:
        files = [f.rows_file for own in self._fits.values() for fits in own.values() for f in fits]
        return gather_rows([path for path in files if path.exists()], chosen_experiments(config))

    def study_file(self, study: Study) -> Path:
        key = key_of([self.config.seed, study.resolved.layer()], type(study).__module__)
        return self._progress / f"{study.name}.{key}.csv"

    def _blocks(self, experiment: Experiment) -> list[str]:
        size = experiment.resolved.trials_per_job
        return plan_blocks(experiment.trial_numbers, size, self._progress / experiment.name)

    def _pending_jobs(self) -> list[_Job]:
        """The earliest trials first, so that some are whole when time runs out."""
        jobs: dict[object, _Job] = {}
        for experiment in self._experiments:
            for block, fits in self._fits[experiment.name].items():
                for fit in (fit for fit in fits if not fit.rows_file.exists()):
                    job = _Job(experiment.name, block, [], self._classes(experiment))
                    key = experiment.name, block, fit.confidence_task or (fit.task, fit.method)
                    jobs.setdefault(key, job).tasks_and_methods.append((fit.task.name, fit.method))
        return sorted(jobs.values(), key=lambda job: block_trials(job.block)[0])

    def _whole_trials(self, experiment: Experiment) -> int:
        def is_whole(block: str) -> bool:
            return all(fit.rows_file.exists() for fit in self._fits[experiment.name][block])

        whole = {
            n
            for block in takewhile(is_whole, self._fits[experiment.name])
            for n in block_trials(block)
        }
        return len(whole.intersection(experiment.trial_numbers))

    def _classes(self, experiment: Experiment) -> ClassFolder:
        """Outside the run's folder, which stays small enough to carry about."""
        classes = ClassFolder(self._scratch / (experiment.inputs.name if experiment.inputs else ""))
        if not classes.path.exists():
            classes.save(experiment.load_inputs())
        return classes

    def _save_curves(self, config: Config, folder: Path) -> None:
        for name in Contents(config).with_curves:
            files = (fit.rows_file for fits in self._fits[name].values() for fit in fits)
            stem = folder / layout.CURVES.format(experiment=name)
            table, *figures = (Path(f"{stem}.{suffix}") for suffix in ("csv", *FORMATS))
            save_curves(experiment_of(name, config), filter(Path.exists, files), table, figures)

    def _draw(self, contents: Contents, folder: Path) -> None:
        """The figures of one trial, which cannot be drawn from the rows."""
        runtime = replace(self.runtime, deadline=None)
        for name, (experiment, figure) in contents.trial_figures.items():
            block, task = next(iter(self._fits[experiment.name])), experiment.task(figure.task)
            classes = self._classes(experiment)
            fit = partial(Fit, experiment, block, task, progress=self._progress)
            data = experiment.training_data(task, block_trials(block), classes)
            data = replace(data, confidence=fit("").confidence(classes, runtime))
            models = {method: fit(method).models(classes, runtime) for method in figure.methods}
            stem = folder / layout.FIGURE.format(figure=name)
            contents.draw_trial(name, data, models, [Path(f"{stem}.{s}") for s in FORMATS])
