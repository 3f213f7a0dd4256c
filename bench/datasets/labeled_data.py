"""Adding tracked frames to a DeepLabCut project's `labeled-data`, beside the user's own labels."""

import shutil
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from pathlib import Path, PureWindowsPath
from typing import Any

import cv2
import numpy as np

from faunabench.bench.core import Frames, InputError, Prompt, Tracks
from faunabench.bench.core.names import match_keypoints
from faunabench.bench.datasets.source_videos import same_picture
from faunabench.bench.formats import deeplabcut_csv, deeplabcut_h5
from faunabench.bench.formats.deeplabcut import LABELED_DATA, label_files, read_config, read_sheet
from faunabench.bench.formats.deeplabcut_sheet import (
    SCORER,
    UNIQUE_PARTS,
    Column,
    Header,
    Sheet,
    frame_number,
)
from faunabench.bench.formats.tables import folded
from faunabench.bench.media.images import ImageFrames, list_images
from faunabench.bench.runtime.files import atomic_path, check_writable

_BACKUPS = "labeled-data-backups"
_Rows = dict[str, dict[Column, float]]
"""By image name, the values that are not blank."""


@dataclass(frozen=True)
class AddedFrames:
    """What became of the chosen frames.

    Attributes:
        kept: Those that had labels already, which stand as they were.
        notes: What the user should be told.
    """

    folder: Path
    added: tuple[int, ...]
    kept: tuple[int, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Target:
    """A video's folder as it stands, and the column for each of a prompt's coordinates."""

    folder: Path
    files: list[Path]
    header: Header
    rows: _Rows
    columns: dict[tuple[int, int, int], Column]
    listed: bool


def check_labeled_data(project: Path, video_name: str, prompt: Prompt) -> None:
    """Refuse now, rather than after tracking, a project that cannot take the prompt's names."""
    check_writable(_open_target(project, video_name, prompt).folder)


def write_labeled_data(
    project: Path,
    video_name: str,
    frames: Frames,
    tracks: Tracks,
    prompt: Prompt,
    chosen: Iterable[int],
) -> AddedFrames:
    """Save the chosen frames' pictures and visible points. No label or image is ever replaced.

    Args:
        project: A DeepLabCut project, or a new folder.
        video_name: Without folders or suffix.
        tracks: Has a row for each chosen frame.
    """
    target = _open_target(project, video_name, prompt)
    places = {frame: row for row, frame in enumerate(tracks.frames.tolist())}
    numbers = sorted({int(frame) for frame in chosen})
    if absent := [frame for frame in numbers if frame not in places]:
        raise InputError(f"frame {absent[0]} was not tracked, so it cannot be added to {project}")
    images = _image_names(target, frames, numbers)
    kept = [frame for frame in numbers if target.rows.get(images[frame])]
    values = {frame: _values(tracks, places[frame], target) for frame in numbers}
    added = [frame for frame in numbers if frame not in kept and values[frame]]
    notes = [f"Frames added to {target.folder}: {len(added)}. Check them before training."]
    notes += [f"Frames that keep the labels they had: {len(kept)}."] * bool(kept)
    if empty := len(numbers) - len(added) - len(kept):
        notes.append(f"Frames left out because no point is visible: {empty}.")
    if added:
        _check_pictures(target.folder, frames, {frame: images[frame] for frame in numbers})
        rows = target.rows | {images[frame]: values[frame] for frame in added}
        try:
            notes += _back_up(project, target)
            _write_pictures(target.folder, frames, {frame: images[frame] for frame in added})
            _write_sheets(target, rows)
        except OSError as error:
            raise InputError(f"cannot write in {project}: {error.strerror or error}") from error
        notes += [f"To train on them, add {video_name} to the project's videos."] * (
            not target.listed
        )
    return AddedFrames(target.folder, tuple(added), tuple(kept), tuple(notes))


def _open_target(project: Path, video_name: str, prompt: Prompt) -> _Target:
    if project.is_file():
        raise InputError(f"{project} is a file; name the project's folder")
    if any(project.glob("[cC]ollected[dD]ata*.csv")):
        raise InputError(f"{project} keeps its labels in one file; name a DeepLabCut project")
    config, folder = read_config(project), project / LABELED_DATA / _plain(video_name, project)
    files = label_files(folder) if folder.is_dir() else []
    sheets = [read_sheet(file) for file in files]
    scorer = str(config.get("scorer") or (sheets[0].header.scorer if sheets else SCORER))
    known = [column for sheet in sheets for column in sheet.header.columns] + _configured(config)
    if any(column.axis == "likelihood" for column in known):
        raise InputError(f"{files[0]}: holds predictions and not labels")
    if not known:
        animals = prompt.individuals if len(prompt.individuals) > 1 else [""]
        known = list(map(Column._make, product(animals, prompt.keypoints, "xy")))
    header = Header(_plain(scorer, project), tuple(dict.fromkeys(known)))
    if len({bool(column.individual) for column in header.columns}) > 1:
        raise InputError(f"{files[0]}: it and config.yaml differ on whether there are individuals")
    videos = {PureWindowsPath(str(path)).stem for path in config.get("video_sets") or ()}
    columns = _match(header, prompt, project, identity=config.get("identity") is True)
    return _Target(folder, files, header, _merged(sheets), columns, video_name in videos)


def _plain(name: str, project: Path) -> str:
    if name in ("", ".", "..") or PureWindowsPath(name).name != name:
        raise InputError(f"{project}: '{name}' cannot be part of a file's name")
    return name


def _configured(config: dict[str, Any]) -> list[Column]:
    def names(key: str) -> list[str]:
        return list(map(str, config[key])) if isinstance(config.get(key), list) else []

    if not config.get("multianimalproject"):
        return list(map(Column._make, product([""], names("bodyparts"), "xy")))
    animals = product(names("individuals"), names("multianimalbodyparts"), "xy")
    scene = product([UNIQUE_PARTS], names("uniquebodyparts"), "xy")
    return list(map(Column._make, (*animals, *scene)))


def _merged(sheets: Sequence[Sheet]) -> _Rows:
    """All that either copy has. DeepLabCut trains on the H5, but people edit the CSV."""
    rows: _Rows = {}
    for sheet in sheets:
        for name, values in zip(sheet.index, sheet.values.tolist(), strict=True):
            row = rows.setdefault(image := name.rpartition("/")[2], {})
            for column, value in zip(sheet.header.columns, values, strict=True):
                if not np.isnan(value) and abs(row.setdefault(column, value) - value) > 1e-3:
                    raise InputError(
                        f"{sheets[0].path} and its H5 copy differ on {column.bodypart} in {image}; "
                        "save the labels in DeepLabCut again, or remove the outdated file"
                    )
    return rows


def _match(
    header: Header, prompt: Prompt, project: Path, identity: bool
) -> dict[tuple[int, int, int], Column]:
    """By animal, keypoint and axis. Animals go by name or, if names mean nothing, in order."""
    offered = list(dict.fromkeys(column.individual for column in header.columns))
    by_name = {folded(name): name for name in offered}
    named = [by_name.get(folded(name)) for name in prompt.individuals]
    free = [name for name in offered if name not in (*named, UNIQUE_PARTS)]
    if named.count(None) > len(free) or (identity and None in named and len(offered) > 1):
        has = ", ".join(offered) if any(offered) else "one animal"
        raise InputError(f"{project} has {has}, but the prompt has {', '.join(prompt.individuals)}")
    columns = {}
    for animal, name in enumerate(free.pop(0) if each is None else each for each in named):
        parts = [c.bodypart for c in header.columns if c.individual == name and c.axis == "x"]
        found = match_keypoints(prompt.keypoints, parts)
        for keypoint in np.flatnonzero(prompt.marked[:, animal].any(axis=0)).tolist():
            if keypoint not in found:
                wanted = prompt.keypoints[keypoint]
                raise InputError(f"{project} has no body part {wanted}; it has {', '.join(parts)}")
            for axis, letter in enumerate("xy"):
                columns[animal, keypoint, axis] = Column(name, parts[found[keypoint]], letter)
    if len(set(columns.values())) < len(columns):
        raise InputError(f"{project}: two of the prompt's keypoints are the same body part there")
    return columns


def _values(tracks: Tracks, row: int, target: _Target) -> dict[Column, float]:
    points = tracks.points[row]
    shown = tracks.visible[row] & np.isfinite(points).all(axis=-1)
    return {c: round(float(points[at]), 4) for at, c in target.columns.items() if shown[at[:2]]}


def _image_names(target: _Target, frames: Frames, numbers: list[int]) -> dict[int, str]:
    """A frame that was extracted before keeps its name, however that is padded."""
    if (
        isinstance(frames, ImageFrames)
        and frames.paths[0].parent.resolve() == target.folder.resolve()
    ):
        return {frame: frames.paths[frame].name for frame in numbers}
    there = [path.name for path in list_images(target.folder)] if target.folder.is_dir() else []
    known = {frame_number(name): name for name in (*there, *target.rows)}
    padded = (len(name.partition(".")[0]) - len("img") for name in there if name.startswith("img"))
    digits = max([len(str(len(frames) - 1)), *padded])
    return {frame: known.get(frame, f"img{frame:0{digits}d}.png") for frame in numbers}


def _check_pictures(folder: Path, frames: Frames, chosen: dict[int, str]) -> None:
    """The folder may be that of another video of this name, or of a cropped one."""
    there = list_images(folder) if folder.is_dir() else []
    if there and (size := ImageFrames(there[:1]).size) != frames.size:
        sizes = f"{size[0]}×{size[1]} pixels, but the video is {frames.size[0]}×{frames.size[1]}"
        raise InputError(f"{there[0]} is {sizes}")
    if there and not isinstance(frames, ImageFrames):
        first = frame_number(there[0].name)
        chosen = ({first: there[0].name} if 0 <= first < len(frames) else {}) | chosen
    for frame, name in chosen.items():
        if (path := folder / name).exists() and not same_picture(
            ImageFrames([path])[0], frames[frame]
        ):
            raise InputError(f"{path} is not frame {frame} of this video; nothing was changed")


def _back_up(project: Path, target: _Target) -> list[str]:
    if not target.files:
        return []
    home = project / _BACKUPS / target.folder.name
    home.mkdir(parents=True, exist_ok=True)
    folder = tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d-%H%M%S}-", dir=home)
    for file in target.files:
        with atomic_path(Path(folder, file.name)) as scratch:
            shutil.copy2(file, scratch)
    return [f"The earlier files of labels are in {folder}."]


def _write_pictures(folder: Path, frames: Frames, chosen: dict[int, str]) -> None:
    new = {frame: folder / name for frame, name in chosen.items() if not (folder / name).exists()}
    for path, picture in zip(new.values(), frames.read(list(new)), strict=True):
        encoded = cv2.imencode(path.suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1]
        with atomic_path(path) as scratch:
            scratch.write_bytes(encoded.tobytes())


def _write_sheets(target: _Target, rows: _Rows) -> None:
    folder, header, images = target.folder, target.header, sorted(rows)
    values = np.array([[rows[image].get(c, np.nan) for c in header.columns] for image in images])
    index = [f"{LABELED_DATA}/{folder.name}/{image}" for image in images]
    stem = target.files[0].stem if target.files else f"CollectedData_{header.scorer}"
    sheet = Sheet(folder / stem, header, index, values)
    # Neither copy is replaced until both are written.
    with ExitStack() as stack:
        for suffix, module in ((".h5", deeplabcut_h5), (".csv", deeplabcut_csv)):
            module.write_labels(stack.enter_context(atomic_path(folder / f"{stem}{suffix}")), sheet)
