"""The one exception that reaches users."""


class InputError(Exception):
    """Bad usage or input. The message names the cause and the next step; the exit status is 2."""
