"""A backbone's features in place of pixels. They are dear, so runs share a store of them."""

import hashlib
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from pconflearn.core.errors import UserError
from pconflearn.experiments.datasets.arrays import load_images, save_images
from pconflearn.experiments.datasets.spec import Spec

if TYPE_CHECKING:
    from pconflearn.nn.backbone import Backbone

logger = logging.getLogger(__name__)

# Raise it with any change to what `Backbone.extract` gives, so that the store is not reused.
_RECIPE = 1


class FeatureSpec(Spec):
    # A folder, or a name on the Hub with an optional `@revision`.
    model: str
    # Of the folder, if it is one.
    sha256: str = ""
    size: int
    brightest: int
    # Only this many of a class's first images.
    limit: int | None = None


def folder_sha256(folder: Path) -> str:
    """Hidden files are passed over: a download leaves its notes in them."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("[!.]*")):
        if path.is_file():
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


class FeatureStore:
    """Each file is named after the weights and the images that made it, so none can be stale."""

    def __init__(self, data_dir: str, device: str) -> None:
        self._folder, self._device = Path(data_dir).expanduser() / "features", device
        self._backbones: dict[tuple[str, str], Backbone] = {}

    def features(self, spec: FeatureSpec, images: NDArray[Any]) -> NDArray[Any]:
        identity, images = (spec.model, spec.sha256), images[: spec.limit]
        if identity not in self._backbones:
            self._backbones[identity] = _load(*identity)
        backbone = self._backbones[identity]
        made_by = f"{_RECIPE} {backbone.sha256} {spec.size} {spec.brightest} {images.shape}"
        key = hashlib.sha256(made_by.encode() + images.tobytes()).hexdigest()
        path = self._folder / f"{key}.npy"
        if not path.exists():
            logger.info("Extracting the features of %d images with %s", len(images), spec.model)
            save_images(path, backbone.extract(images, spec.brightest, spec.size, self._device))
        return load_images(path)


def _load(model: str, sha256: str) -> "Backbone":
    from pconflearn.nn.backbone import Backbone

    if not sha256:
        return Backbone(*model.split("@", 1))
    folder = Path(model).expanduser()
    if folder_sha256(folder) != sha256:
        raise UserError(f"{folder} is not the backbone that this run began with: start it again")
    return Backbone(str(folder))
