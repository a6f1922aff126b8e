"""What the measurements in `theory.csv` come to, for one setup."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

# An estimator counts as biased if its mean is further than this from the truth.
STANDARD_ERRORS = 3


@dataclass(frozen=True)
class TheoryFindings:
    rows: pd.DataFrame

    @classmethod
    def by_setup(cls, theory: pd.DataFrame) -> dict[str, "TheoryFindings"]:
        return {setup: cls(rows) for setup, rows in theory.groupby("setup", sort=False)}

    def estimate(self, quantity: str) -> pd.Series:
        return self.rows[self.rows["quantity"] == quantity].iloc[0]

    def deviation(self, quantity: str) -> float:
        """The estimates' mean less the truth, in standard errors."""
        estimate = self.estimate(quantity)
        return float((estimate["mean"] - estimate["expected"]) / estimate["se"])

    @property
    def excess(self) -> pd.DataFrame:
        return self.rows[self.rows["quantity"] == "excess_risk"]

    @property
    def slope(self) -> tuple[float, float]:
        """Of the log of the mean excess risk against the log of the size, and its error."""
        sizes, means = (np.log(self.excess[column].to_numpy()) for column in ("size", "mean"))
        line, covariance = np.polyfit(sizes, means, 1, cov=True)
        return float(line[0]), float(np.sqrt(covariance[0, 0]))

    @property
    def slack(self) -> float:
        """At the least, how many times the bound is the quantile that it bounds."""
        return float((self.excess["expected"] / self.excess["high"]).min())
