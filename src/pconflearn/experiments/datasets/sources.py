"""Where a data set's files may be found, in the order to try."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from pconflearn.experiments.datasets.spec import Spec

DEBIAN_FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")

_HOMES = {
    "fashion_mnist": "https://github.com/zalandoresearch/fashion-mnist/raw/master/data/fashion",
    "cifar10": "https://www.cs.toronto.edu/~kriz",
    "fashion_mnist_h": "https://github.com/takashiishida/irreducible/raw/HEAD/data",
    "cifar10h": "https://github.com/jcpeterson/cifar-10h/raw/HEAD/data",
}


class Sources(Spec):
    """Where to look. The contents are verified, so none of this can change them."""

    data_dir: str
    mirrors: list[str]
    mirrors_only: bool
    timeout_seconds: float
    attempts: int

    def candidates(self, dataset: str, file: str, home: str) -> Iterator[Path | str]:
        """Files on this machine, and URLs."""
        for mirror in self.mirrors:
            if mirror.lower().startswith(("http://", "https://")):
                yield f"{mirror.rstrip('/')}/{file}"
                continue
            is_url = mirror.startswith("file://")
            folder = Path(url2pathname(urlparse(mirror).path) if is_url else mirror).expanduser()
            # Someone else's data_dir has a folder for each data set.
            nested = folder / dataset / file
            yield nested if nested.is_file() else folder / file
        if self.mirrors_only:
            return
        if dataset == "fashion_mnist":
            yield DEBIAN_FASHION_MNIST / file
        yield home
        if dataset == "fashion_mnist" and find_spec("torchvision"):  # conda's jobs have none
            from torchvision.datasets import FashionMNIST

            yield from (f"{mirror}{file}" for mirror in FashionMNIST.mirrors)


def official_url(dataset: str, file: str) -> str:
    return f"{_HOMES[dataset]}/{file}"
