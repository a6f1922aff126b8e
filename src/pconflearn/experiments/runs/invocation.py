"""What Snakemake was asked to do. A Snakefile is read before Snakemake would tell it."""

import inspect
import sys
from argparse import Namespace
from dataclasses import dataclass

from pconflearn.core.errors import UserError

# Flags that make Snakemake show something, and run no job.
_SHOWING = (
    *("summary", "detailed_summary", "lint", "print_compilation", "containerize", "archive"),
    *("dag", "d3dag", "rulegraph", "filegraph", "conda_create_envs_only", "conda_cleanup_envs"),
    *("list_rules", "list_target_rules", "list_untracked", "list_conda_envs"),
    *("list_changes", "list_input_changes", "list_params_changes"),
)


@dataclass(frozen=True)
class Invocation:
    # It writes or deletes results; a dry run or a summary does not.
    writes: bool = True
    # It runs, or shows, jobs that are meant for this machine.
    is_local: bool = False
    unlock: bool = False
    # It declares every existing result up to date.
    vouches: bool = False
    # The words of its --config.
    assignments: tuple[str, ...] = ()


def current_invocation() -> Invocation:
    args = _parsed_arguments()
    if args is None:  # started through Snakemake's API
        return Invocation()
    _refuse_repeats(sys.argv[1:])
    shows = any(getattr(args, flag, False) for flag in _SHOWING)
    runs = not shows and (args.report_after_run or not args.report) and not args.unlock
    return Invocation(
        writes=runs and not args.dryrun and args.executor != "dryrun",
        is_local=runs and args.executor in (None, "local", "dryrun"),
        unlock=args.unlock,
        vouches=args.touch and args.forceall,
        assignments=tuple(args.config or ()),
    )


def _refuse_repeats(words: list[str]) -> None:
    """Snakemake keeps only the last of such flags."""
    flags = [word.partition("=")[0] for word in words]
    for names in (("--config", "-C"), ("--configfile", "--configfiles")):
        if sum(flag in names for flag in flags) > 1:
            raise UserError(
                f"Snakemake would drop all but the last {names[0]}: give it once, followed by "
                "all its values, or use pconf reproduce, which keeps them all"
            )


def _parsed_arguments() -> Namespace | None:
    # From the callers: parsing sys.argv again would look for profiles in the wrong folder.
    frame = inspect.currentframe()
    while frame:
        args = frame.f_locals.get("args")
        if isinstance(args, Namespace) and "snakefile" in args:
            return args
        frame = frame.f_back
    return None
