"""Fetch the table that the output is named after."""

from pathlib import Path

from pconflearn.core.files import atomic_path
from pconflearn.experiments.datasets.download import Sources
from pconflearn.experiments.datasets.tables import FILES
from pconflearn.experiments.runs.script import run_script


def main(sources: Sources, table: Path) -> None:
    contents = FILES[table.name].download(sources)
    with atomic_path(table) as temporary:
        temporary.write_bytes(contents)


if __name__ == "__main__":
    run_script(main)
