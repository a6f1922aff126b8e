confidence_exact = stage(trial_jobs.confidence_exact)
confidence_auxiliary = stage(trial_jobs.confidence_auxiliary)


rule confidence_exact:
    """The true posterior of each training point, with the task's noise."""
    input:
        confidence_exact.inputs,
    output:
        f"{ROOT}/{layout.CONFIDENCE}",
    log:
        f"{ROOT}/logs/{{experiment}}/trials_{{block}}/confidence/{{task}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}/confidence/{{task}}.tsv"
    wildcard_constraints:
        experiment="synthetic|noise",
    group:
        confidence_exact.group
    conda:
        confidence_exact.environment
    resources:
        **confidence_exact.resources,
    params:
        **confidence_exact.params,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: computing confidences"
    shell:
        "{params.command} > {log:q} 2>&1"


rule confidence_auxiliary:
    """Train the auxiliary classifier, and keep its logit for each positive."""
    input:
        confidence_auxiliary.inputs,
    output:
        f"{ROOT}/{layout.CONFIDENCE}",
    log:
        f"{ROOT}/logs/{{experiment}}/trials_{{block}}/confidence/{{task}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}/confidence/{{task}}.tsv"
    wildcard_constraints:
        experiment="|".join(DATASETS),
    conda:
        confidence_auxiliary.environment
    resources:
        **confidence_auxiliary.resources,
    params:
        **confidence_auxiliary.params,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: training the auxiliary classifier"
    shell:
        "{params.command} > {log:q} 2>&1"
