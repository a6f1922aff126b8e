"""`pconf reproduce`, which starts Snakemake, and `cost` and `partial`, which look at its plan."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pconflearn.cli.options import add_run_options, written_layers
from pconflearn.core.errors import UserError
from pconflearn.experiments.project import PROJECT, SCALES

if TYPE_CHECKING:
    from pconflearn.experiments.runs.plan import Plan

_TARGETS = ("all", "data", "tables")
_SETS_CORES = ("-c", "-j", "--cores", "--jobs", "--profile")


def add_commands(commands: Any) -> None:
    for run, summary in (
        (reproduce, "regenerate the paper with Snakemake"),
        (cost, "show the jobs and the hours that a run has still to do"),
        (partial, "show the tables so far of a run that has not finished"),
    ):
        parser = commands.add_parser(
            run.__name__,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}. The scale is demo unless given. Other "
            "arguments go to Snakemake, as in: --cores 4 --dry-run",
            usage=f"%(prog)s [{'|'.join(SCALES)}] [-d DIR] [options] [Snakemake's arguments]",
            allow_abbrev=False,
        )
        add_run_options(parser)
        parser.add_argument("--slurm", action="store_true", help="use the Slurm profile")
        parser.set_defaults(run=run, passed_on=[])


def reproduce(args: argparse.Namespace) -> None:
    command = _snakemake(args)
    if not args.slurm and not any(word.startswith(_SETS_CORES) for word in args.passed_on):
        command += ["--cores", "all"]
    # In this process's place, so that a signal reaches Snakemake itself.
    os.execve(sys.executable, command, _environment(args))


def cost(args: argparse.Namespace) -> None:
    from pconflearn.experiments.cost import describe_cost

    with _planned(args) as plan:
        pending, device = plan.pending(), plan.config.device
    for experiment in plan.config.experiments:
        own = [job for job in pending if job.place.startswith(f"{experiment}/")]
        counts = ", ".join(f"{n} {rule}" for rule, n in Counter(j.rule for j in own).items())
        costs = describe_cost([job.cost for job in own], device)
        print(f"{experiment}: {f'{counts}; {costs}' if own else 'done'}")
    total = describe_cost([job.cost for job in pending], device)
    print(f"Still to do, with the data and before the report: {len(pending)} jobs, {total}.")


def partial(args: argparse.Namespace) -> None:
    from pconflearn.experiments.catalog import chosen_experiments
    from pconflearn.experiments.report.run_summary import KEY, table_so_far
    from pconflearn.experiments.results.trials_table import gather_rows

    with _planned(args) as plan:
        for experiment in chosen_experiments(plan.config):
            done = filter(Path.exists, plan.row_files(experiment.name))
            print(table_so_far(experiment, gather_rows(done, [experiment])), end="\n\n")
    print(KEY)


@contextmanager
def _planned(args: argparse.Namespace) -> Iterator["Plan"]:
    from pconflearn.experiments.config.overrides import read_yaml
    from pconflearn.experiments.runs.plan import Plan
    from pconflearn.experiments.runs.startup import config_of_run

    written = [read_yaml(SCALES[_scale(args)[0]]), *written_layers(args)]
    args.directory.mkdir(parents=True, exist_ok=True)
    with chdir(args.directory):
        yield Plan(config_of_run(*written))


def _scale(args: argparse.Namespace) -> tuple[str, list[str]]:
    """And the words that are for Snakemake."""
    words = list(args.passed_on)
    if words and words[0] in SCALES:
        return words[0], words[1:]
    if words and words[0].isalpha() and words[0] not in _TARGETS:
        raise UserError(f"unknown scale {words[0]!r}: use one of {', '.join(SCALES)}")
    return "demo", words


def _snakemake(args: argparse.Namespace) -> list[str]:
    if not find_spec("snakemake"):
        raise ModuleNotFoundError(name="snakemake")
    scale, passed_on = _scale(args)
    written_layers(args)  # here, as Snakemake meets a file that it cannot read with a traceback
    # A second flag would drop the first, so each kind goes in one.
    files = [SCALES[scale], *(path.absolute() for path in args.configfile)]
    options = [
        *("--configfile", *files),
        *(("--config", *args.config) if args.config else ()),
        *("--snakefile", PROJECT / "Snakefile"),
        *("--directory", args.directory.absolute()),
        *("--workflow-profile", PROJECT / "profiles/default"),
        *(("--profile", PROJECT / "profiles/slurm") if args.slurm else ()),
    ]
    return [sys.executable, "-m", "snakemake", *passed_on, *map(str, options)]


def _environment(args: argparse.Namespace) -> dict[str, str]:
    # Nothing may be written into the installed package.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    # Snakemake needs a cache folder, and on clusters the home folder is often read-only.
    cache = Path(environment.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "snakemake"
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    if not os.access(cache, os.W_OK):
        environment["XDG_CACHE_HOME"] = str(args.directory.absolute() / ".snakemake/cache")
    return environment
