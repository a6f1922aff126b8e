# From the statistics to the tables, the figures and the paper.
TABLES = [
    *expand(f"{ROOT}/{layout.TABLE}", experiment=RESULTS),
    *expand([f"{COMPARISON}.tex", f"{ALL_METHODS}.tex"], experiment=CONTENTS.compared),
]


# An experiment's LaTeX table.
use rule ttest as table with:
    input:
        trials=TRIALS,
        results=lambda w: RESULTS[w.experiment],
    output:
        table=f"{ROOT}/{layout.TABLE}",
    log:
        f"{ROOT}/logs/table/{{experiment}}.log",
    benchmark:
        f"{ROOT}/benchmarks/table/{{experiment}}.tsv"
    localrule: True
    params:
        **script("table.py", TABLE_TEMPLATE),


# One figure of an experiment's results, as PDF and PNG.
use rule ttest as figure with:
    input:
        trials=TRIALS,
        results=lambda w: RESULTS[CONTENTS.result_figures[w.figure][0].name],
    output:
        pdf=f"{FIGURE}.pdf",
        png=report(f"{FIGURE}.png", category="Figures"),
    log:
        f"{ROOT}/logs/figure/{{figure}}.log",
    benchmark:
        f"{ROOT}/benchmarks/figure/{{figure}}.tsv"
    wildcard_constraints:
        figure=any_of(CONTENTS.result_figures),
    localrule: True
    params:
        **script("figure.py"),


# The first trial's data, confidences and models.
use rule figure as figure_trial with:
    input:
        unpack(lambda w: paths_of(PLAN.figure_inputs[w.figure], WORK)),
    wildcard_constraints:
        figure=any_of(PLAN.figure_inputs),
    localrule: True
    params:
        **script("figure_trial.py"),


# The poster's cells, or its leads, beside ours.
use rule figure as figure_summary with:
    input:
        trials=TRIALS,
        results=list(RESULTS.values()),
        claims=rules.claims.output.claims,
    wildcard_constraints:
        figure=any_of(SUMMARY_FIGURES),
    localrule: True
    params:
        **script("figure_summary.py"),


# The report, as LaTeX and as one HTML page.
use rule ttest as paper with:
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
    params:
        **script("paper.py", *sorted(TEMPLATES.glob("[!.]*"))),


# Compile the paper.
use rule ttest as pdf with:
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
    params:
        **script("pdf.py"),


rule tables:
    """Only the tables, as LaTeX and CSV."""
    input:
        TABLES,
