"""An experiment on pairs of a data set's classes: as pixels, or as a backbone's features."""

import hashlib
from abc import abstractmethod
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import model_validator

from pconflearn.core.errors import UserError
from pconflearn.experiments.config.fields import Count, OrNull, Section, Text, whole
from pconflearn.experiments.cost import TORCH_MB, Cost
from pconflearn.experiments.datasets.arrays import Parts
from pconflearn.experiments.datasets.catalog import Dataset
from pconflearn.experiments.datasets.spec import Recorded
from pconflearn.experiments.experiment import Experiment, TaskT
from pconflearn.experiments.methods.features import FeatureSpec, FeatureStore, folder_sha256

# For costs only, as planning loads no model. They are DINOv2-small's.
_FEATURES = 384
_SECONDS_PER_PIXEL = 5e-6
_LOAD_SECONDS = 20


class BackboneSection(Section):
    model: Text
    size: Annotated[int, *whole(ge=14)] = 224
    test_images: OrNull[Count] = None
    # Of a folder. A run's record keeps it, so that its tables can be rebuilt without the folder.
    sha256: str = ""

    @model_validator(mode="before")
    @classmethod
    def _hash_folder(cls, value: Any) -> Any:
        if isinstance(value, str):
            value = {"model": value}
        if not isinstance(value, dict) or "sha256" in value or not value.get("model"):
            return value
        model = str(value["model"])
        if (folder := Path(model).expanduser()).is_dir():
            return value | {"sha256": folder_sha256(folder)}
        if model.startswith((".", "/", "~")) or folder.exists():
            raise ValueError(f"names {folder.absolute()}, which is no folder: give the model's")
        return value

    @property
    def description(self) -> str:
        name = Path(self.model).name if self.sha256 else self.model.partition("@")[0]
        return f"the features of {name} at {self.size} pixels"

    @property
    def explanation(self) -> str:
        return (
            f"Every method sees {self.description}, in place of the image. That network is frozen, "
            "and was pretrained on other images, which may well show the negative classes."
        )


class WithBackbone(Section):
    backbone: OrNull[BackboneSection] = None


class Pictured(Experiment[TaskT]):
    describes_data: ClassVar[tuple[str, ...]] = ("backbone",)

    @property
    @abstractmethod
    def dataset(self) -> Dataset: ...

    @abstractmethod
    def classes_read(self, part: str) -> Collection[str]:
        """Of the training or the test part."""

    @property
    def backbone(self) -> BackboneSection | None:
        assert isinstance(self.resolved, WithBackbone)
        return self.resolved.backbone

    @property
    def inputs(self) -> Dataset:
        if not self.backbone:
            return self.dataset
        key = hashlib.sha256(self.backbone.model_dump_json().encode()).hexdigest()[:8]
        return replace(
            self.dataset,
            name=f"{self.name}-{key}",
            shape=(1, 1, _FEATURES),
            network="mlp",
            brightest=None,
        )

    def load_inputs(self) -> Parts:
        parts = self.load_dataset()
        if not self.backbone:
            return parts
        store = FeatureStore(self.config.data_dir, self.config.device)
        return parts | {
            part: {
                name: store.features(self.feature_spec(part), parts[part][name])
                for name in self.classes_read(part)
            }
            for part in ("train", "test")
        }

    def feature_spec(self, part: str) -> FeatureSpec:
        assert self.backbone and self.dataset.brightest, "the config was checked"
        return FeatureSpec(
            **self.backbone.model_dump(),
            brightest=self.dataset.brightest,
            limit=self.backbone.test_images if part == "test" else None,
        )

    def feature_cost(self, part: str, name: str) -> Cost:
        spec, dataset = self.feature_spec(part), self.dataset
        images = dataset.class_sizes[dataset.classes.index(name)]
        if part == "test":  # at most: the votes test on six times what they train on
            images = spec.limit or images * (6 if dataset.votes_on else 1)
        seconds = images * spec.size**2 * _SECONDS_PER_PIXEL
        return Cost(seconds=_LOAD_SECONDS, network_seconds=seconds, megabytes=2 * TORCH_MB)

    @property
    def backbone_record(self) -> Recorded:
        """Its part of a `split_record`. A folder is known by its contents, wherever it lies."""
        if not self.backbone:
            return {}
        unused = "model" if self.backbone.sha256 else "sha256"
        return {"backbone": self.backbone.model_dump(exclude={unused})}

    def check(self) -> None:
        if self.backbone and not (self.dataset.brightest and self.dataset.shape[2] in (1, 3)):
            raise UserError(
                f"{self.name}.backbone needs grey or colour pictures: give a folder of them, or "
                "uint8 arrays of [row, height, width] or [row, height, width, 3]"
            )
        if self.backbone and "autoencoder" in self.methods:
            raise UserError(
                f"{self.name} has a backbone, and the autoencoder rebuilds only pixels: list "
                "methods without it"
            )
        super().check()
