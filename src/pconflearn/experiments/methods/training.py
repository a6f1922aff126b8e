"""Fitting one method to one task, in each of a few trials. No test data comes here."""

import time

from pconflearn.core.seeds import derive_seed
from pconflearn.experiments.datasets.samples import TrainingData
from pconflearn.experiments.datasets.spec import Step
from pconflearn.experiments.methods.models import Fitted
from pconflearn.experiments.methods.registry import MethodSpec
from pconflearn.experiments.methods.runtime import Runtime


class TrainSpec(Step):
    seed: int
    method: MethodSpec


def fit_trials(spec: TrainSpec, data: TrainingData, runtime: Runtime) -> Fitted:
    method = spec.method.build(runtime)
    data = data.limited_to(method.needs)
    seeded_as = str(spec.method.settings.get("seeded_as", spec.method.name))
    trials = [
        data.trial(n, derive_seed(spec.seed, spec.experiment, spec.task, seeded_as, n))
        for n in spec.trials
    ]
    runtime, started = runtime.keyed(spec, trials), time.process_time()
    models = method.fit(trials, runtime)
    return Fitted.of(spec.trials, models, runtime.provenance(trials, started))
