"""Named arrays on disk: written atomically, and never pickled."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.core.files import atomic_path

Arrays = dict[str, NDArray[Any]]
# A data set by part (train, test or votes), and then by class.
Parts = dict[str, Arrays]
_TRIALS = "stacked trials"


def save_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def save_by_trial(path: Path, arrays: Arrays) -> None:
    """Of arrays named `<trial>/<part>`. Each part is stacked, which is much quicker to read."""
    trials, parts = (list(dict.fromkeys(name.split("/")[n] for name in arrays)) for n in (0, 1))
    stacks = {part: np.stack([arrays[f"{trial}/{part}"] for trial in trials]) for part in parts}
    save_arrays(path, {_TRIALS: np.array(trials), **stacks})


def load_arrays(path: Path | None) -> Arrays:
    """A job that was given no such file has no arrays."""
    if path is None:
        return {}
    with np.load(path, allow_pickle=False) as archive:
        arrays = dict(archive)
    if (trials := arrays.pop(_TRIALS, None)) is None:
        return arrays
    return {
        f"{t}/{part}": a[n] for part, a in arrays.items() for n, t in enumerate(trials.tolist())
    }


def save_images(path: Path, images: NDArray[Any]) -> None:
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.save(file, images, allow_pickle=False)


def load_images(path: Path) -> NDArray[np.uint8]:
    images: NDArray[np.uint8] = np.load(path, mmap_mode="r", allow_pickle=False)
    return np.asarray(images)


def save_classes(paths: Iterable[Path], parts: Parts) -> None:
    """As `<part>/<class>.npy`, so that a job can be given only what it may see."""
    for path in paths:
        save_images(path, parts[path.parent.name][path.stem])
