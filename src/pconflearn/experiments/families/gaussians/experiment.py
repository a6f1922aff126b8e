"""The paper's experiments on the Gaussians: with exact confidences, and with noisy ones."""

from dataclasses import dataclass, replace
from typing import ClassVar

from pconflearn.experiments.config.fields import Count, Fraction, Names, Positive, Section, Some
from pconflearn.experiments.config.overrides import Layer
from pconflearn.experiments.cost import (
    PLAIN_MB,
    PLAIN_START_SECONDS,
    TORCH_MB,
    TORCH_START_SECONDS,
    Cost,
)
from pconflearn.experiments.datasets.arrays import ClassFolder
from pconflearn.experiments.datasets.gaussians import SETUPS
from pconflearn.experiments.datasets.points import (
    PointsSpec,
    PosteriorSpec,
    draw_points,
    point_data,
    point_tests,
    rate_points,
)
from pconflearn.experiments.datasets.samples import Sample, TrainingData
from pconflearn.experiments.datasets.spec import Recorded
from pconflearn.experiments.experiment import (
    Experiment,
    Rating,
    Repeated,
    Task,
    Trials,
    require_known,
)
from pconflearn.experiments.methods.runtime import Runtime

_SECONDS_PER_POINT_STEP = 1e-9
_AUTOGRAD_SECONDS_PER_STEP = 1e-3


@dataclass(frozen=True)
class SetupTask(Task):
    """Named as `A`, with a noise level as `A_0.05`, or with a sweep's value as `A_skew_0.3`."""

    setup: str
    value: float | None = None
    sweep: str = ""
    # The setting that takes the value, if one does.
    setting: str = ""

    @property
    def name(self) -> str:
        value = "" if self.value is None else repr(self.value)
        return "_".join(filter(None, [self.setup, self.sweep, value]))

    @property
    def changes(self) -> Layer:
        return {self.setting: self.value} if self.setting else {}


class PointsSection(Repeated):
    setups: Names
    train_size: Count
    test_size: Count


class Gaussians(Experiment[SetupTask]):
    has_validation = True
    resolved: PointsSection

    def only(self, task: SetupTask) -> Layer:
        return {"setups": [task.setup]}

    def points_task(self, task: SetupTask) -> SetupTask:
        """The one whose points it shares."""
        return task if task.setting in PointsSpec.model_fields else SetupTask(task.setup)

    def shared_tasks(self, task: SetupTask) -> list[SetupTask]:
        return [self.points_task(task)]

    def points_spec(self, task: SetupTask, trials: Trials) -> PointsSpec:
        identity = self.identity(SetupTask(task.setup), trials)
        return PointsSpec.model_validate(self.offered(task) | identity)

    def split_record(self, task: SetupTask) -> Recorded:
        return self.points_spec(task, ()).recorded()

    def distortion(self, task: SetupTask) -> Layer:
        """The fields of a `PosteriorSpec` that spoil the task's confidences."""
        return {}

    def confidence_spec(self, task: SetupTask, trials: Trials) -> PosteriorSpec:
        spoilt = self.distortion(task)
        if spoilt:
            spoilt["seed"] = self.config.seed
        return PosteriorSpec(**self.identity(task, trials), setup=task.setup, **spoilt)

    def training_data(self, task: SetupTask, trials: Trials, classes: ClassFolder) -> TrainingData:
        points = draw_points(self.points_spec(task, trials))
        return point_data(points.positives, points.negatives, {})

    def rate(
        self, task: SetupTask, trials: Trials, classes: ClassFolder, runtime: Runtime
    ) -> Rating:
        data = self.training_data(task, trials, classes)
        return Rating(rate_points(self.confidence_spec(task, trials), data))

    def test_data(self, task: SetupTask, trials: Trials, classes: ClassFolder) -> list[Sample]:
        return point_tests(draw_points(self.points_spec(task, trials)).test, trials)

    def holding_cost(self, task: SetupTask, trials: Trials) -> Cost:
        return Cost(megabytes=PLAIN_MB + self._points(task, trials) // 5000)

    def training_cost(self, task: SetupTask, method: str, trials: Trials) -> Cost:
        spec = self.method_spec(task, method)
        fits: list[Layer] = [*spec.candidates.values()] or [spec.settings]
        steps = sum(fit.get("epochs", 0) for fit in fits)
        if self.method(method).uses_autograd:
            seconds = steps * len(trials) * _AUTOGRAD_SECONDS_PER_STEP
            return Cost(TORCH_START_SECONDS + seconds, megabytes=TORCH_MB)
        descent = 2 * self._points(task, trials) * steps * _SECONDS_PER_POINT_STEP
        return replace(self.holding_cost(task, trials), seconds=PLAIN_START_SECONDS + descent)

    def _points(self, task: SetupTask, trials: Trials) -> int:
        return self.points_spec(task, trials).train_size * len(trials)

    def check(self) -> None:
        require_known(f"{self.name} setup", self.resolved.setups, list(SETUPS))
        super().check()


class OneClassSection(Section):
    nu: Fraction
    gamma: Positive


class SyntheticSection(PointsSection):
    epochs: Count
    learning_rate: Positive
    ocsvm: OneClassSection


class Synthetic(Gaussians):
    family = "gaussians"
    section_type = SyntheticSection
    learner = "descent"
    is_ours = False
    coverage: ClassVar[tuple[str, ...]] = ("setups", "methods")
    resolved: SyntheticSection

    def list_tasks(self) -> list[SetupTask]:
        return [SetupTask(setup) for setup in self.resolved.setups]


class NoiseSection(Repeated):
    setups: Names
    levels: Some[Positive]
    confidence_floor: Fraction


class ResolvedNoise(NoiseSection, SyntheticSection):
    pass


class Noise(Gaussians):
    family = "noise"
    section_type = NoiseSection
    learner = "descent"
    is_ours = False
    coverage = ("setups", "levels", "methods")
    resolved: ResolvedNoise

    @property
    def original(self) -> Synthetic:
        return Synthetic("synthetic", self.config)

    def resolve(self) -> ResolvedNoise:
        return ResolvedNoise(**self.original.given.layer() | self.given.layer())

    def list_tasks(self) -> list[SetupTask]:
        section = self.resolved
        return [SetupTask(setup, level) for setup in section.setups for level in section.levels]

    def only(self, task: SetupTask) -> Layer:
        return super().only(task) | {"levels": [task.value]}

    def distortion(self, task: SetupTask) -> Layer:
        return {"level": task.value, "floor": self.resolved.confidence_floor}


EXPERIMENTS = {"synthetic": Synthetic, "noise": Noise}
