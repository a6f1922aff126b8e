"""Whether a later table's column, taken whole, is too unlike training's to be the same thing."""

from collections import Counter

import numpy as np
import pandas as pd

from pconflearn.estimator.encoding import Column, NumberColumn, TextColumn, typical_size
from pconflearn.tabular.leaks import is_blank
from pconflearn.tabular.reading.units import FAR_RATIO, ROWS_TO_JUDGE

_MANY_ROWS = 20
_VERY_FAR_RATIO = 40
# A later table holds positives too, so some of its values are as large as theirs, or as small.
_LEAST_OVERLAP = 0.02


class Drift:
    """It counts a chunk at a time, as a sorted table's chunks are each unlike the whole."""

    def __init__(self, column: Column) -> None:
        self._column = column
        self._counts: Counter[str] = Counter()
        self._sizes: list[float] = []

    def add(self, values: pd.Series) -> None:
        column, counts = self._column, self._counts
        counts.update(rows=len(values), blank=int(is_blank(values).sum()))
        if isinstance(column, TextColumn):
            counts.update(unseen=int(column.is_unusual(values).sum()))
        elif isinstance(column, NumberColumn) and column.size and (size := typical_size(values)):
            ratios = np.abs(values.to_numpy()) / column.size
            ratios = ratios[ratios > 0]
            self._sizes.append(size)
            counts.update(sized=len(ratios))
            for side, own in (("large", ratios), ("small", 1 / ratios)):
                for name, ratio in (("", 1), ("far ", FAR_RATIO), ("very far ", _VERY_FAR_RATIO)):
                    counts[name + side] += int(np.sum(own > ratio))

    def fault(self, share: float | None = None) -> str | None:
        """`share` is the least part of these rows that is known to be like the training rows."""
        column, counts = self._column, self._counts
        if isinstance(column, TextColumn):
            if counts["unseen"] == counts["rows"] >= _MANY_ROWS and column.rare_share < 0.5:
                return "none of its values was seen in training. Spell them as they were there"
        elif isinstance(column, NumberColumn):
            if counts["blank"] == counts["rows"] >= _MANY_ROWS and not column.has_blanks:
                return "every cell is blank. Fill it in, or fit again with it after --ignore"
            if self._is_in_another_unit(min(_LEAST_OVERLAP, (share or 1) / 8)):
                return (
                    f"a typical value is {np.median(self._sizes):.4g}, not {column.size:.4g}, as "
                    "if in another unit. Convert it, or check its decimal mark"
                )
        return None

    def _is_in_another_unit(self, least_overlap: float) -> bool:
        sized = self._counts["sized"]
        for side in ("large", "small") if sized >= ROWS_TO_JUDGE else ():
            beyond, far, very_far = (
                self._counts[name + side] / sized for name in ("", "far ", "very far ")
            )
            if far > 0.5 and 1 - beyond < least_overlap * (4 if very_far > 0.5 else 1):
                return True
        return False
