"""A backbone's features in place of pixels. They are dear, so runs share a store of them."""

import hashlib
import logging
from pathlib import Path

from pconflearn.core.errors import UserError
from pconflearn.experiments.datasets.arrays import load_images, save_images
from pconflearn.experiments.datasets.spec import Spec
from pconflearn.experiments.methods.runtime import Runtime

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


def extract_features(
    spec: FeatureSpec, runtime: Runtime, data_dir: Path, images: Path, features: Path
) -> None:
    """A file in the store is named after the weights and the images, so none can be stale."""
    from pconflearn.nn.backbone import Backbone

    folder, pixels = Path(spec.model).expanduser(), load_images(images)[: spec.limit]
    if spec.sha256 and folder_sha256(folder) != spec.sha256:
        raise UserError(f"{folder} is not the backbone that this run began with: start it again")
    backbone = Backbone(str(folder)) if spec.sha256 else Backbone(*spec.model.split("@", 1))
    made_by = f"{_RECIPE} {backbone.sha256} {spec.size} {spec.brightest} {pixels.shape}"
    key = hashlib.sha256(made_by.encode() + pixels.tobytes()).hexdigest()
    stored = data_dir.expanduser() / "features" / f"{key}.npy"
    if not stored.exists():
        logger.info("Extracting the features of %d images with %s", len(pixels), spec.model)
        save_images(stored, backbone.extract(pixels, spec.brightest, spec.size, runtime.device))
    save_images(features, load_images(stored))
