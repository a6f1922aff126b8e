"""How names and numbers are shown to people."""

import math

_LABELS = {
    "synthetic": "Synthetic Gaussians",
    "noise": "Noisy confidence",
    "digits": "Digits",
    "fashion_mnist": "Fashion-MNIST",
    "cifar10": "CIFAR-10",
    "fashion_mnist_h": "Fashion-MNIST-H",
    "cifar10h": "CIFAR-10H",
    "cifar10h_features": "CIFAR-10H, pretrained features",
    "sweeps": "Sweeps",
    "tie_break": "The tie-break",
    "sensitivity": "Sensitivity to our assumptions",
    "fashion_mnist_scaling": "The scaling of Fashion-MNIST",
    "cifar10_scaling": "The scaling of CIFAR-10",
    "any_model": "Any loss, optimiser and model",
    "theory": "The theory",
    "real_tables": "Real tables",
    "votes_population": "Fashion-MNIST-H with a population",
    "pconf": "Pconf",
    "pconf_autograd": "Pconf, general trainer",
    "pconf_power": "Power only",
    "pconf_share": "Share",
    "pconf_miss_rate": "Miss rate",
    "density_trend": "Density + trend",
    "density": "Density",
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


def label(name: str) -> str:
    return _LABELS.get(name, name)


def number(value: float, decimals: int = 1, sign: str = "") -> str:
    """A mean is NaN where one of its trials failed."""
    # Means of accuracies often end in a 5, where the order of a sum would decide the last digit.
    return "failed" if math.isnan(value) else f"{round(float(value), 6):{sign}z.{decimals}f}"


def signed(value: float, decimals: int = 1) -> str:
    return number(value, decimals, "+")


def p_text(p: float) -> str:
    return "" if math.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"


def plus_minus(mean: float, sd: float, decimals: int) -> str:
    return number(mean, decimals) + ("" if math.isnan(sd) else f" ± {sd:.{decimals}f}")


def with_interval(value: float, low: float, high: float, decimals: int = 1) -> str:
    middle, *ends = (signed(x, decimals) for x in (value, low, high))
    return middle if math.isnan(low) else f"{middle} [{ends[0]}, {ends[1]}]"
