"""Rough costs of jobs, from their settings: for resource requests and for saying what is to do."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, prod

from pconflearn.experiments.job import Job, Settings
from pconflearn.experiments.planning.designs import experiment_of

# CPU seconds to train one network on one image once, with its share of validation, on one core
# of an AMD EPYC with AVX2. One with AVX-512 takes about half of this.
_CNN_SECONDS_PER_IMAGE = 5e-4
_MLP_SECONDS_PER_IMAGE = 5e-6
_MLP_SECONDS_PER_PIXEL = 8e-9
_AUTOENCODER_FACTOR = {"mlp": 3.0, "cnn": 1.5}
# For the cross-validated linear model, on all of a class's voted images.
_LINEAR_SECONDS_PER_PIXEL = 3e-3
_THEORY_SECONDS = 20
_SCIPY_START_SECONDS = 1.5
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
    stage, experiment = job.stage, experiment_of(job.experiment, config)
    if stage in ("download", "own_data"):
        return Cost(seconds=10, megabytes=1200)
    if "config" in job.settings:  # a step of the report
        return Cost(seconds=3, megabytes=_TORCH_MB)
    if stage == "theory":
        return Cost(seconds=_THEORY_SECONDS)
    dataset = experiment.dataset
    if not dataset:
        points = experiment.split_settings(job.task)["train_size"] * len(job.trials)
        if stage == "train" and experiment.kind == "sweeps":
            return Cost(seconds=_SCIPY_START_SECONDS)
        steps = job.settings.get("epochs", 0)
        return Cost(
            seconds=_PLAIN_START_SECONDS + 2 * points * steps * _SECONDS_PER_POINT_STEP,
            megabytes=_PLAIN_MB + points // 5000,
        )
    if stage in ("split_images", "confidence_votes"):
        return Cost()
    pixels = prod(dataset.shape)
    if experiment.kind == "votes":
        fitting = pixels * _LINEAR_SECONDS_PER_PIXEL if stage == "train" else 0
        return Cost(seconds=_SCIPY_START_SECONDS + fitting, megabytes=_TORCH_MB)
    split, per_image = experiment.section["split"], _CNN_SECONDS_PER_IMAGE
    if dataset.network == "mlp":
        per_image = _MLP_SECONDS_PER_IMAGE + pixels * _MLP_SECONDS_PER_PIXEL
    if stage == "evaluate":
        seconds = _TORCH_START_SECONDS + 700 * per_image * len(job.trials)
        return Cost(seconds=seconds, megabytes=_TORCH_MB + 10 * len(job.trials))

    classes = 2 if "negatives" in job.inputs else 1
    images = classes * split["train" if stage == "train" else "auxiliary"]
    # A method that does its own fitting is taken to cost what Pconf does.
    schedule = job.settings if "epochs" in job.settings else experiment.section
    networks = len(job.trials) * len(schedule.get("weight_decays", [0]))
    if job.method == "autoencoder":
        per_image *= _AUTOENCODER_FACTOR[dataset.network]
    # Every trial's images as bytes, and a few float copies of the one in training.
    data_mb = (images + classes * split["validation"]) * pixels / 1e6
    return Cost(
        seconds=_TORCH_START_SECONDS,
        network_seconds=networks * images * schedule["epochs"] * per_image,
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
