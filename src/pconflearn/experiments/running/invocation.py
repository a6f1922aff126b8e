"""What Snakemake was asked to do. A Snakefile is read before Snakemake would tell it."""

import inspect
from argparse import Namespace
from dataclasses import dataclass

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


def current_invocation() -> Invocation:
    args = _parsed_arguments()
    if args is None:  # started through Snakemake's API
        return Invocation()
    shows = any(getattr(args, flag, False) for flag in _SHOWING)
    runs = not shows and (args.report_after_run or not args.report) and not args.unlock
    return Invocation(
        writes=runs and not args.dryrun and args.executor != "dryrun",
        is_local=runs and args.executor in (None, "local", "dryrun"),
        unlock=args.unlock,
        vouches=args.touch and args.forceall,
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
