# From the data to each trial's row. The plan says which jobs there are and what each is given, for
# `pconf trials` too. A job's folder ends in a hash of its code, settings and inputs.
JOB = f"{WORK}/{{step}}/{{job}}"


rule step:
    """What the jobs of the plan have in common. No file comes from this rule itself."""
    output:
        f"{JOB}/.nothing",
    log:
        f"{ROOT}/logs/{{step}}/{{job}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{step}}/{{job}}.tsv"
    conda:
        CPU_ENV
    resources:
        **requests(lambda w: planned(w).cost, CONFIG),
    params:
        command=lambda w, output: COMMANDS.of_step(planned(w)),
        arguments=step_arguments(planned),
    message:
        "{wildcards.step} {wildcards.job}"
    shell:
        "printf %s {params.arguments:q} | {params.command} > {log:q} 2>&1"


DOWNLOADS = [job for job in PLAN.jobs.values() if job.rule == "download"]


for download in DOWNLOADS:

    rule:
        """Fetch or read a data set, verify it, and write each class to its own file."""
        name:
            f"download_{download.place}"
        output:
            **paths_of(download.files, WORK),
        log:
            f"{ROOT}/logs/{download.folder}.log",
        benchmark:
            f"{ROOT}/benchmarks/{download.folder}.tsv"
        localrule: True
        conda:
            CPU_ENV
        resources:
            **requests(lambda w, job=download: job.cost, CONFIG),
        params:
            command=lambda w, output, job=download: COMMANDS.of_step(job),
            arguments=step_arguments(lambda w, job=download: job),
        message:
            f"{download.place}: getting the data"
        shell:
            "printf %s {params.arguments:q} | {params.command} 2>&1 | tee {log:q}"


rule data:
    """Only fetch the data sets."""
    input:
        [paths for job in DOWNLOADS for paths in paths_of(job.files, WORK).values()],


# Pass one class's images through a frozen backbone. Its features stand in for them from here on.
use rule step as features with:
    input:
        images=given("images"),
    output:
        features=f"{JOB}/{{name}}.npy",
    log:
        f"{ROOT}/logs/{{step}}/{{job}}/{{name}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{step}}/{{job}}/{{name}}.tsv"
    wildcard_constraints:
        step="features",
        name="[^/]+",
    conda:
        f"{PROJECT}/envs/features.yaml"


# Draw a setup's training and test points.
use rule step as split_gaussians with:
    output:
        positives=f"{JOB}/positives.npz",
        negatives=f"{JOB}/negatives.npz",
        test_positives=f"{JOB}/test_positives.npz",
        test_negatives=f"{JOB}/test_negatives.npz",
    wildcard_constraints:
        step="split_gaussians",
    group:
        "gaussians"


# Choose each class's auxiliary, training and validation images.
use rule step as split_images with:
    input:
        classes=given("classes"),
    output:
        split=f"{JOB}/split.npz",
    wildcard_constraints:
        step="split_images",
    localrule: True


# The true posterior of each training point, distorted as the task says.
use rule step as confidence_gaussians with:
    input:
        positives=given("positives"),
    output:
        confidence=f"{JOB}/confidence.npz",
    wildcard_constraints:
        step="confidence_gaussians",
    group:
        "gaussians"


# Train the auxiliary classifier, and keep its logit for each positive.
use rule step as confidence_images with:
    input:
        split=given("split"),
        positives=given("positives"),
        negatives=given("negatives"),
    output:
        confidence=f"{JOB}/confidence.npz",
        models=f"{JOB}/models.npz",
    wildcard_constraints:
        step="confidence_images",
    conda:
        NETWORK_ENV


# Each positive's share of people's votes for the two classes.
use rule step as confidence_votes with:
    input:
        votes=given("votes"),
    output:
        confidence=f"{JOB}/confidence.npz",
    wildcard_constraints:
        step="confidence_votes",
    group:
        "votes"


# Each positive's confidence as an own data set gives it.
use rule step as confidence_given with:
    input:
        split=given("split"),
        given=given("given"),
    output:
        confidence=f"{JOB}/confidence.npz",
    wildcard_constraints:
        step="confidence_given",
    localrule: True


# Pool both classes' spare rows, without their labels.
use rule step as unlabelled_images with:
    input:
        split=given("split"),
        positives=given("positives"),
        negatives=given("negatives"),
    output:
        unlabelled=f"{JOB}/unlabelled.npz",
    wildcard_constraints:
        step="unlabelled_images",
    localrule: True


use rule step as unlabelled_gaussians with:
    input:
        positives=given("positives"),
        negatives=given("negatives"),
    output:
        unlabelled=f"{JOB}/unlabelled.npz",
    wildcard_constraints:
        step="unlabelled_gaussians",
    group:
        "gaussians"


# Fit one method to one task. It is given only what that method may see.
use rule step as train_images with:
    input:
        split=given("split"),
        positives=given("positives"),
        negatives=given("negatives"),
        confidence=given("confidence"),
        unlabelled=given("unlabelled"),
    output:
        models=f"{JOB}/models.npz",
    wildcard_constraints:
        step="train_images",
    conda:
        NETWORK_ENV


use rule train_images as train_gaussians with:
    wildcard_constraints:
        step="train_gaussians",
    group:
        "gaussians"
    conda:
        CPU_ENV


use rule train_gaussians as train_votes with:
    wildcard_constraints:
        step="train_votes",
    group:
        "votes"


# Score the trained models on the test data.
use rule step as evaluate_images with:
    input:
        models=given("models"),
        positives=given("positives"),
        negatives=given("negatives"),
    output:
        rows=f"{JOB}/rows.json",
    wildcard_constraints:
        step="evaluate_images",
    group:
        "evaluations"


use rule evaluate_images as evaluate_gaussians with:
    wildcard_constraints:
        step="evaluate_gaussians",
    group:
        "gaussians"


use rule evaluate_images as evaluate_votes with:
    wildcard_constraints:
        step="evaluate_votes",
    group:
        "votes"


# Measure one part of a study.
use rule step as measure with:
    input:
        unpack(lambda w: paths_of(planned(w).inputs, WORK)),
    output:
        part=f"{JOB}/part.csv",
    wildcard_constraints:
        step="measure",
