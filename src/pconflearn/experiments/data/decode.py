"""From a data set's verified bytes to images, [row, height, width, channel], and labels."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Labelled = tuple[NDArray[np.uint8], NDArray[np.uint8]]

# The digits have no official test set, so each class gives up its last images.
DIGITS_TEST_SIZE = 45


def decode(dataset: str, contents: Mapping[str, bytes]) -> dict[str, Labelled]:
    """The "train" and "test" parts, from the unpacked files by name."""
    if dataset == "digits":
        return _digits()
    if dataset == "cifar10":
        batches = [contents[name] for name in sorted(contents)]
        return {"train": _cifar(b"".join(batches[:-1])), "test": _cifar(batches[-1])}
    return {
        part: _idx(contents[f"{stem}-images-idx3-ubyte"], contents[f"{stem}-labels-idx1-ubyte"])
        for part, stem in (("train", "train"), ("test", "t10k"))
    }


def _idx(images: bytes, labels: bytes) -> Labelled:
    return (
        np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28, 1),
        np.frombuffer(labels, np.uint8, offset=8),
    )


def _cifar(batch: bytes) -> Labelled:
    # torchvision reads only the pickled edition of CIFAR-10.
    records = np.frombuffer(batch, np.uint8).reshape(-1, 1 + 3 * 32 * 32)
    return records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1), records[:, 0]


def _digits() -> dict[str, Labelled]:
    from sklearn.datasets import load_digits

    digits = load_digits()
    images, labels = digits.images[..., None].astype(np.uint8), digits.target.astype(np.uint8)
    is_test = np.zeros(len(labels), dtype=bool)
    for label in np.unique(labels):
        is_test[np.flatnonzero(labels == label)[-DIGITS_TEST_SIZE:]] = True
    return {
        "train": (images[~is_test], labels[~is_test]),
        "test": (images[is_test], labels[is_test]),
    }
