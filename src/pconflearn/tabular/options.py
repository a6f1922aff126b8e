"""What a person may say about how to read a table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    sheet: str | None = None
    encoding: str | None = None
    # These two settle only values that could be read either way.
    decimal: str | None = None
    date_order: str | None = None
