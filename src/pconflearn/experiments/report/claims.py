"""The poster's claims, each with a verdict that is computed from the rows."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from pconflearn.experiments import protocol
from pconflearn.experiments.gaussians import SETUPS
from pconflearn.experiments.job import Settings
from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.report.closing import NOT_REPRODUCED, NOT_RUN, POSTER, REPRODUCED
from pconflearn.experiments.report.labels import decimals_for, label, task_label
from pconflearn.experiments.report.poster import has_posters_tasks, poster_cells
from pconflearn.experiments.report.statistics import accuracies, outcome, p_value, welch_p_value
from pconflearn.experiments.trials_table import experiment_rows

# The poster says "near" and "gently" without a number, so these limits are ours. The second is
# the poster's own largest drop, 4.4, rounded up.
NEAR_POINTS = 2.0
GENTLE_POINTS = 5.0
_POSTER_ALPHA = 0.05
_NO_FIGURE = "not in our copy"

RULES = (
    f"Near Supervised means at most {NEAR_POINTS:g} points under it, and degrading gently means "
    f"losing at most {GENTLE_POINTS:g} points from the lowest noise to the highest; both limits "
    "are ours. Beats, ties and loses follow this run's t-test. What the poster claims for a pair "
    f"is read from its means and deviations by Welch's test at {_POSTER_ALPHA:.0%}, since its "
    "single trials are not published. A reduced run gives no verdict, only an indication."
)

# A task and a method.
Cell = tuple[str, str]


@dataclass(frozen=True)
class Finding:
    outcome: str
    holds: bool
    p_value: float = math.nan


@dataclass(frozen=True)
class Claim:
    """A statement about two cells of an experiment, Pconf's first."""

    name: str
    experiment: str
    task: str
    statement: str
    cells: tuple[Cell, Cell]
    judge: Callable[[pd.Series, pd.Series, Settings], Finding]


def poster_claims() -> Iterator[Claim]:
    for setup in SETUPS:
        cells = ((setup, "pconf"), (setup, "supervised"))
        statement = "Pconf is near Supervised"
        yield Claim("near_supervised", "synthetic", setup, statement, cells, _gap(NEAR_POINTS))
        for rival in ("weighted", "regression", "ocsvm"):
            yield _contest("synthetic", setup, rival, "beats")
    for setup in SETUPS:
        cells = ((f"{setup}_0.2", "pconf"), (f"{setup}_0.01", "pconf"))
        statement = "Pconf degrades gently (sd 0.2 vs 0.01)"
        yield Claim("degrades_gently", "noise", setup, statement, cells, _gap(GENTLE_POINTS))
    for experiment in ("noise", "fashion_mnist", "cifar10"):
        poster = poster_cells(experiment)
        for rival in ("weighted", "autoencoder"):
            for task in [task for task, method in poster.index if method == rival]:
                ours, theirs = (poster.loc[task, method] for method in ("pconf", rival))
                p = welch_p_value(
                    (ours["mean"], ours["sd"], protocol.TRIALS),
                    (theirs["mean"], theirs["sd"], protocol.TRIALS),
                )
                claimed = outcome(ours["mean"] - theirs["mean"], p, _POSTER_ALPHA)
                yield _contest(experiment, task, rival, claimed)


def judge_claims(rows: pd.DataFrame, experiments: Sequence[Experiment]) -> pd.DataFrame:
    comparable = {e.name: e for e in experiments if not e.is_ours and has_posters_tasks(e)}
    results = {name: accuracies(experiment_rows(rows, e)) for name, e in comparable.items()}
    judged = []
    for claim in poster_claims():
        poster = poster_cells(claim.experiment)["mean"]
        figure = _versus(claim, poster[list(claim.cells)]) if len(poster) else _NO_FIGURE
        row = unjudged(POSTER, claim.name, claim.experiment, claim.task, claim.statement)
        row["poster"] = figure
        tasks = results.get(claim.experiment, {})
        if all(method in tasks.get(task, {}) for task, method in claim.cells):
            samples = [tasks[task][method] for task, method in claim.cells]
            row |= _judge(claim, samples, comparable[claim.experiment])
        judged.append(row)
    return pd.DataFrame(judged)


def unjudged(source: str, name: str, experiment: str, task: str, statement: str) -> Settings:
    """A row of claims.csv."""
    return {
        "claim": name,
        "experiment": experiment,
        "task": task,
        "statement": statement,
        "poster": "",
        "ours": "",
        "verdict": NOT_RUN,
        "outcome": "",
        "p_value": math.nan,
        "indication": "",
        "note": "",
        "source": source,
    }


def _judge(claim: Claim, samples: list[pd.Series], experiment: Experiment) -> Settings:
    if failed := sum(int(sample.isna().sum()) for sample in samples):
        finding = Finding(f"{failed} failed", holds=False)
    else:
        finding = claim.judge(samples[0], samples[1], experiment.config["statistics"])
    ours = _versus(claim, [sample.mean(skipna=False) for sample in samples])
    return verdict_columns(finding, ours, experiment)


def verdict_columns(finding: Finding, ours: str, experiment: Experiment) -> Settings:
    row = {
        "ours": ours,
        "outcome": finding.outcome,
        "p_value": round(finding.p_value, 10),
        "note": protocol.scale_note(experiment),
    }
    if not protocol.is_reduced(experiment):
        return row | {"verdict": REPRODUCED if finding.holds else NOT_REPRODUCED}
    if experiment.trials < 2:
        return row
    return row | {"indication": "agrees" if finding.holds else "disagrees"}


def _contest(experiment: str, task: str, rival: str, claimed: str) -> Claim:
    def judge(pconf: pd.Series, other: pd.Series, statistics: Settings) -> Finding:
        p = p_value(pconf, other, statistics["test"])
        found = outcome(pconf.mean() - other.mean(), p, statistics["alpha"])
        return Finding(found, found == claimed, p)

    verb = {"beats": "beats", "ties": "ties with", "loses": "loses to"}[claimed]
    cells = ((task, "pconf"), (task, rival))
    return Claim(f"versus_{rival}", experiment, task, f"Pconf {verb} {label(rival)}", cells, judge)


def _gap(limit: float) -> Callable[[pd.Series, pd.Series, Settings], Finding]:
    def judge(first: pd.Series, second: pd.Series, statistics: Settings) -> Finding:
        gap = round(first.mean() - second.mean(), 8)
        return Finding(f"{gap:+.2f} points", gap >= -limit)

    return judge


def _versus(claim: Claim, means: Sequence[float]) -> str:
    decimals = decimals_for(claim.experiment)
    return " vs ".join("failed" if math.isnan(m) else f"{m:.{decimals}f}" for m in means)


def claim_task_label(experiment: str, task: str) -> str:
    return task if task in SETUPS or " " in task else task_label(experiment, task)
