"""Which files a command may write: none that it reads, and none that it did not make."""

import csv
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path

from pconflearn.core.errors import UserError

SHEET = "predictions"
_SCORES = ["probability", "prediction", "unusual", "unusual_columns"]
_OUR_STYLE = ".good, .unsure, .bad, .warning {"

IsOurs = Callable[[Path], bool]


def report_beside(model: Path, ending: str) -> Path:
    return model.with_name(re.sub(r"(?i)\.model$", "", model.name) + ending)


def require_writable(inputs: Sequence[Path | None], outputs: Sequence[Path]) -> None:
    for output in outputs:
        if output.exists() and not output.is_file():
            raise UserError(f"{output} is not a plain file: name a file to write")
        folders = Path(os.path.realpath(output)).parents
        for source in filter(None, inputs):
            if _same(output, source):
                raise UserError(f"{output} is an input, and would be lost: choose another name")
            if source.is_dir() and any(_same(folder, source) for folder in folders):
                raise UserError(f"{output} would become part of the table {source}: choose another")
        folder = next(folder for folder in folders if folder.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise UserError(f"cannot write {output} in {folder}: choose another folder")
    if any(_same(*pair) for pair in combinations(outputs, 2)):
        raise UserError("the model and its report would be one file: name another with --report")


def require_ours(command: str, outputs: Mapping[Path, IsOurs], force: bool) -> None:
    for path, is_ours in outputs.items():
        if force or not path.exists() or not path.stat().st_size:
            continue
        # Any file may be there, and a parser may raise nearly anything on it.
        with suppress(Exception):
            if is_ours(path):
                continue
        raise UserError(
            f"{path} exists, and is not as pconf {command} wrote it: choose another name, or add "
            "--force to replace it"
        )


def is_report(title: str) -> IsOurs:
    def is_ours(path: Path) -> bool:
        with path.open(encoding="utf-8") as file:
            start = file.read(2000)
        return f"<title>{title}: " in start and _OUR_STYLE in start

    return is_ours


def is_model(recalibrated: bool) -> IsOurs:
    from pconflearn.tabular.model_file import load_model

    return lambda path: load_model(path).is_recalibrated == recalibrated


def is_prediction(columns: Collection[str]) -> IsOurs:
    """With no sheet of a person's own, and no column but ours and copies of `columns`."""

    def is_ours(path: Path) -> bool:
        header = _header(path)
        copies = {re.sub(r"^'| \(kept\)$", "", name) for name in header[5:]} - {"rank", "reasons"}
        return header[1:5] == _SCORES and copies <= set(columns)

    return is_ours


def _header(path: Path) -> list[str]:
    with path.open("rb") as file:
        start = file.read(4)
        if start == b"PAR1":
            import pyarrow.parquet as pq

            return list(pq.read_schema(path).names)
        if start.startswith(b"PK"):
            import openpyxl

            book = openpyxl.load_workbook(file, read_only=True)
            # A spreadsheet program signs what it saves.
            is_untouched = book.sheetnames == [SHEET] and not book.properties.lastModifiedBy
            return list(next(book[SHEET].values)) if is_untouched else []
    with path.open(encoding="utf-8", newline="") as text:
        line = text.readline(1 << 20)
    return next(csv.reader([line], delimiter="\t" if "\tprobability\t" in line else ","))


def _same(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)
