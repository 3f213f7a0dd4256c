"""A prompt from any supported file."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np
from PIL import Image

from faunabench.bench.core import Frames, InputError, Prompt
from faunabench.bench.core.limits import MAX_PROMPT_ENTRIES, MAX_PROMPT_POINTS
from faunabench.bench.formats import deeplabcut, poseinterface, yolo
from faunabench.bench.formats.coco import read_coco
from faunabench.bench.formats.coco_poses import coco_tables
from faunabench.bench.formats.poses import NO_NUMBER, PoseTable, place_of
from faunabench.bench.formats.prompt_csv import read_prompt
from faunabench.bench.formats.sleap_labels import read_sleap
from faunabench.bench.formats.tables import folded, read_text

_FOLDERS_ABOVE_YOLO_LABELS = 3


def read_any_prompt(
    path: Path, frames: Frames, video: Path | None = None, frame: int | None = None
) -> Prompt:
    """Read the marks that a file has for these frames.

    Labels give all their frames. Predictions, and animals without identities, give only the first
    frame that has the most points.

    Args:
        path: A prompt CSV, a file of DeepLabCut, SLEAP, COCO or poseinterface, or YOLO pose labels.
        video: The file or folder that the frames come from, by whose name the labels are chosen.
        frame: Take only this one.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file")
    name = "" if video is None else video.resolve().name if video.is_dir() else video.stem
    images = {folded(each.stem): n for n, each in enumerate(getattr(frames, "paths", ()))}
    tables = _read_tables(path, frames, name, frame)
    if tables is None:
        prompt = read_prompt(path)
        rows = _rows_of(frame, prompt.frames, path)
        return replace(prompt, frames=prompt.frames[rows], points=prompt.points[rows])
    tables = _of_video(tables, name, images, path)
    # Of a SLEAP file's labels and predictions, the first that has the frame.
    table = next((each for each in tables if frame in each.frames.tolist()), tables[0])
    _with_picture_size(table).check_size(frames.size, video or "the video")
    if table.length not in (None, len(frames)) and not images:
        counts = f"{table.length:,} frames, but {video or 'the video'} has {len(frames):,}"
        raise InputError(f"{path}: the labels are for a video of {counts}")
    return _as_prompt(table, frames, frame)


def _read_tables(
    path: Path, frames: Frames, name: str, frame: int | None
) -> list[PoseTable] | None:
    """None for our own CSV."""
    suffix = path.suffix.lower()
    if path.is_dir() or suffix in (".yaml", ".yml"):
        return _read_yolo_folder(path, frames)
    if suffix == ".slp":
        return [each for v in read_sleap(path) for each in (v.labels, v.everything) if each]
    if poseinterface.FILE_NAME.fullmatch(path.name):
        return [poseinterface.read_poseinterface(path, name)]
    if suffix == ".json":
        return coco_tables(read_coco(path))
    if suffix in deeplabcut.H5_SUFFIXES:
        return deeplabcut.read_poses(path)
    start = read_text(path)[: 2**20]
    if re.search(r'(?im)^ *"?coords"? *[,;\t|] *"?[xy,;\t|]', start):
        return deeplabcut.read_poses(path)
    if suffix == ".txt" and not re.search(r"(?i)keypoint|bodypart", start):
        return _read_yolo_file(path, frames, frame)
    return None


def _read_yolo_folder(path: Path, frames: Frames) -> list[PoseTable]:
    root = path if path.is_dir() else path.parent
    if not (settings := yolo.settings_file(root)):
        raise InputError(f"{path}: name a file of labels, or a YOLO pose folder with its data.yaml")
    videos: dict[str, dict[int, Path]] = {}
    for file in yolo.label_files(root):
        video, number = place_of(file.relative_to(root).as_posix())
        if (other := videos.setdefault(video, {}).setdefault(number, file)) != file:
            raise InputError(f"{other} and {file} are for the same frame; name one of them")
    shape = yolo.read_settings(settings)
    return [each for item in videos.items() for each in _yolo_tables(*item, shape, frames)]


def _read_yolo_file(path: Path, frames: Frames, frame: int | None) -> list[PoseTable]:
    above = path.absolute().parents[:_FOLDERS_ABOVE_YOLO_LABELS]
    settings = next(filter(None, map(yolo.settings_file, above)), None)
    shape = yolo.read_settings(settings) if settings else yolo.guess_settings(path)
    video, number = place_of(path.name)
    if frame is not None:
        tables = _yolo_tables("", {frame: path}, shape, frames)
        return [replace(table, images=()) for table in tables]
    tables = _yolo_tables(video, {number: path}, shape, frames)
    if any(table.predicted for table in tables) and not hasattr(frames, "paths"):
        raise InputError(f"{path}: say which frame it is for; YOLO numbers its predictions from 1")
    return tables


