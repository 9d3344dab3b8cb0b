"""The error that a person at a terminal can act on."""


class UnstuckError(Exception):
    """A failure whose message names the cause and the remedy, and so needs no traceback."""
