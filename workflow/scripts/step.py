"""Run the step that a job of the plan names: a download, split, confidence, training or test."""

from pconflearn.experiments.runs.script import run_script

if __name__ == "__main__":
    run_script()
