# fashion_mnist_h, cifar10h and cifar10h_features.
from pconflearn.experiments.families.votes.experiment import Votes


rule confidence_votes:
    """Each positive's share of people's votes for the two classes."""
    input:
        votes=lambda w: CLASS_FILE.format(
            dataset=experiment(w).dataset.name, part="votes", name=task(w).positive
        ),
    output:
        confidence=CONFIDENCE,
    log:
        f"{LOGS}/confidence/{{task}}.log",
    benchmark:
        f"{BENCHMARKS}/confidence/{{task}}.tsv"
    wildcard_constraints:
        experiment=of_family(Votes),
    group:
        "votes"
    conda:
        CPU_ENV
    resources:
        **requests(Cost()),
    params:
        **command("confidence_votes.py"),
        spec=confidence_spec,
    message:
        "{wildcards.experiment}, {wildcards.task}: counting votes"
    shell:
        "{params.command} --spec {params.spec:q} --votes {input.votes:q}"
        " --confidence {output.confidence:q} > {log:q} 2>&1"


rule train_votes:
    """Fit one method to one task. Its inputs are only what that method may see."""
    input:
        positives=class_file("train", "positive"),
        negatives=branch(needs("negatives"), class_file("train", "negative")),
        confidence=branch(needs("confidence"), confidence_file),
    output:
        models=MODELS,
    log:
        f"{LOGS}/train/{{task}}/{{method}}.log",
    benchmark:
        f"{BENCHMARKS}/train/{{task}}/{{method}}.tsv"
    wildcard_constraints:
        experiment=of_family(Votes),
    group:
        "votes"
    conda:
        CPU_ENV
    resources:
        **requests(lambda w: experiment(w).training_cost),
    params:
        **command("train_votes.py"),
        spec=train_spec,
        runtime=runtime,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: training {wildcards.method}"
    shell:
        "{params.command} --spec {params.spec:q} --runtime {params.runtime:q}"
        " --positives {input.positives:q} --negatives {input.negatives:q}"
        " --confidence {input.confidence:q} --models {output.models:q} > {log:q} 2>&1"


rule evaluate_votes:
    """Score the trained models on the test data."""
    input:
        models=models_file,
        positives=class_file("test", "positive"),
        negatives=class_file("test", "negative"),
    output:
        rows=ROWS,
    log:
        f"{LOGS}/evaluate/{{task}}/{{method}}.log",
    benchmark:
        f"{BENCHMARKS}/evaluate/{{task}}/{{method}}.tsv"
    wildcard_constraints:
        experiment=of_family(Votes),
    group:
        "votes"
    conda:
        CPU_ENV
    resources:
        **requests(Votes.scoring_cost),
    params:
        **command("evaluate_images.py"),
        spec=evaluate_spec,
        runtime=runtime,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: testing {wildcards.method}"
    shell:
        "{params.command} --spec {params.spec:q} --runtime {params.runtime:q}"
        " --models {input.models:q} --positives {input.positives:q}"
        " --negatives {input.negatives:q} --rows {output.rows:q} > {log:q} 2>&1"
