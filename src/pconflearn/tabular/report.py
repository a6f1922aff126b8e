"""What is said of a fitted model, and the page that goes with it."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pconflearn.assessment import Assessment
from pconflearn.core.plotting import new_figure
from pconflearn.tabular.diagnosis import Diagnosis
from pconflearn.tabular.drivers import Driver
from pconflearn.tabular.fitting import Fit
from pconflearn.tabular.pages import BLUE, GREY, ORANGE, render, with_interval
from pconflearn.tabular.reading.account import Concern

_DRIVERS_SHOWN = 15


def headline(assessment: Assessment) -> str:
    constants = {
        "positive": assessment.always_positive_error.value,
        "negative": assessment.always_negative_error.value,
    }
    answer = min(constants, key=constants.__getitem__)
    return (
        f"{assessment.headline} It gets an estimated {with_interval(assessment.error)} of cases "
        f'wrong; always answering "{answer}" gets {constants[answer]:.1%} wrong.'
    )


def population_findings(assessment: Assessment, diagnosis: Diagnosis) -> list[str]:
    if not (assessment.auc and assessment.auc_gain):
        return []
    gain = assessment.auc_gain
    source = "levels of activity" if diagnosis.survey.roles.is_activity else "confidences"
    worth = "add" if gain.low > 0 else "take away" if gain.high < 0 else "add nothing clear"
    lines = [
        f"The model ranks a positive above a negative {with_interval(assessment.auc)} of the time "
        "(the AUC).",
        f"The {source} make up {assessment.confidence_trust:.0%} of the score. Against a model "
        f"of the population alone they {worth}: the AUC changes by {with_interval(gain, '+.1%')}.",
    ]
    if not assessment.by_share:
        lines.append(
            f"An estimated {with_interval(assessment.share)} of the population is positive. If you "
            "know the share, say so with --positive-share."
        )
    return lines


def share_findings(assessment: Assessment) -> list[str]:
    if not assessment.by_share:
        return []
    cases = [
        f"at {own.share:.1%}, it is wrong {own.error.value:.1%} of the time"
        + (f" and its AUC is {own.auc.value:.1%}" if own.auc else "")
        for own in assessment.by_share
    ]
    return [f"These estimates move with the true share: {'; '.join(cases)}."]


def render_report(
    diagnosis: Diagnosis, concerns: list[Concern], fit: Fit, drivers: list[Driver]
) -> str:
    drivers = drivers[:_DRIVERS_SHOWN]
    return render(
        "fit.html.j2",
        title=f"Model report: {diagnosis.survey.path.name}",
        headline=headline(fit.assessment),
        mood={"better": "good", "cannot tell": "unsure"}.get(fit.assessment.verdict, "bad"),
        concerns=concerns,
        diagnosis=diagnosis,
        fit=fit,
        population_findings=population_findings(fit.assessment, diagnosis),
        drivers=drivers,
        strongest=max(drivers[0].importance, 1e-9),
        confidence_plot=None if diagnosis.survey.roles.is_activity else _plot_confidence(diagnosis),
        score_plot=_plot_scores(fit.assessment),
    )


def _plot_confidence(diagnosis: Diagnosis) -> Figure:
    figure = new_figure(2.3)
    histogram, *curves = figure.subplots(1, 1 if diagnosis.population else 2, squeeze=False)[0]
    histogram.hist(diagnosis.survey.confidence, bins=21, range=(-0.025, 1.025), color=ORANGE)
    histogram.set(title="The confidences", xlabel="Confidence", ylabel="Rows")
    for curve in curves:
        carried = np.append(0, np.cumsum(np.sort(diagnosis.weights.negative)[::-1]))
        shares = np.linspace(0, 1, 501)
        heights = np.interp(shares, np.linspace(0, 1, len(carried)), carried / carried[-1])
        curve.plot(shares, heights, color=BLUE, label="These rows")
        curve.plot([0, 1], [0, 1], color=GREY, linestyle="dotted", label="If all counted the same")
        curve.set(title="Who shows what negatives are like", xlabel="Rows, most doubtful first")
        curve.set_ylabel("Their part of that evidence")
        curve.legend(loc="lower right")
        for axis in (curve.xaxis, curve.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
    return figure


def _plot_scores(assessment: Assessment) -> Figure:
    figure = new_figure(2.0)
    axes, scores = figure.subplots(), assessment.held_out_scores
    # One wild row must not squeeze the rest into a single bar.
    reach = max(float(np.quantile(np.abs(scores), 0.99)), 0.5)
    scores = scores.clip(-reach, reach)
    axes.hist(
        [scores[scores <= 0], scores[scores > 0]],
        bins=np.linspace(-reach, reach, 41).tolist(),
        stacked=True,
        color=[BLUE, ORANGE],
        label=["Called negative", "Called positive"],
    )
    axes.axvline(0, color=GREY, linestyle="dotted")
    axes.set(
        xlabel="Score from a model that had not seen the row (0 is the boundary)",
        ylabel="Your positives",
    )
    figure.legend(loc="outside upper center", ncols=2)
    return figure
