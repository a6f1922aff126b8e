"""The estimator on real tables: its accuracy, and whether it tells the truth about it."""

import pandas as pd

from pconflearn.core.wording import counted, listed
from pconflearn.experiments.about import about
from pconflearn.experiments.report.blocks import Table, cells, sentences
from pconflearn.experiments.report.canvas import Drawing, name_rows, panels
from pconflearn.experiments.report.labels import number
from pconflearn.experiments.report.section import Figure, Results, StudySection

_KINDS, _METHODS = about("table_confidences"), about("table_methods")
_METRICS = {
    "Accuracy / balanced accuracy": ["accuracy", "balanced_accuracy"],
    "AUC / Brier score": ["auc", "brier"],
}
_DEFAULTS = ("robust", "robust_share", "population", "population_share")
_SELF_REPORTS = {
    "fits": "Fits",
    "covered": "Held",
    "width": "Width",
    "better": "Claimed",
    "wrongly_better": "Wrongly",
}


def honesty(rows: pd.DataFrame) -> pd.DataFrame:
    """By method: how what its fits said of themselves compares with the test rows."""
    key = ["task", "confidence", "split", "draw"]
    rows = rows.assign(draw=rows.get("draw", -1)).fillna({"draw": -1})
    constants = rows[rows["method"].isin(["constant", "drawn_constant"])]
    constant = constants.set_index(key)["accuracy"].rename("constant")
    said = rows.dropna(subset="verdict").join(constant, on=key)
    is_better = said["verdict"] == "better"
    counts = said[["method"]].assign(
        fits=1,
        covered=(100 - said["accuracy"]).between(said["error_low"], said["error_high"]),
        width=said["error_high"] - said["error_low"],
        better=is_better,
        wrongly_better=is_better & (said["accuracy"] <= said["constant"]),
        share_covered=said["share"].between(said["share_low"], said["share_high"]),
        warned=said["concerns"].notna(),
    )
    return counts.groupby("method").sum()


class RealTablesReport(StudySection):
    def table(self, results: Results) -> Table:
        kinds, groups = _kinds(results.summary), []
        for title, metrics in _METRICS.items():
            means = results.summary.groupby(["method", "confidence"])[metrics].mean()
            texts = means.map(number).agg(" / ".join, axis=1)
            rows = [
                cells(_METHODS[method], *texts[method].reindex(kinds, fill_value=""))
                for method in _methods(results.summary)
            ]
            groups.append([cells(title), *rows])
        how = (
            "Scores on the test rows, times 100, as means over the tasks and "
            f"{counted(self.experiment.resolved.splits, 'split')} of each. A lower Brier score is "
            "better. Auto chooses between a line and trees; all but it and LightGBM are linear."
        )
        header = ["Method", *(_KINDS[kind] for kind in kinds)]
        return Table(self.experiment.name, self.caption(how), header, groups, has_file=True)

    def more_tables(self, results: Results) -> list[Table]:
        counts = honesty(results.summary).loc[list(_DEFAULTS)]
        counts["width"] /= counts["fits"]
        texts = counts[list(_SELF_REPORTS)].map("{:.0f}".format)
        rows = [cells(_METHODS[method], *own) for method, own in texts.iterrows()]
        caption = self.caption(
            "How many of the fits' own 95% intervals held the test error, and their mean width in "
            "points; how many fits claimed to beat a constant, and how many of those did not.",
            title="What the fits on real tables said of themselves",
        )
        header = ["Method", *_SELF_REPORTS.values()]
        return [Table(f"{self.experiment.name}-self-reports", caption, header, [rows])]

    def figures(self) -> list[Figure]:
        caption = (
            "Accuracy on real tables, less that of supervised logistic regression, in points: each "
            "task's mean over its splits (dots), and the mean of those (bars). The estimator's "
            "defaults are orange. The axis is logarithmic beyond 2 points."
        )
        return [self.figure("gaps", caption, self._draw)]

    def findings(self, results: Results) -> list[str]:
        rows, credits = results.summary, self.text("real_tables_credits")
        return [
            self.text("real_tables"),
            _accuracies(rows),
            *_trees(rows),
            _self_reports(rows),
            credits,
        ]

    def _draw(self, results: Results) -> Drawing:
        kinds = _kinds(results.summary)
        methods = [method for method in _methods(results.summary) if method != "supervised"]
        means = results.summary.pivot_table("accuracy", ["confidence", "task"], "method")
        gaps = means[methods].sub(means["supervised"], axis=0)
        figure, row = panels(0.8 + 0.17 * len(methods), len(kinds), sharey=True, sharex=True)
        places = range(len(methods))
        for axes, kind in zip(row, kinds, strict=True):
            shades = ["#D55E00" if method in _DEFAULTS else "#BBBBBB" for method in methods]
            axes.barh(places, gaps.loc[kind].mean(), color=shades)
            for _, task in gaps.loc[kind].iterrows():
                axes.plot(task, places, "k.", markersize=2.5)
            axes.set_xscale("symlog", linthresh=2)
            axes.set_xticks([-20, -2, 0], ["-20", "-2", "0"])
            axes.minorticks_off()
            axes.set(title=_KINDS[kind], xlabel="Gap")
        name_rows(row[0], [_METHODS[method] for method in methods])
        return figure


def _kinds(rows: pd.DataFrame) -> list[str]:
    return [kind for kind in _KINDS if (rows["confidence"] == kind).any()]


def _methods(rows: pd.DataFrame) -> list[str]:
    return [method for method in _METHODS if (rows["method"] == method).any()]


def _trees(rows: pd.DataFrame) -> list[str]:
    if "supervised_trees" not in _methods(rows):
        return []
    means = rows.groupby("method")["auc"].mean().map(number)
    return [
        f"With a population and the share, the mean AUC is {means['population_share']} for the "
        f"line and {means['auto_population_share']} for Auto. Given negatives, it is "
        f"{means['supervised']} for the line and {means['supervised_trees']} for LightGBM."
    ]


def _accuracies(rows: pd.DataFrame) -> str:
    kinds = [kind for kind in _kinds(rows) if kind != "activity"]
    means = rows.pivot_table("accuracy", "confidence", "method").loc[kinds]

    def each(method: str) -> str:
        return listed([number(mean) for mean in means[method]])

    return (
        f"On the {listed([_KINDS[kind].lower() for kind in means.index])} columns, Supervised has "
        f"a mean accuracy of {each('supervised')}, and a constant {each('constant')}. With a "
        f"population and the share, Blend has {each('population_share')}, where the population "
        f"alone gives {each('pu')}. With only the share, Robust has {each('robust_share')}. With "
        f"neither, it has {each('robust')}, and plain Pconf {each('pconf')}."
    )


def _self_reports(rows: pd.DataFrame) -> str:
    counts, further = honesty(rows), ""
    if "drawn" in counts.index:
        drawn = counts.loc["drawn"]
        further = (
            "In further fits of Auto with a population and the share, each tested on four times "
            f"the rows that either file was drawn from, {drawn.covered:.0f} of {drawn.fits:.0f} "
            "intervals held the test error."
        )
    blend = counts.loc["population"]
    return sentences(
        "Each fit also gave a 95% interval for its own error, and could claim to beat a constant.",
        further,
        f"With no share stated, Blend's interval for the share held the true one in "
        f"{blend.share_covered:.0f} of {blend.fits:.0f} fits.",
    )
