"""Predictions CSV: the tracks CSV with a `clip` column."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from faunabench.bench.core.names import keypoint_meaning
from faunabench.bench.formats.places import ClipOutline, Places, Vocabulary
from faunabench.bench.formats.tables import read_rows

COLUMNS = ("clip", "frame", "individual", "keypoint", "x", "y")

Poses = dict[tuple[int, int], np.ndarray]
"""By frame and animal: (keypoints, 2) x and y, NaN where there is no answer."""


def read_predictions(
    path: Path, clips: Sequence[ClipOutline], keypoints: Sequence[str]
) -> dict[str, Poses]:
    """The poses of each clip that has an answer. Confidence and visibility are not scored."""
    places, names = Places(clips), Vocabulary("keypoint", keypoints, keypoint_meaning)
    found: dict[str, Poses] = {}
    for row in read_rows(path, ("frame", "keypoint", "x", "y")):
        clip, frame, animal = places.of_row(row)
        keypoint = names.index(row.text("keypoint"), row.error)
        if not (position := row.position()):
            continue
        poses = found.setdefault(clip.name, {})
        if (frame, animal) not in poses:
            poses[frame, animal] = np.full((len(keypoints), 2), np.nan)
        slot = poses[frame, animal][keypoint]
        if not math.isnan(slot[0]) and tuple(slot) != position:
            raise row.error(
                f"a second answer for {clip.individuals[animal]}'s {keypoints[keypoint]} "
                f"on frame {frame} of {clip.name}"
            )
        slot[:] = position
    return found
