"""Compare the methods on one real table."""

from pathlib import Path

from pconflearn.experiments.datasets.tables import load_task
from pconflearn.experiments.families.real_tables.steps import measure_table
from pconflearn.experiments.results.study_table import write_study
from pconflearn.experiments.runs.script import run_script


def main(
    task: str, splits: int, draws: int, seed: int, commit: str, table: Path | None, results: Path
) -> None:
    labelled = load_task(task, table.read_bytes() if table else None)
    write_study(results, measure_table(task, labelled, splits, draws, seed), commit)


if __name__ == "__main__":
    run_script(main)
