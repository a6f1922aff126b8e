from pconflearn.experiments.families.theory.experiment import Theory


rule theory:
    """Measure what the theory predicts."""
    output:
        results=report(f"{ROOT}/{layout.STUDY}", category="Results"),
    log:
        f"{ROOT}/logs/{{experiment}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}.tsv"
    wildcard_constraints:
        experiment="-" if IS_REFERENCE else of_family(Theory),
    conda:
        CPU_ENV
    resources:
        **requests(Theory.cost),
    params:
        **command("theory.py"),
        settings=spec(lambda w: experiment(w).resolved),
        seed=CONFIG.seed,
        commit=untracked(COMMIT),
    message:
        "Testing the theory"
    shell:
        "{params.command} --settings {params.settings:q} --seed {params.seed:q}"
        " --commit {params.commit:q} --results {output.results:q} > {log:q} 2>&1"
