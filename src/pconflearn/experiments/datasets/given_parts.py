"""The parts that a researcher's data comes in, by the names that people give them."""

import re
from collections.abc import Iterable
from pathlib import Path

from pconflearn.core.errors import UserError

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
