# Before any job: check the config, take the run's lock, and copy the code.
import os
import sys

# A checkout runs its own library, whichever copy of the package is installed, and a job on a
# cluster runs the copy that was taken when its run started.
SOURCE = None if workflow.is_main_process else os.environ.get("PCONF_SNAPSHOT")
sys.path.insert(0, f"{SOURCE or workflow.basedir}/src")

from pconflearn.experiments.cost import describe_cost
from pconflearn.experiments.report.closing import closing_words
from pconflearn.experiments.report.closing import failure_words
from pconflearn.experiments.results import layout
from pconflearn.experiments.runs import graph
from pconflearn.experiments.runs import startup
from pconflearn.experiments.runs.snapshot import Snapshot

with startup.plain_errors():
    if workflow.is_main_process:
        CONFIG, COMMIT = startup.start(config, workflow.overwrite_configfiles)
    else:
        CONFIG, COMMIT = startup.join()
ROOT = layout.root_of(CONFIG.name)
SNAPSHOT = Snapshot(CONFIG)
graph.report_at_exit(CONFIG, lambda: workflow.dag)


onstart:
    with startup.plain_errors():
        SNAPSHOT.require_unchanged()
    costs = [graph.cost_of(job) for job in workflow.dag.needrun_jobs() if job.is_shell]
    print(f"To do: {len(costs)} jobs, {describe_cost(costs, CONFIG.device)}.", file=sys.stderr)


onsuccess:
    made = {str(path) for job in workflow.dag.jobs for path in job.output}
    print(closing_words(Path(ROOT), made), file=sys.stderr)


onerror:
    print(failure_words(Path(ROOT)), file=sys.stderr)
