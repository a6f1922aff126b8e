"""How names and numbers are shown to people."""

import math

from pconflearn.experiments.planning.experiment import parse_gaussian_task

_LABELS = {
    "synthetic": "Synthetic Gaussians",
    "noise": "Noisy confidence",
    "digits": "Digits",
    "fashion_mnist": "Fashion-MNIST",
    "cifar10": "CIFAR-10",
    "pconf": "Pconf",
    "weighted": "Weighted",
    "regression": "Regression",
    "ocsvm": "One-class SVM",
    "autoencoder": "Auto-Encoder",
    "supervised": "Supervised",
    "t_shirt": "T-shirt",
    "ankle_boot": "ankle boot",
}


def label(name: str) -> str:
    return _LABELS.get(name, name)


def task_label(experiment: str, task: str) -> str:
    if experiment == "noise":
        return "{}, sd {:g}".format(*parse_gaussian_task(task))
    return label(task)


def plus_minus(mean: float, sd: float, decimals: int) -> str:
    return f"{mean:.{decimals}f}" + ("" if math.isnan(sd) else f" ± {sd:.{decimals}f}")


def decimals_for(experiment: str) -> int:
    """As on the poster."""
    return 1 if experiment in ("synthetic", "noise") else 2
