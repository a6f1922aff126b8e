"""The options that say which run is meant."""

import argparse
from pathlib import Path
from typing import Any


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-d",
        "--directory",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="the folder for results/ and data/ (default: this one)",
    )
    parser.add_argument(
        "--configfile",
        "--configfiles",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="settings to merge over those of the scale",
    )
    add_config_option(parser)


def add_config_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-C",
        "--config",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="settings, such as device=cuda or mirrors=[FOLDER]",
    )


def written_layers(args: argparse.Namespace) -> list[dict[str, Any]]:
    """Every --configfile, then every --config."""
    from pconflearn.experiments.config.overrides import read_assignment, read_yaml

    return [*map(read_yaml, getattr(args, "configfile", [])), *map(read_assignment, args.config)]
