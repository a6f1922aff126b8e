"""What a checked config says about one experiment."""

from dataclasses import dataclass

from pconflearn.experiments.data.catalog import DATASETS
from pconflearn.experiments.job import Settings
from pconflearn.experiments.registry import Method


@dataclass(frozen=True)
class Experiment:
    name: str
    config: Settings

    @property
    def section(self) -> Settings:
        section: Settings = self.config[self.name]
        return section

    @property
    def kind(self) -> str:
        return "images" if self.name in DATASETS else "gaussians"

    @property
    def trials(self) -> int:
        trials: int = self.config["trials"]
        return min(trials, self.section["max_trials"] or trials)

    @property
    def trial_numbers(self) -> range:
        first: int = self.config["first_trial"]
        return range(first, first + self.trials)

    @property
    def methods(self) -> list[str]:
        return list(self.section["methods"])

    @property
    def tasks(self) -> list[str]:
        if self.kind == "images":
            return list(self.section["negatives"])
        if self.name == "noise":
            levels = self.section["levels"]
            return [
                f"{setup}_{float(level)!r}" for setup in self.section["setups"] for level in levels
            ]
        return list(self.section["setups"])

    def only(self, task: str) -> Settings:
        """The settings that narrow this experiment to one task."""
        if self.kind == "images":
            return {"negatives": [task]}
        setup, level = parse_gaussian_task(task)
        return {"setups": [setup]} | ({"levels": [level]} if self.name == "noise" else {})

    def method(self, name: str) -> Method:
        return Method(name, self.kind)

    def split_settings(self) -> Settings:
        if self.kind == "images":
            return {"seed": self.config["seed"], **self.section["split"]}
        return self._pick("seed", "train_size", "test_size")

    def confidence_settings(self, task: str) -> Settings:
        if self.kind == "images":
            shared = self._pick("seed", "network", "batch_size", "learning_rate", "precision")
            return {
                **shared,
                **self.section["auxiliary"],
                "floor": self.section["confidence_floor"],
            }
        setup, level = parse_gaussian_task(task)
        if self.name == "synthetic":
            return {"setup": setup}
        floor = self.section["confidence_floor"]
        return {"seed": self.config["seed"], "setup": setup, "level": level, "floor": floor}

    def train_settings(self, method: str) -> Settings:
        shared = self._pick("seed", *self.method(method).setting_names)
        own: Settings = self._available().get(method, {})
        return shared | own

    def trial_settings(self, task: str, method: str) -> Settings:
        """Everything that decides a row's accuracy, by stage."""
        stages = {"split": self.split_settings(), "train": self.train_settings(method)}
        if self.kind == "images":
            stages["split"] |= self._pick("positive")
        if "confidence" in self.method(method).needs:
            stages["confidence"] = self.confidence_settings(task)
        return stages

    def _available(self) -> Settings:
        run_wide = {name: self.config[name] for name in ("seed", "precision")}
        if self.kind == "gaussians":
            # The noise experiment is the synthetic one with other confidences.
            return {**run_wide, **self.config["synthetic"], **self.section}
        dataset = DATASETS[self.name]
        facts = {"network": dataset.network, "brightest": dataset.brightest}
        return run_wide | facts | self.section

    def _pick(self, *names: str) -> Settings:
        available = self._available()
        return {name: available[name] for name in names}


def parse_gaussian_task(task: str) -> tuple[str, float]:
    """`A_0.05` is setup A at noise level 0.05, and `A` is the same with no noise."""
    setup, _, level = task.partition("_")
    return setup, float(level or 0)


def chosen_experiments(config: Settings) -> list[Experiment]:
    return [Experiment(name, config) for name in config["experiments"]]
