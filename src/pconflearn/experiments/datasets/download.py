"""From a data set's name to its classes."""

from pathlib import Path

from pconflearn.experiments.datasets.arrays import Parts
from pconflearn.experiments.datasets.catalog import DATASETS
from pconflearn.experiments.datasets.decode import decode
from pconflearn.experiments.datasets.fetch import RetryPolicy, fetch
from pconflearn.experiments.datasets.sources import official_url, sources
from pconflearn.experiments.datasets.spec import Spec


class Sources(Spec):
    """Where to look. The contents are verified, so none of this can change them."""

    data_dir: str
    mirrors: list[str]
    mirrors_only: bool
    timeout_seconds: float
    attempts: int


def download(name: str, where: Sources) -> Parts:
    dataset = DATASETS[name]
    contents: dict[str, bytes] = {}
    for archive in dataset.archives:
        # The images that were voted on are kept once, under their own data set's name.
        owner = next(name for name, other in DATASETS.items() if archive in other.archives)
        contents |= fetch(
            archive,
            Path(where.data_dir).expanduser() / owner,
            sources(owner, archive.name, where.mirrors, where.mirrors_only),
            RetryPolicy(where.timeout_seconds, where.attempts),
            official_url(owner, archive.name),
        )
    return {
        part: {name: images[labels == label] for label, name in enumerate(dataset.classes)}
        for part, (images, labels) in decode(name, contents).items()
    }
