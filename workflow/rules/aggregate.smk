# From the rows to the statistics.


# The report's other rules take after this one. Each says `localrule`, which is not inherited.
rule ttest:
    """An experiment's means, deviations and t-tests."""
    input:
        trials=TRIALS,
    output:
        summary=report(f"{ROOT}/{layout.SUMMARY}", category="Tables"),
    log:
        f"{ROOT}/logs/ttest/{{experiment}}.log",
    benchmark:
        f"{ROOT}/benchmarks/ttest/{{experiment}}.tsv"
    localrule: True
    conda:
        CPU_ENV
    resources:
        **requests(lambda w: REPORT_STEP, CONFIG),
    params:
        **script("ttest.py"),
    message:
        "Writing {output}"
    shell:
        "printf %s {params.arguments:q} | {params.command} > {log:q} 2>&1"


if not IS_REFERENCE:

    # Gather every trial's row.
    use rule ttest as collect with:
        input:
            rows=[path for name in PLAN.rows for path in PLAN.row_files(name)],
        output:
            trials=report(TRIALS, category="Results"),
        log:
            f"{ROOT}/logs/collect.log",
        benchmark:
            f"{ROOT}/benchmarks/collect.tsv"
        localrule: True
        params:
            **script("collect.py"),

    # Gather the measurements of a study's parts.
    use rule ttest as join with:
        input:
            parts=lambda w: map(PLAN.path, PLAN.parts[w.experiment]),
        output:
            results=report(f"{ROOT}/{layout.STUDY}", category="Results"),
        log:
            f"{ROOT}/logs/join/{{experiment}}.log",
        benchmark:
            f"{ROOT}/benchmarks/join/{{experiment}}.tsv"
        wildcard_constraints:
            experiment=any_of(PLAN.parts),
        localrule: True
        params:
            **script("join.py"),

    # An experiment's learning curves, as a table and a figure.
    use rule ttest as curves with:
        input:
            rows=lambda w: PLAN.row_files(w.experiment),
        output:
            csv=f"{CURVES}.csv",
            pdf=f"{CURVES}.pdf",
            png=report(f"{CURVES}.png", category="Figures"),
        log:
            f"{ROOT}/logs/curves/{{experiment}}.log",
        benchmark:
            f"{ROOT}/benchmarks/curves/{{experiment}}.tsv"
        localrule: True
        params:
            **script("curves.py"),

    # Record the config, commit, packages, data hashes and hardware.
    use rule ttest as record with:
        output:
            record=report(f"{ROOT}/{layout.RECORD}", category="Results"),
        log:
            f"{ROOT}/logs/record.log",
        benchmark:
            f"{ROOT}/benchmarks/record.tsv"
        localrule: True
        params:
            **script("record.py", config=CONFIG.raw()),


# Set the methods that are not the paper's against the baseline, trial by trial.
use rule ttest as compare with:
    output:
        csv=report(f"{COMPARISON}.csv", category="Tables"),
        tex=f"{COMPARISON}.tex",
        all_csv=report(f"{ALL_METHODS}.csv", category="Tables"),
        all_tex=f"{ALL_METHODS}.tex",
    log:
        f"{ROOT}/logs/compare/{{experiment}}.log",
    benchmark:
        f"{ROOT}/benchmarks/compare/{{experiment}}.tsv"
    localrule: True
    params:
        **script("compare.py", TABLE_TEMPLATE, REFERENCE_ROWS),


# A verdict on each of the poster's claims, and of ours.
use rule ttest as claims with:
    input:
        trials=TRIALS,
        results=list(RESULTS.values()),
    output:
        claims=report(f"{ROOT}/{layout.CLAIMS}", category="Results"),
    log:
        f"{ROOT}/logs/claims.log",
    benchmark:
        f"{ROOT}/benchmarks/claims.tsv"
    localrule: True
    params:
        **script("claims.py"),
