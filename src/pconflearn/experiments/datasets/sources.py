"""Where a data set's files may be found, in the order to try."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

DEBIAN_FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")

_HOMES = {
    "fashion_mnist": "https://github.com/zalandoresearch/fashion-mnist/raw/master/data/fashion",
    "cifar10": "https://www.cs.toronto.edu/~kriz",
    "fashion_mnist_h": "https://github.com/takashiishida/irreducible/raw/HEAD/data",
    "cifar10h": "https://github.com/jcpeterson/cifar-10h/raw/HEAD/data",
}

# A file on this machine, or a URL.
Source = Path | str


def sources(
    dataset: str, file: str, mirrors: Sequence[str], mirrors_only: bool
) -> Iterator[Source]:
    for mirror in mirrors:
        if mirror.lower().startswith(("http://", "https://")):
            yield f"{mirror.rstrip('/')}/{file}"
            continue
        is_file_url = mirror.startswith("file://")
        folder = Path(url2pathname(urlparse(mirror).path) if is_file_url else mirror).expanduser()
        # Someone else's data_dir has a folder for each data set.
        nested = folder / dataset / file
        yield nested if nested.is_file() else folder / file
    if mirrors_only:
        return
    if dataset == "fashion_mnist":
        yield DEBIAN_FASHION_MNIST / file
        yield official_url(dataset, file)
        if find_spec("torchvision"):  # the conda environments have none
            from torchvision.datasets import FashionMNIST

            yield from (f"{mirror}{file}" for mirror in FashionMNIST.mirrors)
    else:
        yield official_url(dataset, file)


def official_url(dataset: str, file: str) -> str:
    return f"{_HOMES[dataset]}/{file}"
