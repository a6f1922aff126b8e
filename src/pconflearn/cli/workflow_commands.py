"""`pconf reproduce`, `cost` and `partial`, which start Snakemake as a subprocess."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import chdir, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pconflearn.cli.options import add_run_options, written_layers
from pconflearn.core.errors import UserError
from pconflearn.experiments.project import PROJECT, SCALES

if TYPE_CHECKING:
    from pconflearn.experiments.runs.graph import Graph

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

    graph = dry_run(args)
    config, pending = graph.config, [job for job in graph.jobs if job.pending_cost]
    for experiment in config.experiments:
        own = [job for job in pending if job.wildcards.get("experiment") == experiment]
        counts = ", ".join(f"{n} {rule}" for rule, n in Counter(j.rule for j in own).items())
        costs = describe_cost([j.pending_cost for j in own if j.pending_cost], config.device)
        print(f"{experiment}: {f'{counts}; {costs}' if own else 'done'}")
    total = describe_cost([j.pending_cost for j in pending if j.pending_cost], config.device)
    print(f"Still to do, with the data and the report: {len(pending)} jobs, {total}.")


def partial(args: argparse.Namespace) -> None:
    from pconflearn.experiments.catalog import chosen_experiments
    from pconflearn.experiments.report.partial import KEY, table_so_far
    from pconflearn.experiments.results.trials_table import gather_rows

    graph = dry_run(args)
    # Only finished rows count, and none that a change has made stale.
    done = [
        Path(f) for job in graph.jobs if not job.pending_cost for f in job.outputs.get("rows", [])
    ]
    with chdir(args.directory):
        for experiment in chosen_experiments(graph.config):
            rows = gather_rows([path for path in done if path.exists()], [experiment])
            print(table_so_far(experiment, rows), end="\n\n")
    print(KEY)


def dry_run(args: argparse.Namespace) -> "Graph":
    """Snakemake's own graph of the run."""
    command = [*_snakemake(args), "--dry-run", "--quiet", "all"]
    from pconflearn.experiments.runs.graph import GRAPH_VARIABLE, Graph

    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "graph.json")
        environment = _environment(args) | {GRAPH_VARIABLE: str(file)}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if done.returncode:
            raise UserError(done.stderr.strip().rpartition("Error: ")[2])
        return Graph.model_validate_json(file.read_bytes())


def _snakemake(args: argparse.Namespace) -> list[str]:
    if not find_spec("snakemake"):
        raise ModuleNotFoundError(name="snakemake")
    passed_on, scale = list(args.passed_on), "demo"
    if passed_on and passed_on[0] in SCALES:
        scale = passed_on.pop(0)
    elif passed_on and passed_on[0].isalpha() and passed_on[0] not in _TARGETS:
        raise UserError(f"unknown scale {passed_on[0]!r}: use one of {', '.join(SCALES)}")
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
