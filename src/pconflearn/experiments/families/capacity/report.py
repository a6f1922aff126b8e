"""Pconf's lead over Weighted by model and weight decay, and what became of our predictions."""

from functools import cached_property

import numpy as np
import pandas as pd

from pconflearn.core.wording import counted, listed
from pconflearn.experiments import protocol
from pconflearn.experiments.about import about
from pconflearn.experiments.families.capacity.experiment import Capacity
from pconflearn.experiments.families.capacity.predictions import PREDICTIONS, Lead
from pconflearn.experiments.report.blocks import Table, cells, sentences
from pconflearn.experiments.report.canvas import POSTER_GREY, Drawing, add_legend, panels
from pconflearn.experiments.report.claims import INCONCLUSIVE, NOT_REPRODUCED, REPRODUCED
from pconflearn.experiments.report.labels import label, number, with_interval
from pconflearn.experiments.report.poster import poster_cells, poster_lead
from pconflearn.experiments.report.section import DISCUSSION, Figure, ReportSection, Results
from pconflearn.experiments.report.statistics import LEAD, Measurement, mean_by_trial

_MODELS = about("models")
_CONTROL = "weighted_scaled"
_COLOURS = {"network": "#D55E00", "selected": "#E69F00", "narrow": "#0072B2", "line": "#009E73"}
_OUTCOMES = {REPRODUCED: "held", NOT_REPRODUCED: "failed", INCONCLUSIVE: "open"}


