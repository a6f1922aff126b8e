"""A fitted model, and the file that holds one for each of a job's trials."""

import json
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from pconflearn.errors import require_known_format
from pconflearn.experiments.arrays import Arrays, load_arrays, save_arrays
from pconflearn.experiments.job import Settings

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Model:
    """A model with no arrays has diverged."""

    arrays: Arrays
    epoch: int | None = None
    weight_decay: float | None = None
    # How many candidates (epoch, weight decay) shared the best validation error.
    ties: int | None = None

    @property
    def diverged(self) -> bool:
        return not self.arrays or not all(np.isfinite(a).all() for a in self.arrays.values())


def save_models(path: Path, models: dict[int, Model], records: dict[int, Settings]) -> None:
    """`records` holds what else the trial's row should say, such as its seed and time."""
    choices = [field.name for field in fields(Model) if field.name != "arrays"]
    header = {
        "format_version": FORMAT_VERSION,
        "trials": [
            {
                "trial": trial,
                "choices": {name: getattr(model, name) for name in choices},
                "arrays": list(model.arrays),
                "record": records[trial],
            }
            for trial, model in models.items()
        ],
    }
    arrays = {
        f"{trial}/{name}": array
        for trial, model in models.items()
        for name, array in model.arrays.items()
    }
    save_arrays(path, {"header": np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays})


def load_models(path: Path) -> tuple[dict[int, Model], dict[int, Settings]]:
    arrays = load_arrays(path)
    header = json.loads(arrays["header"].tobytes())
    require_known_format(path, header["format_version"], FORMAT_VERSION)
    models, records = {}, {}
    for entry in header["trials"]:
        trial = entry["trial"]
        own = {name: arrays[f"{trial}/{name}"] for name in entry["arrays"]}
        models[trial], records[trial] = Model(own, **entry["choices"]), entry["record"]
    return models, records
