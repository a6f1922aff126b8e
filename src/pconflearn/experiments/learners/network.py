"""The data set's network, with its epoch and weight decay chosen on validation data."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.experiments.job import Settings
from pconflearn.experiments.models import Model
from pconflearn.experiments.runtime import Runtime
from pconflearn.experiments.samples import Sample, Trial
from pconflearn.experiments.selection import Rank, choose, rank_epoch
from pconflearn.nn.architectures import classifier
from pconflearn.risk import RiskWeights

if TYPE_CHECKING:
    from pconflearn.nn.losses import Loss

SETTINGS = (
    "network",
    "epochs",
    "batch_size",
    "learning_rate",
    "weight_decays",
    "tie_break",
    "precision",
)


def fit(
    trials: Sequence[Trial],
    settings: Settings,
    runtime: Runtime,
    objective: Callable[[Sample], RiskWeights],
) -> list[Model]:
    from pconflearn.nn.losses import classification

    return fit_networks(
        trials,
        settings,
        runtime,
        classification,
        lambda train: np.stack(objective(train), axis=1),
        lambda validation: partial(rank_epoch, objective(validation), settings["tie_break"]),
    )


def fit_networks(
    trials: Sequence[Trial],
    settings: Settings,
    runtime: Runtime,
    loss: "Loss",
    targets: Callable[[Sample], NDArray[Any]],
    ranking: Callable[[Sample], Callable[[int, NDArray[np.float32]], Rank]],
) -> list[Model]:
    from pconflearn.experiments.networks import network_arrays, standardising, train_networks
    from pconflearn.nn.problems import Problem, Validation

    problems = [
        Problem(
            trial.train.inputs,
            targets(trial.train),
            standardising(trial.train.positives),
            trial.seed,
            Validation(trial.validation.inputs, ranking(trial.validation)),
        )
        for trial in trials
    ]
    architecture = classifier(settings["network"], problems[0].inputs[0].size)
    trained = train_networks(
        architecture, loss, problems, settings["weight_decays"], settings, runtime
    )
    models = []
    for problem, candidates in zip(problems, trained, strict=True):
        choice = choose([candidate.ranks for candidate in candidates])
        if choice is None:
            models.append(Model({}))
            continue
        best = candidates[choice.candidate]
        arrays = network_arrays(best, problem.scaling)
        models.append(Model(arrays, best.epoch, best.weight_decay, choice.ties))
    return models


def predict(
    model: Model, inputs: NDArray[Any], settings: Settings, runtime: Runtime
) -> NDArray[np.float32]:
    from pconflearn.experiments.networks import network_outputs

    architecture = classifier(settings["network"], inputs[0].size)
    return network_outputs(architecture, model.arrays, inputs, runtime)[:, 0]
