# An own data set arrives here, and goes on through the rules of images.smk.
from pconflearn.experiments.families.images.own_images import OwnImages

for own in {e.name: e for e in EXPERIMENTS.values() if isinstance(e, OwnImages)}.values():

    rule:
        """Write each class of an own data set to its own file."""
        name:
            f"read_{own.name}"
        output:
            train=class_files(own.dataset, "train"),
            test=class_files(own.dataset, "test"),
        log:
            f"{ROOT}/logs/{own.name}/download.log",
        benchmark:
            f"{ROOT}/benchmarks/{own.name}/download.tsv"
        localrule: True
        conda:
            CPU_ENV
        resources:
            **requests(DOWNLOAD),
        params:
            **command("own_images.py"),
            sha256=own.found.sha256,
            path=untracked(own.resolved.path),
            size=own.resolved.size,
            white=json.dumps(own.resolved.white),
        message:
            f"{own.name}: reading the images"
        shell:
            "{params.command} --sha256 {params.sha256:q} --path {params.path:q}"
            " --size {params.size:q} --white {params.white:q} --train {output.train:q}"
            " --test {output.test:q} > {log:q} 2>&1"
