"""The latest tracks, kept in the cache so that they outlive a restart."""

import shutil
import uuid
from contextlib import suppress
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from faunabench.bench.execution.track_file import TrackFile, writing
from faunabench.bench.prompt_page.marks import Marks
from faunabench.bench.runtime.files import write_text

_DOUBTS = 12
_PROFILE_BINS = 1000
_LEAST_APART, _SHARE_APART = 5, 0.02


class Result(BaseModel, frozen=True):
    """What the page shows of a finished job, besides the points.

    Attributes:
        name: Of the file with the points. No two results have the same.
        marks: What it was tracked from.
        profile: The lowest confidence in each of equal parts of the range.
        doubts: The least confident frames with their confidence, the worst first.
    """

    name: str
    method: str
    marks: Marks
    first: int
    last: int
    profile: list[float]
    doubts: list[tuple[int, float]]


class ResultShelf:
    """Holds one result at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._record = folder, folder / "result.json"

    def load(self) -> Result | None:
        """None if there is none, or it is damaged."""
        with suppress(OSError, ValueError):
            result = Result.model_validate_json(self._record.read_bytes())
            return result if self.answers(result).is_whole else None
        return None

    def answers(self, result: Result) -> TrackFile:
        shape = len(result.marks.individuals), len(result.marks.keypoints)
        return TrackFile(
            self._folder / result.name, np.arange(result.first, result.last + 1), shape
        )

    def keep(self, answers: TrackFile, marks: Marks, method: str) -> Result:
        """Replace the result."""
        confidence = _frame_confidence(answers, marks)
        parts = np.array_split(confidence, min(len(confidence), _PROFILE_BINS))
        result = Result(
            name=f"{uuid.uuid4().hex}.tracks",
            method=method,
            marks=marks,
            first=int(answers.frames[0]),
            last=int(answers.frames[-1]),
            profile=[float(part.min()) for part in parts],
            doubts=[(int(answers.frames[row]), confidence[row]) for row in worst_rows(confidence)],
        )
        with writing(self._folder):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.copyfile(answers.path, self._folder / result.name)
            write_text(self._record, result.model_dump_json())
        for old in set(self._folder.glob("*.tracks")) - {self._folder / result.name}:
            with suppress(OSError):  # Windows keeps a file that is being read.
                old.unlink()
        return result


def worst_rows(confidence: np.ndarray) -> list[int]:
    """The lowest, leaving out their neighbours, which one correction mends as well."""
    apart = max(_LEAST_APART, round(_SHARE_APART * len(confidence)))
    remaining, rows = confidence.copy(), list[int]()
    while len(rows) < _DOUBTS and remaining.min() < 1:
        rows.append(row := int(remaining.argmin()))
        remaining[max(0, row - apart) : row + apart + 1] = 1
    return rows


def _frame_confidence(answers: TrackFile, marks: Marks) -> np.ndarray:
    """(T,) the mean over the points of each frame's worst animal, and 1 where the user marked.

    For a method that gives no confidence, a visible point counts as 1 and a hidden one as 0.
    """
    prompt = marks.prompt()
    asked = np.asarray(prompt.marked.any(axis=0))
    present, counts = asked.any(axis=1), asked.sum(axis=1)
    parts = []
    for chunk in answers.chunks():
        each = np.where(np.isfinite(chunk.confidence), chunk.confidence, chunk.visible) * asked
        parts.append((each.sum(axis=2)[:, present] / counts[present]).min(axis=1))
    return np.where(np.isin(answers.frames, prompt.frames), 1.0, np.concatenate(parts))
