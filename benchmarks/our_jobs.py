"""Our side of the race. It imports no baseline, so that its peak memory is a job's."""

from pathlib import Path

from pconflearn.experiments.runs.fits import Fit

from benchmarks import Settings
from pconflearn.experiments.catalog import experiment_of, parse_config
from pconflearn.experiments.datasets.arrays import Arrays, ClassFolder
from pconflearn.experiments.families.gaussians.steps import Points, point_data
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.methods.training import TrainSpec, fit_trials


def fit_images(
    settings: Settings, name: str, block: str, task: str, method: str, folder: Path
) -> None:
    experiment = experiment_of(name, parse_config(settings))
    fit = Fit(experiment, block, experiment.task(task), method, folder)
    fit.models(ClassFolder(folder), Runtime(experiment.config.device, checkpoint_seconds=120))


def fit_points(spec: TrainSpec, points: Points, confidence: Arrays) -> None:
    fit_trials(spec, point_data(points.positives, points.negatives, confidence), Runtime())
