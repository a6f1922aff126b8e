"""Measurements of what the theory predicts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pconflearn.experiments.report.blocks import Table, cells
from pconflearn.experiments.report.canvas import POSTER_GREY, Drawing, add_legend, colour, panels
from pconflearn.experiments.report.claims import Claim, Range
from pconflearn.experiments.report.labels import plus_minus
from pconflearn.experiments.report.section import Figure, Results, StudySection
from pconflearn.experiments.report.statistics import Measurement

# No sample can show a bias of zero, so the claims are of one under this percentage of the truth.
_BIAS = 5
_BOUND_SLOPE = -0.5
_BIASES = {
    "pconf_unbiased": ("pconf_risk", f"Pconf's risk is biased by under {_BIAS}%", -_BIAS, _BIAS),
    "weighted_biased": ("weighted_risk", f"Weighted's risk is over {_BIAS}% low", -np.inf, -_BIAS),
    "bayes_error": ("bayes_error", f"The Bayes error is biased by under {_BIAS}%", -_BIAS, _BIAS),
}


class TheoryReport(StudySection):
    def task_columns(self, task: str) -> dict[str, str]:
        return {"Setup": task}

    def table(self, results: Results) -> Table:
        rows = []
        for setup, own, excess in _by_setup(results):
            risks, bayes = own.loc[["pconf_risk", "weighted_risk"]], own.loc["bayes_error"]
            slope = _slope(excess)
            row = cells(
                setup,
                f"{risks['expected'].iloc[0]:.4f}",
                *(plus_minus(risk.mean, risk.se, 4) for risk in risks.itertuples()),
                f"{100 * bayes['expected']:.2f}",
                plus_minus(100 * bayes["mean"], 100 * bayes["se"], 2),
                plus_minus(slope.value, slope.error, 2),
            )
            rows.append(row)
        header = ["Setup", "True risk", "Pconf", "Weighted", "Bayes error (%)", "From positives"]
        caption = self.caption(self.text("theory_table", slope=_BOUND_SLOPE))
        return Table(self.experiment.name, caption, [*header, "Slope"], [rows], has_file=True)

    def figures(self) -> list[Figure]:
        caption = (
            "The excess risk of Pconf's linear model against the number of positives: its mean "
            "with the fitted line, its upper quantile, and the poster's bound on that."
        )
        return [self.figure("excess", caption, self._draw)]

    def claims(self, results: Results) -> Iterator[Claim]:
        for setup, own, excess in _by_setup(results):
            for name, (quantity, statement, low, high) in _BIASES.items():
                row = own.loc[quantity]
                ours = f"{row['mean']:.4f} vs {row['expected']:.4f}"
                bias = _percent(row, row["expected"])
                yield Claim(name, setup, statement, bias, Range(low, high), ours)
            # By Markov's inequality, the quantile is at most the mean over delta.
            row = excess.iloc[(excess["mean"] / excess["expected"]).argmax()]
            room = _percent(row, row["expected"] * self.experiment.resolved.delta)
            statement, ours = "The excess risk is under the bound", f"1/{_slack(excess):,.0f} of it"
            yield Claim("under_bound", setup, statement, room, Range(high=0), ours)
            slope, statement = _slope(excess), "It falls as fast as the bound"
            ours = f"slope {plus_minus(slope.value, slope.error, 2)}"
            yield Claim("converges", setup, statement, slope, Range(high=_BOUND_SLOPE), ours)

    def findings(self, results: Results) -> list[str]:
        slack = min(_slack(excess) for _, _, excess in _by_setup(results))
        return [self.text("theory", level=1 - self.experiment.resolved.delta, slack=slack)]

    def _draw(self, results: Results) -> Drawing:
        setups, red = list(_by_setup(results)), colour("pconf")
        quantile = f"{1 - self.experiment.resolved.delta:g} quantile"
        figure, row = panels(2.1, len(setups), sharey=True)
        for axes, (setup, _, excess) in zip(row, setups, strict=True):
            sizes, means = excess["size"], excess["mean"]
            slope, logs = _slope(excess).value, np.log(sizes)
            fitted = np.exp(np.log(means).mean() + slope * (logs - logs.mean()))
            axes.loglog(sizes, excess["expected"], color=POSTER_GREY, label="Bound")
            axes.loglog(sizes, excess["high"], ":", color=red, label=quantile)
            axes.loglog(sizes, means, "o", color=red, markersize=3, label="Mean")
            axes.loglog(sizes, fitted, color=red, linewidth=1, label="Fitted line")
            axes.set(title=f"Setup {setup}: slope {slope:.2f}", xlabel="Positives")
            # Plain numbers, as mathematical text is turned off.
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter("{x:g}")
            axes.minorticks_off()
        row[0].set_ylabel("Excess risk")
        add_legend(figure)
        return figure


def _by_setup(results: Results) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """Each setup, its rows by quantity, and those of the excess risk."""
    for setup, own in results.summary.set_index("quantity").groupby("setup", sort=False):
        yield setup, own, own.loc[["excess_risk"]]


def _percent(row: pd.Series, of: float) -> Measurement:
    """By how much the row's mean exceeds `of`."""
    return Measurement(100 * (row["mean"] / of - 1), 100 * row["se"] / of, row["repeats"] - 1)


def _slope(excess: pd.DataFrame) -> Measurement:
    """Least squares on log axes, with the error that the means' own errors give it."""
    sizes = np.log(excess["size"]) - np.log(excess["size"]).mean()
    logs = [Measurement(np.log(r.mean), r.se / r.mean, r.repeats - 1) for r in excess.itertuples()]
    return Measurement.combined(zip(sizes / (sizes**2).sum(), logs, strict=True))


def _slack(excess: pd.DataFrame) -> float:
    """At the least, how many times the bound is the quantile that it bounds."""
    return float((excess["expected"] / excess["high"]).min())
