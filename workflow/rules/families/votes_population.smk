from functools import partial

from pconflearn.experiments.datasets.catalog import FASHION_MNIST_H
from pconflearn.experiments.families.votes_population.experiment import VotesPopulation

CLASS_MEASUREMENTS = f"{ROOT}/work/{{experiment}}/measurements/{{positive}}.csv"
OF_POSITIVE = partial(CLASS_FILE.format, dataset=FASHION_MNIST_H.name, name="{positive}")


rule measure_population:
    """Fit and test one positive class against each negative one, with a population."""
    input:
        voted=OF_POSITIVE(part="train"),
        votes=OF_POSITIVE(part="votes"),
        unvoted=class_files(FASHION_MNIST_H, "test"),
    output:
        results=CLASS_MEASUREMENTS,
    log:
        f"{ROOT}/logs/{{experiment}}/{{positive}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/{{positive}}.tsv"
    wildcard_constraints:
        experiment=of_family(VotesPopulation),
    conda:
        CPU_ENV
    resources:
        **requests(VotesPopulation.class_cost),
    params:
        **command("measure_population.py"),
        settings=spec(lambda w: experiment(w).resolved.changed({"positives": [w.positive]})),
        seed=CONFIG.seed,
        commit=untracked(COMMIT),
    message:
        "{wildcards.experiment}: {wildcards.positive} against the other classes"
    shell:
        "{params.command} --settings {params.settings:q} --seed {params.seed:q}"
        " --commit {params.commit:q} --voted {input.voted:q} --votes {input.votes:q}"
        " --unvoted {input.unvoted:q} --results {output.results:q} > {log:q} 2>&1"


use rule real_tables as votes_population with:
    input:
        parts=lambda w: expand(CLASS_MEASUREMENTS, positive=experiment(w).resolved.positives, **w),
    wildcard_constraints:
        experiment="-" if IS_REFERENCE else of_family(VotesPopulation),
