"""A researcher's own data set: an .npz file, or class folders of pictures."""

import hashlib
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.core.errors import UserError
from pconflearn.experiments.datasets.arrays import Parts, save_classes
from pconflearn.experiments.datasets.class_folders import (
    labelled_files,
    part_called,
    part_mentioned,
    training_and_test,
)
from pconflearn.experiments.datasets.pictures import PictureReader
from pconflearn.experiments.datasets.spec import Spec

# Where the data has no test part, each class gives up one row in this many.
_ROWS_PER_TEST_ROW = 4


class Survey(Spec):
    """What planning needs to know of the data, with a hash of all of it."""

    classes: tuple[str, ...]
    class_sizes: tuple[int, ...]
    # A record that has none is of a run that gave every test row the same weight.
    test_sizes: tuple[int, ...] = ()
    shape: tuple[int, ...]
    is_pixels: bool
    sha256: str


def survey(path: Path, size: int) -> Survey:
    parts, digest = _parts(path), hashlib.sha256()
    for part, classes in parts.items():
        for name, rows in classes.items():
            digest.update(f"{part}/{name}/{len(rows)}".encode())
            for row in rows:
                digest.update(Path(row).read_bytes() if path.is_dir() else row.tobytes())
    first = next(iter(parts["train"].values()))
    shape = [size, size, 3] if path.is_dir() else list(first.shape[1:])
    digest.update(str(shape).encode())
    return Survey(
        classes=tuple(parts["train"]),
        class_sizes=tuple(len(rows) for rows in parts["train"].values()),
        test_sizes=tuple(len(parts["test"][name]) for name in parts["train"]),
        shape=tuple(shape),
        is_pixels=path.is_dir() or (first.dtype == np.uint8 and shape[1] > 1),
        sha256=digest.hexdigest(),
    )


def read_classes(
    path: Path, size: int, white: float | None, sha256: str, files: list[Path]
) -> None:
    parts = load(path, size, white)
    if survey(path, size).sha256 != sha256:
        raise UserError(f"{path} is not the data that this run began with: start the run again")
    save_classes(files, parts)


def load(path: Path, size: int, white: float | None = None) -> Parts:
    """Each class as [row, height, width, channel]."""
    parts = _parts(path)
    if not path.is_dir():
        return parts
    reader = PictureReader(size, white)
    parts = {part: {name: reader.read(own[name]) for name in own} for part, own in parts.items()}
    reader.require_depth_known()
    return parts


def _parts(path: Path) -> Parts:
    """Each class's rows, or its pictures' files."""
    if not path.exists():
        raise UserError(f"there is no {path.absolute()}: give an .npz file or a folder of classes")
    parts = _folder_parts(path) if path.is_dir() else _npz_parts(path)
    if "test" not in parts:
        whole, parts = parts["train"], {"train": {}, "test": {}}
        for name, rows in whole.items():
            is_test = np.random.default_rng(0).permutation(len(rows)) % _ROWS_PER_TEST_ROW == 0
            parts["train"][name], parts["test"][name] = rows[~is_test], rows[is_test]
    if lonely := set(parts["train"]) ^ set(parts["test"]):
        raise UserError(
            f"{path} has the class {min(lonely)} in only one of its training and test parts: "
            "spell it alike in every part, add it to the other, or leave it out"
        )
    return parts


def _by_class(path: Path, rows: NDArray[Any], labels: Sequence[Any]) -> dict[str, NDArray[Any]]:
    classes = {}
    for label in np.unique(labels):
        text = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
        name = class_name(text.removesuffix(".0") if isinstance(label, float) else text)
        if name in classes:
            raise UserError(f"two classes of {path} would both be called {name}: rename one")
        classes[name] = rows[np.equal(labels, label)]
    return classes


def class_name(label: str) -> str:
    """Fit to be a task's name, and so a file's."""
    return re.sub(r"[^\w-]+", "_", label.strip()) or "_"


def _npz_parts(path: Path) -> Parts:
    try:
        with zipfile.ZipFile(path), np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise UserError(
            f"cannot read {path} ({error}): save arrays of numbers or text with numpy.savez"
        ) from error
    given, shapes = {}, {}
    for part, (x, y) in _paired_names(path, list(arrays)).items():
        rows, labels = _as_images(arrays[x], f"{x} in {path}"), arrays[y].ravel()
        if len(labels) != len(rows):
            raise UserError(
                f"{path} has {len(rows)} rows in {x} and {len(labels)} values in {y}: "
                "give one class for each row"
            )
        given[part] = _by_class(path, rows, labels)
        shapes[rows.shape[1:], rows.dtype] = x
    if len(shapes) > 1:
        raise UserError(
            f"{' and '.join(shapes.values())} in {path} differ in shape or type: make them alike"
        )
    return {
        part: _joined([given[name] for name in names])
        for part, names in training_and_test(path, given).items()
    }


def _paired_names(path: Path, names: list[str]) -> dict[str, tuple[str, str]]:
    """The names of each part's x and y. Plain x and y are the only part, and so training's."""
    found: dict[str, dict[str, str]] = {}
    others = []
    for name in names:
        match = re.fullmatch(r"([xy])_?(.*)|(.*?)_?([xy])", name.lower())
        role, part = (match[1] or match[4], match[2] or match[3] or "") if match else ("", name)
        if not role or (part and not part_called(part)):
            others.append(name)
        elif (first := found.setdefault(part, {}).setdefault(role, name)) != name:
            raise UserError(f"{path} has both {first} and {name}: leave one out")
    # An array such as test_index, or val_images, speaks of a part that would go unread.
    unread = set(map(part_mentioned, others)) - {None, *map(part_called, found)}
    is_mixed = "" in found and len(found) > 1
    if not found or unread or is_mixed or any(len(pair) < 2 for pair in found.values()):
        raise UserError(
            f"{path} has the arrays {', '.join(names) or 'none'}: it needs x and y alone, or "
            "x_train and y_train with a like pair for each other part, such as x_test and y_test"
        )
    return {part or "train": (pair["x"], pair["y"]) for part, pair in found.items()}


def _joined(parts: list[dict[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    names = dict.fromkeys(name for classes in parts for name in classes)
    return {name: np.concatenate([own[name] for own in parts if name in own]) for name in names}


def _as_images(rows: NDArray[Any], name: str) -> NDArray[Any]:
    if rows.dtype.kind not in "buif" or rows.ndim not in (2, 3, 4) or not rows.size:
        raise UserError(
            f"{name} is {rows.dtype} of shape {rows.shape}: give numbers as [row, feature], "
            "[row, height, width] or [row, height, width, channel]"
        )
    if rows.dtype != np.uint8:
        rows = rows.astype(np.float32)
    if not np.isfinite(rows).all():
        raise UserError(f"{name} has missing or infinite values: fill them in, or drop those rows")
    # A table's features become channels, so that each is standardised on its own.
    return rows[:, None, None] if rows.ndim == 2 else rows.reshape(*rows.shape[:3], -1)


def _folder_parts(path: Path) -> Parts:
    parts = {}
    for part, pictures in labelled_files(path).items():
        files, labels = zip(*pictures, strict=True)
        parts[part] = _by_class(path, np.array(files), labels)
    return parts
