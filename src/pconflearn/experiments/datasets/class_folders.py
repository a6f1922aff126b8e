"""The part and the class of each picture in a folder. None is passed over."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NoReturn

from pconflearn.core.errors import UserError
from pconflearn.experiments.datasets.pictures import SUFFIXES

_WORDS = {
    "train": "train|training|trn",
    "validation": "val|valid|validation|validate|dev",
    "test": "test|testing|tst|eval|evaluation|holdout",
}
_FILLER = r"(?:[\W\d_]|sets?|data|images?|imgs?|split)*"


def part_called(name: str) -> str | None:
    """For `Train`, `val2017` or `test_set`, but not for `test_tube`."""
    for part, words in _WORDS.items():
        if re.fullmatch(f"{_FILLER}(?:{words}){_FILLER}", name.lower()):
            return part
    return None


def part_mentioned(name: str) -> str | None:
    """For `seg_train` too, and so for `test_tube`."""
    parts = {part_called(word) for word in (name, *re.split(r"[\W_]+", name))} - {None}
    return parts.pop() if len(parts) == 1 else None


def training_and_test(path: Path, names: Iterable[str]) -> dict[str, list[str]]:
    """Which of the named parts make up `train` and, if any is left for it, `test`."""
    given: dict[str | None, list[str]] = {}
    for name in sorted(names):
        given.setdefault(part_mentioned(name), []).append(name)
    for part, own in given.items():
        if len(own) > 1:
            raise UserError(
                f"{own[0]} and {own[1]} in {path} are both its {part} part: join them, or move "
                "one out"
            )
    if "train" not in given:
        raise UserError(
            f"{path} has {' and '.join(name for (name,) in given.values())} but no training part: "
            "add one called train, or give the classes with no parts"
        )
    train, validation = given["train"], given.get("validation", [])
    if "test" in given:  # a run cuts its own validation rows from the training part
        return {"train": train + validation, "test": given["test"]}
    return {"train": train, "test": validation} if validation else {"train": train}


# What tools and people leave beside pictures. Any other file may be data that we cannot read.
_NOTES = (
    *(".txt", ".md", ".csv", ".tsv", ".json", ".xml", ".yaml", ".yml", ".xmp", ".db", ".ini"),
    *(".py", ".pyc", ".ipynb", ".log", "zone.identifier", "readme", "license", "licence"),
)

# The folders down to a picture, and then its name.
_Steps = tuple[str, ...]


def labelled_files(path: Path) -> dict[str, list[tuple[str, str]]]:
    """Each picture's file and class, for `train` and, if there is one, `test`."""
    pictures = [file.relative_to(path).parts for file in _pictures(path)]
    if not pictures:
        raise UserError(f"{path} has no pictures: put each class's in a folder of its own")
    tops = {steps[0] for steps in pictures}
    # As an archive unpacks: all in one more folder.
    if len(tops) == 1 and not part_called(*tops) and min(map(len, pictures)) > 2:
        return labelled_files(path / tops.pop())
    level = _level_of_parts(path, pictures)
    for folder in path.glob("[!.]*/") if level == 0 else ():
        if part_called(folder.name) == "test" and folder.name not in tops:
            raise UserError(f"{folder} has no pictures: fill it with class folders, or remove it")
    given: dict[str, list[tuple[str, str]]] = {}
    for steps in pictures:
        part, label = _part_and_class(path, steps, level)
        given.setdefault(part, []).append((str(path.joinpath(*steps)), label))
    return {
        part: [picture for name in names for picture in given[name]]
        for part, names in training_and_test(path, given).items()
    }


def _level_of_parts(path: Path, pictures: list[_Steps]) -> int | None:
    """0 where the parts hold the classes, 1 where the classes hold the parts, or None."""
    tops = {steps[0] for steps in pictures if len(steps) > 1}
    nested = {steps[:2] for steps in pictures if len(steps) > 2}
    if any(part_called(top) for top, _ in nested):
        return 0
    # Names like seg_train and seg_test count where there are several, with several folders inside.
    likely = {(part, inner) for top, inner in nested if (part := part_mentioned(top))}
    if len({part for part, _ in likely}) > 1 and len({inner for _, inner in likely}) > 1:
        return 0
    if len({part_called(inner) for _, inner in nested} - {None}) > 1:
        return 1
    # Beside other classes, `train` is the vehicle.
    if unsure := sorted(top for top in tops if part_called(top) and top.lower() != "train"):
        raise UserError(
            f"{path / unsure[0]} is named as a part of the data, but has no class folders: sort "
            "its pictures into some or move it out; or, if it is a class, rename it to "
            f"{unsure[0]}_class"
        )
    return None


def _part_and_class(path: Path, steps: _Steps, level: int | None) -> tuple[str, str]:
    folders, part = list(steps[:-1]), "train"
    if level is not None and folders:
        if len(folders) <= level or not part_mentioned(folders[level]):
            raise UserError(
                f"{path.joinpath(*steps[: level + 1])} is beside a training, validation or test "
                "folder, and is in none: move it into one, or out of the data. If those folders "
                "are classes, rename them"
            )
        part = folders.pop(level)
        if folders[:1] == [part] and len(folders) > 1:  # unpacked into a folder of its own name
            del folders[0]
    if not folders:
        raise UserError(
            f"{path.joinpath(*steps)} is in no class's folder: move it and any like it into one, "
            "or out of the data"
        )
    # Each class spells its own parts.
    return (part_mentioned(part) or part) if level == 1 else part, folders[0]


def _pictures(path: Path) -> Iterator[Path]:
    """At any depth, in the order of torchvision's `ImageFolder`, but for hidden ones."""
    listing = []
    for root, folders, names in os.walk(path, onerror=_refuse_unreadable, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        listing += [(root, name) for name in names if not name.startswith(".")]
    for root, name in sorted(listing):
        file = Path(root, name)
        if not file.exists():
            raise UserError(f"{file} is a link to nothing: mend it, or remove it")
        if name.lower().endswith(SUFFIXES):
            yield file
        # At the top, a file is no class's: an archive, say, or an index.
        elif file.parent != path and not name.lower().endswith(_NOTES):
            raise UserError(
                f"{file} is not a kind of picture that can be read: save it and any like it as "
                "PNG or JPEG, or move them out of the data"
            )


def _refuse_unreadable(error: OSError) -> NoReturn:
    raise UserError(
        f"cannot list {error.filename} ({error.strerror}): make it readable, or move it out"
    ) from error
