"""How long jobs tell their caller what is happening."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[float], None]
"""Reports that much more of a stage as done."""


def ignore(amount: float) -> None:
    """An `Advance` that nobody listens to."""


class Progress:
    """Hears about a job as it runs. This one stays silent; subclass it to show something."""

    def note(self, text: str) -> None:
        """Something that the user should know."""

    @contextmanager
    def stage(self, description: str, total: float | None) -> Iterator[Advance]:
        """A stretch of work of a known size, or of an unknown one."""
        yield ignore


SILENT = Progress()
