"""YOLO pose: a text file for each image, with a line for each animal in fractions of its size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from faunabench.bench.core import InputError, Size
from faunabench.bench.core.limits import MAX_KEYPOINTS
from faunabench.bench.formats.poses import CONFIDENT, PoseTable, gather, without_padding
from faunabench.bench.formats.tables import Row, read_text, within_limit
from faunabench.bench.runtime.configs import read_yaml, validate

_LEADING = 5  # The class and the box.
_TRAILING = 2  # Predictions may end with a confidence and a track.
_LARGEST_FRACTION = 1.5


@dataclass(frozen=True)
class YoloSettings:
    """What `data.yaml` says of the lines. Ultralytics names keypoints by class, sleap-io once."""

    kpt_shape: tuple[
        Annotated[int, Field(ge=1, le=MAX_KEYPOINTS)], Annotated[int, Field(ge=2, le=3)]
    ]
    kpt_names: dict[int | str, list[str | int]] | list[str | int] | None = None
    node_names: list[str | int] | None = None

    @property
    def keypoints(self) -> tuple[str, ...]:
        given = self.kpt_names or self.node_names or []
        names = tuple(map(str, next(iter(given.values())) if isinstance(given, dict) else given))
        if len(set(names)) == len(names) == self.kpt_shape[0]:
            return names
        return tuple(f"keypoint{number + 1}" for number in range(self.kpt_shape[0]))


def settings_file(folder: Path) -> Path | None:
    """The folder's YAML file that describes poses."""
    files = (path for path in sorted(folder.glob("[!.]*.y*ml")) if path.is_file())
    return next((path for path in files if b"kpt_shape" in within_limit(path).read_bytes()), None)


def read_settings(path: Path) -> YoloSettings:
    """Read `data.yaml`. Its paths, which are often stale, and its script are not used."""
    return validate(YoloSettings, read_yaml(within_limit(path)), path)


def label_files(root: Path) -> list[Path]:
    """Those under `labels/`, `labels/<split>/` or `<split>/labels/`."""
    found = {path for start in ("", "*/") for path in root.glob(f"{start}labels/**/[!.]*.txt")}
    return sorted(path for path in found if path.name != "classes.txt")


def guess_settings(path: Path) -> YoloSettings:
    """For a file on its own, which is unambiguous only if every third value is a visibility."""
    lines = [values[_LEADING:] for _, values in _lines(path)]
    if lines and all(each and not len(each) % 3 and set(each[2::3]) <= {0, 1, 2} for each in lines):
        return YoloSettings((len(lines[0]) // 3, 3))
    raise InputError(f"{path}: to read it as YOLO pose, put a data.yaml with kpt_shape beside it")


def read_yolo(
    files: Mapping[int, Path], video: str, settings: YoloSettings, size: Size
) -> PoseTable | None:
    """One video's files, by frame, in pixels of that size. None if they are all empty."""
    count, depth = settings.kpt_shape
    needed = _LEADING + count * depth
    found = [(frame, *line) for frame, path in files.items() for line in _lines(path)]
    if not found:
        return None
    for _, row, line in found:
        if not needed <= len(line) <= needed + _TRAILING:
            raise row.error(f"{len(line)} values, where {count} keypoints take {needed}")
    values = np.array([line[:needed] for _, _, line in found])
    triples = values[:, _LEADING:].reshape(-1, count, depth)
    flags = triples[..., 2] if depth == 3 else np.ones(triples.shape[:2])
    scored = bool((flags % 1 > 0).any())
    # As in COCO, 1 means hidden unless there is no 2.
    visible = flags >= (CONFIDENT if scored else 2 if (flags == 2).any() else 1)
    points = np.where(visible[..., None], without_padding(triples[..., :2]), np.nan)
    for index in np.flatnonzero((points > _LARGEST_FRACTION).any(axis=(1, 2)))[:1]:
        raise found[index][1].error("x and y must be fractions of the picture, not pixels")
    centres, sides = values[:, 1:3] * size, values[:, 3:5] * size
    boxes = np.hstack([centres - sides / 2, centres + sides / 2])
    frames, origin = np.array([frame for frame, _, _ in found]), found[0][1].path
    tracks = _tracks(values[:, 0])
    table = gather(origin, video, settings.keypoints, frames, tracks, points * size, boxes)
    return replace(table, predicted=scored or any(len(line) > needed for _, _, line in found))


def _tracks(classes: np.ndarray) -> Sequence[str | None]:
    """Classes tell animals apart if there are several."""
    return [f"class{each:g}" for each in classes] if np.ptp(classes) else [None] * len(classes)


def _lines(path: Path) -> list[tuple[Row, list[float]]]:
    found = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if (cells := line.split()) and not cells[0].startswith("#"):
            row = Row(path, number, " ", {})
            try:
                found.append((row, [float(cell.replace(",", ".")) for cell in cells]))
            except ValueError as error:
                raise row.error(f"expected only numbers ({error})") from error
    return found
