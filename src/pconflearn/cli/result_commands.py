"""`pconf trials`, `rerun` and `promote`, which make and move rows without Snakemake."""

import argparse
from contextlib import chdir
from pathlib import Path
from typing import Any

from pconflearn.cli.options import add_config_option, add_run_options, written_layers
from pconflearn.core.errors import UserError
from pconflearn.experiments.project import SCALES
from pconflearn.experiments.results import layout

_REFERENCE = Path(layout.root_of(layout.REFERENCE))


def add_commands(commands: Any) -> None:
    parser = commands.add_parser(
        "trials",
        help="train and evaluate without Snakemake",
        description="Make a run's trials.csv without Snakemake, and with no tables. "
        "The same command goes on from where it stopped.",
    )
    parser.add_argument("scale", nargs="?", choices=SCALES, default="demo")
    add_run_options(parser)
    parser.add_argument(
        "--time-limit",
        type=float,
        metavar="SECONDS",
        help="save the progress after this long, write the trials that are whole, and stop",
    )
    parser.add_argument(
        "-c",
        "--cores",
        type=int,
        default=1,
        metavar="N",
        help="how many jobs run at once; they share one GPU (default: 1)",
    )
    parser.set_defaults(run=trials)

    parser = commands.add_parser(
        "rerun",
        help="make one row of a finished run again",
        description="Make one row again with its run's settings, and show both accuracies.",
    )
    for name in ("experiment", "task", "method"):
        parser.add_argument(name)
    parser.add_argument("trial", type=int)
    _add_folder_option(parser, "--from", "the run's folder")
    add_config_option(parser)
    parser.set_defaults(run=rerun)

    parser = commands.add_parser(
        "promote",
        help="add a finished run's rows to the reference results",
        description="Add a run's rows to the reference. Afterwards, run make reference.",
    )
    parser.add_argument("source", type=Path, metavar="RUN", help="such as results/paper")
    _add_folder_option(parser, "--to", "the reference's folder")
    parser.add_argument(
        "--replace", action="store_true", help="first drop the reference's rows of its experiments"
    )
    parser.add_argument(
        "--same-method",
        default="",
        metavar="REASON",
        help="let rows of a built-in method join rows that other code made, and record why",
    )
    parser.set_defaults(run=promote)


def _add_folder_option(parser: argparse.ArgumentParser, flag: str, meaning: str) -> None:
    parser.add_argument(
        flag,
        dest="folder",
        type=Path,
        default=_REFERENCE,
        metavar="DIR",
        help=f"{meaning} (default: %(default)s)",
    )


def trials(args: argparse.Namespace) -> None:
    from pconflearn.experiments.catalog import check_config
    from pconflearn.experiments.config.overrides import read_yaml
    from pconflearn.experiments.runs.local import run_trials

    if args.cores < 1:
        raise UserError(f"--cores is {args.cores}: give 1 or more")
    if args.time_limit is not None and not args.time_limit > 0:
        raise UserError(f"--time-limit is {args.time_limit:g}: give a number of seconds above 0")
    layers = [read_yaml(SCALES[args.scale]), *written_layers(args)]
    args.directory.mkdir(parents=True, exist_ok=True)
    with chdir(args.directory):
        config = check_config(*layers)
        folder = Path(layout.root_of(config.name))
        outcome = run_trials(config, args.cores, args.time_limit)
    if outcome.is_finished:
        print(f"The rows are in {args.directory / folder}.")
        return
    counts = ", ".join(f"{name} {n} of {asked}" for name, (n, asked) in outcome.trials.items())
    print(
        f"Stopped at the time limit: repeat the command to go on. "
        f"Whole trials in {args.directory / folder}: {counts or 'none'}."
    )


def rerun(args: argparse.Namespace) -> None:
    from pconflearn.experiments.catalog import check_config
    from pconflearn.experiments.results.trials_table import CELL, KEY
    from pconflearn.experiments.runs.local import rerun_row
    from pconflearn.experiments.runs.promotion import Run

    run = Run.read(args.folder)
    key = (args.experiment, args.task, args.method, args.trial)
    name, rows = " ".join(map(str, key)), run.rows.set_index(KEY)
    if key not in rows.index:
        raise UserError(f"{args.folder} has no row {name}: see the first columns of its trials.csv")
    config = check_config(run.config.raw(), *written_layers(args))
    recorded, now = rows.loc[key], rerun_row(config, *key)
    for title, row in (("recorded", recorded), ("now", now)):
        print(f"{name}, {title}: accuracy {row['accuracy']} on {row['hardware']}")
    if recorded["hardware"] != now["hardware"]:
        print(
            "The processor differs. Its rounding can lead training to another model, so the two "
            "accuracies need agree only as well as two trials do."
        )
    elif recorded["code"] != now["code"] and recorded["accuracy"] != now["accuracy"]:
        print(
            "The training code has changed since, and other rounding can lead to another model. "
            f"For the same one, run this at commit {recorded['commit']}."
        )
    cell = run.rows["accuracy"][(run.rows[CELL] == key[:3]).all(axis=1)].dropna()
    if len(cell) > 1:
        place = "inside" if cell.min() <= now["accuracy"] <= cell.max() else "outside"
        print(
            f"The cell's {len(cell)} recorded trials have mean {cell.mean():.2f} and sd "
            f"{cell.std():.2f}. The new accuracy is {place} their range, "
            f"{cell.min():.2f} to {cell.max():.2f}."
        )


def promote(args: argparse.Namespace) -> None:
    from pconflearn.experiments.runs import promotion

    experiments = promotion.promote(args.source, args.folder, args.replace, args.same_method)
    counts = ", ".join(f"{e.trials} of {e.name}" for e in experiments) or "none"
    print(f"Trials in {args.folder}: {counts}. Rebuild its tables with: make reference")
