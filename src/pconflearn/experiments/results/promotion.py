"""Adding a finished run's rows to the reference results."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pconflearn.core.errors import UserError
from pconflearn.core.files import atomic_path
from pconflearn.experiments.catalog import (
    check_config,
    chosen_experiments,
    chosen_studies,
    experiment_names,
    experiment_of,
)
from pconflearn.experiments.config.models import Config
from pconflearn.experiments.experiment import Experiment
from pconflearn.experiments.report.canvas import FORMATS
from pconflearn.experiments.report.contents import Contents
from pconflearn.experiments.results import layout
from pconflearn.experiments.results.run_record import Record, read_record, write_record
from pconflearn.experiments.results.study_table import read_study
from pconflearn.experiments.results.trials_table import KEY, experiment_rows, read_trials, write_csv

# They may name folders of one machine, and decide no result.
_PRIVATE = ("mirrors", "data_dir", "download", "slurm")


@dataclass(frozen=True)
class Run:
    folder: Path
    record: Record
    config: Config
    rows: pd.DataFrame

    @classmethod
    def read(cls, folder: Path) -> "Run":
        record = read_record(folder / layout.RECORD)
        config = check_config(record["config"])
        return cls(folder, record, config, read_trials(folder / layout.TRIALS))

    @property
    def holds(self) -> set[str]:
        """The experiments that it has results of."""
        return {*self.rows["experiment"].unique(), *(s.name for s in chosen_studies(self.config))}


def promote(source: Path, target: Path, replace: bool) -> list[Experiment]:
    """Join the source's rows to the target's. With `replace`, drop those of its experiments first.

    Nothing is written unless each cell ends up whole, and made with one set of settings.
    """
    if source.resolve() == target.resolve():
        raise UserError(f"{source} is the reference itself: name the folder of another run")
    new = Run.read(source)
    runs, rows = [new], new.rows
    if (target / layout.RECORD).exists():
        old = Run.read(target)
        dropped = old.rows["experiment"].isin(new.config.experiments if replace else [])
        runs = [Run(target, old.record, old.config, old.rows[~dropped]), new]
        rows = pd.concat([run.rows for run in runs])

    config = _joint_config(runs, rows)
    experiments = chosen_experiments(config)
    try:
        for experiment in experiments:  # before repeats are dropped, or a clash could hide
            for run in runs:
                experiment_rows(run.rows, experiment, complete=False)
    except UserError as error:
        raise UserError(f"{error}, or add --replace to drop the reference's rows") from error
    rows = rows.drop_duplicates(KEY, keep="last")
    rows = pd.concat([rows[:0], *(experiment_rows(rows, e) for e in experiments)])
    kept = _first_trial_figures(runs, config)
    for name in (layout.STUDY.format(experiment=s.name) for s in chosen_studies(new.config)):
        read_study(source / name)
        kept[name] = source / name

    for name, path in kept.items():
        if path != target / name:
            with atomic_path(target / name) as temporary:
                shutil.copyfile(path, temporary)
    write_csv(target / layout.TRIALS, rows)
    write_record(target / layout.RECORD, _joint_record(runs, config, rows))
    return experiments


def _having(runs: list[Run], name: str) -> list[Run]:
    return [run for run in runs if name in run.holds]


def _joint_config(runs: list[Run], rows: pd.DataFrame) -> Config:
    settings = {key: value for key, value in runs[-1].config.layer().items() if key not in _PRIVATE}
    for key in ("own_methods", "tune", "captions"):
        settings[key] = {name: own for run in runs for name, own in run.config.layer()[key].items()}
    known = dict.fromkeys(name for run in runs for name in experiment_names(run.config))
    names = [name for name in known if _having(runs, name)]
    layers, trials = [], 1
    for name in names:
        *earlier, latest = (experiment_of(name, run.config) for run in _having(runs, name))
        section = latest.given.layer() | {
            key: list(dict.fromkeys(x for e in (*earlier, latest) for x in getattr(e.given, key)))
            for key in latest.coverage
        }
        if latest.has_trials:
            numbers = set(rows["trial"][rows["experiment"] == name])
            if missing := sorted(set(range(max(numbers))) - numbers):
                raise UserError(
                    f"the reference would lack trial {missing[0]} of {name}: first promote a run "
                    f"with first_trial: {missing[0]}"
                )
            section["max_trials"], trials = len(numbers), max(trials, len(numbers))
        layers.append(latest.with_settings(section))
    whole = {"name": layout.REFERENCE, "experiments": names, "trials": trials, "first_trial": 0}
    return check_config(settings, *layers, whole)


def _first_trial_figures(runs: list[Run], config: Config) -> dict[str, Path]:
    found = {}
    for figure, (experiment, _) in Contents(config).trial_figures.items():
        folders = [r.folder for r in _having(runs, experiment.name) if not r.config.first_trial]
        for file_format in FORMATS:
            name = f"{layout.FIGURE.format(figure=figure)}.{file_format}"
            paths = [folder / name for folder in folders if (folder / name).exists()]
            if not paths:
                raise UserError(f"{runs[-1].folder} has no {name}: finish that run first")
            found[name] = paths[-1]
    return found


def _joint_record(runs: list[Run], config: Config, rows: pd.DataFrame) -> Record:
    records = [run.record for run in runs[:-1] if len(run.rows)] + [runs[-1].record]

    def versions(package: str) -> str:
        used = {part for r in records for part in r["packages"].get(package, "").split(" / ")}
        return " / ".join(sorted(filter(None, used)))

    return records[-1] | {
        "config": config.layer(),
        "packages": {package: versions(package) for package in records[-1]["packages"]},
        "hardware": sorted(rows["hardware"].unique()),
        "data_sha256": {k: v for record in records for k, v in record["data_sha256"].items()},
    }
