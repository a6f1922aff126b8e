"""A model's file: JSON that holds numbers and names, and no code."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pconflearn.core.errors import UserError, require_known_format
from pconflearn.estimator.encoding import Column, NumberColumn, TextColumn, TraitColumn
from pconflearn.tabular.model import TableModel
from pconflearn.tabular.reading.cells import BOOLEAN_WORDS

FORMAT = "pconflearn table model"
FORMAT_VERSION = 3


def model_text(model: TableModel) -> str:
    contents = asdict(model.without_unused_values())
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "sha256": _digest(contents)}
    return json.dumps(header | {"model": contents}, indent=1) + "\n"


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
        if stored["format_version"] == 1:
            contents = _from_version_1(contents)
        if stored["format_version"] <= 2:
            _from_version_2(contents)
        columns = {key: list(map(_column, contents[key])) for key in ("columns", "traits")}
        return TableModel(**contents | columns)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise UserError(
            f"the model file {path} is damaged ({error}): restore a copy, or run pconf fit again"
        ) from error


def _from_version_1(contents: dict[str, Any]) -> dict[str, Any]:
    """Its offset holds the threshold, so its probability stays tied to its decision."""
    for column in contents["columns"]:
        if column["kind"] == "number" and column["lowest"] > 0:
            column["size"] = column["median"]
    trees = contents["trees"] and [(1.0, contents["trees"])]
    return contents | {"trees": trees, "cautious_offset": 0.0, "traits": []}


def _from_version_2(contents: dict[str, Any]) -> None:
    """A trait's true and false are now 1 and 0."""
    for column in (*contents["columns"], *contents["traits"]):
        if column["kind"] == "trait":
            column["value"] = BOOLEAN_WORDS.get(column["value"], column["value"])


def _column(fields: dict[str, Any]) -> Column:
    kinds = {"text": TextColumn, "trait": TraitColumn}
    column: Column = kinds.get(fields["kind"], NumberColumn)(**fields)
    return column


def _digest(contents: Any) -> str:
    return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()
