"""The ways to scale a network's inputs."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pconflearn.core.logits import Floats

# `mixed` is `channel_positives` for classifiers, and `symmetric` for the Auto-Encoder.
SCALINGS = (
    "symmetric",
    "unit",
    "channel_positives",
    "channel_all",
    "pixel_positives",
    "pixel_all",
    "mixed",
)
_ROWS_PER_PASS = 1000


class Scaling(NamedTuple):
    """A network sees `(pixel - offset) / scale`, with values for each channel or each pixel."""

    offset: NDArray[np.float32]
    scale: NDArray[np.float32]


class Pixels(NamedTuple):
    """What is known of a whole training set without its labels."""

    mean: Floats
    variance: Floats
    # The top of the pixels' range; NaN for data that are not pictures.
    brightest: float

    @classmethod
    def of(cls, parts: Iterable[NDArray[Any]], brightest: float | None) -> "Pixels":
        """A few rows at a time, as a data set in float64 would fill a job's memory."""
        chunks = [
            part[first : first + _ROWS_PER_PASS]
            for part in parts
            for first in range(0, len(part), _ROWS_PER_PASS)
        ]
        rows = sum(map(len, chunks))
        mean = np.sum([chunk.sum(axis=0, dtype=np.float64) for chunk in chunks], axis=0) / rows
        variance = np.sum([np.square(chunk - mean).sum(axis=0) for chunk in chunks], axis=0) / rows
        return cls(mean, variance, np.nan if brightest is None else brightest)


def scaling_of(name: str, positives: NDArray[Any], whole: Pixels) -> Scaling:
    """`positives` are the trial's training positives, channels last."""
    channels = positives.shape[-1]
    if name in ("symmetric", "unit"):
        offset = np.full(channels, whole.brightest / 2 if name == "symmetric" else 0.0)
        scale = whole.brightest - offset
    elif name in ("channel_positives", "mixed"):
        planes = [positives[..., channel] for channel in range(channels)]
        offset, scale = np.array([(plane.mean(), plane.std()) for plane in planes]).T
    elif name == "channel_all":
        means, variances = (values.reshape(-1, channels) for values in (whole.mean, whole.variance))
        offset, scale = means.mean(axis=0), np.sqrt(variances.mean(axis=0) + means.var(axis=0))
    else:
        offset, variance, _ = whole if name == "pixel_all" else Pixels.of([positives], None)
        scale = np.sqrt(variance)
    # What never varies is only shifted.
    return Scaling(offset.astype(np.float32), np.where(scale > 0, scale, 1).astype(np.float32))
