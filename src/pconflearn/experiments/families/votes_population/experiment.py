"""Fashion-MNIST-H with a population.

It is apart from the votes' experiment, as the population takes images from that one's test.
"""

from typing import Annotated

from pconflearn.core.errors import UserError
from pconflearn.experiments.config.fields import Names, OrNull, Positive, Section, whole
from pconflearn.experiments.cost import TORCH_MB, Cost
from pconflearn.experiments.datasets.catalog import FASHION_MNIST_H, Dataset
from pconflearn.experiments.experiment import Study, require_known
from pconflearn.experiments.jobs import Job


class PopulationSection(Section):
    positives: Names
    negatives: Names
    population_size: Annotated[int, *whole(ge=100, le=10_000)]
    C: OrNull[Positive]
    folds: Annotated[int, *whole(ge=2, le=20)]


class VotesPopulation(Study):
    section_type = PopulationSection
    report = "votes_population.report:VotesPopulationReport"
    resolved: PopulationSection

    @property
    def dataset(self) -> Dataset:
        return FASHION_MNIST_H

    def check(self) -> None:
        used = [*self.resolved.positives, *self.resolved.negatives]
        require_known(f"{self.name} class", used, self.dataset.classes)
        if any(self.resolved.negatives == [positive] for positive in self.resolved.positives):
            raise UserError(f"{self.name} pairs a class only with itself: list another negative")

    def parts(self) -> list[Job]:
        return list(map(self._part, self.resolved.positives))

    def _part(self, positive: str) -> Job:
        settings = self.resolved.model_dump(exclude={"positives"}) | {"positive": positive}
        inputs = {
            "voted": self.class_file("train", positive),
            "votes": self.class_file("votes", positive),
            "unvoted": [self.class_file("test", name) for name in self.dataset.classes],
        }
        cost = Cost(seconds=90, megabytes=TORCH_MB)
        return self.part(positive, "votes_population", {"spec": settings}, cost=cost, inputs=inputs)


EXPERIMENTS = {"votes_population": VotesPopulation}
