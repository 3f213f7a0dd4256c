"""Small datasets held in memory."""

from pathlib import Path

import numpy as np

from faunabench.bench.datasets.clips import (
    Animal,
    Clip,
    Dataset,
    DatasetRecord,
    Keypoint,
    Labels,
    Skeleton,
)
from faunabench.bench.media.reader import ArrayFrames
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.protocols import PROTOCOLS


def make_clip(
    points, visible=None, *, name="clip", video=None, size=(200, 100), frames=None, **labels
):
    """`points` is (labelled frames, animals, keypoints, 2)."""
    points = np.asarray(points, float)
    frames = np.arange(len(points)) if frames is None else np.asarray(frames)
    blank = np.broadcast_to(np.uint8(0), (frames[-1] + 1, size[1], size[0], 3))
    fields = {
        "visible": np.isfinite(points).all(-1) if visible is None else np.asarray(visible, bool),
        "boxes": np.full((*points.shape[:2], 4), np.nan),
        "mask_areas": np.full(points.shape[:2], np.nan),
    } | labels
    animals = tuple(Animal(f"a{n}", f"species{n % 2}", "family") for n in range(points.shape[1]))
    return Clip(name, video or name, ArrayFrames(blank), animals, Labels(frames, points, **fields))


def random_clip(rng, name, video=None, frames=5, animals=2, keypoints=4):
    """Has hidden points, and a box and a mask on only some frames."""
    size = tuple(int(side) for side in rng.integers(60, 300, 2))
    points = rng.uniform(0, size, (frames, animals, keypoints, 2))
    corners = np.sort(rng.uniform(0, size, (frames, animals, 2, 2)), axis=2)
    boxes = np.where(rng.random((frames, animals, 1)) < 0.5, corners.reshape(frames, -1, 4), np.nan)
    areas = np.where(rng.random((frames, animals)) < 0.8, rng.uniform(50, 5000), np.nan)
    visible = rng.random(points.shape[:3]) < 0.7
    visible[rng.random((frames, animals)) < 0.2] = False
    visible[-2:, 0] = True
    numbers = np.cumsum(rng.integers(1, 4, frames))
    extras = {"frames": numbers, "boxes": boxes, "mask_areas": areas}
    return make_clip(points, visible, name=name, video=video, size=size, **extras)


def make_evaluator(clips, protocol="standard", reference="first"):
    count = clips[0].labels.points.shape[2]
    skeleton = Skeleton("test", tuple(Keypoint(f"k{n}", f"r{n % 2}") for n in range(count)))
    record = DatasetRecord("test", "Test clips", "test", "none")
    dataset = Dataset(record, Path(), "all", skeleton, tuple(clips))
    return Evaluator(dataset, PROTOCOLS[protocol], reference)
