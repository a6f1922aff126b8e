for dataset in DATASETS:
    download = stage(trial_jobs.download, f"download_{dataset}", experiment=dataset)

    rule:
        """Fetch and verify a data set, and write each class to its own file."""
        name:
            f"download_{dataset}"
        output:
            **trial_jobs.download(dataset).outputs,
        log:
            f"{ROOT}/logs/{dataset}/download.log",
        benchmark:
            f"{ROOT}/benchmarks/{dataset}/download.tsv"
        localrule: True
        conda:
            download.environment
        resources:
            **download.resources,
        params:
            **download.params,
        message:
            f"{dataset}: fetching the images"
        shell:
            "{params.command} 2>&1 | tee {log:q}"


split_gaussians = stage(trial_jobs.split_gaussians)
split_images = stage(trial_jobs.split_images)


rule split_gaussians:
    """Draw a setup's training and test points."""
    output:
        expand(
            f"{ROOT}/{layout.POINTS}", part=["positives", "negatives", "test"], allow_missing=True
        ),
    log:
        f"{ROOT}/logs/{{experiment}}/trials_{{block}}/split/{{task}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}/split/{{task}}.tsv"
    group:
        split_gaussians.group
    conda:
        split_gaussians.environment
    resources:
        **split_gaussians.resources,
    params:
        **split_gaussians.params,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: drawing points"
    shell:
        "{params.command} > {log:q} 2>&1"


rule split_images:
    """Choose each class's auxiliary, training and validation images."""
    input:
        split_images.inputs,
    output:
        f"{ROOT}/{layout.SPLIT}",
    log:
        f"{ROOT}/logs/{{experiment}}/trials_{{block}}/split.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}/split.tsv"
    localrule: True
    conda:
        split_images.environment
    resources:
        **split_images.resources,
    params:
        **split_images.params,
    message:
        "{wildcards.experiment}, trials {wildcards.block}: splitting the classes"
    shell:
        "{params.command} > {log:q} 2>&1"


rule data:
    """Only fetch the data sets."""
    input:
        [list(trial_jobs.download(name).outputs.values()) for name in DATASETS],
