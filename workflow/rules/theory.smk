theory = stage(trial_jobs.theory)

# The reference's measurements are committed, not made.
if not IS_REFERENCE:

    rule theory:
        """Measure what the theory predicts."""
        output:
            report(f"{ROOT}/{layout.THEORY}", category="Results"),
        log:
            f"{ROOT}/logs/theory.log",
        benchmark:
            f"{ROOT}/benchmarks/theory.tsv"
        conda:
            theory.environment
        resources:
            **theory.resources,
        params:
            **theory.params,
        message:
            "Testing the theory"
        shell:
            "{params.command} > {log:q} 2>&1"
