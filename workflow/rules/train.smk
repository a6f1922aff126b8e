train = stage(trial_jobs.train)


rule train:
    """Fit one method to one task. Its inputs are only what that method may see."""
    input:
        train.inputs,
    output:
        f"{ROOT}/{layout.MODELS}",
    log:
        f"{ROOT}/logs/{{experiment}}/trials_{{block}}/train/{{task}}/{{method}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}/train/{{task}}/{{method}}.tsv"
    group:
        train.group
    conda:
        train.environment
    resources:
        **train.resources,
    params:
        **train.params,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: training {wildcards.method}"
    shell:
        "{params.command} > {log:q} 2>&1"
