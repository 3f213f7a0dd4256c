"""A COCO file's annotations, video by video."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PureWindowsPath

import numpy as np

from faunabench.bench.core import InputError
from faunabench.bench.formats.coco import CocoFile, Image, Instance
from faunabench.bench.formats.poses import PoseTable, gather, place_of
from faunabench.bench.formats.video_facts import VIDEO_SUFFIXES

Placer = Callable[[Image], tuple[str, int]]
"""Gives an image's video and frame."""


def coco_tables(coco: CocoFile, placer: Placer | None = None) -> list[PoseTable]:
    """The visible points of each video, which by default ids or else file names tell."""
    for fault in (problem for problem in coco.problems if problem.fatal):
        raise InputError(str(fault))
    videos: dict[tuple[object, str], dict[int, int]] = {}
    for row, instance in enumerate(coco.instances):
        if coco.visible[row].any():
            name, frame = placer(instance.image) if placer else _place(coco, instance.image)
            videos.setdefault((instance.image.video_id, name), {})[row] = frame
    if not videos:
        raise InputError(f"{coco.path}: no keypoint is labelled as visible")
    return [_table(coco, name, frames) for (_, name), frames in videos.items()]


def _place(coco: CocoFile, image: Image) -> tuple[str, int]:
    name, frame = place_of(image.file_name)
    if image.video_id in coco.videos:
        stated = PureWindowsPath(coco.videos[image.video_id])
        name = stated.stem if stated.suffix.lower() in VIDEO_SUFFIXES else stated.name
    return name, frame if image.frame_id is None else image.frame_id


def _table(coco: CocoFile, name: str, frames: dict[int, int]) -> PoseTable:
    rows = list(frames)
    instances = [coco.instances[row] for row in rows]
    images: dict[int, Image] = {}
    for frame, instance in zip(frames.values(), instances, strict=True):
        if (other := images.setdefault(frame, instance.image)) is not instance.image:
            both = f"{other.file_name} and {instance.image.file_name}"
            raise InputError(f"{coco.path}: {both} are the same frame of one video")
    points = np.where(coco.visible[rows, :, None], coco.points[rows], np.nan)
    numbers, tracks = np.array(list(frames.values())), list(map(_animal, instances))
    table = gather(coco.path, name, coco.keypoints, numbers, tracks, points, coco.boxes[rows])
    first = instances[0].image
    return replace(
        table,
        predicted=any(each.predicted for each in instances),
        images=tuple(images[frame].file_name for frame in table.frames.tolist()),
        size=(first.width, first.height) if first.width and first.height else None,
    )


def _animal(instance: Instance) -> str:
    """Without a track it is the category, which will do if that is never twice on a frame."""
    track = "" if instance.track is None else f"-{instance.track}"
    return instance.track_name or instance.category.name + track
