"""poseinterface's labels: COCO files whose names tell of a session's video, or a clip from it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from faunabench.bench.core import InputError, Prompt, Tracks
from faunabench.bench.formats import coco_tracks
from faunabench.bench.formats.coco import read_coco
from faunabench.bench.formats.coco_poses import coco_tables
from faunabench.bench.formats.poses import PoseTable
from faunabench.bench.formats.video_facts import VideoFacts

_VIDEO = (
    r"(?P<video>(?P<session>sub-[^\W_]+_ses-[^\W_]+_cam-[^\W_]+)"
    r"(_start-(?P<start>\d{1,9})_dur-(?P<length>\d{1,9}))?)"
)
FILE_NAME = re.compile(_VIDEO + r"_(?P<kind>frame|clip|start|video)labels\.json")


def read_poseinterface(path: Path, video: str = "") -> PoseTable:
    """Read a file that has such a name. If `video` is a clip's session, its numbers are used."""
    name = FILE_NAME.fullmatch(path.name)
    assert name
    coco = read_coco(path)
    if wrong := [image.id for image in coco.images if not str(image.id).isdecimal()]:
        raise InputError(f"{path}: the image id {wrong[0]} is not a frame number")
    table, *_ = coco_tables(coco, lambda image: (name["video"], int(image.id)))
    # It converts predictions into files of this kind.
    table = replace(table, predicted=table.predicted or name["kind"] == "video")
    if name["start"] and video == name["session"]:
        return replace(table, video=video, frames=table.frames + int(name["start"]))
    return replace(table, length=int(name["length"]) if name["length"] else None)


def write_tracks(path: Path, chunks: Iterable[Tracks], prompt: Prompt, video: VideoFacts) -> None:
    """Write the whole video, or the clip or first frame that the file's name asks for."""
    source, target = re.fullmatch(_VIDEO, video.name), FILE_NAME.fullmatch(path.name)
    subject = re.sub(r"[^A-Za-z0-9]", "", video.name) or "1"
    session = named["session"] if (named := target or source) else f"sub-{subject}_ses-1_cam-1"
    offset = int(source["start"] or 0) if source else 0
    frames = range(video.frame_count)
    if target and target["start"]:
        first = int(target["start"]) - offset
        frames = range(first, first + int(target["length"]))
        if not frames or first < 0 or frames.stop > video.frame_count:
            raise InputError(f"{path}: its name asks for frames that {video.name} does not have")
    digits = len(str(offset + frames[-1]))
    frames = frames[:1] if path.stem.endswith("startlabels") else frames
    images = (
        coco_tracks.image(video, key, frame, f"{session}_frame-{offset + frame:0{digits}d}")
        for key, frame in enumerate(frames)
    )
    entries = (
        entry | {"image_id": entry["image_id"] - frames.start, "category_id": animal + 1}
        for animal, entry in coco_tracks.annotations(chunks, prompt)
        if entry["image_id"] in frames
    )
    kinds = coco_tracks.categories(prompt.individuals, prompt)
    coco_tracks.write_coco(path, video, kinds, images, entries)
