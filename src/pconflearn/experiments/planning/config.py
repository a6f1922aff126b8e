"""Checking a whole config before any job starts."""

from pathlib import Path

import yaml

from pconflearn.errors import UserError
from pconflearn.experiments.data.catalog import DATASETS
from pconflearn.experiments.gaussians import SETUPS
from pconflearn.experiments.job import Settings
from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.planning.schema import conform, unknown
from pconflearn.experiments.registry import method_names

EXPERIMENTS = ("synthetic", "noise", *DATASETS)


def check_config(merged: Settings, project: Path) -> Settings:
    """`project` is the folder of the Snakefile. Sections that will not run are checked too."""
    schema = (project / "workflow/schemas/config.schema.yaml").read_text(encoding="utf-8")
    config = conform(merged, yaml.safe_load(schema))
    for name in EXPERIMENTS:
        experiment = Experiment(name, config)
        usable = [method for method in method_names() if experiment.method(method).applies]
        _require_known(f"{name} method", experiment.methods, usable)
        if experiment.kind == "images":
            _check_images(experiment)
        else:
            _require_known(f"{name} setup", experiment.section["setups"], list(SETUPS))
    return config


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
