# Each image data set, its variants, and own data sets.
from pconflearn.experiments.families.images.experiment import Images

SPLIT = f"{BLOCK}/split.npz"
AUXILIARY_MODELS = f"{BLOCK}/auxiliary/{{task}}.npz"


rule split_images:
    """Choose each class's auxiliary, training and validation images."""
    input:
        classes=lambda w: class_files(experiment(w).inputs, "train"),
    output:
        split=SPLIT,
    log:
        f"{LOGS}/split.log",
    benchmark:
        f"{BENCHMARKS}/split.tsv"
    wildcard_constraints:
        experiment=of_family(Images),
    localrule: True
    conda:
        CPU_ENV
    resources:
        **requests(Cost(seconds=2)),
    params:
        **command("split_images.py"),
        spec=spec(lambda w: experiment(w).split_spec(trials(w))),
    message:
        "{wildcards.experiment}, trials {wildcards.block}: splitting the classes"
    shell:
        "{params.command} --spec {params.spec:q} --classes {input.classes:q}"
        " --split {output.split:q} > {log:q} 2>&1"


rule confidence_images:
    """Train the auxiliary classifier, and keep its logit for each positive."""
    input:
        split=SPLIT,
        positives=class_file("train", "positive"),
        negatives=class_file("train", "negative"),
    output:
        confidence=CONFIDENCE,
        models=AUXILIARY_MODELS,
    log:
        f"{LOGS}/confidence/{{task}}.log",
    benchmark:
        f"{BENCHMARKS}/confidence/{{task}}.tsv"
    wildcard_constraints:
        experiment=of_family(Images),
    conda:
        NETWORK_ENV
    resources:
        **requests(lambda w: experiment(w).rating_cost(task(w), trials(w))),
    params:
        **command("confidence_images.py"),
        spec=confidence_spec,
        runtime=runtime,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: training the auxiliary classifier"
    shell:
        "{params.command} --spec {params.spec:q} --runtime {params.runtime:q}"
        " --split {input.split:q} --positives {input.positives:q}"
        " --negatives {input.negatives:q} --confidence {output.confidence:q}"
        " --models {output.models:q} > {log:q} 2>&1"


rule train_images:
    """Fit one method to one task. Its inputs are only what that method may see."""
    input:
        split=SPLIT,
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
        experiment=of_family(Images),
    conda:
        NETWORK_ENV
    resources:
        **requests(lambda w: experiment(w).training_cost(task(w), w.method, trials(w))),
    params:
        **command("train_images.py"),
        spec=train_spec,
        runtime=runtime,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: training {wildcards.method}"
    shell:
        "{params.command} --spec {params.spec:q} --runtime {params.runtime:q}"
        " --split {input.split:q} --positives {input.positives:q}"
        " --negatives {input.negatives:q} --confidence {input.confidence:q}"
        " --models {output.models:q} > {log:q} 2>&1"


rule evaluate_images:
    """Score the trained models on the test data."""
    input:
        models=lambda w: models_file(w, AUXILIARY_MODELS if w.method == AUXILIARY else MODELS),
        positives=class_file("test", "positive"),
        negatives=class_file("test", "negative"),
    output:
        rows=ROWS,
    log:
        f"{LOGS}/evaluate/{{task}}/{{method}}.log",
    benchmark:
        f"{BENCHMARKS}/evaluate/{{task}}/{{method}}.tsv"
    wildcard_constraints:
        experiment=of_family(Images),
    group:
        "evaluations"
    conda:
        CPU_ENV
    resources:
        **requests(lambda w: experiment(w).scoring_cost(trials(w))),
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


rule figure_images:
    """The first trial's positives and their confidences."""
    input:
        split=first_trial(lambda w: in_block(SPLIT, w)),
        positives=first_trial(class_file("train", "positive")),
        confidence=first_trial(confidence_file),
    output:
        pdf=f"{FIGURE}.pdf",
        png=report(f"{FIGURE}.png", category="Figures"),
    log:
        f"{ROOT}/logs/figures/{{figure}}.log",
    benchmark:
        f"{ROOT}/benchmarks/figures/{{figure}}.tsv"
    wildcard_constraints:
        figure=trial_figures(Images),
    localrule: True
    conda:
        CPU_ENV
    resources:
        **requests(REPORT_STEP),
    params:
        **command("figure_images.py", *CONTENTS.sources),
        config=reported_config,
    message:
        "Drawing {wildcards.figure}"
    shell:
        "{params.command} --config {params.config:q} --split {input.split:q}"
        " --positives {input.positives:q} --confidence {input.confidence:q} --pdf {output.pdf:q}"
        " --png {output.png:q} > {log:q} 2>&1"
