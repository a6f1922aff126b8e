"""Choosing whom to contact with pconf predict, and measuring the result with pconf evaluate."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from pconflearn.estimator.encoding import NumberColumn, TextColumn
from pconflearn.tabular.model import TableModel, model_text
from pconflearn.tabular.reading import table as reading
from tests.tabular.conftest import predictions

MODEL = TableModel(
    [
        NumberColumn("x", "number", 0, -4, 4, False),
        TextColumn("plan", "text", ["free", "paid"], []),
    ],
    "id",
    offset=-0.5,
    slopes=[2.0, 0.0, 1.0],
    trees=None,
    centre=[0.0, 0.5, 0.5],
)
EVALUATE = "evaluate m.model t.csv --outcome bought"


@pytest.fixture
def table(pconf):
    """The model's log-odds are twice too bold, and 1 too high once halved."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"id": [f"c{n}" for n in range(2000)], "x": rng.normal(size=2000).round(1)})
    rows["plan"] = rng.choice(["free", "paid"], 2000)
    rows["z"] = (2 * rows["x"] + (rows["plan"] == "paid") - 0.5).round(9)
    rows["bought"] = np.where(rng.random(2000) < expit(rows["z"] / 2 - 1), "Yes", "no")
    rows.to_csv("t.csv", index=False)
    Path("m.model").write_text(model_text(MODEL))
    return rows


def test_ranks_and_the_top_hold_across_chunks(pconf, table, monkeypatch):
    monkeypatch.setattr(reading, "_CELLS_PER_CHUNK", 2000)
    ranked = predictions(pconf, "t.csv --rank --keep z")
    assert sorted(ranked["id"]) == sorted(table["id"])
    assert ranked["z"].is_monotonic_decreasing
    assert list(ranked["rank"]) == list(range(1, 2001))
    pd.testing.assert_frame_equal(predictions(pconf, "t.csv --top 25 --keep z"), ranked[:25])


def test_the_least_likely_are_listed_and_measured(pconf, table, monkeypatch):
    monkeypatch.setattr(reading, "_CELLS_PER_CHUNK", 2000)
    found = predictions(pconf, "t.csv --bottom 30 --keep z")
    assert list(found["z"]) == sorted(table["z"])[:30]
    assert list(found["rank"]) == list(range(1, 31))
    has_left = (table.sort_values("z")["bought"] == "no").to_numpy()
    fifth = pconf(f"{EVALUATE} --json")["lift_among_least_likely"][2]
    assert fifth["negatives_found"] == pytest.approx(has_left[:400].sum() / has_left.sum(), 0.01)
    assert fifth["lift"] == pytest.approx(has_left[:400].mean() / has_left.mean(), 0.01)


def test_costs_move_the_decision_and_not_the_probability(pconf, table):
    found = predictions(pconf, "t.csv --costs 1 4")
    np.testing.assert_allclose(found["probability"], expit(table["z"]), atol=1e-6)
    assert list(found["prediction"]) == list(expit(table["z"]) > 0.2)


def test_reasons_are_the_largest_parts_and_kept_columns_are_as_typed(pconf, table):
    Path("t.csv").write_text("id,x,plan,prediction\na,1.0,Free,007\nb,0.01,paid,=1\n")
    found = predictions(pconf, "t.csv --reasons --keep Prediction")
    assert list(found["reasons"]) == [
        "x = 1.0 (raises); plan = Free (lowers)",
        "plan = paid (raises)",
    ]
    assert list(found["prediction (kept)"]) == ["007", "'=1"]
    assert "--keep" in pconf("predict m.model t.csv --keep mail -o o.csv", succeeds=False)


def test_the_measures_are_those_of_their_definitions(pconf, table):
    facts = pconf(f"{EVALUATE} --costs 1 1 --json")
    y, z = (table["bought"] == "Yes").to_numpy(), table["z"].to_numpy()
    wins = np.sign(z[y][:, None] - z[~y]).mean() / 2 + 0.5
    assert facts["auc"]["value"] == pytest.approx(wins, abs=1e-3)
    assert facts["accuracy"]["value"] == pytest.approx(np.mean((z > 0) == y))
    assert facts["cost_per_row"]["model"] == pytest.approx(np.mean((z > 0) != y))
    assert facts["precision"] == pytest.approx(y[z > 0].mean())
    assert facts["balanced_accuracy"] == pytest.approx(((z[y] > 0).mean() + (z[~y] < 0).mean()) / 2)
    assert facts["brier"] == pytest.approx(np.mean((expit(z) - y) ** 2))
    assert facts["lift"][1]["lift"] == pytest.approx(
        y[np.argsort(-z)[:200]].mean() / y.mean(), 0.03
    )
    bins = pd.DataFrame(facts["calibration"])
    assert bins["rows"] @ bins["observed"] == pytest.approx(y.sum())
    assert [warning["code"] for warning in facts["warnings"]] == ["miscalibrated"]
    page = Path(facts["report"]).read_text()
    assert re.findall(r'src="(.{5})', page) == ["data:"] * 2


def test_a_weight_counts_as_copies_and_a_blank_outcome_is_listed(pconf, table):
    table = table[:200].assign(w=[1, 3] * 100)
    table.loc[table.index.repeat(table["w"])].to_csv("t.csv", index=False)
    copies = pconf(f"{EVALUATE} --json")
    pd.concat([table, table[:1].assign(bought="")]).to_csv("t.csv", index=False)
    weighted = pconf(f"{EVALUATE} --weight w --json")
    for name in ("auc", "accuracy"):
        assert weighted[name]["value"] == pytest.approx(copies[name]["value"])
        assert weighted[name]["low"] < copies[name]["low"]
    assert "Not used: row 202 (no outcome)." in weighted["notes"]


@pytest.mark.parametrize("miss_rate", [None, 0.1])
def test_recalibration_finds_the_true_probabilities(pconf, table, miss_rate):
    Path("m.model").write_text(model_text(replace(MODEL, miss_rate=miss_rate)))
    facts = pconf(f"{EVALUATE} --recalibrate new.model --json")
    assert facts["recalibrated_brier"] < facts["brier"] - 0.02
    found = predictions(pconf, "t.csv", "new.model")
    assert np.abs(found["probability"] - expit(table["z"] / 2 - 1)).max() < 0.05
    expected = table["z"] > 0 if miss_rate else found["probability"] > 0.5
    assert list(found["prediction"]) == list(expected)


@pytest.mark.parametrize(
    ("outcomes", "options", "message"),
    [
        (["won", "lost"], "", "name the positive one with --positive"),
        (["won", "lost"], "--positive yes", "not 'yes'"),
        (["yes", "yes"], "", "only 'yes'"),
        (["yes", "no", "pending", "no"], "", "--missing"),
        (["yes", *["no"] * 399], "--recalibrate new.model", "10 rows of each"),
        (None, "--positive no --recalibrate new.model", "cannot recalibrate"),
        (None, "--recalibrate m.model", "is an input"),
        (None, "--outcome plan", "cannot be the outcome"),
    ],
)
def test_outcomes_that_cannot_be_used_are_refused(pconf, table, outcomes, options, message):
    if outcomes:
        table.assign(bought=np.resize(outcomes, 2000)).to_csv("t.csv", index=False)
    assert message in pconf(f"{EVALUATE} {options}", succeeds=False)
    assert sorted(path.name for path in Path().iterdir()) == ["m.model", "t.csv"]
