"""The one exception that reaches users."""


class InputError(Exception):
    """The usage or the input is bad. The message names the cause and the next step."""
