"""Where and for how long a fit runs. None of this is meant to change its result."""

import hashlib
import platform
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from pconflearn.experiments.datasets.samples import Trial
from pconflearn.experiments.datasets.spec import Spec
from pconflearn.experiments.methods.models import Provenance


class OutOfTimeError(Exception):
    """The deadline has passed, and the progress so far is saved."""


@dataclass
class Runtime:
    device: str = "cpu"
    checkpoint_seconds: float = 0.0
    # By `time.time`, which processes share.
    deadline: float | None = None
    commit: str = ""
    # The fingerprint of the training code.
    code: str = ""
    own_methods: dict[str, Path] = field(default_factory=dict)

    checkpoint_path: Path | None = None
    checkpoint_key: str = ""
    # Filled in by a fit that ran on a GPU.
    accelerator: str = ""
    precision: str = "float32"

    @property
    def is_late(self) -> bool:
        return self.deadline is not None and time.time() >= self.deadline

    @contextmanager
    def checkpointing(self, output: Path) -> Iterator["Runtime"]:
        """The checkpoint lies beside the output, and is removed once the block succeeds."""
        path = output.with_suffix(".checkpoint")
        yield replace(self, checkpoint_path=path)
        path.unlink(missing_ok=True)

    @contextmanager
    def split(self, count: int) -> Iterator[list["Runtime"]]:
        """For several trainings in one job, each with a checkpoint of its own."""
        path = self.checkpoint_path
        paths = [path.with_suffix(f".{n}.checkpoint") if path else None for n in range(count)]
        yield [replace(self, checkpoint_path=own) for own in paths]
        for own in filter(None, paths):
            own.unlink(missing_ok=True)

    def keyed(self, spec: Spec, trials: Sequence[Trial]) -> "Runtime":
        """One that resumes only what the same code did with the same settings and data."""
        key = hashlib.sha256(f"{self.code} {spec.model_dump_json()}".encode())
        for trial in trials:
            samples = (trial.train, trial.validation)
            for array in (*(a for s in samples for a in vars(s).values()), *(trial.pixels or ())):
                key.update(np.ascontiguousarray(array).tobytes())
        return replace(self, checkpoint_key=key.hexdigest())

    def provenance(self, trials: Sequence[Trial], started: float) -> list[Provenance]:
        """`started` is by `time.process_time`: the clock on the wall also counts other work."""
        seconds = round((time.process_time() - started) / len(trials), 4)
        hardware = self.accelerator or processor_name()
        return [
            Provenance(
                seed=trial.seed,
                seconds=seconds,
                precision=self.precision,
                hardware=hardware,
                commit=self.commit,
                code=self.code,
            )
            for trial in trials
        ]


def processor_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
