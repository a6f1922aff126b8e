"""How names and numbers are shown to people."""

import math

from pconflearn.experiments.planning.gaussian_designs import level_of, setup_of, sweep_of

_LABELS = {
    "synthetic": "Synthetic Gaussians",
    "noise": "Noisy confidence",
    "digits": "Digits",
    "fashion_mnist": "Fashion-MNIST",
    "cifar10": "CIFAR-10",
    "fashion_mnist_h": "Fashion-MNIST-H",
    "cifar10h": "CIFAR-10H",
    "sweeps": "Sweeps",
    "tie_break": "The tie-break",
    "theory": "The theory",
    "pconf": "Pconf",
    "pconf_power": "Power only",
    "pconf_share": "Share",
    "pconf_miss_rate": "Miss rate",
    "logit_regression": "Logit regression",
    "logit_extrapolation": "Extrapolation",
    "auxiliary": "Auxiliary",
    "weighted": "Weighted",
    "regression": "Regression",
    "ocsvm": "One-class SVM",
    "autoencoder": "Auto-Encoder",
    "supervised": "Supervised",
    "t_shirt": "T-shirt",
    "ankle_boot": "ankle boot",
}
SWEEP_LABELS = {
    "size": "Number of positives",
    "floor": "Confidence floor",
    "noise": "Noise sd",
    "skew": "Power of the confidence",
    "rounding": "Points of the scale",
    "stated_share": "Stated share",
}


def label(name: str) -> str:
    return _LABELS.get(name, name)


def task_label(experiment: str, task: str) -> str:
    if experiment == "noise":
        return f"{setup_of(task)}, sd {level_of(task):g}"
    if experiment == "sweeps":
        sweep, value = sweep_of(task)
        return f"{setup_of(task)}, {SWEEP_LABELS[sweep].lower()} {value:g}"
    return " / ".join(map(label, task.split("_vs_")))


def plus_minus(mean: float, sd: float, decimals: int) -> str:
    return f"{mean:.{decimals}f}" + ("" if math.isnan(sd) else f" ± {sd:.{decimals}f}")


def decimals_for(experiment: str) -> int:
    """As on the poster, for its experiments."""
    return 1 if experiment in ("synthetic", "noise", "sweeps", "fashion_mnist_h", "cifar10h") else 2
