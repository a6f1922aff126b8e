"""How the whole of `pconf fit`, and of `pconf predict`, grows with a table's columns."""

import contextlib
import io
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from pconflearn.cli import main
from pconflearn.core.logits import to_confidence
from pconflearn.tabular.reading import limits

_ROWS = 1000


def compare(scratch: Path, widest: int = limits.COLUMNS) -> dict[str, Any]:
    """With linear growth, ten times the columns take ten times as long, or less."""
    _seconds(scratch, 10)  # loads the libraries
    narrow, wide = _seconds(scratch, widest // 10), _seconds(scratch, widest)
    return {
        "rows": _ROWS,
        "seconds": {f"{widest // 10}_columns": narrow, f"{widest}_columns": wide},
        "time_over_a_tenth_of_the_columns": {k: round(wide[k] / narrow[k], 1) for k in wide},
    }


def _seconds(scratch: Path, columns: int) -> dict[str, float]:
    rng = np.random.default_rng(0)
    values = rng.normal(size=(_ROWS, columns - 1)).round(2)
    confidence = to_confidence(rng.normal(1 + values[:, :5].sum(axis=1) / 2)).round(2)
    table, model = str(scratch / "wide.csv"), str(scratch / "wide.model")
    pd.DataFrame(values).add_prefix("x").assign(r=confidence).to_csv(table, index=False)
    fit = ["fit", table, "--confidence", "r", "--positive-share", "50%", "-o", model]
    commands = {
        "fit": fit,
        "predict": ["predict", model, table, "-o", str(scratch / "scores.csv")],
    }
    seconds = {}
    for name, command in commands.items():
        started = time.process_time()
        with threadpool_limits(1), contextlib.redirect_stdout(io.StringIO()):
            if main(command):
                raise RuntimeError(f"pconf {' '.join(command)} failed")
        seconds[name] = round(time.process_time() - started, 2)
    return seconds
