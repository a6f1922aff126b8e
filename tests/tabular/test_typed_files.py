"""Parquet files and workbooks, whose cells already have types."""

import datetime
import io
import random
import re
import uuid
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pconflearn.core.errors import UserError
from pconflearn.estimator.encoding import NumberColumn
from pconflearn.tabular.model import TableModel, model_text
from pconflearn.tabular.reading import table as reading
from pconflearn.tabular.reading.survey import Roles, read_survey
from pconflearn.tabular.reading.table import ReadOptions
from tests.tabular.conftest import predictions
from tests.tabular.test_reading import read
from tests.tabular.test_reading_guards import CLEAN, HEADER, ROWS, assert_equal, score, workbook

EPOCH = datetime.datetime(1970, 1, 1)


def parquet(**columns):
    pq.write_table(pa.table(columns), saved := io.BytesIO())
    return saved.getvalue()


def as_arrow(values, of):
    return pa.array(values, of) if of else pa.array(pd.PeriodIndex(values))


def days(n):
    return datetime.timedelta(days=n)


def spans(n):
    return datetime.timedelta(seconds=90 * n)


# For a whole number n from 0 to 900: what the file holds, its Arrow type, and what it means.
TYPES = {
    "integer": (lambda n: n - 400, pa.int16(), lambda n: n - 400),
    "unsigned": (lambda n: n * 10**9, pa.uint64(), lambda n: n * 10**9),
    "double": (lambda n: (n + 1000) / 1000, pa.float64(), lambda n: (n + 1000) / 1000),
    "single": (lambda n: n / 10, pa.float32(), lambda n: n / 10),
    "half": (lambda n: np.float16(n / 10), pa.float16(), lambda n: n / 10),
    "decimal": (
        lambda n: Decimal(n + 1000) / 1000,
        pa.decimal128(7, 3),
        lambda n: (n + 1000) / 1000,
    ),
    "boolean": (lambda n: n % 2 == 1, pa.bool_(), lambda n: n % 2),
    "date": (lambda n: EPOCH.date() + days(-n), pa.date32(), lambda n: -n),
    "moment": (lambda n: EPOCH + days(n / 4), pa.timestamp("ns"), lambda n: n / 4),
    "zoned": (lambda n: n * 21_600_000, pa.timestamp("ms", "Asia/Tokyo"), lambda n: n / 4),
    "period": (lambda n: pd.Period(EPOCH + days(n), "D"), None, lambda n: n),
    "seconds": (spans, pa.duration("s"), lambda n: 90 * n),
    "nanoseconds": (lambda n: spans(3 * n - 50), pa.duration("ns"), lambda n: 270 * n - 4500),
    "clock": (lambda n: (EPOCH + spans(n)).time(), pa.time64("us"), lambda n: 90 * n),
    "word": (lambda n: "abc"[n % 3], pa.dictionary(pa.int8(), pa.string()), lambda n: "abc"[n % 3]),
    "uuid": (
        lambda n: bytes([n % 3] * 16),
        pa.uuid(),
        lambda n: str(uuid.UUID(bytes=bytes([n % 3] * 16))),
    ),
}
NOT_IN_WORKBOOKS = {"half", "zoned", "uuid", "period"}
UNUSABLE = {
    "binary": (lambda n: bytes([255, n % 256]), pa.binary()),
    "list": (lambda n: [n % 3], pa.list_(pa.int8())),
    "record": (lambda n: {"a": n}, pa.struct({"a": pa.int16()})),
}


@pytest.mark.parametrize("form", ["parquet", "workbook"])
def test_a_random_typed_table_comes_back_equal_or_is_refused_by_name(tmp_path, monkeypatch, form):
    monkeypatch.setattr(reading, "_CELLS_PER_CHUNK", 100)
    rng, seen = random.Random(0), set()
    offered = sorted(TYPES.keys() - NOT_IN_WORKBOOKS if form == "workbook" else TYPES | UNUSABLE)
    for _ in range(20):
        size, names = rng.choice([12, 60]), rng.sample(offered, 4)
        counts = {
            n: [0, 1, 2, *(rng.choice([None, *rng.sample(range(900), 5)]) for _ in range(size))]
            for n in names
        }
        makers = {name: (TYPES | UNUSABLE)[name] for name in names}
        held = {n: [None if c is None else makers[n][0](c) for c in counts[n]] for n in names}
        confidence = [rng.randint(5, 95) / 100 for _ in range(size + 3)]
        if form == "workbook":
            saved = workbook(
                a=[[*names, "confidence"], *zip(*held.values(), confidence, strict=True)]
            )
        else:
            typed = {name: as_arrow(held[name], makers[name][1]) for name in names}
            saved = parquet(**typed, confidence=confidence)
        try:
            survey = read(tmp_path, saved)
        except UserError as error:
            assert any(f"column {name!r}" in str(error) for name in names)
            continue
        assert list(survey.confidence) == confidence
        assert survey.left_out.keys() == UNUSABLE.keys() & names
        for name, found in survey.features.items():
            blank = "" if survey.kinds[name] == "text" else np.nan
            expected = [blank if c is None else TYPES[name][2](c) for c in counts[name]]
            np.testing.assert_array_equal(found.tolist(), expected, name)
        seen.update(names)
    assert seen == set(offered)