class CapacityReport(ReportSection):
    experiment: Capacity

    @property
    def part(self) -> str:
        return DISCUSSION

    def task_columns(self, task: str) -> dict[str, str]:
        chosen = self.experiment.task(task)
        model, decay = chosen.factors["model"], chosen.factors.get("decay")
        decay = _power(decay) if decay else ""
        return {"Task": label(chosen.seeded_as), "Model": _MODELS[model], "Weight decay": decay}

    def table(self, results: Results) -> Table:
        groups = []
        for model in self.experiment.given.models:
            rows = [
                cells(
                    "" if place else _MODELS[model],
                    self.label(method),
                    *(self._accuracy(results, model, decay, method) for decay in self._decays),
                )
                for place, method in enumerate(self.experiment.methods)
            ]
            groups.append(rows)
        caption = self.caption(f"Mean test accuracy (%) by weight decay, over {self._scope}.")
        header = ["Model", "Method", *map(_power, self._decays)]
        return Table(self.experiment.name, caption, header, groups, word_columns=2, has_file=True)

    def more_tables(self, results: Results) -> list[Table]:
        tested = [p for p in PREDICTIONS if self._poster_lead and all(map(self._has, p.leads))]
        rows = []
        for prediction in tested:
            first, *others = (self._by_trial(results, lead) for lead in prediction.leads)
            estimate = Measurement.of(first - sum(others), LEAD)
            interval = estimate.interval(self.statistics.alpha / len(PREDICTIONS))
            outcome = _OUTCOMES[prediction.claimed.verdict(*interval)]
            rows.append(
                cells(prediction.statement, with_interval(estimate.value, *interval), outcome)
            )
        caption = self.caption(
            "Each is of a lead in points, or of one lead less another. The intervals hold all at "
            f"once at {self._level}.",
            title="The predictions that we wrote down before running it",
        )
        header = ["Prediction", "Measured", "Outcome"]
        return [Table("capacity-predictions", caption, header, [rows])] if rows else []

    def figures(self) -> list[Figure]:
        caption = (
            f"Pconf's lead against the weight decay, as a mean over {self._scope}, with "
            f"{self._level} intervals that are not corrected for their number."
        )
        return [self.figure("leads", caption, self._draw)] if self._curves else []

    def findings(self, results: Results) -> list[str]:
        setting = self.text(
            "capacity",
            count=counted(len(self._decays), "weight decay"),
            pairs=counted(len(self.experiment.given.negatives), "pair"),
            title=label(self.experiment.given.dataset),
        )
        return [setting, *self.explain(self.experiment.methods)]

    def discussion(self, results: Results) -> list[str]:
        return list(filter(None, [self._on_gaussians(results)]))

    def headline(self, results: Results) -> str:
        if not self._has(Lead("network", self._decays[0])) or not self._decays[1:]:
            return ""
        leads = {decay: self._lead(results, Lead("network", decay)) for decay in self._decays}
        if any(pd.isna(lead.error) for lead in leads.values()):
            return ""
        least, *others = self._decays
        peak = max(others, key=lambda decay: leads[decay].value)
        text = self.text(
            "capacity_headline",
            run="In a reduced run on" if protocol.is_reduced(self.experiment) else "On",
            title=label(self.experiment.given.dataset),
            least=_power(least),
            at_least=self._lead_text(results, Lead("network", least)),
            peak=_power(peak),
            at_peak=self._lead_text(results, Lead("network", peak)),
        )
        if not self._poster_lead:
            return text
        passing = [d for d, lead in leads.items() if lead.value >= self._poster_lead.value]
        if not passing:
            return sentences(text, self.text("capacity_falls_short"))
        return sentences(text, self.text("capacity_reaches", decay=_power(passing[0])))

    def _on_gaussians(self, results: Results) -> str:
        if not self._has(Lead("line")):
            return ""
        each = [
            f"{self._lead_text(results, Lead(model))} with {name} ("
            + " to ".join(self._accuracy(results, model, None, m) for m in ("pconf", "weighted"))
            + ")"
            for model, name in (("line", "the paper's line"), ("network", "a network"))
        ]
        setups = counted(len(self.experiment.given.setups), "setup")
        return f"Over {setups} of the Gaussians, Pconf's lead is {listed(each)}."

    @cached_property
    def _decays(self) -> list[float]:
        return sorted(self.experiment.given.weight_decays)

    @cached_property
    def _tasks(self) -> dict[tuple[str, float | None], list[str]]:
        found: dict[tuple[str, float | None], list[str]] = {}
        for name in self.experiment.tasks:
            factors = self.experiment.task(name).factors
            found.setdefault((factors["model"], factors.get("decay")), []).append(name)
        return found

    @cached_property
    def _curves(self) -> list[Lead]:
        wanted = [Lead(model, self._decays[0]) for model in _MODELS]
        return list(filter(self._has, [*wanted, Lead("network", self._decays[0], _CONTROL)]))

    @cached_property
    def _poster_lead(self) -> Measurement | None:
        """Only where the run has all of the poster's pairs."""
        given = self.experiment.given
        poster = poster_cells(given.dataset)
        is_same = set(poster.index.unique("task")) == set(given.negatives)
        has_it = is_same and protocol.has_posters_tasks(self.experiment)
        return poster_lead(poster, given.negatives) if has_it else None

    @property
    def _scope(self) -> str:
        pairs = counted(len(self.experiment.given.negatives), "pair")
        return f"{pairs} and {counted(self.experiment.trials, 'trial')}"

    @property
    def _level(self) -> str:
        return f"{1 - self.statistics.alpha:.0%}"

    def _has(self, lead: Lead) -> bool:
        has_methods = {"pconf", lead.rival} <= set(self.experiment.methods)
        return has_methods and (lead.model, lead.decay) in self._tasks

    def _mean(self, results: Results, lead: Lead, method: str) -> pd.Series:
        """By trial."""
        rows, tasks = results.rows, self._tasks[lead.model, lead.decay]
        own = rows[rows["task"].isin(tasks) & (rows["method"] == method)].set_index("trial")
        return mean_by_trial(cell[lead.metric] for _, cell in own.groupby("task"))

    def _accuracy(self, results: Results, model: str, decay: float | None, method: str) -> str:
        return number(
            self._mean(results, Lead(model, decay), method).mean(skipna=False), self.decimals
        )

    def _by_trial(self, results: Results, lead: Lead) -> pd.Series:
        return self._mean(results, lead, "pconf") - self._mean(results, lead, lead.rival)

    def _lead(self, results: Results, lead: Lead) -> Measurement:
        return Measurement.of(self._by_trial(results, lead), LEAD)

    def _lead_text(self, results: Results, lead: Lead) -> str:
        measured = self._lead(results, lead)
        return with_interval(measured.value, *measured.interval(self.statistics.alpha))

    def _draw(self, results: Results) -> Drawing:
        figure, row = panels(2.5, 2, sharey=True)
        for axes, metric, title in zip(row, ("accuracy", "auc"), ("accuracy", "AUC"), strict=True):
            for curve in self._curves:
                leads = [curve._replace(decay=decay, metric=metric) for decay in self._decays]
                measured = [self._lead(results, lead) for lead in leads]
                values = np.array([each.value for each in measured])
                ends = np.transpose([each.interval(self.statistics.alpha) for each in measured])
                is_control = curve.rival == _CONTROL
                axes.errorbar(
                    self._decays,
                    values,
                    abs(ends - values),
                    fmt="s:" if is_control else "o-",
                    color="black" if is_control else _COLOURS[curve.model],
                    markersize=2.5,
                    linewidth=0.9,
                    label=_MODELS[curve.model] + ", over the control" * is_control,
                )
            axes.axhline(0, color="black", linewidth=0.5)
            axes.set(title=f"Lead in {title}", xlabel="Weight decay", xscale="log")
        if self._poster_lead:
            style = {"color": POSTER_GREY, "linestyle": "dashed", "linewidth": 1}
            row[0].axhline(self._poster_lead.value, label="The poster", **style)
        row[0].set_ylabel("Pconf less Weighted (points)")
        add_legend(figure)
        return figure


def _power(decay: float) -> str:
    return np.format_float_scientific(decay, trim="-", exp_digits=1)
