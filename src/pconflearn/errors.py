"""The error that is shown to people without a traceback."""


class UserError(Exception):
    """A fault that the user can mend. The message names the cause and the way out."""
