"""Our own targets and the theory's predictions, each with a verdict that is computed."""

from collections.abc import Iterator, Sequence

import pandas as pd

from pconflearn.experiments.data.catalog import FASHION_MNIST
from pconflearn.experiments.gaussians import SETUPS
from pconflearn.experiments.job import Settings
from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.report.claims import Finding, unjudged, verdict_columns
from pconflearn.experiments.report.closing import OURS
from pconflearn.experiments.report.comparison import ALL_TASKS, compare
from pconflearn.experiments.report.labels import label
from pconflearn.experiments.report.poster import has_posters_tasks
from pconflearn.experiments.report.theory_findings import STANDARD_ERRORS, TheoryFindings
from pconflearn.experiments.trials_table import experiment_rows

_LOGIT_MEAN = 96.0
_LOGIT_LAG = 0.3
_T_SHIRT_VOTES = 90.0
_OTHER_VOTES = 85.0
_BOUND_SLOPE = -0.5
# What the targets on human votes were set for.
_VOTE_SETTINGS = {"positive_share": 0.5, "confidence_floor": 0.01, "C": None}

RULES = (
    "The targets were set before the runs. Extrapolation was developed on other seeds, but after "
    "logit regression had been seen to fail in some of the reference's trials. "
    "An estimate counts as biased if its mean is more than "
    f"{STANDARD_ERRORS} standard errors from the truth. Reproduced here means that the claim holds."
)


def judge_our_claims(
    rows: pd.DataFrame, theory: pd.DataFrame | None, experiments: Sequence[Experiment]
) -> pd.DataFrame:
    chosen = {experiment.name: experiment for experiment in experiments}
    findings = {} if theory is None else TheoryFindings.by_setup(theory)
    claims = [
        *_on_logits(rows, chosen.get("fashion_mnist")),
        *_votes(rows, chosen.get("fashion_mnist_h")),
    ]
    for setup in SETUPS:
        claims += _theory(setup, findings.get(setup), chosen.get("theory"))
    return pd.DataFrame(claims)


def _at_least(value: float, target: float, experiment: Experiment) -> Settings:
    if pd.isna(value):
        return verdict_columns(Finding("failed", holds=False), "failed", experiment)
    margin = round(value - target, 8)
    # A narrow miss gets the digits that show it.
    digits = next(n for n in range(2, 10) if margin >= 0 or round(value, n) < target)
    outcome = "met" if margin >= 0 else f"missed by {-margin:.{digits}f}"
    return verdict_columns(Finding(outcome, holds=margin >= 0), f"{value:.{digits}f}", experiment)


def _on_logits(rows: pd.DataFrame, experiment: Experiment | None) -> Iterator[Settings]:
    compared = {}
    if (
        experiment
        and experiment.compared_methods
        and has_posters_tasks(experiment)
        and len(experiment.tasks) == len(FASHION_MNIST.classes) - 1
    ):
        compared = dict(list(compare(rows, experiment).set_index("task").groupby("method")))
    for method in ("logit_regression", "logit_extrapolation"):
        mean, lag = (
            unjudged(OURS, f"{method}_{name}", "fashion_mnist", "nine pairs", statement)
            for name, statement in (
                ("mean", f"{label(method)} averages {_LOGIT_MEAN:.1f} or more"),
                ("lag", f"{label(method)} is never over {_LOGIT_LAG:g} under Pconf"),
            )
        )
        if experiment and (cells := compared.get(method)) is not None:
            mean |= _at_least(cells.loc[ALL_TASKS, "mean"], _LOGIT_MEAN, experiment)
            if (cells["baseline"] == "pconf").all() and (cells["pairs"] == cells["n"]).all():
                lag |= _at_least(cells["difference"].min(skipna=False), -_LOGIT_LAG, experiment)
        yield from (mean, lag)


def _votes(rows: pd.DataFrame, experiment: Experiment | None) -> Iterator[Settings]:
    t_shirt, *others = FASHION_MNIST.classes
    for name, positives, title, target in (
        ("votes_t_shirt", [t_shirt], "T-shirt pairs", _T_SHIRT_VOTES),
        ("votes_other_classes", others, "other pairs", _OTHER_VOTES),
    ):
        statement = f"Share averages {target:g} or more on human votes"
        claim = unjudged(OURS, name, "fashion_mnist_h", title, statement)
        if experiment and _VOTE_SETTINGS.items() <= experiment.section.items():
            tasks = [f"{p}_vs_{n}" for p in positives for n in FASHION_MNIST.classes if n != p]
            own = experiment_rows(rows, experiment)
            found = own["accuracy"][(own["method"] == "pconf_share") & own["task"].isin(tasks)]
            if len(found) == len(tasks):
                claim |= _at_least(found.mean(skipna=False), target, experiment)
        yield claim


def _theory(
    setup: str, findings: TheoryFindings | None, experiment: Experiment | None
) -> Iterator[Settings]:
    statements = {
        "pconf_unbiased": "The Pconf risk estimate is unbiased",
        "weighted_biased": "The Weighted risk estimate is biased",
        "under_bound": "The excess risk is under the poster's bound",
        "converges": "The excess risk falls as fast as the bound",
        "bayes_error": "The Bayes error estimate is unbiased",
    }
    judged = dict(_theory_findings(findings)) if findings else {}
    for name, statement in statements.items():
        claim = unjudged(OURS, name, "theory", setup, statement)
        yield claim | (verdict_columns(*judged[name], experiment) if judged and experiment else {})


def _theory_findings(findings: TheoryFindings) -> Iterator[tuple[str, tuple[Finding, str]]]:
    for name, quantity, is_unbiased in (
        ("pconf_unbiased", "pconf_risk", True),
        ("weighted_biased", "weighted_risk", False),
        ("bayes_error", "bayes_error", True),
    ):
        estimate, deviation = findings.estimate(quantity), findings.deviation(quantity)
        holds = (abs(deviation) <= STANDARD_ERRORS) == is_unbiased
        ours = f"{estimate['mean']:.4f} vs {estimate['expected']:.4f}"
        yield name, (Finding(f"{deviation:+.1f} SE", holds), ours)
    slack, (slope, error) = findings.slack, findings.slope
    yield (
        "under_bound",
        (Finding("under" if slack >= 1 else "over", slack >= 1), f"1/{slack:,.0f} of it"),
    )
    is_faster = slope <= _BOUND_SLOPE
    yield (
        "converges",
        (
            Finding("faster" if is_faster else "slower", is_faster),
            f"slope {slope:.2f} ± {error:.2f}",
        ),
    )
