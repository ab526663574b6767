"""Failures that a user can cure. Each message names the file, the cause and the cure."""


class FiguregroundError(Exception):
    """Base of every error that the command prints as one line."""


class UsageError(FiguregroundError, ValueError):
    """An argument, or a combination of arguments, makes no sense."""


class InputError(FiguregroundError):
    """A file cannot be read, or is not what it should be."""


class TruncatedError(InputError):
    """Footage ends early or is damaged; every frame that could be read has been delivered."""


class PlateError(InputError):
    """The plate does not show the scene of the footage."""


class OutputError(FiguregroundError):
    """A result cannot be written."""
