confidence_exact = Stage(trial_jobs.confidence_exact)
confidence_auxiliary = Stage(trial_jobs.confidence_auxiliary)


rule confidence_exact:
    """The true posterior of each training point, with the task's noise."""
    input:
        unpack(confidence_exact.inputs),
    output:
        f"{ROOT}/{layout.CONFIDENCE}",
    log:
        f"{ROOT}/logs/{{experiment}}/trials_{{block}}/confidence/{{task}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}/confidence/{{task}}.tsv"
    wildcard_constraints:
        experiment="synthetic|noise",
    conda:
        CPU_ENV
    resources:
        mem_mb=confidence_exact.mem_mb,
        runtime=confidence_exact.runtime,
    params:
        settings=confidence_exact.settings,
        command=confidence_exact.command,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: computing confidences"
    shell:
        "{params.command} > {log:q} 2>&1"


rule confidence_auxiliary:
    """Train the auxiliary classifier, and keep its logit for each positive."""
    input:
        unpack(confidence_auxiliary.inputs),
    output:
        f"{ROOT}/{layout.CONFIDENCE}",
    log:
        f"{ROOT}/logs/{{experiment}}/trials_{{block}}/confidence/{{task}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}/confidence/{{task}}.tsv"
    wildcard_constraints:
        experiment="|".join(DATASETS),
    conda:
        CPU_ENV
    resources:
        mem_mb=confidence_auxiliary.mem_mb,
        runtime=confidence_auxiliary.runtime,
    params:
        settings=confidence_auxiliary.settings,
        command=confidence_auxiliary.command,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: training the auxiliary classifier"
    shell:
        "{params.command} > {log:q} 2>&1"
