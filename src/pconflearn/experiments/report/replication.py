"""A section whose table may be on the poster: its claims, and how the two tables differ."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

import pandas as pd

from pconflearn.core.wording import counted, listed
from pconflearn.experiments import protocol
from pconflearn.experiments.report.blocks import sentences
from pconflearn.experiments.report.claims import (
    ALL_TASKS,
    MARGIN,
    MATCH,
    NOT_REPRODUCED,
    POSTER,
    Claim,
    contest,
)
from pconflearn.experiments.report.labels import label, number, p_text, signed, with_interval
from pconflearn.experiments.report.poster import (
    distance,
    poster_cells,
    poster_lead,
    poster_mean,
    poster_outcome,
)
from pconflearn.experiments.report.section import ReportSection, Results
from pconflearn.experiments.report.statistics import (
    Gap,
    Measurement,
    difference,
    method_means,
    signed_rank,
)

_RIVALS = ("weighted", "autoencoder")


class Replication(ReportSection):
    # What one task is called in a sentence.
    task_noun: ClassVar[str]

    @property
    def poster_tasks(self) -> list[str]:
        """Those of this run that are on the poster."""
        known = poster_cells(self.experiment.name).index.unique("task")
        is_same = protocol.has_posters_tasks(self.experiment)
        return [task for task in self.experiment.tasks if is_same and task in known]

    def beside_poster(self, results: Results) -> pd.DataFrame:
        """Our cells that the poster has too, by task and method, with its `mean` and `sd`."""
        ours = results.summary.set_index(["task", "method"])
        both = ours.join(poster_cells(self.experiment.name), how="inner", lsuffix="_ours")
        # Where the poster's deviation is unreadable, ours stands in.
        both = both.assign(sd=both["sd"].fillna(both["sd_ours"]))
        both = both.assign(gap=both["mean_ours"] - both["mean"])
        return both if self.poster_tasks else both.iloc[:0]

    def claims(self, results: Results) -> Iterator[Claim]:
        both = self.beside_poster(results)
        tasks, methods = (list(both.index.unique(level)) for level in ("task", "method"))
        rivals = [name for name in _RIVALS if name in methods and "pconf" in methods]
        for rival in rivals:
            yield from (self._contest(results, both, task, [task], rival) for task in tasks)
        if "weighted" in rivals:
            yield from (self._size(results, both, task) for task in tasks)
        if tasks and len(tasks) == len(poster_cells(self.experiment.name).index.unique("task")):
            if "weighted" in rivals:
                yield self._contest(results, both, ALL_TASKS, tasks, "weighted")
                ours, theirs = self._lead(results, tasks), poster_lead(both, tasks)
                yield self._match("lead", "Pconf's lead", ours, theirs, ("pconf", "weighted"))
            for name in methods:
                ours, theirs = (
                    Measurement.of(results.by_trial(tasks, name)),
                    poster_mean(both, tasks, name),
                )
                yield self._match(name, label(name), ours, theirs, (name,))

    def _contest(
        self, results: Results, poster: pd.DataFrame, task: str, tasks: list[str], rival: str
    ) -> Claim:
        methods, lead = ("pconf", rival), poster_lead(poster, tasks, rival)
        name, statement, claimed = contest(rival, poster_outcome(lead))
        estimate = self._lead(results, tasks, rival)
        ours = self.versus(*(results.by_trial(tasks, name).mean(skipna=False) for name in methods))
        theirs = self.versus(*(poster_mean(poster, tasks, method).value for method in methods))
        return Claim(
            name, task, statement, estimate, claimed, ours, methods, POSTER, theirs, lead.value
        )

    def _size(self, results: Results, poster: pd.DataFrame, task: str) -> Claim:
        ours, theirs = self._lead(results, [task]), poster_lead(poster, [task])
        figures = [signed(lead.value, self.decimals) for lead in (ours, theirs)]
        statement, gap = "Pconf's lead has the poster's size", Gap.between(ours, theirs)
        claim = Claim(
            "size_of_lead", task, statement, gap, MATCH, figures[0], ("pconf", "weighted")
        )
        return replace(claim, source=POSTER, poster=figures[1], poster_estimate=0.0)

    def _match(
        self, name: str, what: str, ours: Measurement, theirs: Measurement, methods: tuple[str, ...]
    ) -> Claim:
        statement, figure = f"{what} averages {self.versus(theirs.value)}", self.versus(ours.value)
        gap = Gap.between(ours, theirs)
        claim = Claim(f"mean_{name}", ALL_TASKS, statement, gap, MATCH, figure, methods)
        return replace(claim, source=POSTER, poster=self.versus(theirs.value))

    def _lead(self, results: Results, tasks: list[str], rival: str = "weighted") -> Measurement:
        first, second = (results.by_trial(tasks, method) for method in ("pconf", rival))
        return difference(first, second, self.statistics.test)

    def against_poster(self, results: Results) -> str:
        both = self.beside_poster(results).reset_index()
        if both.empty:
            return self.averages(results)
        ours, theirs = method_means(both, "mean_ours"), method_means(both)
        each = listed([f"{label(m)} {number(ours[m])} ({number(theirs[m])})" for m in ours.index])
        tasks = counted(both["task"].nunique(), self.task_noun)
        return f"Mean accuracy over {tasks}, with the poster's in brackets: {each}."

    def tested_cells(self, results: Results) -> pd.DataFrame:
        """Those that no setting was inferred from, with whether each `differs` from the poster."""
        both = self.beside_poster(results).reset_index()
        both = both[both["method"] != protocol.inferred_from(self.experiment)]
        verdicts = []
        for cell in both.itertuples():
            ours = Measurement.from_moments(cell.mean_ours, cell.sd_ours, cell.n)
            gap = Gap.between(ours, Measurement.from_moments(cell.mean, cell.sd, protocol.TRIALS))
            interval = gap.interval(self.statistics.alpha / len(both))
            verdicts.append(MATCH.verdict(*interval))
        return both.assign(differs=[verdict == NOT_REPRODUCED for verdict in verdicts])

    def discussion(self, results: Results) -> list[str]:
        cells = self.tested_cells(results)
        if cells.empty or cells["sd_ours"].isna().any():
            return []
        distances = cells.groupby("method", sort=False)["gap"].agg(distance)
        each = listed([f"{value:.1f} for {label(name)}" for name, value in distances.items()])
        text = f"The root-mean-square distance from the poster's column, in points, is {each}."
        return [
            sentences(
                text,
                self._beyond_chance(cells),
                self.lead_against_poster(results),
                self._over_tasks(results),
            )
        ]

    def _over_tasks(self, results: Results) -> str:
        means = results.summary.pivot(index="task", columns="method", values="mean")
        if not {"pconf", "weighted"} <= set(means):
            return ""
        leads = means["pconf"] - means["weighted"]
        if pd.isna(p := signed_rank(leads)):
            return ""
        return (
            f"Pconf is ahead on {(leads > 0).sum()} of the {counted(len(leads), self.task_noun)}, "
            f"and a signed-rank test over them has a p-value of {p_text(p)}. It decides no "
            "verdict, as they are not independent."
        )

    def _beyond_chance(self, cells: pd.DataFrame) -> str:
        rule = f"more than {MARGIN:g} point from the poster's, allowing for both sides' trials"
        differing = cells[cells["differs"]]
        if differing.empty:
            return f"None of the {len(cells)} cells is shown to be {rule}."
        columns = [
            f"{label(method)} on "
            + listed([f"{self.short_label(c.task)} ({signed(c.gap)})" for c in own.itertuples()])
            for method, own in differing.groupby("method", sort=False)
        ]
        return (
            f"Chance is ruled out for {len(differing)} of the {len(cells)} cells, each being "
            f"{rule} and for the number of cells: {'; '.join(columns)}."
        )

    def lead_against_poster(self, results: Results) -> str:
        """Whether Pconf's mean lead has the poster's size, and if not, on which tasks."""
        both = self.beside_poster(results)
        if not {"pconf", "weighted"} <= set(both.index.unique("method")):
            return ""
        tasks = list(both.index.unique("task"))
        ours, theirs = self._lead(results, tasks), poster_lead(both, tasks)
        gap = Gap.between(ours, theirs)
        if pd.isna(gap.error):
            return ""
        low, high = gap.interval(self.statistics.alpha)
        text = (
            f"Pconf's mean lead over Weighted is {signed(ours.value)} where the poster "
            f"has {signed(theirs.value)}, a gap of {with_interval(gap.value, low, high)} at "
            f"an uncorrected {1 - self.statistics.alpha:.0%}"
        )
        if low <= 0 <= high:
            return f"{text}, which chance could explain."
        shares = both["gap"].xs("pconf", level=1) - both["gap"].xs("weighted", level=1)
        most = (shares / len(tasks) / gap.value).nlargest(len(tasks) // 3)
        if most.empty:
            return f"{text}."
        names = listed([self.short_label(task) for task in most.index])
        return f"{text}, of which {signed(most.sum() * gap.value)} comes from {names}."
