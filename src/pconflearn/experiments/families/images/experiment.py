"""One positive class of a data set against each other, rated by an auxiliary classifier."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil, prod
from typing import Annotated, ClassVar

from pydantic import Field

from pconflearn.core.errors import UserError
from pconflearn.core.scaling import SCALINGS
from pconflearn.experiments.config.fields import (
    Count,
    Fraction,
    Names,
    NotNegative,
    Positive,
    Section,
    Some,
    Text,
    number,
    one_of,
)
from pconflearn.experiments.config.overrides import Layer
from pconflearn.experiments.cost import TORCH_MB, TORCH_START_SECONDS, Cost
from pconflearn.experiments.datasets.arrays import Arrays, ClassFolder
from pconflearn.experiments.datasets.catalog import DATASETS, Dataset
from pconflearn.experiments.datasets.samples import Sample, TrainingData
from pconflearn.experiments.datasets.spec import Recorded
from pconflearn.experiments.datasets.splits import SplitSpec, image_data, image_tests, split_classes
from pconflearn.experiments.experiment import (
    Rating,
    Repeated,
    Task,
    Trials,
    require_known,
)
from pconflearn.experiments.families.images.pairs import Pictured, WithBackbone
from pconflearn.experiments.methods.builtin.auxiliary import AuxiliarySpec, rate_images
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.nn.selection import RULES

# Stands for the negative class where one model serves every pair.
ALL_PAIRS = "all_pairs"

# To train one network on one image once, with its share of validation.
_CNN_SECONDS_PER_IMAGE = 2.7e-4
_MLP_SECONDS_PER_IMAGE = 5e-6
_MLP_SECONDS_PER_PIXEL = 8e-9
_AUTOENCODER_FACTOR = {"mlp": 3.0, "cnn": 1.7}
_AUTOGRAD_FACTOR = 3

Rule = Annotated[str, one_of(RULES)]
ScalingName = Annotated[str, one_of(SCALINGS)]


class SplitSection(Section):
    auxiliary: Count
    train: Count
    validation: Count


class AuxiliarySection(Section):
    epochs: Count
    dropout: Annotated[float, *number(ge=0, lt=1)]


class AutoEncoderSection(Section):
    weight_decay: NotNegative
    quantile: Fraction


class Schedule(Section):
    """Where a key is left out, the experiment's own holds."""

    epochs: Count = 0
    weight_decays: Some[NotNegative] = Field(default_factory=list)


class ImagesSection(WithBackbone, Repeated):
    positive: Text
    negatives: Names
    split: SplitSection
    scaling: ScalingName
    auxiliary: AuxiliarySection
    confidence_floor: Fraction
    epochs: Count
    batch_size: Count
    learning_rate: Positive
    weight_decays: Some[NotNegative]
    tie_break: Rule
    autoencoder: AutoEncoderSection
    logit_regression: Schedule
    logit_extrapolation: Schedule
    supervised: Schedule = Field(default_factory=Schedule)


@dataclass(frozen=True)
class Pair(Task):
    """Named by its negative class."""

    positive: str
    negative: str

    @property
    def name(self) -> str:
        return self.negative

    @property
    def seeded_as(self) -> str:
        return self.negative


