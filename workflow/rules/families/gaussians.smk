# synthetic, noise and sweeps.
from pconflearn.experiments.families.gaussians.experiment import Gaussians

POINTS = f"{BLOCK}/points/{{task}}"
points_file = lambda part: lambda w: in_block(
    f"{POINTS}.{part}.npz", w, task=experiment(w).points_task(task(w)).name
)


rule split_gaussians:
    """Draw a setup's training and test points."""
    output:
        positives=f"{POINTS}.positives.npz",
        negatives=f"{POINTS}.negatives.npz",
        test=f"{POINTS}.test.npz",
    log:
        f"{LOGS}/split/{{task}}.log",
    benchmark:
        f"{BENCHMARKS}/split/{{task}}.tsv"
    wildcard_constraints:
        experiment=of_family(Gaussians),
    group:
        "gaussians"
    conda:
        CPU_ENV
    resources:
        **requests(lambda w: experiment(w).holding_cost(task(w), trials(w))),
    params:
        **command("split_gaussians.py"),
        spec=spec(lambda w: experiment(w).points_spec(task(w), trials(w))),
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: drawing points"
    shell:
        "{params.command} --spec {params.spec:q} --positives {output.positives:q}"
        " --negatives {output.negatives:q} --test {output.test:q} > {log:q} 2>&1"


rule confidence_gaussians:
    """The true posterior of each training point, distorted as the task says."""
    input:
        positives=points_file("positives"),
    output:
        confidence=CONFIDENCE,
    log:
        f"{LOGS}/confidence/{{task}}.log",
    benchmark:
        f"{BENCHMARKS}/confidence/{{task}}.tsv"
    wildcard_constraints:
        experiment=of_family(Gaussians),
    group:
        "gaussians"
    conda:
        CPU_ENV
    resources:
        **requests(lambda w: experiment(w).holding_cost(task(w), trials(w))),
    params:
        **command("confidence_gaussians.py"),
        spec=confidence_spec,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: computing confidences"
    shell:
        "{params.command} --spec {params.spec:q} --positives {input.positives:q}"
        " --confidence {output.confidence:q} > {log:q} 2>&1"


rule train_gaussians:
    """Fit one method to one task. Its inputs are only what that method may see."""
    input:
        positives=points_file("positives"),
        negatives=branch(needs("negatives"), points_file("negatives")),
        confidence=branch(needs("confidence"), confidence_file),
    output:
        models=MODELS,
    log:
        f"{LOGS}/train/{{task}}/{{method}}.log",
    benchmark:
        f"{BENCHMARKS}/train/{{task}}/{{method}}.tsv"
    wildcard_constraints:
        experiment=of_family(Gaussians),
    group:
        "gaussians"
    conda:
        CPU_ENV
    resources:
        **requests(lambda w: experiment(w).training_cost(task(w), w.method, trials(w))),
    params:
        **command("train_points.py"),
        spec=train_spec,
        runtime=runtime,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: training {wildcards.method}"
    shell:
        "{params.command} --spec {params.spec:q} --runtime {params.runtime:q}"
        " --positives {input.positives:q} --negatives {input.negatives:q}"
        " --confidence {input.confidence:q} --models {output.models:q} > {log:q} 2>&1"


rule evaluate_gaussians:
    """Score the trained models on the test data."""
    input:
        models=models_file,
        test=points_file("test"),
    output:
        rows=ROWS,
    log:
        f"{LOGS}/evaluate/{{task}}/{{method}}.log",
    benchmark:
        f"{BENCHMARKS}/evaluate/{{task}}/{{method}}.tsv"
    wildcard_constraints:
        experiment=of_family(Gaussians),
    group:
        "gaussians"
    conda:
        CPU_ENV
    resources:
        **requests(lambda w: experiment(w).holding_cost(task(w), trials(w))),
    params:
        **command("evaluate_points.py"),
        spec=evaluate_spec,
        runtime=runtime,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: testing {wildcards.method}"
    shell:
        "{params.command} --spec {params.spec:q} --runtime {params.runtime:q}"
        " --models {input.models:q} --test {input.test:q} --rows {output.rows:q} > {log:q} 2>&1"


rule figure_gaussians:
    """The first trial's points, confidences and models."""
    input:
        positives=first_trial(points_file("positives")),
        negatives=first_trial(points_file("negatives")),
        confidence=first_trial(confidence_file),
        models=first_trial(
            lambda w: [models_file(w, method=m) for m in experiment(w).table_methods]
        ),
    output:
        pdf=f"{FIGURE}.pdf",
        png=report(f"{FIGURE}.png", category="Figures"),
    log:
        f"{ROOT}/logs/figures/{{figure}}.log",
    benchmark:
        f"{ROOT}/benchmarks/figures/{{figure}}.tsv"
    wildcard_constraints:
        figure=trial_figures(Gaussians),
    localrule: True
    conda:
        CPU_ENV
    resources:
        **requests(REPORT_STEP),
    params:
        **command("figure_points.py", *CONTENTS.sources),
        config=reported_config,
    message:
        "Drawing {wildcards.figure}"
    shell:
        "{params.command} --config {params.config:q} --positives {input.positives:q}"
        " --negatives {input.negatives:q} --confidence {input.confidence:q}"
        " --models {input.models:q} --pdf {output.pdf:q} --png {output.png:q} > {log:q} 2>&1"
