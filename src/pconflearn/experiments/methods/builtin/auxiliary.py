"""The classifier that makes the images' confidences, tested like a method. It sees negatives."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.core.logits import to_logit
from pconflearn.core.risk import balanced_weights
from pconflearn.core.seeds import derive_seed
from pconflearn.experiments.datasets.arrays import Arrays
from pconflearn.experiments.datasets.samples import TrainingData, Trial
from pconflearn.experiments.datasets.spec import Step
from pconflearn.experiments.methods.learners.network import network_scores
from pconflearn.experiments.methods.method import Fitter
from pconflearn.experiments.methods.models import Fitted, Model
from pconflearn.experiments.methods.network_settings import NetworkSettings
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.nn.architectures import classifier


class Auxiliary(Fitter):
    learners = ("network",)

    network: str
    epochs: int
    dropout: float

    def fit(self, trials: Sequence[Trial], runtime: Runtime) -> list[Model]:
        raise TypeError("the auxiliary classifier's models come from rate_images")

    def predict(self, model: Model, inputs: NDArray[Any], runtime: Runtime) -> NDArray[np.float32]:
        return network_scores(self.network, model, inputs, runtime)


class AuxiliarySpec(Step, NetworkSettings):
    seed: int
    dropout: float
    floor: float


def rate_images(spec: AuxiliarySpec, data: TrainingData, runtime: Runtime) -> tuple[Arrays, Fitted]:
    """Train on the auxiliary part of both classes, and give each other positive's log-odds."""
    from pconflearn.experiments.methods.networks import final_model, train_networks
    from pconflearn.nn.problems import Problem
    from pconflearn.nn.stacked.losses import classification

    trials, learnt_from, problems = [], [], []
    for number in spec.trials:
        seed = derive_seed(spec.seed, "auxiliary", spec.experiment, spec.task, number)
        trial, sample = data.limited_to([]).trial(number, seed), data.sample(number, "auxiliary")
        targets = np.stack(balanced_weights(sample.is_positive), axis=1)
        trials.append(trial)
        learnt_from.append(replace(trial, validation=sample))
        problems.append(Problem(sample.inputs, targets, trial.scaling(spec.scaling), seed))
    architecture = classifier(spec.network, problems[0].inputs[0].size)

    runtime, started = runtime.keyed(spec, learnt_from), time.process_time()
    trained = train_networks(
        architecture, classification, problems, [0.0], spec, runtime, dropout=spec.dropout
    )
    records = runtime.provenance(trials, started)
    models = [final_model(h, p.scaling) for p, (h,) in zip(problems, trained, strict=True)]

    logits = {}
    for number, trial, model in zip(spec.trials, trials, models, strict=True):
        for part, sample in (("train", trial.train), ("validation", trial.validation)):
            # A diverged classifier's NaNs reach the results as failed trials.
            logit = np.full(len(sample.inputs), np.nan)
            if model.arrays:
                logit[:] = network_scores(spec.network, model, sample.inputs, runtime)
            logits[f"{number}/{part}"] = np.maximum(logit, to_logit(spec.floor))
    return logits, Fitted.of(spec.trials, models, records)
