"""What was clicked. Its only home is the prompt CSV, which is saved at every change."""

import re
from itertools import product
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, FiniteFloat, NonNegativeInt, StringConstraints, model_validator

from faunabench.bench.core import InputError, Prompt
from faunabench.bench.core.limits import MAX_PROMPT_ENTRIES, MAX_PROMPT_POINTS
from faunabench.bench.execution.track_file import writing
from faunabench.bench.formats.prompt_csv import DEFAULT_INDIVIDUAL, Names, read_prompt
from faunabench.bench.formats.tables import folded, read_rows, read_text, write_rows
from faunabench.bench.runtime.digests import digest_files

_COLUMNS = ("frame", "individual", "keypoint", "x", "y")

Name = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\P{Cc}{1,200}$")]
Mark = tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt, FiniteFloat, FiniteFloat]
"""The frame, the animal's and the keypoint's positions among the names, x and y."""


class Marks(BaseModel, frozen=True):
    """A prompt in the making, which may have names but no marks yet."""

    individuals: tuple[Name, ...] = (DEFAULT_INDIVIDUAL,)
    keypoints: tuple[Name, ...] = ()
    points: tuple[Mark, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        animals, keypoints = len(self.individuals), len(self.keypoints)
        if any(
            len({*map(folded, each)}) < len(each) for each in (self.individuals, self.keypoints)
        ):
            raise ValueError("two animals or two keypoints have the same name")
        if not animals or any(a >= animals or k >= keypoints for _, a, k, _, _ in self.points):
            raise ValueError("a mark belongs to no animal or keypoint")
        if len({mark[:3] for mark in self.points}) < len(self.points):
            raise ValueError("a point is marked twice on one frame")
        entries = len({mark[0] for mark in self.points}) * animals * keypoints
        if animals * keypoints > MAX_PROMPT_POINTS or entries > MAX_PROMPT_ENTRIES:
            raise ValueError("the prompt is over the limit of its size")
        return self

    @classmethod
    def of(cls, prompt: Prompt) -> "Marks":
        places, positions = np.argwhere(prompt.marked).tolist(), prompt.points[prompt.marked]
        points = tuple(
            (int(prompt.frames[row]), animal, keypoint, x, y)
            for (row, animal, keypoint), (x, y) in zip(places, positions.tolist(), strict=True)
        )
        try:
            return cls(individuals=prompt.individuals, keypoints=prompt.keypoints, points=points)
        except ValueError as error:
            raise InputError("the page takes distinct names of 1 to 200 characters") from error

    def prompt(self) -> Prompt:
        frames = np.unique([mark[0] for mark in self.points])
        points = np.full((len(frames), len(self.individuals), len(self.keypoints), 2), np.nan)
        for frame, animal, keypoint, *position in self.points:
            points[np.searchsorted(frames, frame), animal, keypoint] = position
        return Prompt(frames, points, self.individuals, self.keypoints)


class MarksFile:
    """A prompt CSV that the page keeps up to date."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def revision(self) -> str:
        """Changes with the content, whoever changes that."""
        return digest_files([self.path]) if self.path.exists() else ""

    def load(self) -> Marks:
        """The marks, or none if there is no file.

        Raises:
            InputError: If it is no prompt, or holds what saving would lose, such as other columns.
        """
        if not self.path.exists():
            return Marks()
        rows = list(read_rows(self.path, ("frame", "keypoint", "x", "y")))
        lines = sum(bool(re.search(r"\w", line)) for line in read_text(self.path).split("\n"))
        other_cells = (
            cell for row in rows for name, cell in row.cells.items() if name not in _COLUMNS
        )
        if lines > len(rows) + 1 or any(other_cells):
            raise InputError(
                f"{self.path} has other columns or lines, which saving would lose. Start from it "
                "with --prompt and save elsewhere with --out, or add --overwrite."
            )
        if any(row.position() for row in rows):
            return Marks.of(read_prompt(self.path))
        individuals, keypoints = Names(), Names()
        for row in rows:
            individuals.index(row.text("individual") or DEFAULT_INDIVIDUAL)
            keypoints.index(row.text("keypoint"))
        names = tuple(individuals.spellings or [DEFAULT_INDIVIDUAL]), tuple(keypoints.spellings)
        return Marks.of(Prompt(np.empty(0), np.empty((0, *map(len, names), 2)), *names))

    def save(self, marks: Marks) -> None:
        """The first frame has a row for every point, so that all names keep their places."""
        first = min((mark[0] for mark in marks.points), default=0)
        every = product([first], range(len(marks.individuals)), range(len(marks.keypoints)))
        positions = dict.fromkeys(every, (np.nan, np.nan)) | {m[:3]: m[3:] for m in marks.points}
        rows = (
            (frame, marks.individuals[animal], marks.keypoints[keypoint], *position)
            for (frame, animal, keypoint), position in sorted(positions.items())
        )
        with writing(self.path):
            write_rows(self.path, _COLUMNS, rows)
