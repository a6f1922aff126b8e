"""Pairs of classes whose confidences come from people's votes."""

from collections.abc import Collection
from dataclasses import dataclass
from math import prod

from pconflearn.experiments.config.fields import Fraction, Names, OrNull, Positive
from pconflearn.experiments.config.overrides import Layer
from pconflearn.experiments.cost import SCIPY_START_SECONDS, TORCH_MB, Cost
from pconflearn.experiments.datasets.arrays import ClassFolder, load_images
from pconflearn.experiments.datasets.catalog import DATASETS, Dataset
from pconflearn.experiments.datasets.samples import Sample, TrainingData
from pconflearn.experiments.datasets.spec import Recorded
from pconflearn.experiments.datasets.splits import image_tests
from pconflearn.experiments.datasets.votes import VotesSpec, rate_votes, voted_data
from pconflearn.experiments.experiment import Rating, Repeated, Trials, require_known
from pconflearn.experiments.families.images.experiment import Pair
from pconflearn.experiments.families.images.pairs import Pictured, WithBackbone
from pconflearn.experiments.methods.runtime import Runtime

# For the cross-validated linear model, on all of a class's voted images.
_SECONDS_PER_PIXEL = 3e-3
# By experiment.
_DATASETS = {
    "fashion_mnist_h": "fashion_mnist_h",
    "cifar10h": "cifar10h",
    "cifar10h_features": "cifar10h",
}


class VotesSection(WithBackbone):
    positives: Names
    negatives: Names
    methods: Names
    confidence_floor: Fraction
    positive_share: Fraction
    miss_rate: Fraction
    C: OrNull[Positive]


class ResolvedVotes(VotesSection, Repeated):
    pass


@dataclass(frozen=True)
class VotedPair(Pair):
    """Named as `t_shirt_vs_coat`."""

    @property
    def name(self) -> str:
        return f"{self.positive}_vs_{self.negative}"

    @property
    def seeded_as(self) -> str:
        return self.name


class Votes(Pictured[VotedPair]):
    family = "votes"
    section_type = VotesSection
    learner = "logistic"
    has_trials = False
    coverage = ("positives", "negatives", "methods")
    scoring_cost = Cost(seconds=SCIPY_START_SECONDS, megabytes=TORCH_MB)
    resolved: ResolvedVotes

    def resolve(self) -> ResolvedVotes:
        return ResolvedVotes(**self.given.layer(), max_trials=1, trials_per_job=1)

    @property
    def dataset(self) -> Dataset:
        return DATASETS[_DATASETS[self.name]]

    def classes_read(self, part: str) -> Collection[str]:
        return dict.fromkeys([*self.resolved.positives, *self.resolved.negatives])

    def list_tasks(self) -> list[VotedPair]:
        positives, negatives = self.resolved.positives, self.resolved.negatives
        return [VotedPair(p, n) for p in positives for n in negatives if n != p]

    def only(self, task: VotedPair) -> Layer:
        return {"positives": [task.positive], "negatives": [task.negative]}

    def split_record(self, task: VotedPair) -> Recorded:
        return self.backbone_record

    def confidence_spec(self, task: VotedPair, trials: Trials) -> VotesSpec:
        column = self.dataset.classes.index
        columns = column(task.positive), column(task.negative)
        return VotesSpec(columns=columns, floor=self.resolved.confidence_floor)

    def training_data(self, task: VotedPair, trials: Trials, classes: ClassFolder) -> TrainingData:
        return voted_data(
            classes.file("train", task.positive), classes.file("train", task.negative), {}
        )

    def rate(
        self, task: VotedPair, trials: Trials, classes: ClassFolder, runtime: Runtime
    ) -> Rating:
        votes = load_images(classes.file("votes", task.positive))
        return Rating(rate_votes(self.confidence_spec(task, trials), votes))

    def test_data(self, task: VotedPair, trials: Trials, classes: ClassFolder) -> list[Sample]:
        return image_tests(
            classes.file("test", task.positive), classes.file("test", task.negative), trials
        )

    @property
    def training_cost(self) -> Cost:
        fitting = prod(self.inputs.shape) * _SECONDS_PER_PIXEL
        return Cost(seconds=SCIPY_START_SECONDS + fitting, megabytes=TORCH_MB)

    def check(self) -> None:
        used = [*self.resolved.positives, *self.resolved.negatives]
        require_known(f"{self.name} class", used, self.dataset.classes)
        super().check()


EXPERIMENTS = dict.fromkeys(_DATASETS, Votes)
