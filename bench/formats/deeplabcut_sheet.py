"""DeepLabCut's table of labels or predictions, whether it is kept as CSV or as H5."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np

from faunabench.bench.core import InputError, Prompt, Tracks
from faunabench.bench.core.limits import MAX_CLIP_LABELS, MAX_FRAMES
from faunabench.bench.formats.poses import CONFIDENT, NO_NUMBER, PoseTable, without_padding
from faunabench.bench.formats.prompt_csv import DEFAULT_INDIVIDUAL, Names
from faunabench.bench.formats.timeline import every_frame, scores

SCORER = "faunabench"
UNIQUE_PARTS = "single"
"""The individual under which DeepLabCut files landmarks of the scene."""
AXES = ("x", "y", "likelihood")


class Column(NamedTuple):
    """`individual` is empty in a table for one animal, which has no such header row."""

    individual: str
    bodypart: str
    axis: str


@dataclass(frozen=True)
class Header:
    """The rows above the values."""

    scorer: str
    columns: tuple[Column, ...]

    @property
    def levels(self) -> dict[str, list[str]]:
        """Each header row, by its name."""
        individuals, bodyparts, axes = map(list, zip(*self.columns, strict=True))
        named = {"individuals": individuals} if any(individuals) else {}
        scorers = [self.scorer] * len(axes)
        return {"scorer": scorers, **named, "bodyparts": bodyparts, "coords": axes}


@dataclass(frozen=True, eq=False)
class Sheet:
    """A file as it stands.

    Attributes:
        index: For each row, the path of its image with forward slashes, or its frame number.
        values: (rows, columns), NaN where blank.
    """

    path: Path
    header: Header
    index: list[str]
    values: np.ndarray


def pose_tables(sheet: Sheet) -> list[PoseTable]:
    """A table for each video, with columns matched by name, whatever their order.

    Several animals are taken as identified only in a video's predictions, which are tracked.
    """
    if not sheet.index:
        raise InputError(f"{sheet.path}: no image is labelled")
    individuals, keypoints, points = _points(sheet)
    animals = np.array(individuals) != UNIQUE_PARTS
    numbered = all(name.isdecimal() for name in sheet.index)
    predicted = numbered or any(each.axis == "likelihood" for each in sheet.header.columns)
    tables = []
    for video, rows in (_one_video(sheet) if numbered else _by_folder(sheet)).items():
        numbers = np.array([_frame_number(sheet.index[row], numbered) for row in rows])
        several = np.isfinite(points[rows][:, animals]).any(axis=(0, 2, 3)).sum() > 1
        table = PoseTable(
            sheet.path,
            video,
            numbers,
            points[rows],
            individuals,
            keypoints,
            identified=numbered or not several,
            predicted=predicted,
            images=() if numbered else tuple(sheet.index[row] for row in rows),
        )
        tables.append(table.take(np.argsort(numbers, kind="stable")))
    return tables


def frame_number(image: str) -> int:
    """The number that ends an image's name, or `NO_NUMBER`."""
    return _frame_number(image, numbered=False)


def _frame_number(name: str, numbered: bool) -> int:
    digits = re.search(r"(?<!\d)\d{1,18}$", name if numbered else PureWindowsPath(name).stem)
    return int(digits[0]) if digits and int(digits[0]) < MAX_FRAMES else NO_NUMBER


def _one_video(sheet: Sheet) -> dict[str, list[int]]:
    """Predictions are named after their video, followed by the model's name."""
    named = re.fullmatch(r"(.+?)(DLC|DeepCut)_.*", sheet.path.stem)
    return {named[1] if named else "": list(range(len(sheet.index)))}


def _by_folder(sheet: Sheet) -> dict[str, list[int]]:
    folders: dict[str, list[int]] = {}
    for row, name in enumerate(sheet.index):
        folders.setdefault(PureWindowsPath(name).parent.name, []).append(row)
    return folders


def _points(sheet: Sheet) -> tuple[tuple[str, ...], tuple[str, ...], np.ndarray]:
    """The individuals, the keypoints and (rows, individuals, keypoints, 2)."""
    individuals, keypoints = Names(), Names()
    places: dict[tuple[int, int], dict[str, int]] = {}
    for column, (animal, bodypart, axis) in enumerate(sheet.header.columns):
        if axis in AXES:
            place = individuals.index(animal or DEFAULT_INDIVIDUAL), keypoints.index(bodypart)
            if places.setdefault(place, {}).setdefault(axis, column) != column:
                raise InputError(f"{sheet.path}: '{bodypart}' has two {axis} columns")
    if not places or any(not {"x", "y"} <= axes.keys() for axes in places.values()):
        raise InputError(f"{sheet.path}: every body part needs an x and a y in the coords row")
    shape = len(sheet.index), len(individuals.spellings), len(keypoints.spellings)
    if np.prod(shape) > MAX_CLIP_LABELS:
        raise InputError(f"{sheet.path}: over the limit of {MAX_CLIP_LABELS:,} points")
    points = np.full((*shape, 2), np.nan)
    for (row, column), axes in places.items():
        pairs = sheet.values[:, [axes["x"], axes["y"]]]
        for half in np.flatnonzero(np.isnan(pairs).sum(axis=1) == 1)[:1]:
            where = f"{sheet.index[half]}, {keypoints.spellings[column]}"
            raise InputError(f"{sheet.path}, {where}: give both x and y, or neither")
        if "likelihood" in axes:
            pairs[sheet.values[:, axes["likelihood"]] < CONFIDENT] = np.nan
        points[:, row, column] = pairs
    return tuple(individuals.spellings), tuple(keypoints.spellings), without_padding(points)


def tracks_header(prompt: Prompt) -> Header:
    """That of predictions. A lone animal without a name of its own has no individuals row."""
    animals = ("",) if prompt.individuals == (DEFAULT_INDIVIDUAL,) else prompt.individuals
    return Header(SCORER, tuple(map(Column._make, product(animals, prompt.keypoints, AXES))))


def tracks_values(
    chunks: Iterable[Tracks], prompt: Prompt, frame_count: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of (T,) frame numbers and (T, columns) values, for every frame of the video."""
    for block in every_frame(chunks, prompt, frame_count):
        values = np.concatenate([block.points, scores(block)[..., None]], axis=-1)
        yield block.frames, values.reshape(len(block), -1)
