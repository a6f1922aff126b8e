"""The baselines: the protocol as a researcher would write it, one model at a time."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from sklearn.svm import OneClassSVM
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

from benchmarks import plain_networks
from benchmarks.plain_networks import row_errors, row_losses
from pconflearn.nn.stacked.graphs import StepGraph

_BATCH = 100
_ROWS_PER_CPU_PASS = 250


@dataclass(frozen=True)
class Habits:
    """A tuned loop has indexed batches, fused Adam, flushed denormals and channels-last images.

    On the Gaussians it is NumPy. A plain one has a DataLoader and PyTorch's defaults.
    """

    is_tuned: bool
    device: torch.device
    compiles: bool = False
    # On a GPU, each step is replayed as one CUDA graph.
    is_graphed: bool = False


@dataclass(frozen=True)
class Work:
    network: str
    # Images of each class: auxiliary, train, validation.
    sizes: tuple[int, int, int]
    auxiliary_epochs: int
    epochs: int
    weight_decays: Sequence[float]


def descend(method: str, points: Tensor, targets: Tensor, model: nn.Linear, steps: int) -> None:
    optimiser = torch.optim.SGD(model.parameters(), lr=0.001)
    for _ in range(steps):
        optimiser.zero_grad()
        row_losses(method, model(points)[:, 0], targets).sum().backward()
        optimiser.step()


def descend_by_numpy(
    method: str, points: Tensor, targets: Tensor, model: nn.Linear, steps: int
) -> NDArray[np.float32]:
    """The slopes, then the intercept."""
    design, r = F.pad(points, (0, 1), value=1).numpy(), targets.numpy()
    line = torch.cat([model.weight[0], model.bias]).detach().numpy()
    # A row's slope is total * sigmoid(g) - positive.
    positive, total = (np.ones_like(r), 1 / r) if method == "pconf" else (r, np.ones_like(r))
    with np.errstate(over="ignore"):
        for _ in range(steps):
            line -= 0.001 * ((total / (1 + np.exp(-(design @ line))) - positive) @ design)
    return line


def fit_gaussians(
    habits: Habits, positives: Tensor, negatives: Tensor, confidence: Tensor, steps: int
) -> None:
    fit = descend_by_numpy if habits.is_tuned else descend
    for method in ("pconf", "weighted"):
        fit(method, positives, confidence, nn.Linear(2, 1), steps)
    fit("supervised", *_labelled(positives, negatives), nn.Linear(2, 1), steps)
    np.linalg.lstsq(np.c_[positives.numpy(), np.ones(len(positives))], confidence.numpy())
    OneClassSVM(nu=0.05, gamma=0.1).fit(positives.numpy())


def fit_pair(
    habits: Habits, work: Work, positives: NDArray[np.uint8], negatives: NDArray[np.uint8]
) -> None:
    """The auxiliary classifier, then Pconf, Weighted and Supervised at each weight decay."""
    sides = [as_tensor(habits, images).split(work.sizes) for images in (positives, negatives)]
    deviation, mean = torch.std_mean(sides[0][1], dim=(0, 2, 3), keepdim=True)
    auxiliary, training, validation = (
        [(side - mean) / deviation for side in part] for part in zip(*sides, strict=True)
    )
    pixels = positives[0].size

    model = plain_networks.classifier(work.network, pixels, dropout=0.5)
    train(habits, model, "supervised", _labelled(*auxiliary), work.auxiliary_epochs, 0.0)
    rated = [
        (x, _outputs(habits, model, x).sigmoid().clamp(min=0.01)) for x, _ in (training, validation)
    ]
    labelled = [_labelled(*training), _labelled(*validation)]
    methods = {"pconf": rated, "weighted": rated, "supervised": labelled}
    for method, (data, held_out) in methods.items():
        for decay in work.weight_decays:
            model = plain_networks.classifier(work.network, pixels)
            train(habits, model, method, data, work.epochs, decay, held_out)


def fit_autoencoder(habits: Habits, work: Work, positives: NDArray[np.uint8]) -> None:
    images = as_tensor(habits, positives[: work.sizes[1]]) / 127.5 - 1
    model = plain_networks.autoencoder(work.network, positives[0].size)
    run_epoch = _loop(habits, model, 1e-4, [images], lambda x: F.mse_loss(model(x).view_as(x), x))
    for _ in range(work.epochs):
        run_epoch()
    rebuilt = _outputs(habits, model, images).view_as(images)
    (rebuilt - images).square().flatten(1).mean(1).quantile(0.7)


def train(
    habits: Habits,
    model: nn.Module,
    method: str,
    data: tuple[Tensor, Tensor],
    epochs: int,
    decay: float,
    held_out: tuple[Tensor, Tensor] | None = None,
) -> None:
    run_epoch = _loop(
        habits, model, decay, data, lambda x, y: row_losses(method, model(x), y).mean()
    )
    lowest, best = float("inf"), None
    for _ in range(epochs):
        run_epoch()
        if held_out:
            scores = _outputs(habits, model, held_out[0])
            error = row_errors(method, scores, held_out[1]).mean().item()
            if error < lowest:
                lowest, best = error, copy.deepcopy(model.state_dict())
    if best:
        model.load_state_dict(best)


def as_tensor(habits: Habits, images: NDArray[np.uint8]) -> Tensor:
    pixels = torch.tensor(images, device=habits.device).permute(0, 3, 1, 2)
    return pixels.to(torch.float32, memory_format=_memory_format(habits))


def with_habits(fit: Callable[..., None], habits: Habits, *arguments: object) -> None:
    # Both sides multiply in float32, where cuDNN's default would not.
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = habits.is_tuned
    torch.set_flush_denormal(habits.is_tuned)
    fit(habits, *arguments)


def _loop(
    habits: Habits,
    model: nn.Module,
    decay: float,
    data: Sequence[Tensor],
    loss: Callable[..., Tensor],
) -> Callable[[], None]:
    model.to(habits.device, memory_format=_memory_format(habits))  # type: ignore[call-overload]
    fused = habits.is_tuned or None
    optimiser = torch.optim.Adam(
        model.parameters(), weight_decay=decay, fused=fused, capturable=habits.is_graphed
    )
    loss = torch.compile(loss) if habits.compiles else loss

    graph = StepGraph()

    def step(batch: Sequence[Tensor]) -> None:
        optimiser.zero_grad()
        loss(*batch).backward()
        optimiser.step()

    def step_on(rows: Tensor) -> None:
        step([tensor[rows] for tensor in data])

    def run_epoch() -> None:
        model.train()
        if not habits.is_tuned:
            for batch in DataLoader(TensorDataset(*data), _BATCH, shuffle=True):
                step(batch)
            return
        for rows in torch.randperm(len(data[0]), device=habits.device).split(_BATCH):
            if habits.is_graphed:
                graph.run(step_on, rows)
            else:
                step_on(rows)

    return run_epoch


@torch.no_grad()
def _outputs(habits: Habits, model: nn.Module, inputs: Tensor) -> Tensor:
    rows = _ROWS_PER_CPU_PASS if habits.is_tuned and inputs.is_cpu else len(inputs)
    return torch.cat([model.eval()(part) for part in inputs.split(rows)])


def _memory_format(habits: Habits) -> torch.memory_format:
    return torch.channels_last if habits.is_tuned else torch.contiguous_format


def _labelled(positives: Tensor, negatives: Tensor) -> tuple[Tensor, Tensor]:
    labels = torch.arange(len(positives) + len(negatives), device=positives.device) < len(positives)
    return torch.cat([positives, negatives]), labels.float()
