"""COCO's keypoint results, and the file of image ids that they refer to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import FiniteFloat

from faunabench.bench.core import InputError, Prompt, Task
from faunabench.bench.formats.places import ClipOutline
from faunabench.bench.formats.predictions_csv import Poses
from faunabench.bench.runtime.configs import read_json, validate


@dataclass(frozen=True)
class _Result:
    image_id: int
    keypoints: list[float | None]
    score: FiniteFloat = 0.0
    track_id: int | None = None


@dataclass
class ClipResults:
    """One clip's results.

    Attributes:
        tracked: Those with a `track_id`.
        untracked: The others, by frame: (keypoints, 2) each, from the highest score down.
    """

    tracked: Poses = field(default_factory=dict)
    untracked: dict[int, list[np.ndarray]] = field(default_factory=dict)


def picture_name(frame: int) -> str:
    """The file of an exported frame."""
    return f"{frame:06d}.png"


def describe_images(
    clips: Sequence[ClipOutline], tasks: Mapping[str, Task], folders: Mapping[str, str]
) -> dict[str, Any]:
    """A COCO file of the tasks' images, whose only annotations are the prompts."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for clip, first_id in zip(clips, _first_ids(clips).tolist(), strict=False):
        if task := tasks.get(clip.name):
            wanted = set(task.wanted_frames.tolist())
            images += [
                {
                    "id": first_id + frame,
                    "file_name": f"{folders[clip.name]}/{picture_name(frame)}",
                    "width": clip.frames.size[0],
                    "height": clip.frames.size[1],
                    "clip": clip.name,
                    "frame": frame,
                    "wanted": frame in wanted,
                }
                for frame in clip.frames.numbers.tolist()
            ]
            annotations += _annotations(task.prompt, first_id)
    keypoints = next(iter(tasks.values())).prompt.keypoints
    return {
        "images": images,
        "annotations": [{"id": number, **each} for number, each in enumerate(annotations, 1)],
        "categories": [{"id": 1, "name": "animal", "keypoints": keypoints}],
    }


def read_results(
    path: Path, clips: Sequence[ClipOutline], keypoints: Sequence[str]
) -> dict[str, ClipResults]:
    """The results of each clip that has any. 0, 0, 0 is no answer, and nor is null or NaN."""
    content = read_json(path)
    if not isinstance(content, list):
        raise InputError(f"{path}: expected a list of results, each with image_id and keypoints")
    results = [
        (n, validate(_Result, each, f"{path}, result {n}")) for n, each in enumerate(content, 1)
    ]
    first_ids = _first_ids(clips)
    found: dict[str, ClipResults] = {}
    for number, result in sorted(results, key=lambda pair: -pair[1].score):
        place = f"{path}, result {number}"
        if not 1 <= result.image_id < first_ids[-1]:
            raise InputError(
                f"{place}: image_id {result.image_id} is not one that `bench data export` gives"
            )
        index = int(np.searchsorted(first_ids, result.image_id, "right")) - 1
        clip, frame = clips[index], result.image_id - int(first_ids[index])
        pose = _pose(result, len(keypoints), place)
        of_clip = found.setdefault(clip.name, ClipResults())
        if result.track_id is None:
            of_clip.untracked.setdefault(frame, []).append(pose)
        elif not 0 <= result.track_id < len(clip.individuals):
            raise InputError(
                f"{place}: track_id is {result.track_id}, but the animals of {clip.name} are "
                f"numbered 0 to {len(clip.individuals) - 1}. Leave it out to match them by place."
            )
        elif of_clip.tracked.setdefault((frame, result.track_id), pose) is not pose:
            raise InputError(f"{place}: a second result with this image_id and track_id")
    return found


def _first_ids(clips: Sequence[ClipOutline]) -> np.ndarray:
    """Images are numbered from 1 through all frames of all clips. Ends with the next free id."""
    return np.cumsum([1] + [len(clip.frames) for clip in clips])


def _pose(result: _Result, count: int, place: str) -> np.ndarray:
    if len(result.keypoints) != 3 * count:
        raise InputError(
            f"{place}: keypoints has {len(result.keypoints)} numbers, but the dataset's "
            f"{count} keypoints need {3 * count}"
        )
    triples = np.array(result.keypoints, float).reshape(count, 3)
    if np.isinf(triples[:, :2]).any():
        raise InputError(f"{place}: keypoints holds an infinite position")
    absent = (triples == 0).all(axis=1) | np.isnan(triples[:, :2]).any(axis=1)
    return np.where(absent[:, None], np.nan, triples[:, :2])


def _annotations(prompt: Prompt, first_id: int) -> list[dict[str, Any]]:
    marked = prompt.marked
    triples = np.concatenate([np.nan_to_num(prompt.points), 2.0 * marked[..., None]], axis=-1)
    return [
        {
            "image_id": first_id + int(prompt.frames[row]),
            "category_id": 1,
            "track_id": animal,
            "individual": prompt.individuals[animal],
            "keypoints": triples[row, animal].ravel().tolist(),
            "num_keypoints": int(marked[row, animal].sum()),
        }
        for row, animal in np.argwhere(marked.any(axis=2)).tolist()
    ]
