"""One trial's training, by the workflow's own jobs and by the two baselines, in turns."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from pconflearn.experiments.runs.fits import Fit, fits_of

from benchmarks import Settings, own_network, plain_training
from benchmarks.our_jobs import fit_images, fit_points
from benchmarks.plain_training import Habits, Work, with_habits
from benchmarks.timing import Side
from benchmarks.work import flops, matmul_peak
from pconflearn.core.logits import to_confidence
from pconflearn.experiments.catalog import check_config, experiment_of
from pconflearn.experiments.datasets.arrays import ClassFolder, load_images
from pconflearn.experiments.families.gaussians.experiment import Gaussians
from pconflearn.experiments.families.gaussians.steps import draw_points
from pconflearn.experiments.families.images.experiment import Images
from pconflearn.experiments.methods.registry import AUXILIARY
from pconflearn.experiments.methods.runtime import Runtime

_SHAPES = {"fashion_mnist": (28, 28, 1), "cifar10": (32, 32, 3)}
# Few enough epochs for the baselines to end within minutes.
_SHORTENED: dict[str, Settings] = {
    "cpu": {
        "fashion_mnist": {"epochs": 20, "auxiliary": {"epochs": 2}},
        "cifar10": {"epochs": 1, "auxiliary": {"epochs": 1}},
    },
    "cuda": {name: {"epochs": 10, "auxiliary": {"epochs": 1}} for name in _SHAPES},
}
_PAIRS = 9
_OWN_EPOCHS, _OWN_ROUNDS = 5, 3


class _Race:
    def __init__(self, device: torch.device, compiles: bool) -> None:
        self.ours = Side()
        self._habits = {"plain": Habits(False, device), "tuned": Habits(True, device, compiles)}
        self.sides = {"ours": self.ours} | {name: Side() for name in self._habits}

    def warm_up_baselines(self, fit: Callable[..., None], *arguments: object) -> None:
        for name, habits in self._habits.items():
            self.sides[name].warm_up(with_habits, fit, habits, *arguments)

    def run_baselines(
        self, fit: Callable[..., None], *arguments: object, weight: float = 1
    ) -> None:
        for name, habits in self._habits.items():
            self.sides[name].run(with_habits, fit, habits, *arguments, weight=weight)

    def result(self, our_trials: int = 1) -> Settings:
        seconds = {name: side.seconds for name, side in self.sides.items()}
        seconds["ours"] /= our_trials
        memory = {name: side.peak_megabytes for name, side in self.sides.items()}
        return {
            "speedup": round(seconds["plain"] / seconds["ours"], 2),
            "speedup_over_tuned": round(seconds["tuned"] / seconds["ours"], 2),
            "seconds": {name: round(value, 4) for name, value in seconds.items()},
            "peak_memory_mb": memory | {"ours_on_gpu": self.ours.peak_gpu_megabytes},
        }


@contextmanager
def _racing(device: torch.device, compiles: bool) -> Iterator[_Race]:
    race = _Race(device, compiles)
    try:
        yield race
    finally:
        for side in race.sides.values():
            side.close()


def compare(name: str, device: torch.device, pairs: int, compiles: bool, scratch: Path) -> Settings:
    if name == "own_network":
        return _compare_own_network(device, compiles)
    # Our jobs share work among their trials, so they run a job's worth and divide by its size.
    is_batched = name == "synthetic" or device.type == "cuda"
    usual = check_config().raw()[name]
    trials = usual["trials_per_job"] if is_batched else 1
    narrowed = {name: {"negatives": usual["negatives"][:pairs]}} if name in _SHAPES else {}
    changes = {"trials": trials, "device": device.type}
    experiment = experiment_of(name, check_config(_SHORTENED[device.type], changes, narrowed))
    fits = list(fits_of(experiment, f"0-{trials - 1}", scratch))
    with _racing(device, compiles) as race:
        (_time_images if name in _SHAPES else _time_gaussians)(fits, experiment, race)
    result = race.result(trials)
    result["settings"] = {"trials_in_a_job": trials, "epochs": experiment.resolved.epochs}
    if name in _SHAPES:
        work = _work_of(experiment)
        result["settings"] |= {"pairs": pairs, "weight_decays": work.weight_decays}
        rate = flops(work, _SHAPES[name], _PAIRS) / result["seconds"]["ours"]
        result["share_of_matmul_peak"] = round(rate / matmul_peak(device), 3)
    return result


def _compare_own_network(device: torch.device, compiles: bool) -> Settings:
    with _racing(device, compiles) as race:
        race.ours.warm_up(own_network.fit_ours, device, 1)
        race.warm_up_baselines(own_network.fit_by_hand, 1)
        for _ in range(_OWN_ROUNDS):
            race.ours.run(own_network.fit_ours, device, _OWN_EPOCHS)
            race.run_baselines(own_network.fit_by_hand, _OWN_EPOCHS)
    return race.result() | {"settings": {"epochs": _OWN_EPOCHS, "fits": _OWN_ROUNDS}}


def _work_of(experiment: Images) -> Work:
    section, split = experiment.resolved, experiment.resolved.split
    return Work(
        experiment.dataset.network,
        (split.auxiliary, split.train, split.validation),
        section.auxiliary.epochs,
        section.epochs,
        section.weight_decays,
    )


def _arguments(fit: Fit) -> tuple[Settings, str, str, str, str, Path]:
    """Of `fit_images`, for another process."""
    settings, name = fit.experiment.config.raw(), fit.experiment.name
    return settings, name, fit.block, fit.task.name, fit.method, fit.progress


def _time_gaussians(fits: list[Fit], experiment: Gaussians, race: _Race) -> None:
    """Both sides are handed their points, so only the fitting counts."""
    trials, steps = fits[0].trials, experiment.resolved.raw()["epochs"]
    for task in experiment.list_tasks():
        points = draw_points(experiment.points_spec(task, trials))
        logits = experiment.rate(task, trials, ClassFolder(Path()), Runtime()).confidence
        first = [own["0/train"] for own in (points.positives, points.negatives)]
        arrays = (*first, to_confidence(logits["0/train"]))
        tensors = [torch.tensor(array, dtype=torch.float32) for array in arrays]
        race.warm_up_baselines(plain_training.fit_gaussians, *tensors, 1)
        race.run_baselines(plain_training.fit_gaussians, *tensors, steps)
        for method in experiment.methods:
            race.ours.warm_up(fit_points, experiment.train_spec(task, method, (0,)), points, logits)
            race.ours.run(fit_points, experiment.train_spec(task, method, trials), points, logits)


def _time_images(fits: list[Fit], experiment: Images, race: _Race) -> None:
    """On random images of the data set's size: the work is the same, and nothing is fetched."""
    dataset, work = experiment.dataset, _work_of(experiment)
    rng, classes = np.random.default_rng(0), ClassFolder(fits[0].progress)
    for name, size in zip(dataset.classes, dataset.class_sizes, strict=True):
        images = rng.integers(0, 256, (size, *_SHAPES[dataset.name]), dtype=np.uint8)
        classes.save({"train": {name: images}})
    positives = np.array(load_images(classes.file("train", experiment.resolved.positive)))

    # A lone network and a stack each compile loops, which a job of the protocol's length repays.
    for fit in (replace(fits[0], method=AUXILIARY), fits[0]):
        race.ours.warm_up(fit_images, *_arguments(fit))
    few = Work(work.network, (100, 100, 100), 1, 1, [0.0])
    race.warm_up_baselines(plain_training.fit_pair, few, positives[:300], positives[:300])
    race.warm_up_baselines(plain_training.fit_autoencoder, few, positives)
    for task in dict.fromkeys(fit.task for fit in fits):
        own = [fit for fit in fits if fit.task == task]
        is_pair = task.name in dataset.classes
        # Every pair takes the same work, so those that are timed stand for all.
        weight = _PAIRS / len(experiment.tasks) if is_pair else 1
        for fit in [replace(own[0], method=AUXILIARY)] * is_pair + own:
            race.ours.run(fit_images, *_arguments(fit), weight=weight)
        if is_pair:
            negatives = np.array(load_images(classes.file("train", task.name)))
            race.run_baselines(plain_training.fit_pair, work, positives, negatives, weight=weight)
        else:
            race.run_baselines(plain_training.fit_autoencoder, work, positives)
