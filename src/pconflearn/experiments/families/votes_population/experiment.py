"""Fashion-MNIST-H with a population.

It is apart from the votes' experiment, as the population takes images from that one's test.
"""

from collections.abc import Iterable, Mapping
from typing import Annotated

from pconflearn.core.errors import UserError
from pconflearn.experiments.config.fields import Names, OrNull, Positive, Section, whole
from pconflearn.experiments.cost import TORCH_MB, Cost
from pconflearn.experiments.datasets.catalog import FASHION_MNIST_H, Dataset
from pconflearn.experiments.experiment import Study, require_known


class PopulationSection(Section):
    positives: Names
    negatives: Names
    population_size: Annotated[int, *whole(ge=100, le=10_000)]
    C: OrNull[Positive]
    folds: Annotated[int, *whole(ge=2, le=20)]


class VotesPopulation(Study):
    family = "votes_population"
    section_type = PopulationSection
    class_cost = Cost(seconds=90, megabytes=TORCH_MB)
    cost = Cost(seconds=400, megabytes=TORCH_MB)
    resolved: PopulationSection

    @property
    def dataset(self) -> Dataset:
        return FASHION_MNIST_H

    def check(self) -> None:
        used = [*self.resolved.positives, *self.resolved.negatives]
        require_known(f"{self.name} class", used, self.dataset.classes)
        if any(self.resolved.negatives == [positive] for positive in self.resolved.positives):
            raise UserError(f"{self.name} pairs a class only with itself: list another negative")

    def measure(self) -> Iterable[Mapping[str, object]]:
        from pconflearn.experiments.families.votes_population.steps import measure_class

        parts = self.load_dataset()
        for name in self.resolved.positives:
            voted, votes = parts["train"][name], parts["votes"][name]
            yield from measure_class(
                self.resolved, self.config.seed, name, voted, votes, parts["test"]
            )


EXPERIMENTS = {"votes_population": VotesPopulation}
