import html
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pconflearn.errors import UserError
from pconflearn.experiments.planning.config import check_config
from pconflearn.experiments.planning.designs import experiment_of
from pconflearn.experiments.planning.project import TEMPLATES
from pconflearn.experiments.report.claims import judge_claims
from pconflearn.experiments.report.document import Document, Part
from pconflearn.experiments.report.render import render
from pconflearn.experiments.report.statistics import p_value, summarise
from pconflearn.experiments.report.tables import Cell, Table, accuracy_table
from pconflearn.experiments.report.tex import compile_pdf
from pconflearn.experiments.trials_table import COLUMNS, experiment_rows
from tests.project import needs_tex

TESTS = ["paired", "welch"]
WOBBLE = np.tile([-1.0, 1.0], 10)


def rows_of(task="A", **accuracies):
    return pd.DataFrame(
        {"task": task, "method": method, "trial": trial, "accuracy": float(value)}
        for method, values in accuracies.items()
        for trial, value in enumerate(values)
    )


def best(test="paired", **accuracies):
    return list(summarise(rows_of(**accuracies), test, 0.05).query("best")["method"])


@pytest.mark.parametrize("seed", range(10))
def test_p_values_are_scipys_and_do_not_depend_on_the_order_of_rows(seed):
    rng = np.random.default_rng(seed)
    first, second = (pd.Series(rng.normal(90, scale, 3 + seed)) for scale in (1, 3))
    shuffled = second.sample(frac=1, random_state=seed)
    assert p_value(first, shuffled, "paired") == pytest.approx(
        stats.ttest_rel(first, second).pvalue
    )
    welch = stats.ttest_ind(first, second, equal_var=False).pvalue
    assert p_value(first, shuffled, "welch") == pytest.approx(welch)


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize(
    ("pconf", "weighted", "red"),
    [
        ([90, 91, 93], [90, 91, 93], ["pconf", "weighted"]),
        ([99.7] * 20, [99.7] * 20, ["pconf", "weighted"]),
        ([0.1 + 0.2] * 3, [0.3] * 3, ["pconf", "weighted"]),
        ([100] * 3, [50] * 3, ["pconf"]),
        ([90], [91], ["weighted"]),
        ([90], [90], ["pconf", "weighted"]),
        ([99, np.nan, 99], [60, 61, 62], ["weighted"]),
        ([np.nan] * 2, [np.nan] * 2, []),
    ],
)
def test_the_edges(test, pconf, weighted, red):
    assert best(test, pconf=pconf, weighted=weighted) == red


def test_pairing_sees_a_steady_gap_that_welchs_test_does_not():
    accuracies = {"pconf": [80.2, 90.1, 70.3], "weighted": [80, 90, 70.1]}
    assert best("paired", **accuracies) == ["pconf"]
    assert best("welch", **accuracies) == ["pconf", "weighted"]


def test_methods_with_other_information_do_not_compete():
    high = [99, 98, 99]
    assert best(pconf=[60, 61, 62], supervised=high, ocsvm=high, autoencoder=high) == ["pconf"]


def test_a_failed_trial_is_shown_and_not_dropped_from_the_mean():
    config = check_config({"trials": 3, "synthetic": {"setups": ["A"], "methods": ["pconf"]}})
    summary = summarise(rows_of(pconf=[90, np.nan, 92]), "paired", 0.05)
    assert np.isnan(summary["mean"][0])
    table = accuracy_table(experiment_of("synthetic", config), summary)
    assert table.groups[0][0][1] == Cell("1 of 3 failed")
    assert "diverged" in table.caption


AWKWARD = r"[a]_b 5% R&D <i> $x^2$ #1 {~} \relax é 漢"
TABLE = Table("t", AWKWARD, [AWKWARD, "b"], [[[Cell(AWKWARD), Cell(AWKWARD, True)]]])


def test_names_stay_text_in_html():
    document = Document(AWKWARD, TABLE, Part([], "", TABLE), Part([], "", TABLE), TABLE, TABLE, "")
    page = render(TEMPLATES / "report.html.j2", document=document, images={})
    assert f"<strong>{html.escape(AWKWARD)}</strong>" in page
    assert AWKWARD not in page


