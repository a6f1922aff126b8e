# What the rules share. `w` is always a job's wildcards.
import json

from pconflearn.experiments.cost import REPORT_STEP
from pconflearn.experiments.fingerprint import fingerprint
from pconflearn.experiments.jobs import paths_of
from pconflearn.experiments.project import PROJECT, REFERENCE_ROWS, SCRIPTS, TEMPLATES
from pconflearn.experiments.report.contents import SUMMARY_FIGURES
from pconflearn.experiments.report.tex import has_tex
from pconflearn.experiments.results import layout
from pconflearn.experiments.runs.cluster import resources as requests

# The reference's rows, record and figures of single trials are committed, not made.
IS_REFERENCE = CONFIG.name == layout.REFERENCE
CPU_ENV = f"{PROJECT}/envs/cpu.yaml"
NETWORK_ENV = f"{PROJECT}/envs/{'gpu' if CONFIG.device == 'cuda' else 'cpu'}.yaml"

TRIALS = f"{ROOT}/{layout.TRIALS}"
FIGURE = f"{ROOT}/{layout.FIGURE}"
CURVES = f"{ROOT}/{layout.CURVES}"
COMPARISON = f"{ROOT}/{layout.COMPARISON}"
ALL_METHODS = f"{ROOT}/{layout.ALL_METHODS}"
# Each experiment's summary, or for a study its measurements.
RESULTS = {name: f"{ROOT}/{file}" for name, file in CONTENTS.results_files.items()}
TABLE_TEMPLATE = TEMPLATES / "table.tex.j2"


wildcard_constraints:
    experiment=r"\w+",
    step=r"\w+",


def any_of(names):
    return "|".join(names) or "-"


def named(*groups):
    """A job's inputs and outputs, as the script takes them."""
    return {
        name: files if isinstance(files, str) else list(files)
        for group in groups
        for name, files in group.items()
    }


# For the jobs of the plan. The folder of each is `<step>/<job>`, which ends in its key.


def planned(w):
    return PLAN.jobs[f"{w.step}/{w.job}"]


def given(name):
    """That input of a job, if the plan gives it one."""
    return lambda w: paths_of(planned(w).inputs, WORK).get(name, [])


def step_arguments(job_of):
    def arguments(w, input, output):
        files = {name: paths for name, paths in named(input, output).items() if paths}
        return json.dumps(job_of(w).arguments(WORK, SNAPSHOT.runtime, files))

    return arguments


# For the report's jobs. Snakemake reruns one when a param changes, unless that takes `output`.


def script(name, *sources, **more):
    """Its `code` covers what the script imports, the families' reports, and `sources`."""
    settings = {"config": CONFIG.reported(), **more}
    return {
        "code": lambda w: fingerprint(SCRIPTS / name, *CONTENTS.sources, *sources),
        "settings": lambda w: json.dumps(settings),
        "command": lambda w, output: COMMANDS.of_script(name),
        "arguments": lambda w, input, output: json.dumps(
            settings | dict(w.items()) | named(input, output) | {"commit": SNAPSHOT.commit}
        ),
    }
