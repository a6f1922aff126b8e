from pconflearn.experiments.datasets.catalog import DATASETS

IN_USE = {each.dataset.name: each.dataset for each in EXPERIMENTS.values() if each.dataset}


for dataset in (each for each in IN_USE.values() if each.name in DATASETS):

    rule:
        """Fetch and verify a data set, and write each class to its own file."""
        name:
            f"download_{dataset.name}"
        output:
            train=class_files(dataset, "train"),
            test=class_files(dataset, "test"),
            votes=class_files(dataset, "votes"),
        log:
            f"{ROOT}/logs/{dataset.name}/download.log",
        benchmark:
            f"{ROOT}/benchmarks/{dataset.name}/download.tsv"
        localrule: True
        conda:
            CPU_ENV
        resources:
            **requests(DOWNLOAD),
        params:
            **command("download.py", tracked="pconflearn.experiments.datasets.decode"),
            name=dataset.name,
            sha256=" ".join(m.sha256 for a in dataset.archives for m in a.members),
            # How the bytes are found cannot change them, so only their reading is tracked.
            sources=untracked(CONFIG.sources.model_dump_json()),
        message:
            f"{dataset.name}: fetching the images"
        shell:
            "{params.command} --name {params.name:q} --sources {params.sources:q}"
            " --train {output.train:q} --test {output.test:q} --votes {output.votes:q}"
            " 2>&1 | tee {log:q}"


rule data:
    """Only fetch the data sets."""
    input:
        [class_files(dataset, part) for dataset in IN_USE.values() for part in dataset.parts],
