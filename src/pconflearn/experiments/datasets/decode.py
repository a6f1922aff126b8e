"""From a data set's verified bytes to images, [row, height, width, channel], and labels."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Labelled = tuple[NDArray[Any], NDArray[Any]]

# The digits have no official test set, so each class gives up its last images.
DIGITS_TEST_SIZE = 45


def decode(dataset: str, contents: Mapping[str, bytes]) -> dict[str, Labelled]:
    """The data set's parts, from the unpacked files by name."""
    if dataset == "fashion_mnist_h":
        votes = np.loadtxt(io.BytesIO(contents["fmh_counts.csv"]), np.int64, delimiter=",")
        return _voted(decode("fashion_mnist", contents), votes)
    if dataset == "cifar10h":
        votes = np.load(io.BytesIO(contents["cifar10h-counts.npy"]), allow_pickle=False)
        return _voted(decode("cifar10", contents), votes)
    if dataset == "digits":
        return _digits()
    if dataset == "cifar10":
        batches = [contents[name] for name in sorted(contents) if name.endswith(".bin")]
        return {"train": _cifar(b"".join(batches[:-1])), "test": _cifar(batches[-1])}
    return {
        part: _idx(contents[f"{stem}-images-idx3-ubyte"], contents[f"{stem}-labels-idx1-ubyte"])
        for part, stem in (("train", "train"), ("test", "t10k"))
    }


def _voted(official: dict[str, Labelled], votes: NDArray[np.int64]) -> dict[str, Labelled]:
    """`votes` is [official test image, class]."""
    voted = official["test"]
    return {"train": voted, "votes": (votes, voted[1]), "test": official["train"]}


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
