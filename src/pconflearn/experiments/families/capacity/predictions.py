"""What we predicted before the experiment first ran, from a small probe with other seeds."""

from typing import NamedTuple

from pconflearn.experiments.report.claims import MARGIN, Range

# On Fashion-MNIST, over its nine pairs.
_POSTERS_LEAD = 7.2


class Lead(NamedTuple):
    """Of Pconf, as a mean over the pairs; or, with no decay, over the Gaussians' setups."""

    model: str
    decay: float | None = None
    rival: str = "weighted"
    metric: str = "accuracy"


class Prediction(NamedTuple):
    """That a lead, less another if there is one, lies in a range."""

    statement: str
    claimed: Range
    lead: Lead
    less: Lead | None = None

    @property
    def leads(self) -> list[Lead]:
        return list(filter(None, (self.lead, self.less)))


_POSITIVE = Range(low=0)
PREDICTIONS = (
    Prediction(
        "At 1e-7, the network's lead is under half of the poster's",
        Range(high=_POSTERS_LEAD / 2),
        Lead("network", 1e-7),
    ),
    Prediction(
        "At 1e-3, it is still under the poster's", Range(high=_POSTERS_LEAD), Lead("network", 1e-3)
    ),
    Prediction("At 1e-2, it is over the poster's", Range(low=_POSTERS_LEAD), Lead("network", 1e-2)),
    Prediction(
        "At 1e-2, Pconf also leads the control",
        _POSITIVE,
        Lead("network", 1e-2, rival="weighted_scaled"),
    ),
    Prediction(
        "At 3e-3, the network's lead in AUC is within a point of zero",
        Range(-MARGIN, MARGIN),
        Lead("network", 3e-3, metric="auc"),
    ),
    Prediction(
        "At 1e-2, the final epoch has a larger lead than the selected one",
        _POSITIVE,
        Lead("network", 1e-2),
        Lead("selected", 1e-2),
    ),
    Prediction(
        "A decay of 1e-2 gives a larger lead than narrowing does at 1e-7",
        _POSITIVE,
        Lead("network", 1e-2),
        Lead("narrow", 1e-7),
    ),
    Prediction("A line has a lead even at 1e-7", _POSITIVE, Lead("line", 1e-7)),
    Prediction(
        "On the Gaussians, a line has a larger lead than a network",
        _POSITIVE,
        Lead("line"),
        Lead("network"),
    ),
)
