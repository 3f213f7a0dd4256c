"""A YOLO pose folder, whose images are gathered into videos by their names."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from natsort import natsorted

from faunabench.bench.core.limits import MAX_FRAMES
from faunabench.bench.datasets.clips import Dataset
from faunabench.bench.datasets.moved_files import Surroundings
from faunabench.bench.datasets.recordings import Recording, Request, build_dataset
from faunabench.bench.formats import yolo
from faunabench.bench.formats.poses import place_of
from faunabench.bench.formats.problems import Problem
from faunabench.bench.media.images import ImageFrames, list_images, open_image, upright_size

_Pair = tuple[Path, Path]
"""A file of labels and its image."""


def is_folder(root: Path) -> bool:
    """Whether the folder has this layout."""
    return root.is_dir() and yolo.settings_file(root) is not None


def folder_of(file: Path) -> Path | None:
    """The folder whose `data.yaml` a file is."""
    return file.parent if file.suffix in (".yaml", ".yml") and is_folder(file.parent) else None


def read_folder(root: Path, request: Request) -> Dataset:
    """The training and validation sets are joined, since a video's frames are spread over both."""
    settings = yolo.read_settings(yolo.settings_file(root) or root)
    around, recordings = Surroundings(root), []
    problems: list[Problem] = []
    for name, pairs in _videos(root, list(_pairs(root, problems))):
        size = upright_size(next(iter(pairs.values()))[1])
        if table := yolo.read_yolo({n: pair[0] for n, pair in pairs.items()}, name, settings, size):
            images = [pairs[number][1] for number in table.frames.tolist()]
            table = replace(table, images=tuple(image.name for image in images))
            recordings.append(Recording(table, ImageFrames(images), around.videos_named(name)))
    note = "Images of one size whose names differ only in a number are taken as frames of a video."
    return build_dataset(request, root, recordings, problems, [note])


def _pairs(root: Path, problems: list[Problem]) -> Iterator[_Pair]:
    listed: dict[Path, dict[str, Path]] = {}
    for file in yolo.label_files(root):
        parts = file.parent.relative_to(root).parts
        folder = root.joinpath(*("images" if part == "labels" else part for part in parts))
        if folder not in listed:
            listed[folder] = {p.stem: p for p in list_images(folder)} if folder.is_dir() else {}
        if image := listed[folder].get(file.stem):
            yield file, image
        else:
            problems.append(Problem(file, "", "a labelled image is not here, so it is left out"))


def _videos(root: Path, pairs: list[_Pair]) -> Iterator[tuple[str, dict[int, _Pair]]]:
    """Each video's name and frames. An image that belongs to none is a video of one frame."""
    groups: dict[str, list[tuple[int, _Pair]]] = {}
    for pair in pairs:
        name, number = place_of(pair[1].relative_to(root).as_posix())
        groups.setdefault(name, []).append((number, pair))
    for name in natsorted(groups):
        # Augmented copies, or sets that were each numbered from 0, are not one sequence.
        frames = dict(groups[name])
        numbered = len(frames) == len(groups[name]) and 0 <= min(frames) <= max(frames) < MAX_FRAMES
        if numbered and len({_stored_size(image) for _, image in frames.values()}) == 1:
            yield name or "images", frames
        else:
            for _, pair in groups[name]:
                yield pair[1].relative_to(root).with_suffix("").as_posix(), {0: pair}


def _stored_size(path: Path) -> tuple[int, int]:
    with open_image(path) as image:
        return image.size
