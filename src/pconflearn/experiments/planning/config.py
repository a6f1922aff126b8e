"""Checking a whole config before any job starts."""

from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from pconflearn.errors import UserError
from pconflearn.experiments.data.catalog import DATASETS
from pconflearn.experiments.gaussians import SETUPS
from pconflearn.experiments.job import Settings
from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.planning.project import SCALES, SCHEMA
from pconflearn.experiments.planning.schema import conform
from pconflearn.experiments.registry import method_names
from pconflearn.wording import unknown

EXPERIMENTS = ("synthetic", "noise", *DATASETS)


def check_config(*layers: Settings) -> Settings:
    """The defaults with each layer merged over them. Sections that will not run are checked too."""
    merged = reduce(_merge, layers, read_yaml(SCALES["demo"]))
    config = conform(merged, read_yaml(SCHEMA))
    for name in EXPERIMENTS:
        experiment = Experiment(name, config)
        usable = [method for method in method_names() if experiment.method(method).applies]
        _require_known(f"{name} method", experiment.methods, usable)
        if experiment.kind == "images":
            _check_images(experiment)
        else:
            _require_known(f"{name} setup", experiment.section["setups"], list(SETUPS))
    return config


def read_yaml(path: Path) -> Settings:
    try:
        settings = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"cannot read {path}: {' '.join(str(error).split())}") from error
    if not isinstance(settings, dict):
        raise UserError(f"{path} holds no settings: write lines such as 'trials: 5'")
    return settings


def _merge(base: Any, change: Any) -> Any:
    """As Snakemake does: a mapping is merged, and anything else is replaced."""
    if not (isinstance(base, dict) and isinstance(change, dict)):
        return change
    return base | {key: _merge(base.get(key), value) for key, value in change.items()}


def _require_known(what: str, names: list[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise UserError(unknown(what, name, known))


def _check_images(experiment: Experiment) -> None:
    name, section, dataset = experiment.name, experiment.section, DATASETS[experiment.name]
    used = [section["positive"], *section["negatives"]]
    _require_known(f"{name} class", used, list(dataset.classes))
    if section["positive"] in section["negatives"]:
        raise UserError(
            f"{name}.negatives lists the positive class, {section['positive']}: leave it out"
        )
    size, smallest = min((dataset.class_sizes[dataset.classes.index(c)], c) for c in used)
    wanted = sum(section["split"].values())
    if wanted > size:
        raise UserError(
            f"{name}.split adds up to {wanted} images, but class {smallest} has only {size}: "
            "make auxiliary, train or validation smaller"
        )
