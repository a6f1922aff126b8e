"""Join the parts of a study."""

from pconflearn.experiments.results.study_table import join_studies
from pconflearn.experiments.runs.script import run_script

if __name__ == "__main__":
    run_script(join_studies)
