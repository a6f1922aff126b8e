# Checks the config, takes the run's lock, and connects the rules to the library's planners.

import sys
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

from snakemake.cli import parse_args
from snakemake.settings.types import DeploymentMethod

# A checkout runs its own library, whichever copy of the package is installed.
sys.path.insert(0, f"{workflow.basedir}/src")

from pconflearn.errors import UserError
from pconflearn.experiments.data.catalog import DATASETS
from pconflearn.experiments.planning import layout
from pconflearn.experiments.planning.cost import describe_cost
from pconflearn.experiments.planning.provenance import code_version
from pconflearn.experiments.planning.report_jobs import ReportJobs
from pconflearn.experiments.planning.trial_jobs import TrialJobs
from pconflearn.experiments.report.closing import closing_words, failure_words
from pconflearn.experiments.report.tex import has_tex
from pconflearn.experiments.running.directives import Stage, python_command
from pconflearn.experiments.running.startup import Invocation, start

# Flags that make Snakemake show something, and run no job.
SHOWING = """summary detailed_summary lint list_rules list_target_rules list_changes dag d3dag
list_input_changes list_params_changes list_untracked rulegraph filegraph print_compilation
list_conda_envs conda_create_envs_only conda_cleanup_envs containerize archive""".split()


def invocation():
    if not workflow.is_main_process:
        return Invocation(is_cluster_job=workflow.remote_exec)
    # The workflow object learns of the executor only after this file has been read.
    with redirect_stderr(StringIO()):  # it would announce the profile a second time
        _, args = parse_args(sys.argv[1:])
    shows = any(getattr(args, flag, False) for flag in SHOWING)
    runs = not shows and (args.report_after_run or not args.report) and not args.unlock
    return Invocation(
        writes=runs and not args.dryrun and args.executor != "dryrun",
        is_local=runs and args.executor in (None, "local", "dryrun"),
        unlock=args.unlock,
        touch=args.touch and args.forceall,
    )


try:
    SETTINGS = start(config, invocation())
except (UserError, OSError) as error:
    sys.exit(f"Error: {error}")

ROOT = layout.root_of(SETTINGS["name"])
IS_REFERENCE = SETTINGS["name"] == layout.REFERENCE
COMMIT = code_version()
PYTHON = python_command(DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method)
trial_jobs = TrialJobs(SETTINGS, ROOT, COMMIT)
report_jobs = ReportJobs(SETTINGS, ROOT, COMMIT)
STAGES = {}


def stage(describe, name=None, **fixed):
    """The directives of the rule `name`, whose jobs `describe` gives from its wildcards."""
    made = STAGES[name or describe.__name__] = Stage(describe, SETTINGS, PYTHON, fixed)
    return made


def final_outputs(wildcards):
    pdf = report_jobs.pdf().outputs if has_tex() else {}
    return [*report_jobs.paper().outputs.values(), *report_jobs.included().values(), *pdf.values()]


wildcard_constraints:
    experiment=r"\w+",
    block=r"\d+-\d+",
    task=r"[^/]+",
    method=r"\w+",


onstart:
    pending = [job for job in workflow.dag.needrun_jobs() if job.rule.name in STAGES]
    jobs = [STAGES[job.rule.name].job(job.wildcards_dict) for job in pending]
    print(f"To do: {len(jobs)} jobs, {describe_cost(jobs, SETTINGS)}.", file=sys.stderr)


onsuccess:
    made = {str(path) for job in workflow.dag.jobs for path in job.output}
    print(closing_words(Path(ROOT), made), file=sys.stderr)


onerror:
    print(failure_words(Path(ROOT)), file=sys.stderr)
