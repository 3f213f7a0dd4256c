"""The result files of single-object trackers: one for each animal, with a line for each frame.

SiamRPN++ (PySOT) and STARK write left, top, width and height. SwinTrack's `bounding_box.txt`, in a
folder for each animal, holds left, top, right and bottom. The first line is the box that was given.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from faunabench.bench.core import InputError
from faunabench.bench.formats.tables import folded, read_text
from faunabench.bench.runtime.boxes import overlaps

_WITH_CORNERS = "bounding_box"
_SAME_BOX = 0.7  # as IoU, which allows for STARK's whole numbers


@dataclass(frozen=True, eq=False)
class Target:
    """An animal that a file must be found for.

    Attributes:
        alone: Whether the clip has no other, so that the clip's name is enough.
        frames: The numbers that the lines may stand for. Their count tells which it is.
        first_box: (4,) what the first line must hold, if that is known.
    """

    clip: str
    individual: str
    alone: bool
    frames: Sequence[np.ndarray]
    first_box: np.ndarray | None = None

    @property
    def name(self) -> str:
        return "/".join(filter(None, (self.clip, self.individual)))


def is_result_file(path: Path) -> bool:
    """Whether it is a .txt file without the header of a boxes CSV."""
    return path.suffix.lower() == ".txt" and "frame" not in read_text(path).lower()


def read_results(path: Path, targets: Sequence[Target]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each target's (T,) frames and (T, 4) corners, from a folder or, for one target, a file."""
    if path.is_dir():
        files = _files_by_name(path)
        return [_read_target(_file_of(target, files, path), target) for target in targets]
    if len(targets) != 1:
        raise InputError(
            f"{path} follows one animal, and there are {len(targets)}; name a folder of such files"
        )
    return [_read_target(path, targets[0])]


def _plain(name: str) -> str:
    """A tracker's sequence cannot have a slash in its name, so all separators count as one."""
    return re.sub(r"[\W_]+", "_", folded(name))


def _files_by_name(folder: Path) -> dict[str, list[Path]]:
    """Under every ending of its path, since trackers add folders of their own."""
    files = defaultdict(list)
    for file in sorted(folder.rglob("*.[tT][xX][tT]")):
        parts = file.relative_to(folder).with_suffix("").parts
        parts = parts[:-1] if folded(file.stem) == _WITH_CORNERS else parts
        for start in range(len(parts) * (not file.name.startswith("."))):
            files[_plain("/".join(parts[start:]))].append(file)
    return files


def _file_of(target: Target, files: dict[str, list[Path]], folder: Path) -> Path:
    names = [target.name, target.clip] if target.alone else [target.name]
    found = [file for name in names for file in files.get(_plain(name), ())]
    if not found:
        example = _plain(target.name)
        raise InputError(f"{folder}: no {example}.txt, nor {example}/{_WITH_CORNERS}.txt")
    if len(set(found)) > 1:
        raise InputError(f"{folder}: both {found[0]} and {found[-1]} are for {target.name}")
    return found[0]


def _read_target(file: Path, target: Target) -> tuple[np.ndarray, np.ndarray]:
    lines = enumerate(read_text(file).splitlines(), 1)
    rows = [_row(line, f"{file}, line {at}") for at, line in lines if line.strip(",; \t")]
    frames = next((each for each in target.frames if len(each) == len(rows)), None)
    if frames is None:
        counts = " or ".join(map(str, sorted({len(each) for each in target.frames})))
        raise InputError(f"{file}: {len(rows)} boxes, but {target.name} has {counts} frames")
    corners, meaning = np.array(rows), "left, top, right and bottom"
    if folded(file.stem) != _WITH_CORNERS:
        corners[:, 2:] += corners[:, :2]
        meaning = "left, top, width and height"
    if target.first_box is not None and overlaps(corners[0], target.first_box) < _SAME_BOX:
        raise InputError(
            f"{file}: read as {meaning}, the first line is not the first box of {target.name}"
        )
    # Trackers write an empty box for an animal that they have lost.
    corners[~((corners[:, 2:] > corners[:, :2]).all(axis=1) & np.isfinite(corners).all(1))] = np.nan
    return frames, corners


def _row(line: str, place: str) -> list[float]:
    # Where a line has tabs or semicolons, a comma is a decimal mark.
    spaced = line.replace(",", "." if re.search(r"\d\W*[;\t]\W*\d", line) else " ")
    try:
        numbers = [float(cell) for cell in re.findall(r'[^\s;"]+', spaced)]
    except ValueError:
        numbers = []
    if len(numbers) != 4:
        hint = "; run the tracker without VOT's restarts" * (len(numbers) == 1)
        raise InputError(f"{place}: expected the four numbers of a box{hint}")
    return numbers
