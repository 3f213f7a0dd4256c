"""Tracks as COCO keypoint annotations, with video, frame and track ids."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from faunabench.bench.core import Prompt, Tracks
from faunabench.bench.formats.prompt_csv import DEFAULT_INDIVIDUAL
from faunabench.bench.formats.timeline import in_blocks, scores
from faunabench.bench.formats.video_facts import VideoFacts
from faunabench.bench.runtime.files import atomic_path

Entry = dict[str, Any]
_PLACES = 4


def write_tracks(path: Path, chunks: Iterable[Tracks], prompt: Prompt, video: VideoFacts) -> None:
    """Write an image for every frame of the video, whose id is the frame's number."""
    digits = len(str(video.frame_count - 1))
    images = (
        image(video, frame, frame, f"{video.name}/{_picture(video, frame, digits)}")
        for frame in range(video.frame_count)
    )
    # Track ids start from 1, since sleap-io takes 0 for none.
    entries = (
        entry | {"category_id": 1, "track_id": animal + 1, "track_name": prompt.individuals[animal]}
        for animal, entry in annotations(chunks, prompt)
    )
    write_coco(path, video, categories([DEFAULT_INDIVIDUAL], prompt), images, entries)


def _picture(video: VideoFacts, frame: int, digits: int) -> str:
    return video.images[frame].name if video.images else f"frame{frame:0{digits}d}.png"


def image(video: VideoFacts, key: int, frame: int, name: str) -> Entry:
    """The record of one picture."""
    size = dict(zip(("width", "height"), map(int, video.size), strict=True))
    return {"id": key, "file_name": name, **size, "video_id": 1, "frame_id": frame}


def categories(names: Iterable[str], prompt: Prompt) -> list[Entry]:
    """Numbered from 1, each with the prompt's keypoints."""
    return [
        {"id": key, "name": name, "keypoints": prompt.keypoints, "skeleton": []}
        for key, name in enumerate(names, 1)
    ]


def annotations(chunks: Iterable[Tracks], prompt: Prompt) -> Iterator[tuple[int, Entry]]:
    """For each animal on each frame where it has an answer, its position and its record."""
    keys = count(1)
    for block in in_blocks(chunks, prompt):
        confidence = scores(block)
        present = np.isfinite(confidence).any(axis=2)
        points, confidence = block.points[present], confidence[present]
        answered = np.isfinite(confidence)
        low, high = np.nanmin(points, axis=1), np.nanmax(points, axis=1)
        columns = {
            "num_keypoints": answered.sum(axis=1),
            "bbox": np.hstack([low, high - low]),
            "area": (high - low).prod(axis=1),
            "score": np.nanmean(confidence, axis=1),
            "keypoint_scores": np.nan_to_num(confidence),
        }
        lists = {name: values.round(_PLACES).tolist() for name, values in columns.items()}
        triples = np.empty((*answered.shape, 3), object)
        triples[..., :2] = np.where(answered[..., None], points, 0).round(_PLACES)
        triples[..., 2] = answered * (1 + block.visible[present])
        lists["keypoints"] = triples.reshape(len(points), 3 * prompt.shape[1]).tolist()
        for index, (row, animal) in enumerate(np.argwhere(present).tolist()):
            entry = {"id": next(keys), "image_id": int(block.frames[row]), "iscrowd": 0}
            yield animal, entry | {name: values[index] for name, values in lists.items()}


def write_coco(
    path: Path,
    video: VideoFacts,
    kinds: Iterable[Entry],
    images: Iterable[Entry],
    entries: Iterable[Entry],
) -> None:
    """Write one record at a time."""
    name = video.path.name if video.path and not video.images else video.name
    sections: Mapping[str, Iterable[Entry]] = {
        "videos": [{"id": 1, "name": name}],
        "categories": kinds,
        "images": images,
        "annotations": entries,
    }
    encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.write('{"info":{"description":"Tracked with faunabench"}')
        for section, records in sections.items():
            file.write(f',\n"{section}":[')
            file.writelines(f"{',' * bool(n)}\n{encode(each)}" for n, each in enumerate(records))
            file.write("]")
        file.write("}\n")
