"""An image experiment again, with one of our assumptions changed at a time."""

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

import numpy as np
import pandas as pd

from pconflearn.core.wording import counted, listed
from pconflearn.experiments import protocol
from pconflearn.experiments.about import about
from pconflearn.experiments.families.grid.experiment import FACTORS, Variants
from pconflearn.experiments.report.blocks import Cell, Table, cells, constant_mark, sentences
from pconflearn.experiments.report.canvas import (
    POSTER_GREY,
    Drawing,
    add_legend,
    colour,
    name_rows,
    panels,
)
from pconflearn.experiments.report.labels import label, number, signed, with_interval
from pconflearn.experiments.report.poster import distance, poster_cells, poster_lead
from pconflearn.experiments.report.section import DISCUSSION, Figure, ReportSection, Results
from pconflearn.experiments.report.statistics import (
    LEAD,
    Gap,
    Measurement,
    difference,
    method_means,
)

_FACTORS = about("factors")
_PAIR = ("pconf", "weighted")


@dataclass(frozen=True)
class VariantResult:
    """Of one variant, over the pairs."""

    factor: str
    value: str
    cells: pd.DataFrame
    # Pconf less Weighted, by trial.
    leads: pd.Series
    # From the poster's cells; NaN if it has none.
    distance: float

    @property
    def name(self) -> str:
        return f"{_FACTORS[self.factor]} {self.value}"

    @property
    def lead(self) -> Measurement:
        return Measurement.of(self.leads, LEAD)


