"""What a person is told of a reading: its progress, and what it passed over or doubted."""

import threading
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from pconflearn.core.errors import UserError
from pconflearn.core.wording import listed

_ROWS_NAMED = 5
_DELAY_SECONDS = 3


@dataclass(frozen=True)
class TableConcern:
    code: str
    message: str
    # No model can be fitted at all.
    is_fatal: bool = False


def concerns_that_hold(is_fatal: bool = False, **checks: tuple[object, str]) -> list[TableConcern]:
    """Each check is named by its code, and is a condition and a message."""
    return [TableConcern(code, text, is_fatal) for code, (holds, text) in checks.items() if holds]


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """A damaged file can make its parser raise nearly anything."""
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception as error:
        fault = " ".join(str(error).split())[:200]
        raise UserError(
            f"{path} is damaged, or is not {kind} ({fault}): save it again, or as CSV"
        ) from error


class ReadLog:
    def __init__(self) -> None:
        self._notes: dict[str, None] = {}
        self._concerns: dict[tuple[str, str], TableConcern] = {}
        self._counts: Counter[str] = Counter()
        self._rows: dict[str, list[int]] = defaultdict(list)

    def note(self, sentence: str) -> None:
        self._notes[sentence] = None

    def warn(self, code: str, column: str, message: str) -> None:
        """Once for a column, however many chunks give cause."""
        self._concerns.setdefault((code, column), TableConcern(code, message))

    def forget(self, columns: Container[str]) -> None:
        """Drops the warnings about columns that turned out not to be used."""
        self._concerns = {
            key: concern for key, concern in self._concerns.items() if key[1] not in columns
        }

    def leave_out(self, rows: Iterable[int], reason: str) -> None:
        for row in rows:
            self._counts[reason] += 1
            if self._counts[reason] <= _ROWS_NAMED:
                self._rows[reason].append(int(row))

    @property
    def concerns(self) -> list[TableConcern]:
        return list(self._concerns.values())

    @property
    def notes(self) -> list[str]:
        lines = list(self._notes)
        for reason, rows in self._rows.items():
            more = self._counts[reason] - len(rows)
            numbers = listed([*map(str, rows), *([f"{more:,} more"] if more else [])])
            lines.append(f"Not used: row{'s' * (len(rows) > 1)} {numbers} ({reason}).")
        return lines


def progress(what: str, total: int, unit: str) -> Any:
    scaled = unit == "rows"
    return tqdm(
        desc=what,
        total=total or None,
        unit=f" {unit}",
        unit_scale=scaled,
        delay=_DELAY_SECONDS,
        mininterval=1,
        leave=False,
    )


@contextmanager
def elapsed(what: str) -> Iterator[None]:
    """A clock, for work whose steps cannot be counted."""
    done = threading.Event()
    with tqdm(desc=what, bar_format="{desc}: {elapsed}", delay=_DELAY_SECONDS, leave=False) as bar:

        def tick() -> None:
            while not done.wait(1):
                bar.update()

        (clock := threading.Thread(target=tick, daemon=True)).start()
        try:
            yield
        finally:
            done.set()
            clock.join()
