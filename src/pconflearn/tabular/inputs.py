"""Reading the positives and any population together, without the columns that would leak."""

from pathlib import Path

from pconflearn.confidence import DEFAULT_FLOOR, corrected_weights, implied_share
from pconflearn.core.wording import argument
from pconflearn.tabular import leaks
from pconflearn.tabular.new_rows import refuse_drift
from pconflearn.tabular.population import Population, read_population
from pconflearn.tabular.reading.options import ReadOptions
from pconflearn.tabular.reading.survey import Roles, Survey, read_survey

# With no share stated, a column is judged as if the share might be the implied one, within these.
_SHARES_TO_SUPPOSE = (0.6, 0.75)


def read_inputs(
    path: Path,
    roles: Roles,
    population_path: Path | None,
    population_sheet: str | None,
    shares: tuple[float, float] | None,
    options: ReadOptions,
) -> tuple[Survey, Population | None]:
    """`shares` are the lowest and the highest that were stated."""
    survey, population = read_survey(path, roles, options), None
    found = leaks.suspects(survey)
    if population_path:
        population = read_population(population_path, population_sheet, survey, found, options)
        everyone = population.features
        # What is known of everyone was not made from the positives' answers.
        known = {name for name in everyone if leaks.is_blank(everyone[name]).mean() < 0.5}
        found = {n: why for n, why in found.items() if why != leaks.COPY or n not in known}
        highest = shares[1] if shares else _supposed_share(survey)
        found = leaks.leaks(survey, everyone, population.weights, highest) | found
    found = {
        name: why
        for name, why in found.items()
        if name not in survey.wanted or (population and name not in population.features)
    }
    for name, why in found.items():
        survey.account.warn(
            "copied_confidence" if why == leaks.COPY else "leak",
            name,
            f"Column {name!r} is left out, as {why}. If it is real, and is known in the same way "
            f"for everyone before the outcome, add --use {argument(name)}.",
        )
    survey = survey.without(found)
    if population:
        population.table.account.forget(found)
        drifts = {name: drift for name, drift in population.drifts.items() if name not in found}
        refuse_drift(population.table, drifts, options, shares and shares[0])
    return survey, population


def _supposed_share(survey: Survey) -> float:
    implied = implied_share(corrected_weights(survey.confidence.to_numpy(), DEFAULT_FLOOR))
    return sorted([implied, *_SHARES_TO_SUPPOSE])[1]
