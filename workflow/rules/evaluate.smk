evaluate = stage(trial_jobs.evaluate)


rule evaluate:
    """Score the trained models on the test data."""
    input:
        evaluate.inputs,
    output:
        f"{ROOT}/{layout.ROWS}",
    log:
        f"{ROOT}/logs/{{experiment}}/trials_{{block}}/evaluate/{{task}}/{{method}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}/evaluate/{{task}}/{{method}}.tsv"
    group:
        evaluate.group
    conda:
        evaluate.environment
    resources:
        **evaluate.resources,
    params:
        **evaluate.params,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: testing {wildcards.method}"
    shell:
        "{params.command} > {log:q} 2>&1"
