"""Pconf under each loss, optimiser and model."""

from dataclasses import replace

import pandas as pd

from pconflearn.core.wording import counted
from pconflearn.experiments.families.grid import any_model
from pconflearn.experiments.report.labels import label, number
from pconflearn.experiments.report.section import Results, Section
from pconflearn.experiments.report.tables import Table, accuracy_cell, cells, sentences

_NAMES = {"squared_hinge": "squared hinge", "adam": "Adam", "sgd": "SGD"}
_HEADER = ("Loss", "Optimiser", "Model")


class AnyModel(Section):
    experiment: any_model.AnyModel

    def task_columns(self, task: str) -> dict[str, str]:
        chosen = self.experiment.task(task)
        assert isinstance(chosen, any_model.Combination)
        parts = (_NAMES.get(value, value) for value in chosen.parts.values())
        return {"Negative": label(chosen.negative), **dict(zip(_HEADER, parts, strict=True))}

    def table(self, results: Results) -> Table:
        placed, groups = self._placed(results.summary), []
        for method, own in placed.groupby("method", sort=False):
            rows = [cells(self.options.label(method))]
            for start, row in own.groupby(list(_HEADER), sort=False):
                found = (accuracy_cell(cell, self.decimals) for _, cell in row.iterrows())
                rows.append([*cells(*start), *(replace(cell, emphasis=False) for cell in found)])
            groups.append(rows)
        caption = sentences(
            self.options.caption or f"{self.title}, on {label(self.experiment.dataset.name)}.",
            "Mean ± standard deviation of test accuracy (%) over "
            f"{counted(self.experiment.trials, 'trial')}, against each negative class.",
            self.constant_key(results.summary),
            self.note,
        )
        header = [*_HEADER, *placed["Negative"].unique()]
        return Table(self.experiment.name, caption, header, groups, len(_HEADER), has_file=True)

    def findings(self, results: Results) -> list[str]:
        placed = self._placed(results.summary)
        means = placed.groupby(["method", *_HEADER], sort=False)["mean"].mean(skipna=False)
        said = [
            f"{self.options.label(method)} {_span(own)}"
            for method, own in means.groupby("method", sort=False)
        ]
        return [
            "The conv model has two strided convolutions, with batch norm and dropout. SGD has "
            "the step 0.01 and the momentum 0.9. Nothing was tuned.",
            f"Mean accuracy over the pairs: {'; '.join(said)}.",
        ]

    def _placed(self, summary: pd.DataFrame) -> pd.DataFrame:
        """A method that does not vary has one cell for a pair."""
        placed = summary.join(pd.DataFrame(map(self.task_columns, summary["task"]), summary.index))
        is_fixed = ~placed["method"].map(self.experiment.varies)
        placed.loc[is_fixed, list(_HEADER)] = ["", "", ""]
        return placed.drop_duplicates(["method", "Negative", *_HEADER])


def _span(means: pd.Series) -> str:
    """Of one method's combinations: the lowest and the highest, and how many have no mean."""
    ranked = means.dropna().sort_values(kind="stable")
    if len(means) == 1 or ranked.empty:
        return number(means.iloc[0])
    ends = ranked.iloc[sorted({0, len(ranked) - 1})]
    text = " to ".join(f"{number(mean)} ({', '.join(key[1:])})" for key, mean in ends.items())
    failed = len(means) - len(ranked)
    return text + f", leaving out {counted(failed, 'combination')} with a failed fit" * bool(failed)


SECTION = AnyModel