def test_a_period_is_its_first_day_and_a_uuid_is_an_id(tmp_path):
    ids = [uuid.UUID(int=n) for n in range(3)]
    months = pa.array(pd.PeriodIndex(["1970-02", None, "1971-01"], freq="M"))
    saved = parquet(
        id=pa.array([i.bytes for i in ids], pa.uuid()), x=months, confidence=[0.2, 0.5, 0.7]
    )
    survey = read(tmp_path, saved, id="id")
    np.testing.assert_array_equal(survey.features["x"], [31, np.nan, 365])
    assert list(survey.ids) == list(map(str, ids))


def test_a_typed_confidence_may_be_tiny_but_not_a_label(tmp_path):
    assert list(read(tmp_path, parquet(x=[1, 2], confidence=[1e-9, 0.5])).confidence) == [1e-9, 0.5]
    with pytest.raises(UserError, match="class labels"):
        read(tmp_path, parquet(x=[1, 2], confidence=[True, False]))


def test_a_stored_number_says_nothing_of_how_text_is_written(tmp_path):
    with pytest.raises(UserError, match=r"'1\.234' could have a decimal mark"):
        read(tmp_path, workbook(a=[["x", "confidence"], ["1.234", 0.5], ["7", 0.25]]))


def test_booleans_mean_the_same_in_every_format(tmp_path):
    flags = np.arange(30) % 3 == 0
    tables = [CLEAN.assign(member=own) for own in (flags, flags.astype(int))]
    files = [tables[0].to_parquet(), *(table.to_csv(index=False) for table in tables)]
    for trained in files:
        for saved in files:
            assert list(score(tmp_path, saved, trained)[0]["member"]) == list(flags)


def test_a_model_of_bare_ticks_goes_on_reading_a_duration_or_a_period_as_ticks(pconf):
    columns = [
        NumberColumn("used", "number", 2e9, 1e9, 3e9, False, 2e9, ""),
        NumberColumn("month", "number", 600, 590, 610, False, 600, ""),
    ]
    Path("m.model").write_text(model_text(TableModel(columns, None, -602, [1e-9, 1], None)))
    months = pa.array(pd.PeriodIndex(["2020-01"], freq="M"))
    Path("t.parquet").write_bytes(
        parquet(used=pa.array([2 * 10**9], pa.duration("ns")), month=months)
    )
    assert list(predictions(pconf, "t.parquet")["probability"]) == [0.5]


def test_a_partitioned_folder_is_one_table(tmp_path):
    table = CLEAN.assign(town=CLEAN["town"].replace({"ely": "01", "hove": "02", "rye": "03"}))
    table.to_parquet(folder := tmp_path / "export", partition_cols=["town"])
    (folder / "_SUCCESS").touch()

    def survey():
        return read_survey(folder, Roles("confidence", "id"), ReadOptions())

    assert_equal(survey().features, table[["rent", "area", "town"]])
    (folder / "notes.csv").write_text("a,b\n1,2\n")
    with pytest.raises(UserError, match=r"not a folder of Parquet files.*notes\.csv"):
        survey()
    (folder / "_delta_log").mkdir()
    with pytest.raises(UserError, match="old versions of its rows"):
        survey()


def with_results(saved, result):
    """As if each formula had been stored with this XML for its result."""
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved)) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"><f>(.*?)</f><v ?(?:/>|></v>)", result, old.read(name)))
    return changed.getvalue()


def formulas(rows):
    return workbook(
        a=[HEADER, *([r[0], "=70*7", *r[2:]] if n in rows else r for n, r in enumerate(ROWS))]
    )


@pytest.mark.parametrize("rows", [range(4, 9), range(4, 30)])
def test_a_formula_with_no_result_is_refused_where_it_is_used(tmp_path, rows):
    for saved in (formulas(rows), with_results(formulas(rows), rb"><f>\1</f><v>0</v>")):
        for attempt in (lambda s: read(tmp_path, s, id="id"), lambda s: score(tmp_path, s)):
            with pytest.raises(UserError, match="row 6, column 'rent': a formula has no stored"):
                attempt(saved)
        assert list(read(tmp_path, saved, id="id", ignore=["rent"]).features) == ["area", "town"]


def test_a_formulas_stored_result_is_read(tmp_path):
    for result, value in ((rb"><f>\1</f><v>490</v>", 490), (rb' t="str"><f>\1</f><v></v>', np.nan)):
        survey = read(tmp_path, with_results(formulas([4]), result), id="id")
        np.testing.assert_array_equal(
            survey.features["rent"], CLEAN["rent"].mask(CLEAN.index == 4, value)
        )
    total = workbook(a=[HEADER, *ROWS, ["Total", "=SUM(B2:B31)", "=SUM(C2:C31)"]])
    assert_equal(score(tmp_path, total)[0])


def test_a_workbooks_escapes_are_undone(tmp_path):
    rows = [[*row[:3], row[3] + "_x000D_" * (n % 2), row[4]] for n, row in enumerate(ROWS)]
    assert_equal(read(tmp_path, workbook(a=[HEADER, *rows]), id="id").features)
