"""The poster's headline: Pconf under each loss, optimiser and model."""

from dataclasses import dataclass
from itertools import product
from typing import Annotated, Literal

from pconflearn.experiments.config.fields import Section, Some, one_of
from pconflearn.experiments.config.overrides import Layer
from pconflearn.experiments.families.grid.variants import Repeat, Repeating
from pconflearn.experiments.families.images.experiment import (
    ImagesSection,
    Pair,
    ScalingName,
    SplitSection,
)
from pconflearn.experiments.methods.builtin.pconf_autograd import MODELS, OPTIMIZERS


@dataclass(frozen=True)
class Combination(Pair):
    """Named as `coat_sigmoid_sgd_conv`."""

    surrogate: str
    optimizer: str
    model: str

    @property
    def name(self) -> str:
        return "_".join([self.negative, *self.parts.values()])

    @property
    def parts(self) -> dict[str, str]:
        return {"surrogate": self.surrogate, "optimizer": self.optimizer, "model": self.model}


class Grid(Section):
    split: SplitSection
    scaling: ScalingName
    surrogates: Some[Literal["logistic", "sigmoid", "squared_hinge"]]
    optimizers: Some[Annotated[str, one_of(OPTIMIZERS)]]
    models: Some[Annotated[str, one_of(MODELS)]]


class AnyModelSection(Grid, Repeat):
    pass


class ResolvedAnyModel(Grid, ImagesSection):
    dataset: str


class AnyModel(Repeating):
    """A method that reads none of the three is trained once for a pair, as a yardstick."""

    family = "any_model"
    section_type = AnyModelSection
    resolved_type = ResolvedAnyModel
    coverage = ("negatives", "surrogates", "optimizers", "models", "methods")
    resolved: ResolvedAnyModel

    def list_tasks(self) -> list[Pair]:
        section = self.resolved
        return [
            Combination(pair.positive, pair.negative, *parts)
            for pair in super().list_tasks()
            for parts in product(section.surrogates, section.optimizers, section.models)
        ]

    def only(self, task: Pair) -> Layer:
        return super().only(task) | {f"{key}s": [value] for key, value in _parts(task).items()}

    def offered(self, task: Pair) -> Layer:
        return super().offered(task) | _parts(task)

    def confidence_task(self, task: Pair) -> Pair:
        return Pair(task.positive, task.negative)

    def varies(self, method: str) -> bool:
        return "surrogate" in self.method(method).setting_names

    def model_task(self, task: Pair, method: str) -> Pair:
        return task if self.varies(method) else super().model_task(task, method)


def _parts(task: Pair) -> dict[str, str]:
    return task.parts if isinstance(task, Combination) else {}


EXPERIMENTS = {"any_model": AnyModel}
