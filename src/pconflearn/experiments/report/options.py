"""What the config says about reporting. Besides this, only a family's own section reads it."""

from collections.abc import Mapping
from dataclasses import dataclass

from pconflearn.experiments.experiment import BaseExperiment
from pconflearn.experiments.report.labels import label


@dataclass(frozen=True)
class Options:
    run_name: str
    seed: int
    test: str
    alpha: float
    baseline: str
    # The user's, for this experiment; else empty.
    caption: str
    # Each own method's display name.
    own_labels: Mapping[str, str]

    @classmethod
    def of(cls, experiment: BaseExperiment) -> "Options":
        config = experiment.config
        statistics = config.statistics
        return cls(
            config.name,
            config.seed,
            statistics.test,
            statistics.alpha,
            statistics.baseline,
            config.captions.get(experiment.name, ""),
            {name: str(own.label or name) for name, own in config.own_methods.items()},
        )

    def label(self, method: str) -> str:
        return self.own_labels.get(method) or label(method)

    @property
    def test_name(self) -> str:
        test = {"paired": "paired", "welch": "Welch"}[self.test]
        return f"two-sided {test} t-test at the {100 * self.alpha:g}% level"
