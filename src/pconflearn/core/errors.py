"""The error that is shown to people without a traceback."""

from pathlib import Path


class UserError(Exception):
    """A fault that the user can mend. The message names the cause and the way out."""


class InvalidValueError(UserError, ValueError):
    """The same, where a program that calls the library would expect a `ValueError`."""


def require_known_format(path: Path, version: int, newest: int) -> None:
    if version > newest:
        raise UserError(f"{path} was written by a newer pconflearn: upgrade to read it")
