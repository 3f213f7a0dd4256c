"""What is wrong with one record of a file of labels."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Problem:
    """A fault, kept as a value so that a reader can go on and find the others.

    Attributes:
        record: The place in the file, such as "annotation 12". Empty for the whole file.
        cause: The same words for every fault of its kind.
        detail: What is particular to this one.
        fatal: Whether the labels are refused for it. Otherwise `cause` says what is done instead.
    """

    file: Path
    record: str
    cause: str
    detail: str = ""
    fatal: bool = False

    def __str__(self) -> str:
        place = f"{self.file}, {self.record}" if self.record else self.file
        return f"{place}: {self.cause}" + f" ({self.detail})" * bool(self.detail)
