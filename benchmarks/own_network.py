"""The general trainer against a hand-written loop, on a network with batch norm and dropout."""

from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from benchmarks import plain_training
from benchmarks.plain_training import Habits
from pconflearn.core import risk
from pconflearn.core.logits import Floats, to_logit
from pconflearn.core.scaling import Scaling
from pconflearn.nn import PconfLoss
from pconflearn.nn.devices import computing_on
from pconflearn.nn.problems import Problem, Schedule, Validation
from pconflearn.nn.train import Recipe, adam, train

_TRAINING_ROWS, _ROWS, _DECAY = 3000, 4000, 1e-4


def random_rows() -> tuple[NDArray[np.uint8], Floats]:
    rng = np.random.default_rng(0)
    return rng.integers(0, 256, (_ROWS, 28, 28, 1), dtype=np.uint8), rng.uniform(0.1, 1, _ROWS)


def network(shape: tuple[int, ...], seed: int) -> nn.Module:
    return nn.Sequential(
        *(nn.Conv2d(shape[0], 16, 3, stride=2), nn.BatchNorm2d(16), nn.ReLU()),
        *(nn.Conv2d(16, 32, 3, stride=2), nn.BatchNorm2d(32), nn.ReLU()),
        *(nn.Flatten(), nn.Dropout(0.5), nn.Linear(32 * 6 * 6, 1), nn.Flatten(0)),
    )


def fit_ours(device: torch.device, epochs: int) -> None:
    (images, held_out), confidences = (np.split(part, [_TRAINING_ROWS]) for part in random_rows())
    training, validation = (risk.pconf_weights(to_logit(r)) for r in confidences)
    judges = (
        partial(risk.zero_one_risk, weights=validation),
        partial(risk.logistic_risk, weights=validation),
        partial(risk.logistic_risk, weights=training),
    )
    half = np.full(1, 127.5, np.float32)
    problem = Problem(images, confidences[0], Scaling(half, half), 0, Validation(held_out, *judges))
    with computing_on(device.type):
        recipe = Recipe(network, PconfLoss().row_losses, adam)
        train(recipe, [problem], Schedule(epochs, 100, 0.001, [_DECAY]), device)


def fit_by_hand(habits: Habits, epochs: int) -> None:
    images, confidence = random_rows()
    inputs = plain_training.as_tensor(habits, images) / 127.5 - 1
    targets = torch.tensor(confidence, dtype=torch.float32, device=habits.device)
    data, held_out = zip(inputs.split(_TRAINING_ROWS), targets.split(_TRAINING_ROWS), strict=True)
    plain_training.train(habits, network((1, 28, 28), 0), "pconf", data, epochs, _DECAY, held_out)
