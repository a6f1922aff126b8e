"""Running a script of the workflow: each parameter of its `main` is an option of that name."""

import argparse
import logging
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from pconflearn.core.errors import UserError


def run_script(main: Callable[..., None]) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("pconflearn").setLevel(logging.INFO)
    # Imported by name: how a run is guarded is no part of a job's fingerprint.
    import_module("pconflearn.experiments.runs.run_lock").exit_with_run()
    types = get_type_hints(main, include_extras=True)
    del types["return"]
    parser = argparse.ArgumentParser(fromfile_prefix_chars="@", allow_abbrev=False)
    for name in types:
        parser.add_argument(f"--{name}", nargs="*", required=True)
    given = vars(parser.parse_args())
    try:
        main(**{name: _parsed(given[name], kind) for name, kind in types.items()})
    except UserError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error}. Mend that and repeat the command; finished work is kept.")


def _parsed(words: list[str], kind: Any) -> Any:
    """An input that a job is not given comes as no words, and anything structured as JSON."""
    if kind == list[Path]:
        return [Path(word) for word in words if word]
    if kind == Path | None:
        return Path(words[0]) if words else None
    (word,) = words
    return kind(word) if kind in (Path, str) else TypeAdapter(kind).validate_json(word)
