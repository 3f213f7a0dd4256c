"""SLEAP's files of labels and predictions, read by sleap-io, which opens none of their videos."""

from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from faunabench.bench.core import InputError
from faunabench.bench.core.limits import MAX_CLIP_LABELS, MAX_FRAMES
from faunabench.bench.formats import hdf5
from faunabench.bench.formats.poses import PoseTable, gather
from faunabench.bench.formats.prompt_csv import Names

# SLEAP's own threshold for a peak. Its scores run lower than DeepLabCut's.
_CONFIDENT = 0.2
_DENSE_FRAMES = 1000


@dataclass(frozen=True, eq=False)
class SleapVideo:
    """What a file has for one video.

    Attributes:
        labels: The user's instances. None if there are none.
        everything: Those, and the predictions that they do not replace.
        embedded: The array of a package that holds the labelled pictures, or nothing.
        converted: Whether the user's instances look like predictions under another name.
    """

    labels: PoseTable | None
    everything: PoseTable
    embedded: str
    converted: bool


def read_sleap(path: Path) -> list[SleapVideo]:
    """The videos that have any instance."""
    import sleap_io

    with hdf5.reading(path, "a SLEAP file") as file:
        hdf5.check_size(file)
        touched = len(file["points"]) and file["points"]["complete"].any()
        if "video_crops" in file:
            raise InputError(f"{path}: its videos are virtual crops; apply them with sleap-io")
        labels = sleap_io.load_slp(str(path.absolute()), open_videos=False)
        names = Names()
        columns = {id(each): list(map(names.index, each.node_names)) for each in labels.skeletons}
        found: dict[int, list[_Instance]] = {}
        for frame in labels.labeled_frames:
            if frame.frame_idx >= MAX_FRAMES:
                raise InputError(f"{path}: frame {frame.frame_idx} is over the limit")
            found.setdefault(id(frame.video), []).extend(_instances(frame))
    videos = []
    for video in labels.videos:
        if instances := found.get(id(video)):
            own = [each for each in instances if not each.predicted]
            table = _table(path, video, own, names, columns) if own else None
            unmixed = table if len(own) == len(instances) else None
            everything = unmixed or _table(path, video, instances, names, columns)
            dense = table and _DENSE_FRAMES <= len(table.frames) == np.ptp(table.frames) + 1
            embedded = video.backend_metadata.get("filename") == "."
            array = video.backend_metadata["dataset"] if embedded else ""
            videos.append(SleapVideo(table, everything, array, bool(dense and not touched)))
    if not videos:
        raise InputError(f"{path}: no frame has an instance")
    return videos


@dataclass(frozen=True, slots=True)
class _Instance:
    frame: int
    source: Any
    predicted: bool


def _instances(frame: Any) -> list[_Instance]:
    own = frame.user_instances
    replaced = {id(each.from_predicted) for each in own}
    tracks = {id(each.track) for each in own if each.track}
    return [_Instance(frame.frame_idx, each, False) for each in own] + [
        _Instance(frame.frame_idx, each, True)
        for each in frame.predicted_instances
        if id(each) not in replaced and id(each.track) not in tracks
    ]


def _table(
    path: Path, video: Any, instances: list[_Instance], names: Names, columns: dict[int, list[int]]
) -> PoseTable:
    if len(instances) * len(names.spellings) > MAX_CLIP_LABELS:
        raise InputError(f"{path}: over the limit of {MAX_CLIP_LABELS:,} points in a video")
    points = np.full((len(instances), len(names.spellings), 2), np.nan)
    for pose, each in zip(points, instances, strict=True):
        stored = each.source.points
        shown = stored["visible"] & (~(stored["score"] < _CONFIDENT) if each.predicted else True)
        pose[columns[id(each.source.skeleton)]] = np.where(shown[:, None], stored["xy"], np.nan)
    tracks = [each.source.track and each.source.track.name for each in instances]
    frames = np.array([each.frame for each in instances], np.int64)
    embedded = video.backend_metadata.get("filename") == "."
    # A video whose shape is not stored has no length, and so is false.
    origin = video.source_video if embedded and video.source_video is not None else video
    files = origin.filename if isinstance(origin.filename, list) else []
    if frames.max() >= len(files) > 0:
        raise InputError(f"{path}: frame {frames.max()} is labelled, among {len(files)} images")
    stored_path = PureWindowsPath(files[0] if files else origin.filename)
    name = stored_path.parent.name if files else stored_path.stem
    table = gather(path, name, names.spellings, frames, tracks, points)
    shape = origin.backend_metadata.get("shape")
    return replace(
        table,
        predicted=any(each.predicted for each in instances),
        images=tuple(files[frame] for frame in table.frames) if files else (),
        size=(shape[2], shape[1]) if shape else None,
        length=shape[0] if shape else None,
        video_path="" if files else origin.filename,
    )
