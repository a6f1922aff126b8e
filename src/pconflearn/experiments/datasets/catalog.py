"""The image data sets: their classes, their files, and what those files must hold."""

from collections.abc import Callable
from dataclasses import dataclass, replace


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


def _gzipped(name: str, size: int, sha256: str) -> Archive:
    return Archive(f"{name}.gz", (Member(name, size, sha256),))


def _cifar_batch(name: str, sha256: str) -> Member:
    return Member(f"cifar-10-batches-bin/{name}.bin", 30_730_000, sha256)


FASHION_MNIST = Dataset(
    "fashion_mnist",
    (
        "t_shirt",
        "trouser",
        "pullover",
        "dress",
        "coat",
        "sandal",
        "shirt",
        "sneaker",
        "bag",
        "ankle_boot",
    ),
    class_sizes=(6000,) * 10,
    shape=(28, 28, 1),
    network="mlp",
    brightest=255,
    archives=(
        _gzipped(
            "train-images-idx3-ubyte",
            47_040_016,
            "c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888",
        ),
        _gzipped(
            "train-labels-idx1-ubyte",
            60_008,
            "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9",
        ),
        _gzipped(
            "t10k-images-idx3-ubyte",
            7_840_016,
            "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b",
        ),
        _gzipped(
            "t10k-labels-idx1-ubyte",
            10_008,
            "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34",
        ),
    ),
)

CIFAR10 = Dataset(
    "cifar10",
    ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"),
    class_sizes=(5000,) * 10,
    shape=(32, 32, 3),
    network="cnn",
    brightest=255,
    archives=(
        Archive(
            "cifar-10-binary.tar.gz",
            (
                _cifar_batch(
                    "data_batch_1",
                    "cee916563c9f80d84e3cc88e17fdc0941787f1244f00a67874d45b261883ada5",
                ),
                _cifar_batch(
                    "data_batch_2",
                    "a591ca11fa1708a91ee40f54b3da4784ccd871ecf2137de63f51ada8b3fa57ed",
                ),
                _cifar_batch(
                    "data_batch_3",
                    "bbe8596564c0f86427f876058170b84dac6670ddf06d79402899d93ceea26f67",
                ),
                _cifar_batch(
                    "data_batch_4",
                    "014e562d6e23c72197cc727519169a60359f5eccd8945ad5a09d710285ff4e48",
                ),
                _cifar_batch(
                    "data_batch_5",
                    "755304fc0b379caeae8c14f0dac912fbc7d6cd469eb67a1029a08a39453a9add",
                ),
                _cifar_batch(
                    "test_batch", "8e2eb146ae340b09e24670f29cabc6326dba54da8789dab6768acf480273f65b"
                ),
            ),
        ),
    ),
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


FASHION_MNIST_H = _with_votes(
    "fashion_mnist_h",
    FASHION_MNIST,
    Member(
        "fmh_counts.csv",
        216_176,
        "bec7efff5d6f901a6224758d71caadb436dbd8de1284b0be7089d193be94ddbc",
    ),
)

CIFAR10H = _with_votes(
    "cifar10h",
    CIFAR10,
    Member(
        "cifar10h-counts.npy",
        800_128,
        "9b36b4550349af56c79083356312eb4af856cc5fd3caf1f669d40b9d0bbb69ff",
    ),
)

DATASETS = {
    dataset.name: dataset for dataset in (DIGITS, FASHION_MNIST, CIFAR10, FASHION_MNIST_H, CIFAR10H)
}