@needs_tex
def test_names_stay_text_in_latex(tmp_path):
    table = render(TEMPLATES / "table.tex.j2", table=TABLE)
    assert r"{[}a{]}\_b 5\% R\&D \textless{}i\textgreater{}" in table
    start = r"\documentclass{article}\usepackage{booktabs,xcolor}\begin{document}"
    (tmp_path / "own.tex").write_text(f"{start}\n{table}\\end{{document}}", encoding="utf-8")
    compile_pdf(tmp_path / "own.tex", tmp_path / "own.pdf")
    assert (tmp_path / "own.pdf").read_bytes().startswith(b"%PDF")


def made_up(name, task, changes=(), **accuracies):
    """An experiment of one task, and rows for it with these accuracies."""
    only = experiment_of(name, check_config()).only(task)
    trials = len(accuracies["pconf"])
    config = check_config(
        {"trials": trials, name: only | {"methods": list(accuracies)}}, dict(changes)
    )
    experiment = experiment_of(name, config)
    rows = rows_of(task, **accuracies).assign(experiment=name, seed=0)
    rows["settings"] = [json.dumps(experiment.trial_settings(task, m)) for m in rows["method"]]
    return rows.reindex(columns=list(COLUMNS)), experiment


def verdict(rows, experiment, claim):
    claims = judge_claims(rows, [experiment]).set_index(["experiment", "task", "claim"])
    return claims.loc[experiment.name, experiment.tasks[0], claim]


@pytest.mark.parametrize(
    ("task", "lead", "statement", "expected"),
    [
        ("frog", 5, "Pconf beats Weighted", "reproduced"),
        ("frog", 0, "Pconf beats Weighted", "not reproduced"),
        ("cat", -5, "Pconf loses to Weighted", "reproduced"),
        ("cat", 5, "Pconf loses to Weighted", "not reproduced"),
        ("deer", 0.1, "Pconf ties with Weighted", "reproduced"),
        ("deer", 5, "Pconf ties with Weighted", "not reproduced"),
    ],
)
def test_a_verdict_follows_from_the_rows(task, lead, statement, expected):
    found = verdict(
        *made_up("cifar10", task, pconf=80 + lead + WOBBLE, weighted=80 - WOBBLE), "versus_weighted"
    )
    assert (found["statement"], found["verdict"]) == (statement, expected)
    assert found["ours"] == f"{80 + lead:.2f} vs 80.00"


@pytest.mark.parametrize(
    ("pconf", "expected"),
    [
        (88 + WOBBLE, "reproduced"),
        (87.9 + WOBBLE, "not reproduced"),
        ([np.nan] + [90] * 19, "not reproduced"),
    ],
)
def test_near_supervised_has_a_limit_and_a_failure_counts_against(pconf, expected):
    rows = made_up("synthetic", "A", pconf=pconf, supervised=90 + WOBBLE)
    assert verdict(*rows, "near_supervised")["verdict"] == expected


def test_a_reduced_run_gives_an_indication_and_no_verdict():
    rows = made_up(
        "cifar10", "frog", {"cifar10": {"epochs": 3}}, pconf=90 + WOBBLE, weighted=80 - WOBBLE
    )
    found = verdict(*rows, "versus_weighted")
    assert (found["verdict"], found["indication"]) == ("not run at this scale", "agrees")
    assert found["poster"] == "90.80 vs 81.84"


def test_rows_with_other_settings_or_missing_rows_are_refused():
    rows, experiment = made_up("cifar10", "frog", pconf=[90, 91])
    other, _ = made_up("cifar10", "frog", {"cifar10": {"epochs": 3}}, pconf=[90, 91])
    with pytest.raises(UserError, match="other settings"):
        experiment_rows(pd.concat([rows[:1], other[1:]]), experiment)
    with pytest.raises(UserError, match="1 of its 2 rows"):
        experiment_rows(rows[:1], experiment)
