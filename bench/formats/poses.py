"""What the files of DeepLabCut, SLEAP, COCO, YOLO and poseinterface are read into."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

import numpy as np

from faunabench.bench.core import InputError, Size
from faunabench.bench.core.limits import MAX_CLIP_LABELS
from faunabench.bench.formats.prompt_csv import DEFAULT_INDIVIDUAL

CONFIDENT = 0.6
"""DeepLabCut's default cut-off. A predicted point below it is taken as absent."""
NO_NUMBER = -1

_PADDING = (0, -1)
_MARGIN, _MOST_OUTSIDE = 0.02, 0.1
_ROBOFLOW_ENDING = re.compile(r"_(jpe?g|png)\.rf\.\w+$", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*?)[-_. ]*(?:(?<![a-z])(?:frame|image|img)[-_. ]*)?(\d+)", re.IGNORECASE)
_ANY_FOLDER = re.compile(
    r"(images?|imgs|frames|data|labels|train|val|valid|test)\d*", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class PoseTable:
    """The poses that a file has for one video, on L frames.

    Attributes:
        video: Its name, without folders or suffix. Empty if the file does not tell.
        frames: (L,) ascending numbers in the video. `NO_NUMBER` for an image that has none.
        points: (L, animals, keypoints, 2) x and y, NaN for a point that is absent or hidden.
        identified: Whether an animal has the same place on every frame.
        predicted: Whether a model gave some of the points.
        images: Each frame's picture, as the file names it. Empty if it names none.
        size: The pictures' width and height, if the file states them.
        length: The video's number of frames, likewise.
        video_path: Where the video was when the file was saved, likewise.
        boxes: (L, animals, 4) left, top, right and bottom, likewise.
    """

    file: Path
    video: str
    frames: np.ndarray
    points: np.ndarray
    individuals: tuple[str, ...]
    keypoints: tuple[str, ...]
    identified: bool = True
    predicted: bool = False
    images: tuple[str, ...] = ()
    size: Size | None = None
    length: int | None = None
    video_path: str = ""
    boxes: np.ndarray | None = None

    @property
    def marked(self) -> np.ndarray:
        """(L, animals, keypoints): where there is a position."""
        return np.isfinite(self.points).all(axis=-1)

    def take(self, rows: np.ndarray) -> "PoseTable":
        """The frames at these positions."""
        return replace(
            self,
            frames=self.frames[rows],
            points=self.points[rows],
            images=tuple(self.images[row] for row in rows) if self.images else (),
            boxes=None if self.boxes is None else self.boxes[rows],
        )

    def check_size(self, size: Size, pictures: object) -> None:
        """Refuse pictures of another size than the file states, or than its points imply."""
        actual = f"{pictures} is {size[0]}×{size[1]} pixels"
        if self.size and self.size != size:
            raise InputError(
                f"{self.file}: the labels are for {self.size[0]}×{self.size[1]}, but {actual}"
            )
        points, margin = self.points[self.marked], _MARGIN * max(size)
        outside = ((points < -margin) | (points > np.add(size, margin))).any(axis=-1)
        if outside.sum() > _MOST_OUTSIDE * len(points):
            x, y = points[outside][0]
            raise InputError(
                f"{self.file}: the labels are for another picture size: {actual}, and "
                f"{outside.sum():,} of {len(points):,} points lie outside, such as ({x:g}, {y:g})"
            )


def without_padding(points: np.ndarray) -> np.ndarray:
    """(..., 2) with NaN for (0, 0), (-1, -1) and all else that stands for an absent point."""
    x, y = points[..., 0], points[..., 1]
    absent = ~np.isfinite(points).all(axis=-1) | ((x == y) & np.isin(x, _PADDING))
    return np.where(absent[..., None], np.nan, points)


def gather(
    file: Path,
    video: str,
    keypoints: Sequence[str],
    frames: np.ndarray,
    tracks: Sequence[str | None],
    points: np.ndarray,
    boxes: np.ndarray | None = None,
) -> PoseTable:
    """Arrange N instances by frame and animal.

    Args:
        frames: (N,) the frame of each.
        tracks: The animal of each, or None. They count only if they tell all instances apart.
        points: (N, keypoints, 2).
        boxes: (N, 4).
    """
    numbers, rows = np.unique(frames, return_inverse=True)
    order, places = np.argsort(rows, kind="stable"), np.empty(len(rows), int)
    places[order] = np.arange(len(rows)) - np.searchsorted(rows[order], rows[order])
    named = {name: index for index, name in enumerate(filter(None, dict.fromkeys(tracks)))}
    most = MAX_CLIP_LABELS // (len(numbers) * len(keypoints))
    identified = all(tracks) and len(set(zip(rows.tolist(), tracks, strict=True))) == len(rows)
    if identified := identified and len(named) <= most:
        names, places = tuple(named), np.array([named[name or ""] for name in tracks])
    elif identified := not places.any() and len(named) <= 1:
        names = (*named, DEFAULT_INDIVIDUAL)[:1]
    else:
        names = tuple(f"{DEFAULT_INDIVIDUAL}{n + 1}" for n in range(places.max() + 1))
    if len(names) > most:
        raise InputError(f"{file}: over the limit of {MAX_CLIP_LABELS:,} points in a video")

    def spread(values: np.ndarray) -> np.ndarray:
        grid = np.full((len(numbers), len(names), *values.shape[1:]), np.nan)
        grid[rows, places] = values
        return grid

    poses, extents = spread(without_padding(points)), None if boxes is None else spread(boxes)
    return PoseTable(
        file, video, numbers, poses, names, tuple(keypoints), bool(identified), boxes=extents
    )


def place_of(image: str) -> tuple[str, int]:
    """The video and frame that an image's path implies, as `cage/img07.png` or `cage_7.jpg` do."""
    path = PureWindowsPath(image)
    stem = _ROBOFLOW_ENDING.sub("", path.stem)
    match = _NUMBERED.fullmatch(stem)
    if not match or len(match[2]) > 18:
        return stem, NO_NUMBER
    folder = "" if _ANY_FOLDER.fullmatch(path.parent.name) else path.parent.name
    return match[1] or folder, int(match[2])
