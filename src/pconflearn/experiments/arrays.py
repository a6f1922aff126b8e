"""Named arrays on disk: written atomically, and never pickled."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.files import atomic_path

Arrays = dict[str, NDArray[Any]]


def save_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_arrays(path: Path) -> Arrays:
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)


def save_images(path: Path, images: NDArray[np.uint8]) -> None:
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.save(file, images, allow_pickle=False)


def load_images(path: Path) -> NDArray[np.uint8]:
    images: NDArray[np.uint8] = np.load(path, allow_pickle=False)
    return images