def _yolo_tables(
    video: str, files: dict[int, Path], settings: yolo.YoloSettings, frames: Frames
) -> list[PoseTable]:
    table = yolo.read_yolo(files, video, settings, frames.size)
    return [replace(table, images=tuple(files[n].name for n in table.frames))] if table else []


def _of_video(
    tables: Sequence[PoseTable], name: str, images: dict[str, int], path: Path
) -> list[PoseTable]:
    """Those that are about the video, with its frame numbers."""
    if not (tables := [table for table in tables if table.marked.any()]):
        raise InputError(f"{path}: no keypoint is marked, or predicted with confidence")
    names = list(dict.fromkeys(table.video for table in tables))
    chosen = [table for table in tables if name and folded(table.video) == folded(name)]
    if not chosen and images:
        # Images that bear their video's name are known in any folder.
        chosen = [t for t in tables if t.images and t.video in PureWindowsPath(t.images[0]).stem]
    chosen = chosen or [t for t in tables if not t.video or (not name and len(names) == 1)]
    if not chosen:
        listed = ", ".join(names[:5]) + ", …" * (len(names) > 5)
        cause = f"not for {name}" if name else "and frames in memory have no name to choose by"
        raise InputError(f"{path}: has labels for {listed}, {cause}")
    if images:
        chosen = [each for table in chosen if len((each := _in_folder(table, images)).frames)]
    if not chosen:
        raise InputError(f"{path}: none of the images that it labels is in {name}")
    # COCO has a table for each video, and no paths by which to tell them apart.
    is_coco = path.suffix.lower() == ".json"
    if len({t if is_coco else (t.video_path, t.video) for t in chosen}) > 1:
        raise InputError(f"{path}: has labels for several videos named {name}; keep one")
    return chosen


def _in_folder(table: PoseTable, images: dict[str, int]) -> PoseTable:
    """In a folder, a frame's number is its image's place."""
    if not table.images:
        return table
    places = np.array([images.get(folded(PureWindowsPath(n).stem), -1) for n in table.images])
    found, rows = np.unique(places, return_index=True)
    return replace(table, frames=places).take(rows[found >= 0])


def _with_picture_size(table: PoseTable) -> PoseTable:
    """DeepLabCut states no size, but keeps the labelled images beside the labels."""
    if table.size or not table.images:
        return table
    parts, folder = PureWindowsPath(table.images[0]).parts, table.file.parent
    below = [deeplabcut.LABELED_DATA, table.video] * (folder / deeplabcut.LABELED_DATA).is_dir()
    try:
        with Image.open(folder.joinpath(*below, parts[-1])) as image:
            return replace(table, size=image.size) if image.format == "PNG" else table
    except (OSError, Image.DecompressionBombError):
        return table


def _as_prompt(table: PoseTable, frames: Frames, frame: int | None) -> Prompt:
    inside = np.asarray(((table.points >= -1) & (table.points <= frames.size)).all(axis=-1))
    counts = inside.sum(axis=(1, 2))
    if not counts.any():
        raise InputError(f"{table.file}: no keypoint is inside the picture")
    rows = np.flatnonzero(counts)
    rows = rows[_rows_of(frame, table.frames[rows], table.file)]
    if table.predicted or not table.identified:
        rows = rows[[counts[rows].argmax()]]
    numbers = table.frames[rows]
    for row in rows[(numbers == NO_NUMBER) | (np.diff(numbers, prepend=NO_NUMBER) == 0)][:1]:
        which = table.images[row] if table.images else f"row {row + 1}"
        raise InputError(f"{table.file}: {which} does not end with a frame number of its own")
    animals = np.flatnonzero(inside[rows].any(axis=(0, 2)))
    points = np.where(inside[rows, ..., None], table.points[rows], np.nan)[:, animals]
    size = math.prod(points.shape[1:3])
    if size > MAX_PROMPT_POINTS or size * len(rows) > MAX_PROMPT_ENTRIES:
        raise InputError(
            f"{table.file}: over the limit of {MAX_PROMPT_POINTS:,} points on a frame, "
            f"or {MAX_PROMPT_ENTRIES:,} in all"
        )
    return Prompt(numbers, points, tuple(table.individuals[n] for n in animals), table.keypoints)


def _rows_of(frame: int | None, numbers: np.ndarray, path: Path) -> np.ndarray:
    if frame is None:
        return np.arange(len(numbers))
    if frame not in numbers:
        nearest = numbers[np.abs(numbers - frame).argmin()]
        raise InputError(f"{path}: nothing is marked on frame {frame}; the nearest is {nearest}")
    return np.flatnonzero(numbers == frame)
