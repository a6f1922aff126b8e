# Where an experiment has a backbone, its features stand in for the images in every later rule.
from pconflearn.experiments.families.images.pairs import Pictured

FEATURED = {
    each.inputs.name: each
    for each in EXPERIMENTS.values()
    if isinstance(each, Pictured) and each.backbone
}


rule features:
    """Pass one class's training or test images through the frozen backbone."""
    input:
        images=lambda w: CLASS_FILE.format(
            dataset=FEATURED[w.dataset].dataset.name, part=w.part, name=w.name
        ),
    output:
        features=CLASS_FILE,
    log:
        f"{ROOT}/logs/{{dataset}}/{{part}}/{{name}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{dataset}}/{{part}}/{{name}}.tsv"
    wildcard_constraints:
        dataset="|".join(FEATURED) or "-",
    conda:
        f"{workflow.basedir}/envs/features.yaml"
    resources:
        **requests(lambda w: FEATURED[w.dataset].feature_cost(w.part, w.name)),
    params:
        **command("features.py"),
        spec=spec(lambda w: FEATURED[w.dataset].feature_spec(w.part)),
        data_dir=untracked(CONFIG.data_dir),
        device=untracked(CONFIG.device),
    message:
        "{wildcards.dataset}: features of the {wildcards.part} images of {wildcards.name}"
    shell:
        "{params.command} --spec {params.spec:q} --data_dir {params.data_dir:q}"
        " --device {params.device:q} --images {input.images:q} --features {output.features:q}"
        " > {log:q} 2>&1"
