"""The one error type that is meant for the user."""


class LabError(Exception):
    """Something could not be done. The message names the cause and, where there is one, the way out."""
