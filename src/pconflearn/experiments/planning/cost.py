"""Rough costs of jobs, from their settings: for resource requests and for saying what is to do."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil

from pconflearn.experiments.job import Job, Settings
from pconflearn.experiments.planning.experiment import Experiment

# CPU seconds to train one network on one image once, with its share of validation, on one core
# of an AMD EPYC with AVX2. One with AVX-512 takes under half of this.
_SECONDS_PER_IMAGE = {"digits": 2e-5, "fashion_mnist": 1.5e-5, "cifar10": 6.5e-4}
_AUTOENCODER_FACTOR = {"digits": 4.0, "fashion_mnist": 3.0, "cifar10": 1.3}
_PIXELS = {"digits": 64, "fashion_mnist": 784, "cifar10": 3072}
_SECONDS_PER_POINT_STEP = 1e-9
_TORCH_START_SECONDS = 4
_PLAIN_START_SECONDS = 0.4
_TORCH_MB = 1200
_PLAIN_MB = 500
# Assumed, not measured.
GPU_SPEEDUP = 20
_WORTH_A_GPU_SECONDS = 1800
# A request leaves room for a node this much slower than the measured one.
_TIME_MARGIN = 4
_MIN_MINUTES = 2


@dataclass(frozen=True)
class Cost:
    """`network_seconds` is the part that a GPU can take over, as timed on a CPU."""

    seconds: float = _PLAIN_START_SECONDS
    network_seconds: float = 0.0
    megabytes: int = _PLAIN_MB

    def minutes_to_request(self, attempt: int) -> int:
        # The CPU's time bounds a GPU's too.
        seconds = _TIME_MARGIN * (self.seconds + self.network_seconds)
        return (_MIN_MINUTES + ceil(seconds / 60)) * int(2 ** (attempt - 1))

    def megabytes_to_request(self, attempt: int) -> int:
        return self.megabytes * attempt


def job_cost(job: Job, config: Settings) -> Cost:
    stage, experiment = job.stage, Experiment(job.experiment, config)
    if stage == "download":
        return Cost(seconds=10, megabytes=1200)
    if "config" in job.settings:  # a step of the report
        return Cost(seconds=3, megabytes=_TORCH_MB)
    if experiment.kind == "gaussians":
        points = experiment.split_settings()["train_size"] * len(job.trials)
        steps = job.settings.get("epochs", 0)
        return Cost(
            seconds=_PLAIN_START_SECONDS + 2 * points * steps * _SECONDS_PER_POINT_STEP,
            megabytes=_PLAIN_MB + points // 5000,
        )
    if stage == "split_images":
        return Cost()
    split, per_image = experiment.section["split"], _SECONDS_PER_IMAGE[experiment.name]
    if stage == "evaluate":
        seconds = _TORCH_START_SECONDS + 700 * per_image * len(job.trials)
        return Cost(seconds=seconds, megabytes=_TORCH_MB + 10 * len(job.trials))

    classes = 2 if "negatives" in job.inputs else 1
    images = classes * split["train" if stage == "train" else "auxiliary"]
    networks = len(job.trials) * len(job.settings.get("weight_decays", [0]))
    if job.method == "autoencoder":
        per_image *= _AUTOENCODER_FACTOR[experiment.name]
    # Every trial's images as bytes, and a few float copies of the one in training.
    data_mb = (images + classes * split["validation"]) * _PIXELS[experiment.name] / 1e6
    return Cost(
        seconds=_TORCH_START_SECONDS,
        network_seconds=networks * images * job.settings["epochs"] * per_image,
        megabytes=_TORCH_MB + ceil(data_mb * (len(job.trials) + 12)) + 6 * networks,
    )


def describe_cost(jobs: Iterable[Job], config: Settings) -> str:
    costs = [job_cost(job, config) for job in jobs]
    other = sum(cost.seconds for cost in costs)
    networks = sum(cost.network_seconds for cost in costs)
    on_cpu = f"about {_duration(other + networks, 'CPU')}"
    if not networks or (networks < _WORTH_A_GPU_SECONDS and config["device"] != "cuda"):
        return on_cpu
    on_gpu = f"about {_duration(networks / GPU_SPEEDUP, 'GPU')} and {_duration(other, 'CPU')}"
    assumption = f"taking a GPU to be {GPU_SPEEDUP} cores, which is not measured"
    if config["device"] == "cuda":
        return f"{on_gpu} ({assumption})"
    return f"{on_cpu}; on a GPU, {on_gpu} ({assumption})"


def _duration(seconds: float, unit: str) -> str:
    if seconds < 3600:
        return f"{seconds / 60:.{0 if seconds > 600 else 1}f} {unit}-minutes"
    return f"{seconds / 3600:.{0 if seconds > 36_000 else 1}f} {unit}-hours"
