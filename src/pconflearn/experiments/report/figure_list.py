"""Which figures an experiment has. Kept apart from the drawing, which planning need not import."""

from dataclasses import dataclass

from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.protocol import scale_note
from pconflearn.experiments.report.labels import label

FORMATS = ("pdf", "png")


@dataclass(frozen=True)
class Figure:
    kind: str
    experiment: Experiment
    task: str = ""

    @property
    def name(self) -> str:
        return "_".join(filter(None, [self.kind, self.experiment.name, self.task]))

    @property
    def is_of_one_trial(self) -> bool:
        """Such a figure is drawn from working files; the others from the tables."""
        return self.kind in ("boundaries", "extremes")

    @property
    def note(self) -> str:
        return scale_note(self.experiment, self.is_of_one_trial)

    @property
    def caption(self) -> str:
        title = label(self.experiment.name)
        captions = {
            "boundaries": f"Setup {self.task}, first trial. Left: the training points, and each "
            "method's boundary; only Supervised saw the negatives. Right: the positives' "
            "confidences.",
            "accuracy": "Test accuracy against the noise in the confidence: the mean, and one "
            "standard deviation either way.",
            "poster": f"{title}: our means beside the poster's, with one standard deviation "
            "either way where it is known.",
            "extremes": f"{title}: the training positives with the highest and the lowest "
            f"confidence against the class {label(self.task)}, in the first trial.",
        }
        return f"{captions[self.kind]} {self.note}".strip()


def figures_of(experiment: Experiment) -> list[Figure]:
    if experiment.name == "synthetic":
        return [Figure("boundaries", experiment, setup) for setup in experiment.tasks]
    if experiment.name == "noise":
        return [Figure("accuracy", experiment), Figure("poster", experiment)]
    extremes = Figure("extremes", experiment, experiment.tasks[0])
    return [extremes] if experiment.name == "digits" else [Figure("poster", experiment), extremes]
