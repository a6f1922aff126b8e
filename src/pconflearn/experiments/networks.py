"""The bridge between an experiment's models and the PyTorch trainer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from pconflearn.experiments.arrays import Arrays
from pconflearn.experiments.job import Settings
from pconflearn.experiments.runtime import Runtime
from pconflearn.nn import trainer
from pconflearn.nn.architectures import Architecture
from pconflearn.nn.checkpoints import Checkpoint
from pconflearn.nn.devices import computing_on
from pconflearn.nn.losses import Loss
from pconflearn.nn.problems import Problem, Scaling, Schedule, Trained


def standardising(positives: NDArray[Any]) -> Scaling:
    """Zero mean and unit variance in each channel of these images."""
    channels = [positives[..., channel] for channel in range(positives.shape[-1])]
    means = np.array([channel.mean() for channel in channels], dtype=np.float32)
    deviations = np.array([channel.std() or 1.0 for channel in channels], dtype=np.float32)
    return Scaling(means, deviations)


def train_networks(
    architecture: Architecture,
    loss: Loss,
    problems: Sequence[Problem],
    weight_decays: Sequence[float],
    settings: Settings,
    runtime: Runtime,
) -> list[list[Trained]]:
    schedule = Schedule(
        settings["epochs"],
        settings["batch_size"],
        settings["learning_rate"],
        weight_decays,
        settings.get("dropout", 0.0),
    )
    checkpoint = None
    if runtime.checkpoint_path:
        checkpoint = Checkpoint(
            runtime.checkpoint_path, runtime.checkpoint_key, runtime.checkpoint_seconds
        )
    with computing_on(runtime.device, settings["precision"]) as device:
        if device.type == "cuda":
            runtime.accelerator = torch.cuda.get_device_name(device)
            runtime.precision = settings["precision"]
        return trainer.train(architecture, loss, problems, schedule, device, checkpoint)


def network_arrays(trained: Trained, scaling: Scaling) -> Arrays:
    if trained.parameters is None:
        return {}
    parameters = {f"parameter{index}": array for index, array in enumerate(trained.parameters)}
    return {**parameters, **scaling._asdict()}


def network_outputs(
    architecture: Architecture, arrays: Arrays, images: NDArray[Any], runtime: Runtime
) -> NDArray[np.float32]:
    parameters = [arrays[f"parameter{index}"] for index in range(2 * len(architecture))]
    scaling = Scaling(arrays["offset"], arrays["scale"])
    with computing_on(runtime.device) as device:
        return trainer.infer(architecture, parameters, scaling, images, device)
