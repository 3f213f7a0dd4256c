"""What was clicked. Its only home is the prompt CSV, which is saved at every change."""

from itertools import product
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, FiniteFloat, NonNegativeInt, StringConstraints, model_validator

from faunabench.bench.core import InputError, Prompt
from faunabench.bench.core.limits import MAX_PROMPT_ENTRIES, MAX_PROMPT_POINTS
from faunabench.bench.execution.track_file import writing
from faunabench.bench.formats.prompt_csv import DEFAULT_INDIVIDUAL, Names
from faunabench.bench.formats.tables import folded, read_rows, write_rows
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
        return cls(individuals=prompt.individuals, keypoints=prompt.keypoints, points=points)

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
            InputError: If the file holds anything that saving would lose, such as other columns.
        """
        if not self.path.exists():
            return Marks()
        individuals, keypoints, points = Names(), Names(), []
        try:
            lines = self.path.read_text(encoding="utf-8").splitlines()
            rows = list(read_rows(self.path, _COLUMNS))
            if lines[0] != ",".join(_COLUMNS) or len(rows) != len(lines) - 1:
                raise ValueError("it has other columns or lines")
            for row in rows:
                point = (
                    individuals.index(row.text("individual")),
                    keypoints.index(row.text("keypoint")),
                )
                if position := row.position():
                    points.append((row.frame(), *point, *position))
            return Marks(
                individuals=tuple(individuals.spellings or [DEFAULT_INDIVIDUAL]),
                keypoints=tuple(keypoints.spellings),
                points=tuple(points),
            )
        except ValueError as error:
            raise InputError(
                f"{self.path} is not laid out as the page saves it. Start from it with --prompt "
                "and save elsewhere with --out, or add --overwrite to have it rewritten."
            ) from error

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
