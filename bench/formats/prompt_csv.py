"""Prompt CSV: `frame,keypoint,x,y`, and optionally `individual`."""

import math
from pathlib import Path

import numpy as np

from faunabench.bench.core import InputError, Prompt
from faunabench.bench.core.limits import MAX_PROMPT_ENTRIES, MAX_PROMPT_POINTS
from faunabench.bench.formats.tables import folded, read_rows, write_rows

DEFAULT_INDIVIDUAL = "animal"


class Names:
    """Names in order of appearance. Spellings that differ only in case or encoding are one name."""

    def __init__(self) -> None:
        self._indices: dict[str, int] = {}
        self.spellings: list[str] = []

    def index(self, name: str) -> int:
        """The name's position, after adding it if it is new."""
        index = self._indices.setdefault(folded(name), len(self.spellings))
        if index == len(self.spellings):
            self.spellings.append(name)
        return index


def read_prompt(path: Path) -> Prompt:
    """Read a prompt. A row whose x and y are both blank names a keypoint without marking it."""
    individuals, keypoints = Names(), Names()
    marks: dict[tuple[int, int, int], tuple[float, float]] = {}
    for row in read_rows(path, ("frame", "keypoint", "x", "y")):
        if not row.text("keypoint"):
            raise row.error("the keypoint has no name")
        animal = individuals.index(row.text("individual"))
        if animal and not (row.text("individual") and individuals.spellings[0]):
            raise row.error("some rows name an individual and some do not; name it on every row")
        keypoint = keypoints.index(row.text("keypoint"))
        if len(individuals.spellings) * len(keypoints.spellings) > MAX_PROMPT_POINTS:
            raise row.error(f"over the limit of {MAX_PROMPT_POINTS:,} animals × keypoints")
        position = row.position()
        if position and marks.setdefault((row.frame(), animal, keypoint), position) != position:
            raise row.error(
                f"'{row.text('keypoint')}' is marked twice on frame {row.frame()}; "
                "tell animals apart in a column named individual"
            )
    if not marks:
        raise InputError(f"{path}: no keypoint is marked")
    places = np.array(list(marks))
    frames, rows = np.unique(places[:, 0], return_inverse=True)
    shape = (len(frames), len(individuals.spellings), len(keypoints.spellings))
    if math.prod(shape) > MAX_PROMPT_ENTRIES:
        raise InputError(
            f"{path}: over the limit of {MAX_PROMPT_ENTRIES:,} frames × animals × keypoints"
        )
    points = np.full((*shape, 2), np.nan)
    points[rows, places[:, 1], places[:, 2]] = list(marks.values())
    names = tuple(name or DEFAULT_INDIVIDUAL for name in individuals.spellings)
    return Prompt(frames, points, names, tuple(keypoints.spellings))


def write_prompt(path: Path, prompt: Prompt) -> None:
    """Write a row for each mark."""
    rows = (
        (prompt.frames[row], prompt.individuals[animal], prompt.keypoints[keypoint], x, y)
        for (row, animal, keypoint), (x, y) in zip(
            np.argwhere(prompt.marked), prompt.points[prompt.marked], strict=True
        )
    )
    write_rows(path, ("frame", "individual", "keypoint", "x", "y"), rows)
