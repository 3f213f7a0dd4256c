"""`bench data check`: a copy's faults, its statistics, and its labels drawn on sample frames."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import cv2
import numpy as np

from faunabench.bench.core import Transform
from faunabench.bench.core.names import keypoint_meaning
from faunabench.bench.datasets.catalogue import locate, read_despite_faults, split_names
from faunabench.bench.datasets.census import Census, take_census
from faunabench.bench.datasets.clips import Clip, Counts, Dataset, Skeleton
from faunabench.bench.datasets.inspection import inspect_clip, shared_videos
from faunabench.bench.formats.problems import Problem
from faunabench.bench.formats.tables import write_rows
from faunabench.bench.media import drawing
from faunabench.bench.runtime.files import atomic_path, check_writable, write_json
from faunabench.bench.runtime.progress import SILENT, Progress

_SAMPLES, _COLUMNS = 12, 3
_TILE = (640, 420)
_SIDE_COLOURS = {"left": (0, 140, 255), "right": (255, 60, 40)}
_MIDLINE_COLOUR = (255, 255, 255)


@dataclass(frozen=True)
class DatasetReport:
    """What a check found.

    Attributes:
        splits: All that the copy has.
        published: The whole dataset's size according to the APTv2 paper, where that gives it.
        problems: The fatal ones first.
        samples: The picture of labelled frames, if one was written.
    """

    name: str
    split: str
    splits: tuple[str, ...]
    census: Census
    published: Counts | None
    notes: tuple[str, ...]
    problems: tuple[Problem, ...]
    samples: Path | None

    @property
    def usable(self) -> bool:
        return not any(problem.fatal for problem in self.problems)


def check_dataset(
    dataset: str | Path,
    out: str | Path | None = None,
    *,
    split: str | None = None,
    progress: Progress = SILENT,
) -> DatasetReport:
    """Validate a copy of a dataset, decoding every picture, and count what it holds.

    Args:
        dataset: A name, a folder or a COCO file.
        out: A folder for `samples.jpg`, `problems.csv` and `statistics.json`.
        split: By default all of it; of generated clips, the test split.
        progress: Hears of progress.
    """
    record, folder = locate(dataset)
    if out is not None:
        check_writable(Path(out))
    splits = split_names(record, folder)
    loaded = read_despite_faults(
        record, folder, split or (None if record.synthetic else "all"), progress
    )
    found = _inspect(loaded, progress)
    problems = [*loaded.problems, *(problem for each in found for problem in each)]
    official = [name for name in ("train", "val", "test") if name in splits]
    if loaded.split == "all" and len(official) > 1:
        problems += shared_videos({n: read_despite_faults(record, folder, n) for n in official})
    if not loaded.clips:
        problems.append(Problem(folder, "", "nothing has both labels and pictures", fatal=True))
    problems.sort(key=lambda problem: not problem.fatal)

    census, samples = take_census(loaded), None
    if out is not None:
        pairs = zip(loaded.clips, found, strict=True)
        sound = [clip for clip, own in pairs if not any(problem.fatal for problem in own)]
        samples = _write_samples(Path(out) / "samples.jpg", sound, loaded.skeleton)
        _write_problems(Path(out) / "problems.csv", problems)
        heading = {"dataset": record.name, "split": loaded.split}
        write_json(Path(out) / "statistics.json", heading | asdict(census))
    return DatasetReport(
        name=record.name,
        split=loaded.split,
        splits=splits,
        census=census,
        published=record.published,
        notes=loaded.notes,
        problems=tuple(problems),
        samples=samples,
    )


def _inspect(dataset: Dataset, progress: Progress) -> list[list[Problem]]:
    """Each clip's problems."""
    keypoints, found = dataset.skeleton.names, []
    with (
        progress.stage("Checking pictures", len(dataset.clips)) as advance,
        ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool,
    ):
        for problems in pool.map(lambda clip: inspect_clip(clip, keypoints), dataset.clips):
            found.append(problems)
            advance(1)
    return found


def _write_problems(path: Path, problems: Sequence[Problem]) -> None:
    rows = (
        ("error" if each.fatal else "warning", str(each.file), each.record, each.cause, each.detail)
        for each in problems
    )
    write_rows(path, ("severity", "file", "record", "cause", "detail"), rows)


def _write_samples(path: Path, clips: Sequence[Clip], skeleton: Skeleton) -> Path | None:
    """One sheet of frames, evenly spread over the labelled ones."""
    frames = [
        (clip, row)
        for clip in clips
        for row in np.flatnonzero(clip.labels.visible.any(axis=(1, 2))).tolist()
    ]
    if not frames:
        path.unlink(missing_ok=True)
        return None
    chosen = np.unique(np.linspace(0, len(frames) - 1, _SAMPLES).round().astype(int))
    tiles = [_tile(*frames[index], skeleton) for index in chosen]
    columns = min(_COLUMNS, len(tiles))
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % columns)
    sheet = np.vstack([np.hstack(tiles[n : n + columns]) for n in range(0, len(tiles), columns)])
    with atomic_path(path) as scratch:
        cv2.imencode(".jpg", cv2.cvtColor(sheet, cv2.COLOR_RGB2BGR))[1].tofile(scratch)
    return path


def _tile(clip: Clip, row: int, skeleton: Skeleton) -> np.ndarray:
    labels, (width, height) = clip.labels, clip.frames.size
    factor = min(_TILE[0] / width, _TILE[1] / height)
    size = max(1, round(width * factor)), max(1, round(height * factor))
    tile = np.zeros((_TILE[1], _TILE[0], 3), np.uint8)
    (tile[: size[1], : size[0]],) = clip.frames.read([labels.frames[row]], size)
    to_tile = Transform.resize((width, height), size)
    sides = [_side_colour(name) for name in skeleton.names]
    for animal in range(len(clip.animals)):
        colour, place = drawing.animal_colour(animal), (row, animal)
        drawing.draw_box(tile, to_tile(labels.boxes[place].reshape(2, 2)).ravel(), colour)
        points = to_tile(labels.points[place])
        drawing.draw_pose(tile, points, colour, skeleton.edge_indices, labels.visible[place], sides)
    species = ", ".join(dict.fromkeys(animal.species for animal in clip.animals))
    frame = f", frame {labels.frames[row]}" * (len(clip.frames) > 1)
    drawing.draw_caption(tile, f"{clip.name}{frame}: {species}")
    return tile


def _side_colour(keypoint: str) -> drawing.Colour:
    words = keypoint_meaning(keypoint).split()
    return next((_SIDE_COLOURS[word] for word in words if word in _SIDE_COLOURS), _MIDLINE_COLOUR)
