confidence_exact = stage(trial_jobs.confidence_exact)
confidence_auxiliary = stage(trial_jobs.confidence_auxiliary)
confidence_votes = stage(trial_jobs.confidence_votes)


rule confidence_exact:
    """The true posterior of each training point, distorted as the task says."""
    input:
        confidence_exact.inputs,
    output:
        f"{ROOT}/{layout.CONFIDENCE}",
    log:
        f"{ROOT}/logs/{{experiment}}/trials_{{block}}/confidence/{{task}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}/confidence/{{task}}.tsv"
    wildcard_constraints:
        experiment=rated_by("confidence_exact"),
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
        f"{ROOT}/{layout.AUXILIARY}",
    log:
        f"{ROOT}/logs/{{experiment}}/trials_{{block}}/confidence/{{task}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}/confidence/{{task}}.tsv"
    wildcard_constraints:
        experiment=rated_by("confidence_auxiliary"),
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


rule confidence_votes:
    """Each positive's share of people's votes for the two classes."""
    input:
        confidence_votes.inputs,
    output:
        f"{ROOT}/{layout.CONFIDENCE}",
    log:
        f"{ROOT}/logs/{{experiment}}/trials_{{block}}/confidence/{{task}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}/confidence/{{task}}.tsv"
    wildcard_constraints:
        experiment=rated_by("confidence_votes"),
    group:
        confidence_votes.group
    conda:
        confidence_votes.environment
    resources:
        **confidence_votes.resources,
    params:
        **confidence_votes.params,
    message:
        "{wildcards.experiment}, {wildcards.task}: counting votes"
    shell:
        "{params.command} > {log:q} 2>&1"
