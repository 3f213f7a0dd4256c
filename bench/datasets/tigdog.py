"""TigDog: `<animal>/` of frames, `ranges/<animal>/ranges.mat` and `landmarks/<animal>/`."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from faunabench.bench.core import InputError
from faunabench.bench.core.limits import MAX_FRAMES, MAX_LABEL_BYTES
from faunabench.bench.datasets.clips import Animal, Clip, Dataset, DatasetRecord, Labels
from faunabench.bench.datasets.finder import Finder
from faunabench.bench.datasets.taxonomy import family_of
from faunabench.bench.formats.problems import Problem
from faunabench.bench.media.images import ImageFrames

_KEYPOINTS = 19
# Where each of the skeleton's keypoints is. Tigers have their elbows where horses have knees.
_COLUMNS = {
    "horse": list(range(_KEYPOINTS)),
    "tiger": [*range(8), *range(14, 18), 12, 13, *range(8, 12), 18],
}
_FIRST_PIXEL = 1  # MATLAB counts from 1.


def is_tigdog(root: Path) -> bool:
    """Whether the folder has this layout."""
    return bool(_animals(root))


def tigdog_splits(root: Path, record: DatasetRecord) -> tuple[str, ...]:
    """There is no official split, so all, and each species."""
    return ("all", *_animals(root))


def read_tigdog(root: Path, record: DatasetRecord, split: str) -> Dataset:
    """One clip for each shot that has landmarks."""
    finder, clips, problems, unlabelled = Finder(root), [], [], 0
    for animal in _animals(root) if split == "all" else [split]:
        for shot, first, last in _read_ranges(root / "ranges" / animal / "ranges.mat"):
            file = finder.find(("landmarks", animal, f"{shot}.mat"))
            if not file:
                unlabelled += 1
                continue
            found = _read_shot(finder, file, animal, range(first, last + 1))
            if isinstance(found, Problem):
                problems.append(found)
            else:
                clips.append(found)
    notes = (f"Shots without landmarks, left out: {unlabelled}.",) * bool(unlabelled)
    skeleton = record.read_skeleton()
    return Dataset(record, root, split, skeleton, tuple(clips), notes, problems=tuple(problems))


def _animals(root: Path) -> list[str]:
    return [animal for animal in _COLUMNS if (root / "ranges" / animal / "ranges.mat").is_file()]


def _read_variable(file: Path, name: str) -> Any:
    """Raises ValueError if it cannot be had."""
    from scipy.io import loadmat, whosmat

    too_large = f"over the limit of {MAX_LABEL_BYTES // 2**20} MB"
    if file.stat().st_size > MAX_LABEL_BYTES:
        raise ValueError(too_large)
    try:
        # A small compressed file can hold a vast array.
        if all(8 * math.prod(shape) <= MAX_LABEL_BYTES for _, shape, _ in whosmat(file)):
            return loadmat(file, variable_names=[name])[name]
    except Exception as error:  # scipy has no one error for a damaged file.
        raise ValueError(f"no MATLAB variable `{name}`: {error}") from error
    raise ValueError(too_large)


def _read_ranges(file: Path) -> list[list[int]]:
    """Each shot's number, and its first and last frames."""
    try:
        ranges = _read_variable(file, "ranges").astype(np.int64)[:, :3]
        shots, firsts, lasts = ranges.T
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(
            f"{file}: expected rows of shot, first and last frame ({error})"
        ) from error
    repeated = np.ones(len(shots), bool)
    repeated[np.unique(shots, return_index=True)[1]] = False
    for row in np.flatnonzero(repeated | (lasts < firsts) | (lasts - firsts >= MAX_FRAMES))[:1]:
        raise InputError(f"{file}, row {row + 1}: the shot is repeated, or its frames are no range")
    return ranges.tolist()


def _read_shot(finder: Finder, file: Path, animal: str, numbers: range) -> Clip | Problem:
    try:
        cells = _read_variable(file, "landmarks").ravel()
    except ValueError as error:
        return Problem(file, "", "the file cannot be read", str(error), fatal=True)
    if len(cells) < len(numbers):
        detail = f"{len(cells)} for {len(numbers)} frames"
        return Problem(file, "", "there are fewer landmarks than frames", detail, fatal=True)
    points = np.full((len(numbers), _KEYPOINTS, 2), np.nan)
    for row, cell in enumerate(cells[: len(numbers)]):
        try:
            _fill(points[row], cell)
        except (ValueError, TypeError, IndexError):
            cause = "expected a struct of (x, y) rows and their visibility"
            return Problem(file, f"landmarks{{{row + 1}}}", cause, fatal=True)
    paths = {n: finder.find((animal, f"{n:08d}.jpg")) for n in numbers}
    if missing := [number for number, path in paths.items() if not path]:
        cause = "a frame's picture is not here, so the shot is left out"
        return Problem(file, "", cause, f"{animal}/{missing[0]:08d}.jpg")

    points = points[:, None, _COLUMNS[animal]] - _FIRST_PIXEL
    labels = Labels(
        frames=np.arange(len(numbers)),
        points=points,
        visible=np.isfinite(points).all(axis=-1),
        boxes=np.full((len(numbers), 1, 4), np.nan),
        mask_areas=np.full((len(numbers), 1), np.nan),
    )
    name = f"{animal}/{file.stem}"
    frames = ImageFrames([path for path in paths.values() if path])
    return Clip(name, name, frames, (Animal(animal, animal, family_of(animal)),), labels)


def _fill(points: np.ndarray, cell: np.ndarray) -> None:
    """Put a frame's visible landmarks in (19, 2). The neck, which is last, may be lacking."""
    if cell.size:
        positions, flags, *_ = cell.ravel()[0]
        count = max(_KEYPOINTS - 1, min(_KEYPOINTS, len(positions)))
        positions = positions[:count].astype(float).reshape(count, 2)
        visible = (flags.ravel()[:count] > 0) & positions.any(axis=1)
        points[:count][visible] = positions[visible]
