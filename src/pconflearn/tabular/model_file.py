"""A fitted model of a table, and its file: JSON that holds numbers and names, and no code."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pconflearn.caution import Caution
from pconflearn.errors import UserError, require_known_format
from pconflearn.files import write_text
from pconflearn.logits import Floats
from pconflearn.tabular.encoding import Column, NumberColumn, TextColumn, encode

FORMAT = "pconflearn table model"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class TableModel:
    columns: list[Column]
    id_column: str | None
    # Added to every score: the intercept, less the threshold.
    offset: float
    # One of these two: a slope for each encoded feature, or LightGBM's text.
    slopes: list[float] | None
    trees: str | None
    # The fields of a `Caution`, if the linear model has one.
    caution: list[list[float]] | None = None

    @cached_property
    def _booster(self) -> Any:
        from pconflearn.tabular.trees import load_trees

        return load_trees(self.trees or "")

    def scores(self, features: pd.DataFrame) -> Floats:
        matrix = encode(self.columns, features)
        if self.slopes is None:
            return np.asarray(self._booster.predict(matrix, raw_score=True) + self.offset)
        errors = Caution(*np.array(self.caution)).score_errors(matrix) if self.caution else 0.0
        return np.asarray(matrix @ np.array(self.slopes) + self.offset - errors)


def save_model(path: Path, model: TableModel) -> None:
    contents = asdict(model)
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "sha256": _digest(contents)}
    write_text(path, json.dumps(header | {"model": contents}, indent=1) + "\n")


def load_model(path: Path) -> TableModel:
    if not path.is_file():
        raise UserError(f"there is no model file {path}: make one with pconf fit")
    try:
        with path.open("rb") as file:
            if FORMAT.encode() not in file.read(4096).replace(b"\0", b""):
                raise UserError(
                    f"{path} is not a model file, or its start is damaged: give the file that "
                    "pconf fit wrote, before the table"
                )
        stored = json.loads(path.read_bytes())
        require_known_format(path, stored["format_version"], FORMAT_VERSION)
        contents = stored["model"]
        # Before LightGBM sees its text: it may crash the process on a damaged one.
        if stored["sha256"] != _digest(contents):
            raise ValueError("its contents have changed")
        columns: list[Column] = [
            TextColumn(**column) if column["kind"] == "text" else NumberColumn(**column)
            for column in contents["columns"]
        ]
        return TableModel(**contents | {"columns": columns})
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise UserError(
            f"the model file {path} is damaged ({error}): restore a copy, or run pconf fit again"
        ) from error


def _digest(contents: Any) -> str:
    return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()
