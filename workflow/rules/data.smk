for dataset in DATASETS:
    download = Stage(trial_jobs.download, experiment=dataset)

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
            CPU_ENV
        resources:
            mem_mb=download.mem_mb,
            runtime=download.runtime,
        params:
            settings=download.settings,
            command=download.command,
        message:
            f"{dataset}: fetching the images"
        shell:
            "{params.command} 2>&1 | tee {log:q}"


split_gaussians = Stage(trial_jobs.split_gaussians)
split_images = Stage(trial_jobs.split_images)


rule split_gaussians:
    """Draw a setup's training and test points."""
    output:
        expand(f"{ROOT}/{layout.POINTS}", part=["positives", "negatives", "test"], allow_missing=True),
    log:
        f"{ROOT}/logs/{{experiment}}/trials_{{block}}/split/{{task}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}/split/{{task}}.tsv"
    conda:
        CPU_ENV
    resources:
        mem_mb=split_gaussians.mem_mb,
        runtime=split_gaussians.runtime,
    params:
        settings=split_gaussians.settings,
        command=split_gaussians.command,
    message:
        "{wildcards.experiment}, {wildcards.task}, trials {wildcards.block}: drawing points"
    shell:
        "{params.command} > {log:q} 2>&1"


rule split_images:
    """Choose each class's auxiliary, training and validation images."""
    input:
        unpack(split_images.inputs),
    output:
        f"{ROOT}/{layout.SPLIT}",
    log:
        f"{ROOT}/logs/{{experiment}}/trials_{{block}}/split.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/trials_{{block}}/split.tsv"
    conda:
        CPU_ENV
    resources:
        mem_mb=split_images.mem_mb,
        runtime=split_images.runtime,
    params:
        settings=split_images.settings,
        command=split_images.command,
    message:
        "{wildcards.experiment}, trials {wildcards.block}: splitting the classes"
    shell:
        "{params.command} > {log:q} 2>&1"
