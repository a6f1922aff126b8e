"""A frozen pretrained network, which turns each image into a row of features."""

import hashlib
import inspect
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import interpolate

from pconflearn.core.errors import UserError
from pconflearn.nn.devices import computing_on

_BATCH = 32
# Never read: a batch norm's counter, and what stands for a hidden patch in pretraining.
_UNUSED = ("num_batches_tracked", "mask_token")


class Backbone:
    def __init__(self, name: str, revision: str = "main") -> None:
        """`name` is a model's on the Hugging Face Hub, or a folder that holds one."""
        self._name = name
        self._model, moments = _load(name, revision)
        self._mean, self._sd = torch.tensor(moments)[..., None, None]
        digest = hashlib.sha256()
        for tensor in (self._mean, self._sd, *self._model.state_dict().values()):
            digest.update(tensor.numpy().tobytes())
        self.sha256 = digest.hexdigest()

    def extract(
        self, images: NDArray[Any], brightest: int, size: int, device: str = "cpu"
    ) -> NDArray[np.float32]:
        """From grey or colour images, channels last, to [row, 1, 1, feature]."""
        rows = []
        with computing_on(device) as place, torch.no_grad():
            model = self._model.to(place)
            for start in range(0, len(images), _BATCH):
                batch = torch.tensor(images[start : start + _BATCH]).permute(0, 3, 1, 2) / brightest
                batch = interpolate(batch, (size, size), mode="bicubic", antialias=True)
                batch = (batch.clamp(0, 1) - self._mean) / self._sd
                try:
                    rows.append(_features(model, batch.to(place)).cpu())
                except (
                    ValueError,
                    TypeError,
                    RuntimeError,
                    AssertionError,
                    AttributeError,
                ) as error:
                    raise UserError(
                        f"{self._name} gave no features for images of {size} pixels ({error}): "
                        "change backbone.size, or name another model"
                    ) from error
        return torch.cat(rows).numpy()[:, None, None]


def _features(model: Any, batch: torch.Tensor) -> torch.Tensor:
    """The pooled output; or, where there is none, what the model's classifier would read."""
    options = {}
    is_resized = batch.shape[-1] != getattr(model.config, "image_size", None)
    if is_resized and "interpolate_pos_encoding" in inspect.signature(model.forward).parameters:
        options["interpolate_pos_encoding"] = True
    output = model(pixel_values=batch, **options)
    pooled: torch.Tensor | None = getattr(output, "pooler_output", None)
    if pooled is not None:
        return pooled.flatten(1)
    last: torch.Tensor = output.last_hidden_state
    if last.ndim == 4:  # a map of each channel
        return last.mean((2, 3))
    has_class_token = any(name.endswith("cls_token") for name, _ in model.named_parameters())
    return last[:, 0] if has_class_token else last.mean(1)


def _load(name: str, revision: str) -> tuple[Any, Any]:
    """The model, and the mean and deviation of each channel that it was trained with."""
    try:
        from transformers import AutoConfig, AutoImageProcessor, AutoModel

        source = {"revision": revision, "trust_remote_code": False}
        config = AutoConfig.from_pretrained(name, **source)
        # timm saves this argument, and transformers passes one of its own.
        (getattr(config, "model_args", None) or {}).pop("num_classes", None)
        if config.model_type == "vit_mae":  # it would hide most of each image, at random
            config.mask_ratio = 0.0
        processor = AutoImageProcessor.from_pretrained(name, **source)
        model, loading = AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, output_loading_info=True, **source
        )
    except ImportError as error:
        raise UserError(
            "a backbone needs the extra `features`: run pip install '.[features]' in the "
            "project's folder"
        ) from error
    except Exception as error:  # each library under transformers has errors of its own
        raise UserError(
            f"cannot load the backbone {name} ({' '.join(str(error).split())}): name an image "
            "model on the Hugging Face Hub, or a folder that `hf download` has filled"
        ) from error
    model = _trained_image_encoder(name, model, loading["missing_keys"])
    if of_timm := getattr(processor, "data_config", None):
        return model.eval(), (of_timm["mean"], of_timm["std"])
    return model.eval(), (processor.image_mean, processor.image_std)


def _trained_image_encoder(name: str, model: Any, missing: Iterable[str]) -> Any:
    """Transformers has filled the `missing` weights with random numbers, so none may be used."""
    if hasattr(model, "vision_model"):  # beside a model of text, as in CLIP
        model, prefix = model.vision_model, "vision_model."
        missing = [key.removeprefix(prefix) for key in missing if key.startswith(prefix)]
    if getattr(model.config, "is_encoder_decoder", False):
        raise UserError(
            f"{name} ends in a decoder, which gives no features of a whole image: name an image "
            "encoder or classifier"
        )
    needed = {key for key in missing if not key.endswith(_UNUSED)}
    # A classifier's checkpoint has none, as its head reads the class token.
    if of_pooler := {key for key in needed if key.startswith("pooler.")}:
        model.pooler = None
    if needed := needed - of_pooler:
        raise UserError(
            f"{name} has no weights for {min(needed)}, so its features would be random: name "
            "another model"
        )
    return model
