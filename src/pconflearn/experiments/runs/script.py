"""Calling a step with its arguments, which come as JSON under either scheduler."""

import atexit
import gc
import inspect
import json
import logging
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import validate_call

from pconflearn.core.errors import UserError
from pconflearn.core.files import write_text
from pconflearn.experiments.runs.lock import exit_with_run

# In a job's folder: the size of each output, by which one that was cut off later is known.
SIZES = "sizes.json"
_validating: Callable[[Callable[..., None]], Callable[..., None]] = cache(validate_call)


def call(step: Callable[..., None], arguments: dict[str, Any]) -> None:
    """It is given those that it names, as the types that it names."""
    names = inspect.signature(step).parameters
    _validating(step)(**{name: arguments[name] for name in names if name in arguments})


def run_job(arguments: dict[str, Any]) -> None:
    folder = Path(arguments["folder"])
    runtime = arguments["runtime"] | {"checkpoint_path": folder / "progress.checkpoint"}
    call(resolve_name(arguments["step"]), arguments | {"runtime": runtime})
    sizes = {name: (folder / name).stat().st_size for name in arguments["outputs"]}
    write_text(folder / SIZES, json.dumps(sizes))
    for checkpoint in folder.glob("*.checkpoint"):
        checkpoint.unlink()


def start_job_process() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("pconflearn").setLevel(logging.INFO)
    exit_with_run()


def run_script(main: Callable[..., None] | None = None) -> None:
    """For Snakemake. The arguments are on standard input, as they may be very long."""
    start_job_process()
    # A small job is mostly imports, whose objects the collector would search again and again.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    arguments = json.load(sys.stdin.buffer)
    try:
        call(main, arguments) if main else run_job(arguments)
    except UserError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error}. Mend that and repeat the command; finished work is kept.")
