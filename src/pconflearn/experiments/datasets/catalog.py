"""The image data sets: their classes, their files, and what those files must hold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Member:
    """An unpacked file. Archives are not hashed, because mirrors repack them."""

    name: str
    size: int
    sha256: str
    # What is hashed, where copies differ in more than packing. The size is then only a limit.
    hashed: Callable[[bytes], bytes] = bytes


@dataclass(frozen=True)
class Archive:
    name: str
    members: tuple[Member, ...]


@dataclass(frozen=True)
class Dataset:
    name: str
    classes: tuple[str, ...]
    # Training images in each class.
    class_sizes: tuple[int, ...]
    # Height, width and channels.
    shape: tuple[int, ...]
    network: str
    # None where the numbers are not pixels.
    brightest: int | None
    archives: tuple[Archive, ...] = ()
    # For human votes: the data set whose test images were voted on. Those are then the training
    # images, and its training images are the test.
    votes_on: str = ""

    @property
    def files(self) -> list[str]:
        parts = ("train", "test", "votes") if self.votes_on else ("train", "test")
        return [f"{part}/{name}.npy" for part in parts for name in self.classes]


def _members(*prefixes: str) -> tuple[Member, ...]:
    """Each line of the file has an unpacked file's SHA-256, its size and its name."""
    lines = map(
        str.split, Path(__file__).with_name("checksums.txt").read_text("utf-8").splitlines()
    )
    return tuple(
        Member(name, int(n), sha256) for sha256, n, name in lines if name.startswith(prefixes)
    )


FASHION_MNIST = Dataset(
    "fashion_mnist",
    (
        *("t_shirt", "trouser", "pullover", "dress", "coat"),
        *("sandal", "shirt", "sneaker", "bag", "ankle_boot"),
    ),
    class_sizes=(6000,) * 10,
    shape=(28, 28, 1),
    network="mlp",
    brightest=255,
    archives=tuple(Archive(f"{member.name}.gz", (member,)) for member in _members("train", "t10k")),
)

CIFAR10 = Dataset(
    "cifar10",
    ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"),
    class_sizes=(5000,) * 10,
    shape=(32, 32, 3),
    network="cnn",
    brightest=255,
    archives=(Archive("cifar-10-binary.tar.gz", _members("cifar-10-batches-bin/")),),
)

DIGITS = Dataset(
    "digits",
    ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"),
    class_sizes=(133, 137, 132, 138, 136, 137, 136, 134, 129, 135),
    shape=(8, 8, 1),
    network="mlp",
    brightest=16,
)


def _with_votes(name: str, images: Dataset, votes: Member) -> Dataset:
    archives = (*images.archives, Archive(votes.name, (votes,)))
    sizes = (1000,) * 10
    return replace(images, name=name, class_sizes=sizes, archives=archives, votes_on=images.name)


FASHION_MNIST_H = _with_votes("fashion_mnist_h", FASHION_MNIST, *_members("fmh_counts.csv"))
CIFAR10H = _with_votes("cifar10h", CIFAR10, *_members("cifar10h-counts.npy"))

DATASETS = {
    dataset.name: dataset for dataset in (DIGITS, FASHION_MNIST, CIFAR10, FASHION_MNIST_H, CIFAR10H)
}
