"""Claims, and the one rule that gives each its verdict."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pconflearn.core.wording import counted
from pconflearn.experiments import protocol
from pconflearn.experiments.experiment import Experiment
from pconflearn.experiments.report.labels import label, signed, with_interval
from pconflearn.experiments.report.statistics import LEAD, Measurement

REPRODUCED = "reproduced"
NOT_REPRODUCED = "not reproduced"
INCONCLUSIVE = "inconclusive"
VERDICTS = (REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE)
# Whose claim it is.
POSTER = "poster"
OURS = "ours"
# In place of a task. It has a space, which no task has.
ALL_TASKS = "all tasks"

# In points of accuracy. The poster sets it: its ties all differ by less, and its wins by no less.
MARGIN = 1.0
COLUMNS = (
    *("claim", "experiment", "task", "statement", "poster", "ours", "verdict", "outcome"),
    *("p_value", "indication", "note", "source", "counts", "estimate", "low", "high", "level"),
    *("poster_estimate", "trials_to_decide"),
)
_WIDEST_INTERVAL = LEAD[1] - LEAD[0]
_TRIALS_TO_TRY: tuple[int, ...] = (*range(3, 20), *range(20, 100, 5), *range(100, 1001, 50))


@dataclass(frozen=True)
class Range:
    """Where a claim puts its quantity."""

    low: float = -math.inf
    high: float = math.inf
    # A win is shown by an interval beyond 0, but refuted by one that stays short of the margin.
    refuted_under: float = -math.inf
    refuted_over: float = math.inf

    def verdict(self, low: float, high: float) -> str:
        if high < max(self.low, self.refuted_under) or low > min(self.high, self.refuted_over):
            return NOT_REPRODUCED
        return REPRODUCED if self.low < low and high < self.high else INCONCLUSIVE

    def trials_to_decide(self, estimate: Measurement, alpha: float, trials: int) -> float:
        """If the mean and the spread stay as they are. NaN if even 1,000 would leave it open."""
        for count in (count for count in _TRIALS_TO_TRY if count > trials > 1):
            if self.verdict(*estimate.with_trials(trials, count).interval(alpha)) != INCONCLUSIVE:
                return count
        return math.nan


CONTESTS = {
    "beats": Range(low=0, refuted_under=MARGIN),
    "ties": Range(-MARGIN, MARGIN),
    "loses": Range(high=0, refuted_over=-MARGIN),
}
# With a figure of the poster's.
MATCH = CONTESTS["ties"]
_VERBS = {"beats": "beats", "ties": "ties with", "loses": "loses to"}


@dataclass(frozen=True)
class Claim:
    name: str
    task: str
    statement: str
    estimate: Measurement
    claimed: Range
    # The figures behind the estimate, in words.
    ours: str
    # Those that it rests on.
    methods: tuple[str, ...] = ()
    source: str = OURS
    poster: str = ""
    poster_estimate: float = math.nan


def contest(rival: str, claimed: str) -> tuple[str, str, Range]:
    """The name, statement and range of a claim that Pconf beats, ties or loses."""
    return f"versus_{rival}", f"Pconf {_VERBS[claimed]} {label(rival)}", CONTESTS[claimed]


def interval_or_too_few(value: float, low: float, high: float, trials_to_decide: float) -> str:
    """An interval as wide as all that a difference of accuracies can be says nothing."""
    if not high - low >= _WIDEST_INTERVAL:
        return with_interval(value, low, high, 2)
    needed = "> 1,000" if pd.isna(trials_to_decide) else f"{trials_to_decide:,.0f}"
    return f"too few trials ({needed})"


def too_few_key(intervals: pd.DataFrame) -> str:
    """For the caption of a table that shows these with `interval_or_too_few`."""
    key = "Where trials are too few for an interval, about as many as in brackets would decide."
    return key * any(intervals["high"] - intervals["low"] >= _WIDEST_INTERVAL)


def judge(claims: Sequence[tuple[Experiment, Claim]], alpha: float) -> pd.DataFrame:
    """The rows of claims.csv. The intervals of one table's claims hold all at once.

    So a verdict does not depend on which other experiments ran.
    """
    sizes = Counter(experiment.name for experiment, claim in claims if _counts(experiment, claim))
    rows = [_row(*pair, alpha / max(sizes[pair[0].name], 1)) for pair in claims]
    # Rounded so that the file does not change with the last bits of a library's sums.
    digits = dict.fromkeys(("estimate", "low", "high", "level", "poster_estimate"), 6)
    table = pd.DataFrame(rows, columns=list(COLUMNS)).astype(
        {"counts": bool, "trials_to_decide": "Int64"}
    )
    return table.round(digits | {"p_value": 10})


def _counts(experiment: Experiment, claim: Claim) -> bool:
    return protocol.inferred_from(experiment) not in claim.methods


def _row(experiment: Experiment, claim: Claim, alpha: float) -> dict[str, object]:
    low, high = claim.estimate.interval(alpha)
    verdict, indication = claim.claimed.verdict(low, high), ""
    needed = math.nan
    if verdict == INCONCLUSIVE and isinstance(experiment, Experiment):
        needed = claim.claimed.trials_to_decide(claim.estimate, alpha, experiment.trials)
    # Fewer trials only widen an interval. With less training it is about something else.
    if protocol.trains_less(experiment, claim.methods):
        indication = {REPRODUCED: "agrees", NOT_REPRODUCED: "disagrees"}.get(verdict, "")
        verdict = INCONCLUSIVE
    outcome = signed(claim.estimate.value, 2)
    if claim.name.startswith("versus_") and not math.isnan(claim.estimate.value):
        shown = (name for name, way in CONTESTS.items() if way.verdict(low, high) == REPRODUCED)
        outcome = next(shown, "undecided")
    notes = [protocol.scale_note(experiment)]
    if not _counts(experiment, claim):
        notes.append("Does not count: the scaling was inferred from this column.")
    return {
        "claim": claim.name,
        "experiment": experiment.name,
        "task": claim.task,
        "statement": claim.statement,
        "poster": claim.poster,
        "ours": claim.ours,
        "verdict": verdict,
        "outcome": outcome,
        "p_value": claim.estimate.p_value,
        "indication": indication,
        "note": " ".join(filter(None, notes)),
        "source": claim.source,
        "counts": _counts(experiment, claim),
        "estimate": claim.estimate.value,
        "low": low,
        "high": high,
        "level": 1 - alpha,
        "poster_estimate": claim.poster_estimate,
        "trials_to_decide": needed,
    }


def count_verdicts(claims: pd.DataFrame) -> str:
    sentences = []
    for source, which in ((POSTER, "read off the poster"), (OURS, "in our own words")):
        verdicts = claims["verdict"][claims["counts"] & (claims["source"] == source)]
        if len(verdicts):
            parts = ", ".join(f"{(verdicts == name).sum()} {name}" for name in VERDICTS)
            sentences.append(f"Of {counted(len(verdicts), 'claim')} {which}: {parts}.")
    return " ".join(sentences)


def read_claims(path: Path) -> pd.DataFrame:
    numbers = ("p_value", "estimate", "low", "high", "level", "poster_estimate", "trials_to_decide")
    types = defaultdict(lambda: "str", counts="bool", **dict.fromkeys(numbers, "float64"))
    blanks = {name: [""] for name in numbers}
    return pd.read_csv(path, dtype=types, keep_default_na=False, na_values=blanks)
