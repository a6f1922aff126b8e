"""The estimator on a DataFrame as an analyst has it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from pconflearn import PconfClassifier


def customers(size, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.normal(45, 12, size).round(1),
            "region": rng.choice(["North", " north", "south", None], size),
            "member": rng.random(size) < 0.5,
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 500, size), "D"),
        }
    )
    chance = expit((table["age"] - 45) / 10 + 2 * (table["region"] == "south") - table["member"])
    return table.assign(age=table["age"].mask(rng.random(size) < 0.1)), chance.round(2)


def test_the_slopes_are_named_and_later_rows_may_have_new_values_and_blanks():
    table, r = customers(300, 0)
    model = PconfClassifier().fit(table.astype({"region": "category"}), r)
    slopes = dict(zip(model.coef_names_, model.coef_[0], strict=True))
    assert list(slopes) == [
        "age",
        "age is blank",
        "region=",
        "region=north",
        "region=south",
        "member",
        "joined",
    ]
    assert slopes["region=south"] - slopes["region=north"] == pytest.approx(2, abs=0.3)
    later = table[:1].assign(age=None, region="Mars", member=None, joined=None)
    assert 0 < model.predict_proba(later)[0, 1] < 1
    for age in ("old", np.inf):
        with pytest.raises(ValueError, match="column 'age' must hold finite numbers"):
            model.predict(later.assign(age=age))
