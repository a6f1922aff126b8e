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


def save_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_arrays(path: Path | None) -> Arrays:
    """A job that was given no such file has no arrays."""
    if path is None:
        return {}
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)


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
