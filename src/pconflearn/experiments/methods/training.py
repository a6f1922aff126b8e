"""Fitting one method to one task, in each of a few trials. No test data comes here."""

import time
from pathlib import Path

from pconflearn.core.seeds import derive_seed
from pconflearn.experiments.datasets.samples import TaskData
from pconflearn.experiments.datasets.spec import Step
from pconflearn.experiments.methods.models import Fitted, save_models
from pconflearn.experiments.methods.registry import MethodSpec
from pconflearn.experiments.methods.runtime import Runtime


class TrainSpec(Step):
    seed: int
    method: MethodSpec


def train(
    spec: TrainSpec,
    runtime: Runtime,
    models: Path,
    positives: Path,
    negatives: Path | None = None,
    confidence: Path | None = None,
    split: Path | None = None,
    unlabelled: Path | None = None,
) -> None:
    method = spec.method.build(runtime)
    data = TaskData.load(positives, negatives, confidence, split, unlabelled)
    seeded_as = str(spec.method.settings.get("seeded_as", spec.method.name))
    trials = [
        data.trial(n, derive_seed(spec.seed, spec.experiment, spec.task, seeded_as, n))
        for n in spec.trials
    ]
    del data  # so that the classes' files do not stay in memory
    runtime, started = runtime.keyed(spec, trials), time.process_time()
    fitted = method.fit(trials, runtime)
    save_models(models, Fitted.of(spec.trials, fitted, runtime.provenance(trials, started)))
