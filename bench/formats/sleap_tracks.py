"""Tracks as a SLEAP file of predictions.

The tables are appended to with h5py, since sleap-io holds every instance in memory to write them.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from faunabench.bench.core import Prompt, Tracks
from faunabench.bench.formats import hdf5
from faunabench.bench.formats.timeline import in_blocks, scores
from faunabench.bench.formats.video_facts import VideoFacts

_FORMAT_ID = 1.2
_PREDICTED = 1
_POINT = [("x", "f8"), ("y", "f8"), ("visible", "?"), ("complete", "?")]
_TABLES = {
    "points": np.dtype(_POINT),
    "pred_points": np.dtype([*_POINT, ("score", "f8")]),
    "frames": np.dtype(
        {
            "names": ["frame_id", "video", "frame_idx", "instance_id_start", "instance_id_end"],
            "formats": ["u8", "u4", "u8", "u8", "u8"],
        }
    ),
    "instances": np.dtype(
        [
            *(("instance_id", "i8"), ("instance_type", "u1"), ("frame_id", "u8")),
            *(("skeleton", "u4"), ("track", "i4"), ("from_predicted", "i8"), ("score", "f4")),
            *(("point_id_start", "u8"), ("point_id_end", "u8"), ("tracking_score", "f4")),
        ]
    ),
}


def write_tracks(path: Path, chunks: Iterable[Tracks], prompt: Prompt, video: VideoFacts) -> None:
    """Write an instance for each animal on each frame where it has an answer."""
    with hdf5.writing(path) as file:
        metadata = file.create_group("metadata")
        metadata.attrs["format_id"] = _FORMAT_ID
        metadata.attrs["json"] = _encoded(_metadata(prompt))
        file["videos_json"] = [_encoded(_video(video))]
        file["tracks_json"] = [_encoded([0, name]) for name in prompt.individuals]
        file["suggestions_json"] = np.empty(0)
        for name in _TABLES:
            _append(file, name, 0)
        for block in in_blocks(chunks, prompt):
            _append_block(file, block)


def _append_block(file: h5py.File, tracks: Tracks) -> None:
    confidence = scores(tracks)
    answered = np.isfinite(confidence)
    present, keypoints = answered.any(axis=2), answered.shape[2]
    rows, animals = np.nonzero(present)
    frame_ids = len(file["frames"]) + np.arange(len(tracks))
    ids = len(file["instances"]) + np.arange(len(rows))
    ends = len(file["instances"]) + present.sum(axis=1).cumsum()
    _append(
        file,
        "frames",
        len(tracks),
        frame_id=frame_ids,
        frame_idx=tracks.frames,
        instance_id_start=ends - present.sum(axis=1),
        instance_id_end=ends,
    )
    _append(
        file,
        "instances",
        len(ids),
        instance_id=ids,
        instance_type=_PREDICTED,
        frame_id=frame_ids[rows],
        track=animals,
        from_predicted=-1,
        score=np.nanmean(confidence[present], axis=1),
        point_id_start=ids * keypoints,
        point_id_end=(ids + 1) * keypoints,
    )
    x, y = tracks.points[present].reshape(-1, 2).T
    visible = (tracks.visible & answered)[present].ravel()
    _append(
        file, "pred_points", len(x), x=x, y=y, visible=visible, score=confidence[present].ravel()
    )


def _append(file: h5py.File, table: str, count: int, **columns: Any) -> None:
    rows = np.zeros(count, _TABLES[table])
    for name, values in columns.items():
        rows[name] = values
    hdf5.append(file, table, rows)


def _metadata(prompt: Prompt) -> dict[str, Any]:
    skeleton = {
        "directed": True,
        "multigraph": True,
        "graph": {"name": "Skeleton-0", "num_edges_inserted": 0},
        "links": [],
        "nodes": [{"id": index} for index in range(len(prompt.keypoints))],
    }
    return {
        "version": "2.0.0",
        "skeletons": [skeleton],
        "nodes": [{"name": name, "weight": 1.0} for name in prompt.keypoints],
        **{section: [] for section in ("videos", "tracks", "suggestions")},
        "negative_anchors": {},
        "provenance": {"predictor": "faunabench"},
    }


def _video(video: VideoFacts) -> dict[str, Any]:
    files = [each.resolve().as_posix() for each in video.images or filter(None, [video.path])]
    name, (width, height) = files[0] if files else f"{video.name}.mp4", video.size
    backend = {"filename": name, "shape": [video.frame_count, height, width, 3], "grayscale": False}
    if video.images:
        backend |= {"type": "ImageVideo", "filenames": files, "channels_": 3}
        backend |= {"height_": height, "width_": width}
    else:
        backend |= {"type": "MediaVideo", "bgr": True, "dataset": "", "input_format": ""}
    return {"filename": name, "backend": backend | ({"fps": video.fps} if video.fps else {})}


def _encoded(content: Any) -> np.bytes_:
    return np.bytes_(json.dumps(content, separators=(",", ":")))