class Images(Pictured[Pair]):
    family = "images"
    section_type: ClassVar[type[Section]] = ImagesSection
    learner = "network"
    trains_networks = True
    has_validation = True
    is_ours = False
    coverage: ClassVar[tuple[str, ...]] = ("negatives", "methods")
    resolved: ImagesSection

    @property
    def dataset(self) -> Dataset:
        return DATASETS[self.name]

    def classes_read(self, part: str) -> Collection[str]:
        # Some scalings are over every class.
        pairs = [self.resolved.positive, *self.resolved.negatives]
        return self.dataset.classes if part == "train" else pairs

    @property
    def other_splits(self) -> dict[str, SplitSection]:
        """Of the negative classes that are not divided as `split` says."""
        return {}

    def list_tasks(self) -> list[Pair]:
        return [Pair(self.resolved.positive, negative) for negative in self.resolved.negatives]

    def only(self, task: Pair) -> Layer:
        return {"negatives": [task.negative]}

    def model_task(self, task: Pair, method: str) -> Pair:
        # A method with no needs sees only the positives, which every pair shares.
        shared = self.confidence_task(task)
        return shared if self.method(method).needs else replace(shared, negative=ALL_PAIRS)

    def offered(self, task: Pair) -> Layer:
        facts = {"network": self.inputs.network, "brightest": self.inputs.brightest}
        return super().offered(task) | facts

    def split_spec(self, trials: Trials) -> SplitSpec:
        return SplitSpec(
            experiment=self.name,
            task=ALL_PAIRS,
            trials=trials,
            seed=self.config.seed,
            brightest=self.inputs.brightest,
            others={n: (s.auxiliary, s.train, s.validation) for n, s in self.other_splits.items()},
            **self.resolved.split.layer(),
        )

    def split_record(self, task: Pair) -> Recorded:
        record: Recorded = {"seed": self.config.seed, "positive": task.positive}
        if other := self.other_splits.get(task.negative):
            record["negative_split"] = other.layer()
        return record | self.backbone_record | self.resolved.split.layer()

    def confidence_spec(self, task: Pair, trials: Trials) -> AuxiliarySpec:
        offered = self.offered(task)
        own = offered["auxiliary"] | {"floor": offered["confidence_floor"]}
        return AuxiliarySpec.model_validate(offered | own | self.identity(task, trials))

    def training_data(self, task: Pair, trials: Trials, classes: ClassFolder) -> TrainingData:
        split = _split(self.split_spec(trials).model_dump_json(), classes, self.dataset.classes)
        negatives = None if task.negative == ALL_PAIRS else classes.file("train", task.negative)
        return image_data(split, classes.file("train", task.positive), negatives, {})

    def rate(self, task: Pair, trials: Trials, classes: ClassFolder, runtime: Runtime) -> Rating:
        data = self.training_data(task, trials, classes)
        return Rating(*rate_images(self.confidence_spec(task, trials), data, runtime))

    def test_data(self, task: Pair, trials: Trials, classes: ClassFolder) -> list[Sample]:
        return image_tests(
            classes.file("test", task.positive), classes.file("test", task.negative), trials
        )

    def rating_cost(self, task: Pair, trials: Trials) -> Cost:
        epochs = self.confidence_spec(task, trials).epochs
        return self._network_cost(self._splits(task), "auxiliary", epochs, 1, trials)

    def training_cost(self, task: Pair, method: str, trials: Trials) -> Cost:
        spec = self.method_spec(task, method)
        settings = spec.settings
        # A method that does its own fitting is taken to cost what Pconf does.
        schedule: Layer = settings if "epochs" in settings else self.offered(task)
        epochs = schedule["epochs"]
        if spec.candidates:
            candidates: list[Layer] = list(spec.candidates.values())
            epochs = sum(candidate.get("epochs", epochs) for candidate in candidates)
        if self.method(method).uses_autograd:
            epochs *= _AUTOGRAD_FACTOR
        if "quantile" in schedule:
            epochs *= _AUTOENCODER_FACTOR[self.inputs.network]
        classes = 2 if "negatives" in self.method(method).needs else 1
        decays = len(schedule.get("weight_decays", [0]))
        return self._network_cost(self._splits(task)[:classes], "train", epochs, decays, trials)

    def scoring_cost(self, trials: Trials) -> Cost:
        seconds = TORCH_START_SECONDS + 700 * self._seconds_per_image * len(trials)
        return Cost(seconds=seconds, megabytes=TORCH_MB + 10 * len(trials))

    def _splits(self, task: Pair) -> list[SplitSection]:
        return [self.resolved.split, self.other_splits.get(task.negative, self.resolved.split)]

    def _network_cost(
        self, splits: list[SplitSection], part: str, epochs: float, decays: int, trials: Trials
    ) -> Cost:
        networks, rows = len(trials) * decays, sum(getattr(split, part) for split in splits)
        # Every trial's images as bytes, and a few float copies of the one in training.
        data_mb = (rows + sum(split.validation for split in splits)) * prod(self.inputs.shape) / 1e6
        return Cost(
            seconds=TORCH_START_SECONDS,
            network_seconds=networks * rows * epochs * self._seconds_per_image,
            megabytes=TORCH_MB + ceil(data_mb * (len(trials) + 12)) + 6 * networks,
        )

    @property
    def _seconds_per_image(self) -> float:
        if self.inputs.network == "cnn":
            return _CNN_SECONDS_PER_IMAGE
        return _MLP_SECONDS_PER_IMAGE + prod(self.inputs.shape) * _MLP_SECONDS_PER_PIXEL

    def check(self) -> None:
        name, section, dataset = self.name, self.resolved, self.inputs
        used = [section.positive, *section.negatives]
        require_known(f"{name} class", used, dataset.classes)
        if section.positive in section.negatives:
            raise UserError(
                f"{name}.negatives lists the positive class, {section.positive}: leave it out"
            )
        for size, each in sorted((dataset.class_sizes[dataset.classes.index(c)], c) for c in used):
            wanted = sum(self.other_splits.get(each, section.split).layer().values())
            if wanted > size:
                raise UserError(
                    f"{name}.split adds up to {wanted} images, but class {each} has only {size}: "
                    "make auxiliary, train or validation smaller"
                )
        if dataset.brightest is None and section.scaling in ("symmetric", "unit"):
            raise UserError(f"{name} trains on no pixels, so has no range to scale: use pixel_all")
        super().check()


@lru_cache(maxsize=4)
def _split(spec: str, classes: ClassFolder, names: tuple[str, ...]) -> Arrays:
    """Kept, as it reads the whole data set, and every pair asks for it."""
    files = [classes.file("train", name) for name in names]
    return split_classes(SplitSpec.model_validate_json(spec), files)


EXPERIMENTS = dict.fromkeys(["digits", "fashion_mnist", "cifar10"], Images)
