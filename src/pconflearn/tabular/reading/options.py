"""What a person may say about how to read a table."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    sheet: str | None = None
    encoding: str | None = None
    # These two settle only values that could be read either way.
    decimal: str | None = None
    date_order: str | None = None
    # What stands for "no answer": VALUE in any column, or COLUMN=VALUE.
    missing: Sequence[str] = ()
    # Columns of numbers that mean what they say, though they look like codes.
    number: Sequence[str] = ()
    # Columns to use as they are, though they look like a leak or are unlike the training data.
    use: Sequence[str] = ()
    # What names this file's sheet, for messages.
    sheet_option: str = "--sheet"
