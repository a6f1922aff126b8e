"""What is said of a model's evaluation: in words, for scripts, and on a page."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pconflearn.core.plotting import new_figure
from pconflearn.tabular.evaluation import Evaluation, Recalibration
from pconflearn.tabular.pages import BLUE, GREY, ORANGE, render, with_interval


def headline(found: Evaluation) -> str:
    gain, auc = found.accuracy_gain, found.auc
    ranks = "better" if auc.low > 0.5 else "worse" if auc.high < 0.5 else "not clearly better"
    accurate = "more" if gain.low > 0 else "less" if gain.high < 0 else "not clearly more or less"
    return (
        f"The model ranks these rows {ranks} than chance, with an AUC of "
        f"{with_interval(auc)}. Its predictions are {accurate} accurate than giving everyone the "
        f"same answer: {with_interval(found.accuracy)} against {found.constant_accuracy:.1%}."
    )


def findings(found: Evaluation, corrected: Recalibration | None) -> list[str]:
    known, tenth, last = found.outcomes, found.lift[1], found.lift_among_least_likely[1]
    precision = ""
    if found.precision is not None:
        precision = f", and is right about {found.precision:.1%} of those that it calls positive"
    lines = [
        f"Of {len(known.log_odds):,} rows with an outcome, {found.share:.1%} are positive "
        f"({known.positive!r}).",
        f"It finds {found.recall:.1%} of the positives{precision}. Its balanced accuracy is "
        f"{found.balanced_accuracy:.1%}.",
        f"Its best {tenth['top']:.0%} of rows hold {tenth['positives_found']:.1%} of the "
        f"positives: a lift of {tenth['lift']:.2f}.",
        f"Its least likely {last['bottom']:.0%} hold {last['negatives_found']:.1%} of the "
        f"negatives, such as leavers: a lift of {last['lift']:.2f}.",
        f"Its probabilities average {found.mean(found.chances):.1%}. Their Brier score is "
        f"{found.brier(found.chances):.4f}, where lower is better and giving everyone the true "
        f"share scores {found.share * (1 - found.share):.4f}.",
    ]
    if cost := found.cost_per_row:
        lines.append(
            f'Its errors cost {cost["model"]:.4g} a row; always "positive" costs '
            f'{cost["always_positive"]:.4g}, and always "negative" {cost["always_negative"]:.4g}.'
        )
    if corrected:
        decision = "keeps its miss rate" if corrected.model.miss_rate else "changes at 0.5"
        lines.append(
            f"Recalibrated, the Brier score is {found.brier(corrected.held_out):.4f} in "
            f"cross-validation. The ranking is the same, and the prediction {decision}."
        )
    return lines


def facts(found: Evaluation, corrected: Recalibration | None) -> dict[str, Any]:
    return {
        "rows": len(found.outcomes.log_odds),
        "positive_value": found.outcomes.positive,
        "share": found.share,
        "accuracy": found.accuracy._asdict(),
        "constant_accuracy": found.constant_accuracy,
        "beats_constant": found.accuracy_gain.low > 0,
        "balanced_accuracy": found.balanced_accuracy,
        "precision": found.precision,
        "recall": found.recall,
        "auc": found.auc._asdict(),
        "lift": found.lift,
        "lift_among_least_likely": found.lift_among_least_likely,
        "mean_probability": found.mean(found.chances),
        "brier": found.brier(found.chances),
        "recalibrated_brier": corrected and found.brier(corrected.held_out),
        "calibration": found.calibration(found.chances),
        "cost_per_row": found.cost_per_row,
    }


def render_evaluation(found: Evaluation, corrected: Recalibration | None, model: str) -> str:
    mood = "good" if found.accuracy_gain.low > 0 else "unsure" if found.auc.low > 0.5 else "bad"
    return render(
        "evaluation.html.j2",
        title=f"Evaluation: {model} on {found.outcomes.table.path.name}",
        headline=headline(found),
        mood=mood,
        concerns=found.concerns,
        findings=findings(found, corrected),
        found=found,
        gains_plot=_plot_gains(found),
        calibration_plot=_plot_calibration(found, corrected),
    )


def _plot_gains(found: Evaluation) -> Figure:
    figure = new_figure(2.6)
    axes = figure.subplots()
    axes.plot(*found.gains, color=BLUE, label="This model")
    axes.plot([0, found.share, 1], [0, 1, 1], color=GREY, linestyle="dashed", label="Perfect")
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="dotted", label="Chance")
    axes.set(xlabel="Rows taken, likeliest first", ylabel="Positives found")
    return _in_percent(figure, "lower right")


def _plot_calibration(found: Evaluation, corrected: Recalibration | None) -> Figure:
    figure = new_figure(2.6)
    axes, top = figure.subplots(), 0.0
    curves = [("This model", BLUE, "o", found.chances)]
    if corrected:
        curves.append(("Recalibrated, held out", ORANGE, "s", corrected.held_out))
    for label, colour, marker, chances in curves:
        bins = found.calibration(chances)
        predicted, observed, low, high = (
            [own[key] for own in bins] for key in ("predicted", "observed", "low", "high")
        )
        axes.plot(predicted, observed, color=colour, marker=marker, markersize=3, label=label)
        axes.vlines(predicted, low, high, color=colour, linewidth=0.7)
        top = max(top, *predicted, *high)
    axes.plot([0, top], [0, top], color=GREY, linestyle="dotted", label="Perfect")
    axes.set(xlabel="Mean probability of a group of rows", ylabel="Share that was positive")
    return _in_percent(figure, "best")


def _in_percent(figure: Figure, legend: Any) -> Figure:
    (axes,) = figure.axes
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(loc=legend)
    return figure
