evaluate = Stage(trial_jobs.evaluate)


rule evaluate:
    """Score the trained models on the test data."""
    input:
        unpack(evaluate.inputs),
    output:
        f"{ROOT}/{layout.ROWS}",
    log:
        f"{ROOT}/logs/{{experiment}}/trials_{{block}}/evaluate/{{task}}/{{method}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}/evaluate/{{task}}/{{method}}.tsv"
    conda:
        CPU_ENV
    resources:
        mem_mb=evaluate.mem_mb,
        runtime=evaluate.runtime,
    params:
        settings=evaluate.settings,
        command=evaluate.command,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: testing {wildcards.method}"
    shell:
        "{params.command} > {log:q} 2>&1"
