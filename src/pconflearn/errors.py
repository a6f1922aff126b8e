"""The error that is shown to people without a traceback."""


class UserError(Exception):
    """A fault that the user can mend. The message names the cause and the way out."""


class InvalidValueError(UserError, ValueError):
    """The same, where a program that calls the library would expect a `ValueError`."""