class VariantsReport(ReportSection):
    experiment: Variants

    @property
    def part(self) -> str:
        return DISCUSSION

    def task_columns(self, task: str) -> dict[str, str]:
        variant = self.experiment.task(task)
        changed = f"{_FACTORS[variant.factors['factor']]} {variant.factors['value']}"
        return {"Negative class": label(variant.negative), "Variant": changed}

    def table(self, results: Results) -> Table:
        outcomes, groups = self._outcomes(results), dict[str, list[list[Cell]]]()
        nearest = min(outcome.distance for outcome in outcomes)
        for outcome in outcomes:
            group = groups.setdefault(outcome.factor, [cells(_FACTORS[outcome.factor])])
            row = cells(outcome.value + (" *" if self._is_usual(outcome) else ""))
            constant = outcome.cells.groupby("method")["constant"].sum()
            means = method_means(outcome.cells).items()
            row += cells(*(number(mean) + constant_mark(constant[m]) for m, mean in means))
            if self._has_leads:
                row += cells(*self._lead_columns(outcome, outcomes))
            if len(self._poster):
                row.append(Cell(number(outcome.distance), outcome.distance == nearest))
            group.append(row)
        header = ["Variant", *map(self.label, self.experiment.methods)]
        header += ["Lead", "Change from *", "Against the poster"] * self._has_leads
        header += ["Distance"] * bool(len(self._poster))
        caption = self.caption(
            f"Mean test accuracy (%) over {counted(len(self._negatives), 'pair')} and "
            f"{counted(self.experiment.trials, 'trial')}; * marks the main table's setting.",
            f"The lead is Pconf's over Weighted. {self._level}" * self._has_leads,
            f"The poster's lead here is {signed(theirs.value)}, and a variant whose lead is "
            "smaller or larger is ruled out as the way to it."
            if (theirs := self._has_leads and self._poster_lead)
            else "",
            f"Distance is the root mean square from the poster's cells; "
            f"{self.emphasis} is the nearest." * bool(len(self._poster)),
            self.constant_key(results.summary),
        )
        return Table(self.experiment.name, caption, header, [*groups.values()], has_file=True)

    def figures(self) -> list[Figure]:
        caption = (
            f"Pconf's lead over Weighted under every variant. Left: the mean over the pairs. "
            f"{self._level} Right: pair by pair."
        )
        return [self.figure("leads", caption, self._draw)] if self._has_leads else []

    def findings(self, results: Results) -> list[str]:
        factors = dict.fromkeys(factor for factor, _ in self._tasks)
        setting = (
            f"{listed([self.label(name) for name in self.experiment.methods])} ran again "
            f"on {counted(len(self._negatives), 'pair')} of {self._dataset}, under "
            f"{counted(len(self._tasks), 'variant')} of the "
            f"{listed([_FACTORS[factor] for factor in factors])}, one at a time."
        )
        return [setting, *map(self.text, factors)]

    def discussion(self, results: Results) -> list[str]:
        outcomes = self._outcomes(results)
        if self._has_leads:
            kept = "The main tables keep the protocol's settings, whichever variant lands nearest."
            less = "The training here is reduced, so a variant may act otherwise in full."
            less *= protocol.trains_less(self.experiment, _PAIR)
            return [sentences(self._nearest(outcomes), less, "No combination was tried.", kept)]
        return [text] if (text := self._nearest(outcomes)) else []

    def reasons(self, results: Results) -> list[str]:
        outcomes = self._outcomes(results)
        if not self._has_leads or any(pd.isna(outcome.lead.error) for outcome in outcomes):
            return []
        low, high = (pick(outcomes, key=lambda o: o.lead.value) for pick in (min, max))
        less = " of reduced training" if protocol.trains_less(self.experiment, _PAIR) else ""
        text = (
            f"On {counted(len(self._negatives), 'pair')} of {self._dataset}, over "
            f"{counted(self.experiment.trials, 'trial')}{less}, changing one assumption of ours "
            f"moves the lead between {signed(low.lead.value)} ({low.name}) and "
            f"{signed(high.lead.value)} ({high.name})"
        )
        if not self._poster_lead:
            return [f"{text}."]
        kept = [outcome for outcome in outcomes if self._against_poster(outcome) == "compatible"]
        left = f", and leaves {_named(kept)}" if 0 < len(kept) < len(outcomes) else ""
        return [
            f"{text}. The poster has {signed(self._poster_lead.value)} there, which rules out "
            f"{len(outcomes) - len(kept) or 'none'} of the {len(outcomes)} variants{left}."
        ]

    @cached_property
    def _tasks(self) -> dict[tuple[str, str], list[str]]:
        """Of each variant, in the order of the pairs."""
        found: dict[tuple[str, str], list[str]] = {}
        for task in self.experiment.tasks:
            factor, value = self.experiment.task(task).factors.values()
            found.setdefault((factor, str(value)), []).append(task)
        return found

    @property
    def _negatives(self) -> list[str]:
        return self.experiment.given.negatives

    @property
    def _dataset(self) -> str:
        return label(self.experiment.given.dataset)

    @property
    def _has_leads(self) -> bool:
        return set(_PAIR) <= set(self.experiment.methods)

    @property
    def _alpha(self) -> float:
        return self.statistics.alpha / len(self._tasks)

    @property
    def _level(self) -> str:
        return f"The intervals hold for all variants at once, at {1 - self.statistics.alpha:.0%}."

    @cached_property
    def _poster(self) -> pd.DataFrame:
        poster = poster_cells(self.experiment.given.dataset)
        wanted = pd.MultiIndex.from_product([self._negatives, self.experiment.methods])
        found = poster[poster.index.isin(wanted)]
        return found if protocol.has_posters_tasks(self.experiment) else found.iloc[:0]

    @cached_property
    def _poster_lead(self) -> Measurement | None:
        return poster_lead(self._poster, self._negatives) if len(self._poster) else None

    def _is_usual(self, outcome: VariantResult) -> bool:
        _, setting = FACTORS[outcome.factor]
        return outcome.value == str(attrgetter(setting)(self.experiment.resolved))

    def _outcomes(self, results: Results) -> list[VariantResult]:
        found = []
        for (factor, value), tasks in self._tasks.items():
            own = results.summary[results.summary["task"].isin(tasks)]
            own = own.assign(task=own["task"].map(dict(zip(tasks, self._negatives, strict=True))))
            gaps = own.set_index(["task", "method"])["mean"].reindex(self._poster.index)
            leads = pd.Series(dtype=float)
            if self._has_leads:
                leads = results.by_trial(tasks, "pconf") - results.by_trial(tasks, "weighted")
            found.append(
                VariantResult(factor, value, own, leads, distance(gaps - self._poster["mean"]))
            )
        return found

    def _change(self, outcome: VariantResult, outcomes: list[VariantResult]) -> Measurement | None:
        usual = next(filter(self._is_usual, outcomes), outcome)
        return None if usual is outcome else difference(outcome.leads, usual.leads, "paired", LEAD)

    def _against_poster(self, outcome: VariantResult) -> str:
        if not self._poster_lead or pd.isna(outcome.lead.error):
            return ""
        low, high = Gap.between(outcome.lead, self._poster_lead).interval(self._alpha)
        return "smaller" if high < 0 else "larger" if low > 0 else "compatible"

    def _lead_columns(self, outcome: VariantResult, outcomes: list[VariantResult]) -> list[str]:
        estimates = (outcome.lead, self._change(outcome, outcomes))
        texts = [with_interval(e.value, *e.interval(self._alpha)) if e else "" for e in estimates]
        return [*texts, self._against_poster(outcome)]

    def _nearest(self, outcomes: list[VariantResult]) -> str:
        ranked = sorted((o for o in outcomes if pd.notna(o.distance)), key=lambda o: o.distance)
        if len(ranked) < 2:
            return ""
        first, second = ranked[:2]
        text = (
            f"Cell by cell, the nearest to the poster is {first.name}, at {first.distance:.1f} "
            f"points; the next is {second.name}, at {second.distance:.1f}."
        )
        if self._has_leads:
            return text
        uses = "uses" if self._is_usual(first) else "does not use"
        return f"{text} The main table {uses} the nearest."

    def _draw(self, results: Results) -> Drawing:
        outcomes = self._outcomes(results)
        names = [outcome.name + " *" * self._is_usual(outcome) for outcome in outcomes]
        by_pair = [_pair_leads(o.cells.set_index(["task", "method"])) for o in outcomes]
        height = 1.25 + 0.135 * len(names)
        widths = [5, max(4, len(self._negatives))]
        figure, (whole, pairs) = panels(height, 2, sharey=True, width_ratios=widths)
        values = np.array([outcome.lead.value for outcome in outcomes])
        reach = abs(np.transpose([o.lead.interval(self._alpha) for o in outcomes]) - values)
        style = {"fmt": "o", "color": colour("pconf"), "markersize": 3, "linewidth": 1}
        whole.errorbar(values, range(len(names)), xerr=reach, label="Ours", **style)
        whole.axvline(0, color="black", linewidth=0.5)
        if self._poster_lead:
            lead, band = self._poster_lead.value, self._poster_lead.interval(self.statistics.alpha)
            name = f"The poster, with its own {1 - self.statistics.alpha:.0%} interval"
            whole.axvline(lead, color=POSTER_GREY, linestyle="dashed", label=name)
            whole.axvspan(*band, color=POSTER_GREY, alpha=0.15, linewidth=0)
            names.append("the poster")
            by_pair.append(_pair_leads(self._poster))
        whole.set_xlabel("Pconf less Weighted (points)")
        grid = pd.DataFrame(by_pair)[self._negatives].to_numpy()
        limit = 2 * np.abs(np.nan_to_num(grid)).max() + 1
        pairs.imshow(grid, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
        for (y, x), lead in np.ndenumerate(grid):
            pairs.text(x, y, number(lead), ha="center", va="center", fontsize=6.5)
        pairs.set_xticks(range(grid.shape[1]), map(label, self._negatives), rotation=30, ha="right")
        name_rows(whole, names)
        add_legend(figure)
        return figure


def _pair_leads(by_cell: pd.DataFrame) -> pd.Series:
    means = by_cell["mean"].unstack()
    return means["pconf"] - means["weighted"]


def _named(outcomes: list[VariantResult]) -> str:
    values: dict[str, list[str]] = {}
    for outcome in outcomes:
        values.setdefault(_FACTORS[outcome.factor], []).append(outcome.value)
    return "; ".join(f"{factor} {listed(own)}" for factor, own in values.items())
