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
from pconflearn.experiments.report.labels import label, number, signed, with_interval
from pconflearn.experiments.report.poster import poster_cells, poster_lead
from pconflearn.experiments.report.section import DISCUSSION, Figure, ReportSection, Results
from pconflearn.experiments.report.statistics import LEAD, Measurement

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
                    *(
                        number(self._accuracy(results, model, d, method), self.decimals)
                        for d in self._decays
                    ),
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
            f"Pconf's lead over Weighted by weight decay, as a mean over {self._scope}, with "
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
        decay = self._reaching(results) or self._peak(results)
        at_decay = [self._beside(results, decay), self._by_pair(results, decay)] if decay else []
        return [sentences(*at_decay, self._on_gaussians(results), self.text("capacity_kept"))]

    def headline(self, results: Results) -> str:
        if not (peak := self._peak(results)):
            return ""
        text = self.text(
            "capacity_headline",
            run="In a reduced run on" if protocol.is_reduced(self.experiment) else "On",
            title=label(self.experiment.given.dataset),
            least=_power(self._decays[0]),
            at_least=self._lead_text(results, Lead("network", self._decays[0])),
            peak=_power(peak),
            at_peak=self._lead_text(results, Lead("network", peak)),
        )
        if reaching := self._reaching(results):
            return sentences(text, self.text("capacity_reaches", decay=_power(reaching)))
        return sentences(text, self.text("capacity_falls_short") * bool(self._poster_lead))

    def _network_leads(self, results: Results) -> pd.Series:
        """By decay. It is empty unless each has an interval."""
        decays = self._decays * self._has(Lead("network", self._decays[0]))
        leads = {decay: self._lead(results, Lead("network", decay)) for decay in decays}
        is_whole = all(pd.notna(lead.error) for lead in leads.values())
        return pd.Series({d: lead.value for d, lead in leads.items() if is_whole}, dtype=float)

    def _peak(self, results: Results) -> float | None:
        """Of the decays above the least, that with the largest lead."""
        leads = self._network_leads(results).iloc[1:]
        return float(leads.idxmax()) if len(leads) else None

    def _reaching(self, results: Results) -> float | None:
        """The least decay with a lead as large as the poster's."""
        leads = self._network_leads(results)
        goal = self._poster_lead.value if self._poster_lead else np.inf
        return next(iter(leads.index[leads >= goal]), None)

    def _beside(self, results: Results, decay: float) -> str:
        others = {
            "over the control": Lead("network", decay, _CONTROL),
            "at the selected epoch": Lead("selected", decay),
            "for the narrow network": Lead("narrow", decay),
            "for the line": Lead("line", decay),
            "in AUC": Lead("network", decay, metric="auc"),
        }
        each = [f"{self._lead_text(results, x)} {how}" for how, x in others.items() if self._has(x)]
        own = self._lead_text(results, Lead("network", decay))
        return f"At a decay of {_power(decay)}, the network's lead is {own}. It is {listed(each)}."

    def _by_pair(self, results: Results, decay: float) -> str:
        if not self._poster_lead:
            return ""
        given, means = self.experiment.given, results.summary.set_index(["method", "task"])["mean"]
        ours = (means["pconf"] - means["weighted"])[self._tasks["network", decay]]
        ours = ours.set_axis(given.negatives)
        poster = poster_cells(given.dataset)
        theirs = pd.Series({pair: poster_lead(poster, [pair]).value for pair in given.negatives})
        tops = [listed(list(map(label, leads.nlargest(3).index))) for leads in (ours, theirs)]
        most = (ours - theirs).abs().idxmax()
        return (
            f"Pair by pair, it is largest on {tops[0]}, and the poster's on {tops[1]}. "
            "The two differ most on "
            f"{label(most)}, with {signed(ours[most])} for the poster's {signed(theirs[most])}."
        )

    def _on_gaussians(self, results: Results) -> str:
        if not self._has(Lead("line")):
            return ""
        each = [
            f"{self._lead_text(results, Lead(model))} with {name} ("
            + self.versus(*(self._accuracy(results, model, None, m) for m in ("pconf", "weighted")))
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

    def _accuracy(self, results: Results, model: str, decay: float | None, method: str) -> float:
        return float(results.by_trial(self._tasks[model, decay], method).mean(skipna=False))

    def _by_trial(self, results: Results, lead: Lead) -> pd.Series:
        tasks = self._tasks[lead.model, lead.decay]
        ours, theirs = (results.by_trial(tasks, m, lead.metric) for m in ("pconf", lead.rival))
        return ours - theirs

    def _lead(self, results: Results, lead: Lead) -> Measurement:
        return Measurement.of(self._by_trial(results, lead), LEAD)

    def _lead_text(self, results: Results, lead: Lead) -> str:
        measured = self._lead(results, lead)
        return with_interval(measured.value, *measured.interval(self.statistics.alpha))

    def _draw(self, results: Results) -> Drawing:
        figure, row = panels(3.0, 2, sharey=True)
        for axes, metric, title in zip(row, ("accuracy", "auc"), ("accuracy", "AUC"), strict=True):
            for place, curve in enumerate(self._curves):
                leads = [curve._replace(decay=decay, metric=metric) for decay in self._decays]
                measured = [self._lead(results, lead) for lead in leads]
                values = np.array([each.value for each in measured])
                ends = np.transpose([each.interval(self.statistics.alpha) for each in measured])
                is_control = curve.rival == _CONTROL
                axes.errorbar(
                    # A little apart, so that the intervals do not hide each other.
                    np.multiply(self._decays, 1.12 ** (place - len(self._curves) // 2)),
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
            ticks = [decay for decay in self._decays if _power(decay).startswith("1e")]
            axes.set_xticks(ticks or self._decays, map(_power, ticks or self._decays))
            axes.minorticks_off()
        if self._poster_lead:
            style = {"color": POSTER_GREY, "linestyle": "dashed", "linewidth": 1}
            row[0].axhline(self._poster_lead.value, label="The poster", **style)
        row[0].set_ylabel("Points")
        add_legend(figure, columns=3)
        return figure


def _power(decay: float) -> str:
    return np.format_float_scientific(decay, trim="-", exp_digits=1)
