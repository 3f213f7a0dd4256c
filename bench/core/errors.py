"""The errors that users are meant to read."""


class InputError(ValueError):
    """A file, option or name that cannot be used. The message gives the place and the cause."""


class MethodUnavailableError(InputError):
    """A method that cannot run on this machine as it stands."""

    def __init__(self, method: str, cause: str, remedy: str) -> None:
        super().__init__(f"{method} cannot run: {cause}. {remedy}")
        self.method = method
        self.cause = cause
        self.remedy = remedy


class TrackerError(RuntimeError):
    """A tracker failed, or answered in a way that breaks the interface."""


def describe(error: BaseException) -> str:
    """One line about an error, with its type unless it is one of ours."""
    text = " ".join(str(error).split()).rstrip(".")
    if isinstance(error, InputError | TrackerError):
        return text
    return f"{type(error).__name__}: {text}" if text else type(error).__name__
