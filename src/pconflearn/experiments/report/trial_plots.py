"""Figures that are drawn from one trial's data and models."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from pconflearn.core.logits import Floats, to_confidence
from pconflearn.core.plotting import new_figure
from pconflearn.experiments.report.canvas import colour
from pconflearn.experiments.report.labels import label

Scorer = Callable[[Floats], NDArray[Any]]

_GRID_POINTS = 150
_IMAGES_IN_A_ROW = 10


def plot_boundaries(
    setup: str, positives: Floats, negatives: Floats, logits: Floats, scorers: Mapping[str, Scorer]
) -> Figure:
    figure = new_figure(1.65)
    plane, histogram = figure.subplots(1, 2, width_ratios=[3, 2])
    plane.scatter(*positives.T, s=3, color="#E69F00", linewidths=0, label="Positive")
    plane.scatter(*negatives.T, s=3, color="#AAAAAA", linewidths=0, label="Negative")
    limits = plane.get_xlim(), plane.get_ylim()
    x, y = np.meshgrid(*(np.linspace(low, high, _GRID_POINTS) for low, high in limits))
    for method, scorer in scorers.items():
        scores = scorer(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
        style = "dashed" if method == "supervised" else "solid"
        name = label(method)
        if scores.min() < 0 < scores.max():
            plane.contour(
                x, y, scores, [0], colors=colour(method), linestyles=style, linewidths=1.2
            )
        else:
            name += " (out of view)"
        plane.plot([], [], color=colour(method), linestyle=style, label=name)
    plane.set(title=f"Setup {setup}")
    plane.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=7, markerscale=2.5)
    histogram.hist(to_confidence(logits), bins=20, range=(0, 1), color="#E69F00")
    histogram.set(title="Confidence of the positives", ylabel="Points")
    return figure


def plot_extremes(title: str, images: NDArray[np.uint8], logits: Floats, brightest: int) -> Figure:
    order = np.argsort(logits, kind="stable")
    figure = new_figure(1.9)
    figure.suptitle(title, fontsize=9)
    rows = {"Highest": order[::-1][:_IMAGES_IN_A_ROW], "Lowest": order[:_IMAGES_IN_A_ROW]}
    for axes, (name, chosen) in zip(figure.subplots(2), rows.items(), strict=True):
        for place, image in enumerate(images[chosen] / brightest):
            extent = (place - 0.47, place + 0.47, 0, 0.94)
            axes.imshow(image, cmap="gray", vmin=0, vmax=1, extent=extent, interpolation="none")
        axes.set_xticks(range(len(chosen)), [f"{r:.3f}" for r in to_confidence(logits[chosen])])
        axes.set(xlim=(-0.5, _IMAGES_IN_A_ROW - 0.5), yticks=[], ylabel=name, frame_on=False)
        axes.tick_params(length=0)
    return figure
