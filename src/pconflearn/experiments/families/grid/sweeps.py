"""The Gaussians with the estimator's model, changing one thing at a time."""

from dataclasses import replace
from typing import Annotated

from pconflearn.experiments.config.fields import (
    Distinct,
    Fraction,
    NotNegative,
    OrNull,
    Positive,
    whole,
)
from pconflearn.experiments.config.overrides import Layer
from pconflearn.experiments.cost import SCIPY_START_SECONDS, Cost
from pconflearn.experiments.experiment import Trials
from pconflearn.experiments.families.gaussians.experiment import (
    Gaussians,
    PointsSection,
    SetupTask,
    Synthetic,
)

# Each sweep, and the setting that it changes, if it does not only distort the confidences.
SWEEPS = {
    "size": "train_size",
    "floor": "confidence_floor",
    "noise": "",
    "skew": "",
    "rounding": "",
    "stated_share": "positive_share",
}
RowsToFit = Annotated[int, *whole(ge=5)]


class SweepsSection(PointsSection):
    train_size: RowsToFit
    confidence_floor: Fraction
    positive_share: Fraction
    miss_rate: Fraction
    C: OrNull[Positive]
    size: Distinct[RowsToFit]
    floor: Distinct[Fraction]
    noise: Distinct[NotNegative]
    skew: Distinct[Positive]
    rounding: Distinct[Annotated[int, *whole(ge=2)]]
    stated_share: Distinct[Fraction]
    noise_under_floor: NotNegative
    skew_under_share: Positive


class Sweeps(Gaussians):
    family = "sweeps"
    section_type = SweepsSection
    learner = "logistic"
    coverage = ("setups", "methods", *SWEEPS)
    resolved: SweepsSection

    def list_tasks(self) -> list[SetupTask]:
        return [
            SetupTask(setup, value, sweep, setting)
            for sweep, setting in SWEEPS.items()
            for value in sorted(getattr(self.resolved, sweep))
            for setup in self.resolved.setups
        ]

    def only(self, task: SetupTask) -> Layer:
        return super().only(task) | {name: [task.value] * (name == task.sweep) for name in SWEEPS}

    def offered(self, task: SetupTask) -> Layer:
        # For a method with a network, loss or optimiser of its own.
        descent = Synthetic("synthetic", self.config).resolved
        return super().offered(task) | descent.model_dump(include={"epochs", "learning_rate"})

    def distortion(self, task: SetupTask) -> Layer:
        by_sweep: dict[str, Layer] = {
            "floor": {"level": self.resolved.noise_under_floor},
            "noise": {"level": task.value},
            "skew": {"power": task.value},
            "rounding": {"points": task.value},
            "stated_share": {"power": self.resolved.skew_under_share},
        }
        return {"floor": self.offered(task)["confidence_floor"]} | by_sweep.get(task.sweep, {})

    def training_cost(self, task: SetupTask, method: str, trials: Trials) -> Cost:
        usual = super().training_cost(task, method, trials)
        return replace(usual, seconds=usual.seconds + SCIPY_START_SECONDS)


EXPERIMENTS = {"sweeps": Sweeps}
