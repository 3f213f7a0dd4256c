"""From a lab's own labels, in any format, to a dataset."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from faunabench.bench.core import Frames, InputError
from faunabench.bench.core.limits import MAX_FRAMES, MAX_KEYPOINTS
from faunabench.bench.datasets.clips import (
    UNKNOWN,
    Animal,
    Clip,
    Dataset,
    DatasetRecord,
    Keypoint,
    Labels,
    Skeleton,
    read_skeleton,
)
from faunabench.bench.datasets.source_videos import open_source
from faunabench.bench.datasets.taxonomy import family_of
from faunabench.bench.formats.poses import PoseTable
from faunabench.bench.formats.problems import Problem
from faunabench.bench.formats.prompt_csv import Names
from faunabench.bench.media.images import ImageFrames, NumberedFrames
from faunabench.bench.runtime.progress import Progress

WITH_VIDEO = "video"
SPLITS = (WITH_VIDEO, "all")
"""Both have every clip. Only in the first does a tracker see the frames between labelled ones."""
TRUSTED_NOTE = (
    "PREDICTIONS AS TRUTH: some labels are a model's output, so scores measure agreement with it."
)


@dataclass(frozen=True)
class Request:
    """What is asked of a reader."""

    record: DatasetRecord
    split: str
    trust_predictions: bool
    progress: Progress


@dataclass(frozen=True, eq=False)
class Recording:
    """One video's labels, and what there is of its pictures.

    Attributes:
        pictures: One for each of the table's frames.
        videos: Files that have the video's name.
        session: The recording that it was cut from, if it was.
    """

    table: PoseTable
    pictures: Frames | None = None
    videos: Sequence[Path] = ()
    session: str = ""


def refuse_predictions(file: Path) -> InputError:
    """The error for a file that has no labels of the user's."""
    return InputError(
        f"{file}: holds a model's predictions and not labels. To score against them all the same, "
        "give `bench run` --trust-predictions"
    )


def with_images(
    table: PoseTable, paths: Sequence[Path | None], videos: Sequence[Path], problems: list[Problem]
) -> Recording:
    """Leave out the frames whose image is missing, unless all are and a video may stand in."""
    rows = np.flatnonzero([path is not None for path in paths])
    if not rows.size:
        return Recording(table, None, videos)
    cause = "a labelled image is not here, so it is left out"
    missing = (name for name, path in zip(table.images, paths, strict=True) if not path)
    problems += [Problem(table.file, name, cause) for name in missing]
    return Recording(table.take(rows), ImageFrames(list(filter(None, paths))), videos)


def build_dataset(
    request: Request,
    root: Path,
    recordings: Sequence[Recording],
    problems: Iterable[Problem] = (),
    notes: Iterable[str] = (),
) -> Dataset:
    """A clip for each recording that has pictures. Keypoints are joined by name."""
    if not recordings:
        raise InputError(f"{root}: no image is labelled")
    trusted = [each for each in recordings if request.trust_predictions or not each.table.predicted]
    if not trusted:
        raise refuse_predictions(recordings[0].table.file)
    notes, problems = list(notes), list(problems)
    if skipped := len(recordings) - len(trusted):
        notes.append(f"Videos left out because they have only predictions: {skipped}.")
    keypoints = Names()
    columns = [[keypoints.index(name) for name in each.table.keypoints] for each in trusted]
    skeleton, species = _skeleton(request.record, keypoints.spellings, root)
    clips, uses, between, predicted = [], Counter[str](), 0, False
    for recording, own_columns in zip(trusted, columns, strict=True):
        table = recording.table
        if (frames := _frames(recording, request, problems, notes)) is None:
            continue
        uses[name := table.video or table.file.stem] += 1
        name += f"#{uses[name]}" * (uses[name] > 1)
        labels = _labels(table, own_columns, len(skeleton.keypoints))
        animals = tuple(Animal(each, species, family_of(species)) for each in table.individuals)
        clip = Clip(name, recording.session or name, frames, animals, labels)
        pictures = recording.pictures
        images = None if pictures is None else NumberedFrames(pictures, table.frames)
        clips.append(replace(clip, identified=table.identified, images=images))
        between += len(frames.numbers) - len(table.frames)
        predicted |= table.predicted
    if between:
        notes.append(
            f"Trackers go through {between:,} frames of source video between the labelled ones. "
            "With --split all they see only the labelled frames, which is quicker."
        )
        request.progress.note(notes[-1])
    return Dataset(
        request.record,
        root,
        WITH_VIDEO if between else "all",
        skeleton,
        tuple(clips),
        (*[TRUSTED_NOTE] * predicted, *notes),
        problems=tuple(problems),
        trusted_predictions=predicted,
    )


def _skeleton(record: DatasetRecord, names: list[str], root: Path) -> tuple[Skeleton, str]:
    """The skeleton, and the species that it implies."""
    if len(names) > MAX_KEYPOINTS:
        raise InputError(f"{root}: over the limit of {MAX_KEYPOINTS:,} keypoints")
    if tuple(names) == (horse10 := read_skeleton("horse10")).names:
        return horse10, "horse"
    return Skeleton(record.name, tuple(map(Keypoint, names))), UNKNOWN


def _frames(
    recording: Recording, request: Request, problems: list[Problem], notes: list[str]
) -> Frames | None:
    """From the first labelled frame to the last, with those between if they can be had."""
    table, pictures = recording.table, recording.pictures
    _check_numbers(table)
    span = np.arange(table.frames[0], table.frames[-1] + 1)
    wanted = span if request.split == WITH_VIDEO else table.frames
    if pictures is not None:
        table.check_size(pictures.size, table.images[0] if table.images else "its picture")
    elif not recording.videos:
        cause = "a video is left out, as neither it nor its labelled images are here"
        problems.append(Problem(table.file, "", cause, table.video_path or table.video))
        return None
    if pictures is None or (recording.videos and len(wanted) > len(table.frames)):
        try:
            video = open_source(recording.videos, table, pictures, request.progress)
            return NumberedFrames(video.select(wanted), wanted)
        except InputError as error:
            if pictures is None:
                raise
            # The cause has local paths, which stay off the board.
            request.progress.note(f"{error}. Only the labelled images are used.")
            notes.append(f"The video named {table.video} does not fit its labels, and is not used.")
    return NumberedFrames(pictures, table.frames)


def _check_numbers(table: PoseTable) -> None:
    names = table.images or table.frames.tolist()
    for row in np.flatnonzero((table.frames < 0) | (table.frames >= MAX_FRAMES))[:1]:
        raise InputError(
            f"{table.file}, {names[row]}: the name must end with a number below {MAX_FRAMES:,}"
        )
    for row in np.flatnonzero(np.diff(table.frames) == 0)[:1]:
        both = f"{names[row]} and {names[row + 1]}"
        raise InputError(f"{table.file}: {both} have the same frame number")


def _labels(table: PoseTable, columns: list[int], keypoint_count: int) -> Labels:
    shape = table.points.shape[:2]
    points = np.full((*shape, keypoint_count, 2), np.nan)
    points[:, :, columns] = table.points
    return Labels(
        frames=table.frames,
        points=points,
        visible=np.isfinite(points).all(axis=-1),
        boxes=np.full((*shape, 4), np.nan) if table.boxes is None else table.boxes,
        mask_areas=np.full(shape, np.nan),
    )
