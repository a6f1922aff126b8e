"""What `pconf trials` leaves in a run's folder: the results of the trials that are whole."""

from pathlib import Path
from typing import NamedTuple

from pconflearn.core.errors import UserError
from pconflearn.experiments.catalog import chosen_experiments, parse_config
from pconflearn.experiments.config.models import Config
from pconflearn.experiments.config.overrides import RawConfig
from pconflearn.experiments.experiment import Experiment
from pconflearn.experiments.jobs import each_file, paths_of
from pconflearn.experiments.report.contents import Contents, draw_trial
from pconflearn.experiments.report.curves import save_curves
from pconflearn.experiments.results import layout
from pconflearn.experiments.results.run_record import describe_run, write_record
from pconflearn.experiments.results.study_table import join_studies
from pconflearn.experiments.results.trials_table import (
    experiment_rows,
    gather_rows,
    read_trials,
    write_csv,
)
from pconflearn.experiments.runs.plan import Plan
from pconflearn.experiments.runs.script import call


class Progress(NamedTuple):
    # By experiment: the trials that trials.csv holds, of those asked for.
    trials: dict[str, tuple[int, int]]
    is_finished: bool


def publish(settings: RawConfig, root: Path, commit: str) -> Progress:
    plan = Plan(parse_config(settings), root)
    experiments = chosen_experiments(plan.config)
    counts = {e.name: (_whole_trials(plan, e), e.trials) for e in experiments}
    parts = {name: list(map(plan.path, files)) for name, files in plan.parts.items()}
    studies = [name for name, paths in parts.items() if all(map(Path.exists, paths))]
    ready = [n for n in plan.config.experiments if n in studies or counts.get(n, [0])[0]]
    if not ready:
        return Progress(counts, is_finished=False)
    shortened = [
        e.with_settings({"max_trials": counts[e.name][0]})
        for e in experiments
        if 0 < counts[e.name][0] < e.trials
    ]
    config = parse_config(settings, {"experiments": ready}, *shortened)
    made = {name: list(filter(Path.exists, plan.row_files(name))) for name in plan.rows}

    for name in studies:
        join_studies(parts[name], root / layout.STUDY.format(experiment=name))
    contents = Contents(config)
    for name in contents.trial_figures:
        files = paths_of(plan.figure_inputs[name], plan.work)
        figures = layout.figure_files(root / layout.FIGURE.format(figure=name))
        call(draw_trial, {"config": config.raw(), "figure": name, **files, **figures})
    for name in contents.with_curves:
        stem = root / layout.CURVES.format(experiment=name)
        save_curves(config, name, made[name], Path(f"{stem}.csv"), **layout.figure_files(stem))
    rows = gather_rows(
        [path for paths in made.values() for path in paths], chosen_experiments(config)
    )
    write_csv(root / layout.TRIALS, rows)
    write_record(root / layout.RECORD, describe_run(config, rows["hardware"], commit))
    return Progress(counts, is_finished=not plan.pending())


def _whole_trials(plan: Plan, experiment: Experiment) -> int:
    """From its first, up to one that lacks a row. None are whole until its figures can be drawn."""
    figures = (n for n, (e, _) in plan.contents.trial_figures.items() if e.name == experiment.name)
    if not all(
        plan.path(f).exists() for name in figures for f in each_file(plan.figure_inputs[name])
    ):
        return 0
    lacking = [c.trials[0] for c in plan.rows[experiment.name] if not plan.path(c.file).exists()]
    return sum(trial < min(lacking, default=trial + 1) for trial in experiment.trial_numbers)


def require_same_run(config: Config, root: Path) -> None:
    """`pconf trials` replaces only rows that this config would make too."""
    if not (root / layout.TRIALS).exists():
        return
    rows, experiments = read_trials(root / layout.TRIALS), chosen_experiments(config)
    way_out = "move it away, or give this run another name"
    lists = [("experiments", rows["experiment"], config.experiments)]
    for experiment in experiments:
        experiment_rows(rows, experiment, False, f"{root} is taken, so {way_out}")
        name, own = experiment.name, rows[rows["experiment"] == experiment.name]
        lists += [
            (f"{name}.methods", own["method"], experiment.methods),
            (f"the tasks of {name}", own["task"], experiment.tasks),
            (
                f"the trials of {name}",
                own["trial"].map(str),
                list(map(str, experiment.trial_numbers)),
            ),
        ]
    for setting, stored, wanted in lists:
        if others := set(stored) - set(wanted):
            raise UserError(
                f"{root} is taken by rows that have {min(others)} among {setting}, and this run "
                f"has not: {way_out}"
            )
