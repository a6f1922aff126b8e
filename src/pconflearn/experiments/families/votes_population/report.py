"""People's votes, with a population."""

from pconflearn.core.wording import counted
from pconflearn.experiments.report.blocks import Table, cells
from pconflearn.experiments.report.labels import label, number
from pconflearn.experiments.report.section import Results, StudySection


class VotesPopulationReport(StudySection):
    def table(self, results: Results) -> Table:
        pairs = results.summary[results.summary["method"] == "population_share"]
        parts = [(label(name), own) for name, own in pairs.groupby("positive", sort=False)]
        rows = []
        for name, own in [*parts, ("all pairs", pairs)]:
            worst = own.loc[own["accuracy"].idxmin()]
            means = own[["accuracy", "auc", "brier", "confidence_trust"]].mean()
            lowest = f"{number(worst['accuracy'])} ({label(worst['negative'])})"
            rows.append(cells(name, *map(number, means), lowest))
        how = (
            "Means over the negative classes, all times 100, of one fit each. Trust is the "
            "confidences' part of the blend."
        )
        header = ["Positive", "Accuracy", "AUC", "Brier", "Trust", "Lowest accuracy"]
        return Table(
            self.experiment.name, self.caption(how), header, [rows[:-1], rows[-1:]], has_file=True
        )

    def findings(self, results: Results) -> list[str]:
        settings = self.experiment.resolved
        accuracy = results.summary.pivot_table("accuracy", "task", "method")
        blend = accuracy["population_share"]
        strength = f"C = {settings.C:g}" if settings.C else "a cross-validated C"
        found = [
            f"The estimator is given the voted positives, a share of 0.5, and "
            f"{settings.population_size:,} of the pair's official training images with no labels; "
            f"the rest of those are the test. With {strength} and {settings.folds} folds, its mean "
            f"accuracy over {counted(len(blend), 'pair')} is {number(blend.mean())}, and its "
            f"lowest {number(blend.min())}."
        ]
        if "robust_share" in accuracy:
            both = accuracy[["robust_share", "pconf_share"]].dropna()
            robust, paper = both.mean()
            gain = (robust - paper) * len(both) / len(blend)
            found.append(
                "With the share and no population, the estimator's default is the paper's method, "
                f"corrected, on all but {counted(len(both), 'pair')}. On those it has "
                f"{number(robust)} against {number(paper)}, which moves the mean of all pairs by "
                f"{number(gain, 1, '+')}."
            )
        return found
