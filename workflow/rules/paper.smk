TABLES = [
    *expand(f"{ROOT}/{layout.TABLE}", experiment=RESULTS),
    *expand([f"{COMPARISON}.tex", f"{ALL_METHODS}.tex"], experiment=CONTENTS.compared),
]


rule table:
    """An experiment's LaTeX table."""
    input:
        trials=TRIALS,
        results=lambda w: RESULTS[w.experiment],
    output:
        table=f"{ROOT}/{layout.TABLE}",
    log:
        f"{ROOT}/logs/{{experiment}}/table.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/table.tsv"
    localrule: True
    conda:
        CPU_ENV
    resources:
        **requests(REPORT_STEP),
    params:
        **command("table.py", *CONTENTS.sources, *TABLE_TEMPLATES),
        config=reported_config,
    message:
        "{wildcards.experiment}: writing the table"
    shell:
        "{params.command} --experiment {wildcards.experiment} --config {params.config:q}"
        " --trials {input.trials:q} --results {input.results:q} --table {output.table:q}"
        " > {log:q} 2>&1"


rule figure:
    """One figure of an experiment's results, as PDF and PNG."""
    input:
        trials=TRIALS,
        results=lambda w: RESULTS[CONTENTS.result_figures[w.figure][0].name],
    output:
        pdf=f"{FIGURE}.pdf",
        png=report(f"{FIGURE}.png", category="Figures"),
    log:
        f"{ROOT}/logs/figures/{{figure}}.log",
    benchmark:
        f"{ROOT}/benchmarks/figures/{{figure}}.tsv"
    wildcard_constraints:
        figure="|".join(CONTENTS.result_figures) or "-",
    localrule: True
    conda:
        CPU_ENV
    resources:
        **requests(REPORT_STEP),
    params:
        **command("figure.py", *CONTENTS.sources),
        config=reported_config,
    message:
        "Drawing {wildcards.figure}"
    shell:
        "{params.command} --config {params.config:q} --trials {input.trials:q}"
        " --results {input.results:q} --pdf {output.pdf:q} --png {output.png:q} > {log:q} 2>&1"


rule figure_summary:
    """The poster's cells, or its leads, beside ours."""
    input:
        trials=TRIALS,
        results=list(RESULTS.values()),
        claims=rules.claims.output.claims,
    output:
        pdf=f"{FIGURE}.pdf",
        png=report(f"{FIGURE}.png", category="Figures"),
    log:
        f"{ROOT}/logs/figures/{{figure}}.log",
    benchmark:
        f"{ROOT}/benchmarks/figures/{{figure}}.tsv"
    wildcard_constraints:
        figure="|".join(SUMMARY_FIGURES),
    localrule: True
    conda:
        CPU_ENV
    resources:
        **requests(REPORT_STEP),
    params:
        **command("figure_summary.py", *CONTENTS.sources),
        config=reported_config,
    message:
        "Drawing {wildcards.figure}"
    shell:
        "{params.command} --config {params.config:q} --claims {input.claims:q}"
        " --trials {input.trials:q} --results {input.results:q}"
        " --pdf {output.pdf:q} --png {output.png:q} > {log:q} 2>&1"


rule paper:
    """The report, as LaTeX and as one HTML page."""
    input:
        trials=TRIALS,
        record=f"{ROOT}/{layout.RECORD}",
        claims=rules.claims.output.claims,
        results=list(RESULTS.values()),
        comparisons=expand(f"{COMPARISON}.csv", experiment=CONTENTS.compared),
        all_methods=expand(f"{ALL_METHODS}.csv", experiment=CONTENTS.compared),
        figures=expand(f"{FIGURE}.png", figure=CONTENTS.figures),
    output:
        tex=f"{ROOT}/{layout.TEX}",
        html=report(f"{ROOT}/{layout.HTML}", category="Results"),
    log:
        f"{ROOT}/logs/paper.log",
    benchmark:
        f"{ROOT}/benchmarks/paper.tsv"
    localrule: True
    conda:
        CPU_ENV
    resources:
        **requests(REPORT_STEP),
    params:
        **command("paper.py", *CONTENTS.sources, *sorted(TEMPLATES.glob("[!.]*"))),
        config=reported_config,
    message:
        "Writing the report"
    shell:
        "{params.command} --config {params.config:q} --trials {input.trials:q}"
        " --record {input.record:q} --claims {input.claims:q} --results {input.results:q}"
        " --comparisons {input.comparisons:q} --all_methods {input.all_methods:q}"
        " --figures {input.figures:q} --tex {output.tex:q} --html {output.html:q} > {log:q} 2>&1"


rule pdf:
    """Compile the paper."""
    input:
        tex=rules.paper.output.tex,
        tables=TABLES,
        figures=expand(f"{FIGURE}.pdf", figure=CONTENTS.figures),
    output:
        pdf=f"{ROOT}/{layout.PDF}",
    log:
        f"{ROOT}/logs/pdf.log",
    benchmark:
        f"{ROOT}/benchmarks/pdf.tsv"
    localrule: True
    conda:
        CPU_ENV
    resources:
        **requests(REPORT_STEP),
    params:
        **command("pdf.py"),
    message:
        "Compiling the paper"
    shell:
        "{params.command} --tex {input.tex:q} --pdf {output.pdf:q} > {log:q} 2>&1"


rule tables:
    """Only the tables, as LaTeX and CSV."""
    input:
        TABLES,
