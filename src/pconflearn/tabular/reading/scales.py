"""Survey scales: which confidence each answer stands for."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pconflearn.confidence import from_scale
from pconflearn.core.errors import UserError
from pconflearn.estimator.encoding import name_key
from pconflearn.tabular.reading.numbers import read_numbers

_ENDS = r"\s*(-?\d{1,6})\s*(?:-|\u2013|to|\.\.|:)\s*\+?(-?\d{1,6})\s*"
_YES, _NO = "(?:likely|sure|certain|agree|confident)", "(?:unlikely|unsure|uncertain|disagree)"
_VERY, _SOMEWHAT = "(?:very|extremely|highly|strongly|completely)", "(?:somewhat |fairly )?"
# The customary wordings of five points, from the lowest.
_FIVE_POINTS = (
    f"{_VERY} {_NO}|not at all {_YES}|definitely (?:would |will )?not",
    f"{_SOMEWHAT}(?:unlikely|disagree)|not (?:very |so )?likely|probably (?:would |will )?not",
    "neutral|neither.*|undecided|maybe|might or might not",
    f"{_SOMEWHAT}(?:likely|agree)|probably(?: yes| would| will)?",
    f"{_VERY} {_YES}|definitely(?: yes| would| will)?",
)


@dataclass(frozen=True)
class Scale:
    """Either its two ends, or its answers with their confidences."""

    ends: tuple[int, int] | None = None
    answers: dict[str, float] = field(default_factory=dict)
    # Otherwise its confidences are equal slices, which is only our convention.
    is_stated: bool = False

    def describe(self) -> str:
        if self.ends:
            low, high = from_scale(np.array(self.ends), *self.ends)
            return f"{self.ends[0]} means {low:.3g} and {self.ends[1]} means {high:.3g}"
        return ", ".join(f"{answer} means {value:.3g}" for answer, value in self.answers.items())


def parse_scale(text: str) -> Scale:
    """From 1-5, from answers in rising order, or from ANSWER=CONFIDENCE pairs."""
    ends = re.fullmatch(_ENDS, text)
    if ends and int(ends[2]) - int(ends[1]) >= 2:
        return Scale((int(ends[1]), int(ends[2])))
    entries = [entry.strip() for entry in text.split(";" if ";" in text else ",") if entry.strip()]
    pairs = [entry.rpartition("=") for entry in entries]
    scale = None
    if pairs and all(answer.strip() for answer, _, _ in pairs):
        values = read_numbers(pd.Series([pair[2].strip() for pair in pairs], dtype="str")).smallest
        if values.between(0, 1).all():
            answers = {p[0].strip(): v for p, v in zip(pairs, values, strict=True)}
            scale = Scale(answers=answers, is_stated=True)
    elif len(entries) >= 3 and "=" not in text:
        scale = evenly(entries)
    if scale and len(set(map(name_key, scale.answers))) == len(entries) > 1:
        return scale
    raise UserError(
        f"cannot use --scale {text}: give the lowest and the highest of three or more points, as "
        "in --scale 1-5; or each answer once, from the lowest, as in --scale no,maybe,yes; or "
        "each with its confidence, as in --scale 1=2%,2=30%,3=90%. Confidences from 0 to 1 need "
        "no scale"
    )


def evenly(answers: list[str]) -> Scale:
    values = from_scale(np.arange(len(answers), dtype=np.float64), 0, len(answers) - 1)
    return Scale(answers=dict(zip(answers, map(float, values), strict=True)))


def five_point_scale(answers: list[str]) -> Scale | None:
    """If each answer is a customary wording of a different one of five points."""
    points = {
        point: answer
        for answer in answers
        for point, wording in enumerate(_FIVE_POINTS)
        if re.fullmatch(wording, answer)
    }
    if len(points) < len(answers):
        return None
    return Scale(answers={points[p]: float(from_scale(np.array(p), 0, 4)) for p in sorted(points)})
