"""What the checks of a population report. They are in `estimator.population_bounds`."""

from typing import NamedTuple


class PopulationWarning(UserWarning):
    """The population and the positives cannot both be as they were described."""


class Concern(NamedTuple):
    code: str
    message: str
    # Places of the columns that show it, the clearest first.
    features: tuple[int, ...] = ()
