from pconflearn.experiments.datasets import tables
from pconflearn.experiments.families.real_tables.experiment import RealTables

TABLE_FILE = f"{ROOT}/work/tables/{{file}}"
TASK_MEASUREMENTS = f"{ROOT}/work/{{experiment}}/measurements/{{task}}.csv"


rule download_table:
    """Fetch a table, and verify its values."""
    output:
        table=TABLE_FILE,
    log:
        f"{ROOT}/logs/tables/{{file}}.log",
    benchmark:
        f"{ROOT}/benchmarks/tables/{{file}}.tsv"
    localrule: True
    conda:
        CPU_ENV
    resources:
        **requests(DOWNLOAD),
    params:
        **command("download_table.py", tracked="pconflearn.experiments.datasets.catalog"),
        sha256=lambda w: tables.FILES[w.file].sha256,
        sources=untracked(CONFIG.sources.model_dump_json()),
    message:
        "Fetching {wildcards.file}"
    shell:
        "{params.command} --sources {params.sources:q} --table {output.table:q}"
        " 2>&1 | tee {log:q}"


rule measure_table:
    """Split one table, and fit and test each method on each kind of confidence."""
    input:
        table=lambda w: [TABLE_FILE.format(file=f.name) for f in [tables.file_of(w.task)] if f],
    output:
        results=TASK_MEASUREMENTS,
    log:
        f"{ROOT}/logs/{{experiment}}/{{task}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}/{{task}}.tsv"
    wildcard_constraints:
        experiment=of_family(RealTables),
    conda:
        CPU_ENV
    resources:
        **requests(lambda w: experiment(w).task_cost),
    params:
        **command("measure_table.py"),
        splits=lambda w: experiment(w).resolved.splits,
        draws=lambda w: experiment(w).resolved.draws,
        seed=CONFIG.seed,
        commit=untracked(COMMIT),
    message:
        "{wildcards.experiment}: comparing the methods on {wildcards.task}"
    shell:
        "{params.command} --task {wildcards.task:q} --splits {params.splits:q}"
        " --draws {params.draws:q} --seed {params.seed:q} --commit {params.commit:q}"
        " --table {input.table:q} --results {output.results:q} > {log:q} 2>&1"


rule real_tables:
    """Gather every table's measurements."""
    input:
        parts=lambda w: expand(TASK_MEASUREMENTS, task=experiment(w).resolved.tasks, **w),
    output:
        results=report(f"{ROOT}/{layout.STUDY}", category="Results"),
    log:
        f"{ROOT}/logs/{{experiment}}.log",
    benchmark:
        f"{ROOT}/benchmarks/{{experiment}}.tsv"
    wildcard_constraints:
        experiment="-" if IS_REFERENCE else of_family(RealTables),
    localrule: True
    conda:
        CPU_ENV
    resources:
        **requests(REPORT_STEP),
    params:
        **command("join_measurements.py"),
    message:
        "{wildcards.experiment}: gathering the measurements"
    shell:
        "{params.command} --parts {input.parts:q} --results {output.results:q} > {log:q} 2>&1"
