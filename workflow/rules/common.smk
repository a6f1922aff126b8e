# What the rules share. `w` is always a job's wildcards.
import json
from functools import cache
from types import SimpleNamespace

from snakemake.settings.types import DeploymentMethod

from pconflearn.experiments.catalog import chosen_experiments, chosen_studies, experiment_of
from pconflearn.experiments.cost import DOWNLOAD, REPORT_STEP, Cost
from pconflearn.experiments.project import SCRIPTS
from pconflearn.experiments.methods.registry import AUXILIARY
from pconflearn.experiments.report.contents import SUMMARY_FIGURES
from pconflearn.experiments.report.contents import Contents
from pconflearn.experiments.report.curves import methods_with_curves
from pconflearn.experiments.report.tex import has_tex
from pconflearn.experiments.runs.blocks import block_trials
from pconflearn.experiments.runs.blocks import plan_blocks
from pconflearn.experiments.runs.fingerprint import fingerprint
from pconflearn.experiments.runs.fingerprint import training_code

# By the `experiment` wildcard of their jobs. A sweep is here as one member for each value.
EXPERIMENTS = {each.name: each for each in chosen_studies(CONFIG)} | {
    member.folder: member for each in chosen_experiments(CONFIG) for member in each.members
}
CONTENTS = Contents(CONFIG)
# The reference's rows, record and figures of single trials are committed, not made.
IS_REFERENCE = CONFIG.name == layout.REFERENCE
IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
CPU_ENV = f"{workflow.basedir}/envs/cpu.yaml"
NETWORK_ENV = f"{workflow.basedir}/envs/{'gpu' if CONFIG.device == 'cuda' else 'cpu'}.yaml"

# A block is a few trials that share their jobs.
BLOCK = f"{ROOT}/work/{{experiment}}/trials_{{block}}"
LOGS = f"{ROOT}/logs/{{experiment}}/trials_{{block}}"
BENCHMARKS = f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}"
CLASS_FILE = f"{ROOT}/work/{{dataset}}/images/{{part}}/{{name}}.npy"
CONFIDENCE = f"{BLOCK}/confidence/{{task}}.npz"
MODELS = f"{BLOCK}/models/{{task}}/{{method}}.npz"
ROWS = f"{BLOCK}/rows/{{task}}/{{method}}.json"
TRIALS = f"{ROOT}/{layout.TRIALS}"
FIGURE = f"{ROOT}/{layout.FIGURE}"


wildcard_constraints:
    experiment=r"\w+",
    block=r"\d+-\d+",
    task=r"[^/]+",
    method=r"\w+",


def experiment(w):
    return EXPERIMENTS[w.experiment]


def task(w):
    return experiment(w).task(w.task)


def trials(w):
    return block_trials(w.block)


def of_family(family):
    """A pattern for the experiments of that class."""
    return "|".join(name for name, e in EXPERIMENTS.items() if isinstance(e, family)) or "-"


def blocks(chosen):
    folder = Path(BLOCK.format(experiment=chosen.folder, block="")).parent
    return plan_blocks(chosen.trial_numbers, chosen.resolved.trials_per_job, folder)


# Inputs.


def in_block(template, w, **fields):
    return template.format(experiment=w.experiment, block=w.block, **fields)


def needs(what):
    return lambda w: what in experiment(w).method(w.method).needs


def class_files(dataset, part):
    names = dataset.classes if part in dataset.parts else []
    return [CLASS_FILE.format(dataset=dataset.name, part=part, name=name) for name in names]


def class_file(part, side):
    """The file of the task's positive or negative class."""
    return lambda w: CLASS_FILE.format(
        dataset=experiment(w).inputs.name, part=part, name=getattr(task(w), side)
    )


def confidence_file(w):
    return in_block(CONFIDENCE, w, task=experiment(w).confidence_task(task(w)).name)


def models_file(w, template=MODELS, method=None):
    method = method or w.method
    return in_block(template, w, task=experiment(w).model_task(task(w), method).name, method=method)


def trial_figures(family):
    """A pattern for that family's figures of one trial."""
    planned = {} if IS_REFERENCE else CONTENTS.trial_figures
    return "|".join(name for name, (e, _) in planned.items() if isinstance(e, family)) or "-"


def first_trial(find):
    """For such a figure: what `find` gives for its task, in the first block."""

    def for_figure(w):
        chosen, figure = CONTENTS.trial_figures[w.figure]
        return find(
            SimpleNamespace(experiment=chosen.name, block=blocks(chosen)[0], task=figure.task)
        )

    return for_figure


# Params. Snakemake reruns a job when one changes, unless it is a function that takes `output`.


def spec(make):
    return lambda w: make(w).model_dump_json()


train_spec = spec(lambda w: experiment(w).train_spec(task(w), w.method, trials(w)))
evaluate_spec = spec(lambda w: experiment(w).evaluate_spec(task(w), w.method, trials(w)))
confidence_spec = spec(lambda w: experiment(w).confidence_spec(task(w), trials(w)))


def untracked(value):
    return lambda w, output: value


def reported_config(w):
    return json.dumps(CONFIG.reported())


def runtime(w, output):
    """Untracked: the device, the commit and where the own methods are."""
    method = experiment(w).method(w.get("method") or AUXILIARY)
    return SNAPSHOT.runtime(COMMIT, training_code(method))


def command(script, *also, tracked=None):
    """Two params: the `command` that starts the script, and a fingerprint of its `code`.

    That covers what the script imports, the job's method, and `also`; or else only `tracked`.
    """

    def code(w):
        method = experiment(w).method(w.method).code if w.get("method") else []
        return fingerprint(tracked or SCRIPTS / script, *method, *also)

    return {"command": lambda w, output: SNAPSHOT.command(script, IN_CONDA), "code": code}


def requests(cost):
    """A job's resources, from its `Cost` or a function that gives it."""
    find = cost if callable(cost) else lambda w: cost
    remembered = cache(lambda items: find(SimpleNamespace(**dict(items))))
    return graph.resources(lambda w: remembered(tuple(w.items())), CONFIG)
