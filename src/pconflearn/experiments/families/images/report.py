"""Pairs of classes, with confidences from an auxiliary classifier: the paper's last two tables."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pconflearn.core.wording import listed
from pconflearn.experiments import protocol
from pconflearn.experiments.families.images.experiment import Images
from pconflearn.experiments.report.blocks import Table, cells, sentences
from pconflearn.experiments.report.canvas import (
    POSTER_GREY,
    Drawing,
    add_legend,
    colour,
    name_rows,
    panels,
)
from pconflearn.experiments.report.claims import MARGIN
from pconflearn.experiments.report.labels import label, number
from pconflearn.experiments.report.poster import distance
from pconflearn.experiments.report.replication import Replication
from pconflearn.experiments.report.section import PAPER, Figure, FirstTrial, Results
from pconflearn.experiments.report.statistics import is_constant, method_means

_OBJECTIVES = ["pconf", "weighted"]


class ImagesReport(Replication):
    usual_decimals = 2
    task_noun = "pair"
    experiment: Images

    def task_columns(self, task: str) -> dict[str, str]:
        return {"P / N": f"{label(self.experiment.resolved.positive)} / {label(task)}"}

    def short_label(self, task: str) -> str:
        return label(task)

    def table(self, results: Results) -> Table:
        summary, name = results.summary, self.experiment.name
        table = self.accuracy_table(summary, name, metrics=self.part != PAPER)
        if summary["constant"].isna().all():
            unknown = "These rows do not record which models were nearly constant."
            table = replace(table, caption=f"{table.caption} {unknown}")
        if self.part != PAPER:
            return table
        means = [cells("mean", *(number(mean, self.decimals) for mean in method_means(summary)))]
        if len(poster := self.beside_poster(results).reset_index()) == len(summary):
            means.append(
                cells("poster's mean", *(number(x, self.decimals) for x in method_means(poster)))
            )
        table = replace(table, groups=[*table.groups, means])
        if (method := protocol.inferred_from(self.experiment)) in self.experiment.methods:
            key = (
                "(I): the protocol's input scaling was inferred from the poster's numbers here, so "
                "it is no evidence of reproduction."
            )
            header = [f"{h} (I)" if h == label(method) else h for h in table.header]
            table = replace(table, header=header, caption=f"{table.caption} {key}")
        return table

    def figures(self) -> list[Figure]:
        figures, dataset, task = [], self.experiment.inputs, self.experiment.tasks[0]
        if self.poster_tasks:
            caption = "Our means beside the poster's, with one standard deviation either way."
            figures.append(self.figure("poster", f"{self.title}. {caption}", self._draw))
        if dataset and dataset.brightest and dataset.shape[2] in (1, 3):
            caption = (
                f"{self.title}: the training positives with the highest and the lowest confidence "
                f"against the class {label(task)}, in the first trial."
            )
            figures.append(self.trial_figure("extremes", caption, self._draw_extremes, task))
        return figures

    def _draw_extremes(self, trial: FirstTrial) -> Drawing:
        from pconflearn.experiments.report.trial_plots import plot_extremes

        pair, brightest = self.experiment.list_tasks()[0], self.experiment.dataset.brightest
        title = f"{self.title}: confidence of {label(pair.positive)} against {label(pair.negative)}"
        assert brightest
        return plot_extremes(title, trial.train.inputs, trial.train.confidence_logit, brightest)

    def findings(self, results: Results) -> list[str]:
        positive = label(self.experiment.resolved.positive)
        return [
            f"The class {positive} is positive, against each negative class in turn.",
            self.text("given" if self.experiment.has_confidences else "computed"),
            *([self.experiment.backbone.explanation] if self.experiment.backbone else []),
            *self._unequal_splits(),
            *self.explain(self.experiment.table_methods),
            self.against_poster(results),
        ]

    def _unequal_splits(self) -> list[str]:
        section, others = self.experiment.resolved, self.experiment.other_splits
        splits = {name: others[name] for name in section.negatives if name in others}
        each = [
            f"{s.auxiliary}, {s.train} and {s.validation} of {label(name)}"
            for name, s in {section.positive: section.split, **splits}.items()
        ]
        text = (
            "The classes differ in size, and are weighted to count the same. The auxiliary, "
            f"training and validation rows are {'; '.join(each)}."
        )
        return [text] if splits else []

    def discussion(self, results: Results) -> list[str]:
        paragraphs = super().discussion(results)
        more = sentences(self._less, self._supervised(results), _ties(results), _constant(results))
        return [*paragraphs, more] if paragraphs and more else paragraphs

    def reasons(self, results: Results) -> list[str]:
        text = self.lead_against_poster(results)
        reason = sentences(text, self._less, _constant(results))
        return [f"{self.with_scale()}: {reason}"] if text else []

    def guide(self, summary: pd.DataFrame) -> dict[str, pd.Series]:
        source = "As given" if self.experiment.has_confidences else "From a classifier"
        return {f"{source}, {self.title}": method_means(summary)}

    @property
    def _less(self) -> str:
        if protocol.trains_less(self.experiment, _OBJECTIVES):
            return "Our reduced training could by itself explain any gap."
        return ""

    def _supervised(self, results: Results) -> str:
        tested = self.tested_cells(results)
        control = tested[tested["method"] == "supervised"]
        if control.empty:
            return ""
        role = "Supervised shares the images, network and optimiser, but uses no confidence."
        if protocol.trains_less(self.experiment, ["supervised"]):
            return "" if self._less else "Supervised was trained less, so it rules nothing out."
        if control["differs"].any() or distance(control["gap"]) >= MARGIN:
            return (
                f"{role} As its column is not the poster's either, our assumptions about those "
                "cannot be ruled out."
            )
        return (
            f"{role} Its column is within {MARGIN:g} point of the poster's, which speaks against "
            "those as the cause of a gap in another column."
        )

    def _draw(self, results: Results) -> Drawing:
        both = self.beside_poster(results).reset_index()
        tasks = list(both["task"].unique())
        columns = both.groupby("method", sort=False)
        figure, row = panels(1 + 0.13 * len(tasks), len(columns), sharey=True)
        for axes, (method, own) in zip(row, columns, strict=True):
            known = own.assign(sd=own["sd"].mask(own["sd"] == own["sd_ours"]))
            for suffix, shift, shade, marker, name in (
                ("_ours", -0.18, colour("pconf"), "o", "Ours"),
                ("", 0.18, POSTER_GREY, "s", "The poster"),
            ):
                axes.errorbar(
                    known[f"mean{suffix}"].to_numpy(),
                    np.arange(len(tasks)) + shift,
                    xerr=known[f"sd{suffix}"].fillna(0).to_numpy(),
                    fmt=marker,
                    color=shade,
                    markersize=2.5,
                    linewidth=0.8,
                    label=name,
                )
            mark = " (I)" if method == protocol.inferred_from(self.experiment) else ""
            axes.set(title=label(method) + mark, xlabel="Test accuracy (%)")
            axes.grid(axis="y", color="#EEEEEE")
        name_rows(row[0], [label(task) for task in tasks])
        add_legend(figure)
        return figure


def _ties(results: Results) -> str:
    fits = results.rows[results.rows["method"].isin(_OBJECTIVES)].dropna(subset="ties")
    if fits.empty:
        return ""
    if (fits["ties"] <= 1).all():
        return "No epochs tied on validation in a fit on confidences, so the tie-break had no part."
    medians = fits.groupby("task", sort=False)["ties"].median()
    return (
        f"In {(fits['ties'] > 1).sum()} of the {len(fits)} fits on confidences, several epochs "
        "tied on validation, and our tie-break chose the model; the median number tied is "
        f"highest on {label(medians.idxmax())}, at {medians.max():g}."
    )


def _constant(results: Results) -> str:
    fits = results.rows[results.rows["method"].isin(_OBJECTIVES)]
    constant = is_constant(fits)
    if fits.empty or constant.isna().any():
        return ""
    if not constant.any():
        return "No model that was fitted on confidences is nearly constant."
    counts = constant.groupby(fits["method"], sort=False).agg(["sum", "size"])
    each = [f"{c['sum']:.0f} of {label(m)}'s {c['size']:.0f}" for m, c in counts.iterrows()]
    pairs = listed([label(task) for task in fits["task"][constant > 0].unique()])
    return f"Nearly constant models: {listed(each)}, on {pairs}."
