"""An image experiment again, with one of its assumptions changed at a time."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from pconflearn.experiments.config.fields import (
    Count,
    Distinct,
    Fraction,
    Names,
    OrNull,
    Section,
    Some,
    one_of,
)
from pconflearn.experiments.config.overrides import Layer, merge, nested
from pconflearn.experiments.datasets.catalog import DATASETS, Dataset
from pconflearn.experiments.datasets.spec import Recorded
from pconflearn.experiments.experiment import Trials
from pconflearn.experiments.families.images.experiment import (
    Images,
    ImagesSection,
    Pair,
    Rule,
    ScalingName,
    Schedule,
)
from pconflearn.experiments.methods.training import TrainSpec
from pconflearn.nn.selection import RULES

# Each factor's list in the config, and the setting that takes its values.
FACTORS = {
    "rule": ("rules", "tie_break"),
    "scaling": ("scalings", "scaling"),
    "auxiliary": ("auxiliary_epochs", "auxiliary.epochs"),
    "floor": ("floors", "confidence_floor"),
}


@dataclass(frozen=True)
class Variant(Pair):
    """Named as `sneaker_scaling_unit`; or, where only one factor varies, as `sneaker_last`."""

    factor: str
    value: Any
    names_factor: bool

    @property
    def name(self) -> str:
        factor = f"{self.factor}_" if self.names_factor else ""
        return f"{self.negative}_{factor}{self.value}"

    @property
    def changes(self) -> Layer:
        return nested(FACTORS[self.factor][1], self.value)


class Repeat(Schedule):
    dataset: Literal["digits", "fashion_mnist", "cifar10"]
    negatives: Names
    methods: Names
    max_trials: OrNull[Count]


class Factors(Section):
    rules: Distinct[Rule]
    scalings: Distinct[ScalingName] = Field(default_factory=list)
    auxiliary_epochs: Distinct[Count] = Field(default_factory=list)
    floors: Distinct[Fraction] = Field(default_factory=list)


class VariantsSection(Factors, Repeat):
    pass


class TieBreakSection(Repeat):
    rules: Some[Annotated[str, one_of(["loss", "first", "last"])]]


class ResolvedVariants(Factors, ImagesSection):
    dataset: str


class Repeating(Images):
    """What its own section does not name is as in the section of its `dataset`."""

    is_ours = True
    resolved_type: ClassVar[type[ImagesSection]]
    given: Repeat

    @property
    def original(self) -> Images:
        return Images(self.given.dataset, self.config)

    def resolve(self) -> ImagesSection:
        # What it varies is about pixels.
        usual = self.original.given.layer() | {"backbone": None}
        return self.resolved_type(**merge(usual, self.given.layer()))

    @property
    def dataset(self) -> Dataset:
        return DATASETS[self.given.dataset]

    def split_record(self, task: Pair) -> Recorded:
        return super().split_record(task) | {"dataset": self.given.dataset}


class Variants(Repeating):
    """A pair's tasks share their splits, starting weights and batches.

    Those that differ only in the selection rule share one training too.
    """

    family = "variants"
    section_type: ClassVar[type[Section]] = VariantsSection
    resolved_type = ResolvedVariants
    coverage: ClassVar[tuple[str, ...]] = (
        "negatives",
        *(k for k, _ in FACTORS.values()),
        "methods",
    )
    names_factor: ClassVar[bool] = True
    resolved: ResolvedVariants

    def list_tasks(self) -> list[Pair]:
        return [
            Variant(pair.positive, pair.negative, factor, value, self.names_factor)
            for pair in super().list_tasks()
            for factor, (key, _) in FACTORS.items()
            for value in getattr(self.resolved, key)
        ]

    def variant(self, name: str) -> Variant:
        task = self.task(name)
        assert isinstance(task, Variant)
        return task

    def only(self, task: Pair) -> Layer:
        variant = self.variant(task.name)
        return super().only(task) | {
            key: [variant.value] * (factor == variant.factor)
            for factor, (key, _) in FACTORS.items()
            if key in self.coverage
        }

    def confidence_task(self, task: Pair) -> Pair:
        return Pair(task.positive, task.negative) if "tie_break" in task.changes else task

    def train_spec(self, task: Pair, method: str, trials: Trials) -> TrainSpec:
        spec = super().train_spec(task, method, trials)
        if task.changes:
            return spec
        others = [rule for rule in RULES if rule != self.resolved.tie_break]
        return spec.model_copy(update={"method": self.method_spec(task, method, more_rules=others)})

    def can_use(self, task: Pair, method: str) -> bool:
        return super().can_use(task, method) and (
            not self.resolved.rules or "tie_break" in self.method(method).setting_names
        )


class TieBreak(Variants):
    section_type = TieBreakSection
    coverage = ("negatives", "rules", "methods")
    names_factor = False


EXPERIMENTS = {
    "tie_break": TieBreak,
    **dict.fromkeys(["sensitivity", "fashion_mnist_scaling", "cifar10_scaling"], Variants),
}
