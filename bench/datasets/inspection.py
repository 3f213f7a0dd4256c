"""The faults that show only when pictures are opened, or splits compared."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path

import numpy as np

from faunabench.bench.core import InputError, Size
from faunabench.bench.datasets.clips import Clip, Dataset
from faunabench.bench.formats.problems import Problem
from faunabench.bench.media.images import ImageFrames, NumberedFrames, is_intact, upright_size

_MARGIN = 0.02  # Of the frame's side: labellers put points just beyond its edge.


def inspect_clip(clip: Clip, keypoints: tuple[str, ...]) -> list[Problem]:
    """Decode every picture, and hold the labels against their size."""
    images = clip.frames.pictures if isinstance(clip.frames, NumberedFrames) else clip.frames
    if not isinstance(images, ImageFrames):
        return []
    problems, expected = [], images.labelled_size
    cause = "the picture is not the size that its labels, or its clip's first frame, have"
    for number, path in zip(clip.frames.numbers.tolist(), images.paths, strict=True):
        record = f"frame {number} of {clip.name}"
        if not (size := _size_if_intact(path)):
            problems.append(Problem(path, record, "the picture is damaged", fatal=True))
        elif size != (expected := expected or size):
            detail = "{}×{}, not {}×{}".format(*size, *expected)
            problems.append(Problem(path, record, cause, detail, fatal=True))
    if expected:
        files = dict(zip(clip.frames.numbers.tolist(), images.paths, strict=True))
        problems += _stray_points(clip, keypoints, expected, files)
    return problems


def shared_videos(splits: Mapping[str, Dataset]) -> Iterator[Problem]:
    """Source videos with clips in two splits, where testing is not on unseen footage."""
    videos = {name: {clip.video for clip in each.clips} for name, each in splits.items()}
    for first, second in combinations(splits, 2):
        for video in sorted(videos[first] & videos[second]):
            cause = f"the source video is in both {first} and {second}"
            yield Problem(splits[first].folder, video, cause)


def _size_if_intact(path: Path) -> Size | None:
    try:
        return upright_size(path) if is_intact(path) else None
    except InputError:
        return None


def _stray_points(
    clip: Clip, keypoints: tuple[str, ...], size: Size, files: Mapping[int, Path]
) -> Iterator[Problem]:
    labels = clip.labels
    shares = (labels.points + 0.5) / size
    outside = labels.visible & (np.abs(shares - 0.5) > 0.5 + _MARGIN).any(axis=-1)
    for row, animal in np.argwhere(outside.any(axis=2)).tolist():
        keypoint, number = int(outside[row, animal].argmax()), int(labels.frames[row])
        x, y = labels.points[row, animal, keypoint]
        yield Problem(
            files[number],
            f"{clip.animals[animal].name} on frame {number} of {clip.name}",
            "a visible keypoint is outside the picture, and is scored as it stands",
            f"{keypoints[keypoint]} at {x:.0f}, {y:.0f}",
        )
