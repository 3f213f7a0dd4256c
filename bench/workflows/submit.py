"""`bench submit`: score predictions that were made elsewhere."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from faunabench.bench.core import InputError, Task, Tracks
from faunabench.bench.datasets.catalogue import DEFAULT_DATASET
from faunabench.bench.datasets.recordings import WITH_VIDEO
from faunabench.bench.execution.submissions import Submission
from faunabench.bench.formats.coco_results import read_results
from faunabench.bench.formats.predictions_csv import Poses, read_predictions
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.results import NO_BOXES, TRUE_BOXES
from faunabench.bench.tracking.linking import link_poses
from faunabench.bench.workflows.boards import choose_one_board, outlines
from faunabench.bench.workflows.occupying import occupying
from faunabench.bench.workflows.publishing import Run, Standing, publish
from faunabench.bench.workflows.reopening import reopen
from faunabench.bench.workflows.run_folder import RunFolder

_LARGEST_FRACTION = 1.5


def submit(
    file: str | Path,
    name: str,
    dataset: str | Path = DEFAULT_DATASET,
    out: str | Path = "results",
    *,
    protocol: str = "standard",
    reference: str = "first",
    split: str | None = None,
    limit: int | None = None,
    boxes: str = NO_BOXES,
    description: str = "",
    overwrite: bool = False,
    trust_predictions: bool = False,
    progress: Progress = SILENT,
) -> Run:
    """Add a row to the folder's boards. The arguments not listed here are those of `run`.

    Args:
        file: A predictions CSV, or COCO results if its name ends in .json.
        name: The row's name.
        boxes: Where the method's boxes came from: "none", "truth", or any other words.
        description: Shown on the site.
        overwrite: Whether an earlier submission of that name may be replaced.

    Raises:
        InputError: For any fault in the file. Nothing is written then.
    """
    path, name, folder = Path(file), name.strip(), RunFolder(Path(out))
    if not name or not name.isprintable():
        raise InputError("--name must be one line of text")
    evaluator = choose_one_board(
        dataset, protocol, reference, split, limit, progress, trust_predictions
    )
    standings, cards, provenance, suite = reopen(folder)
    if any(card.name == name for card in cards):
        raise InputError(f"{folder.path} has a method named {name}; choose another --name")
    if split is None and _only_without_video(evaluator, standings):
        options = limit, progress, trust_predictions
        evaluator = choose_one_board(dataset, protocol, reference, "all", *options)
    tasks = evaluator.tasks
    if folder.submissions.path(name, tasks).exists() and not overwrite:
        raise InputError(f"{name} was submitted before; add --overwrite to replace it")

    poses = _read_poses(path, evaluator, progress)
    tracks = {clip: _on_wanted_frames(poses.get(clip, {}), task) for clip, task in tasks.items()}
    _check_answers(path, evaluator.predicted(list(tracks.values())), progress)
    if not any(_is_same_board(standing.evaluator, evaluator) for standing in standings):
        if standings:
            progress.note(f"No board in {folder.path} has these clips and options; adding one.")
        standings.append(Standing(_named_apart(evaluator, standings)))
    boxes = boxes.lower() if boxes.lower() in (NO_BOXES, TRUE_BOXES) else boxes
    with occupying(folder):
        folder.submissions.save(Submission(name, description, boxes, tracks), tasks)
        return publish(folder, standings, cards, provenance, suite)


def _read_poses(path: Path, evaluator: Evaluator, progress: Progress) -> Mapping[str, Poses]:
    clips, keypoints = outlines(evaluator.dataset), evaluator.keypoints
    if path.suffix.lower() != ".json":
        return read_predictions(path, clips, keypoints)
    results = read_results(path, clips, keypoints)
    poses, matched = {}, 0
    for clip, task in evaluator.tasks.items():
        if found := results.get(clip):
            poses[clip] = link_poses(found.untracked, task.prompt) | found.tracked
            several = task.prompt.shape[0] > 1
            matched += any(several or len(each) > 1 for each in found.untracked.values())
    if matched:
        progress.note(
            f"In {matched} clips, results without a track_id were matched to the animals frame by "
            "frame, starting from the prompt."
        )
    return poses


def _on_wanted_frames(poses: Poses, task: Task) -> Tracks:
    tracks = Tracks.unanswered(task.wanted_frames, *task.prompt.shape)
    rows = {frame: row for row, frame in enumerate(tracks.frames.tolist())}
    for (frame, animal), pose in poses.items():
        if frame in rows:
            tracks.points[rows[frame], animal] = pose
    tracks.visible[:] = np.isfinite(tracks.points).all(axis=-1)
    return tracks


def _check_answers(path: Path, predicted: np.ndarray, progress: Progress) -> None:
    answered = np.isfinite(predicted).all(axis=1)
    if not answered.any():
        raise InputError(f"{path}: no answer for any point that is scored")
    if np.abs(predicted[answered]).max() <= _LARGEST_FRACTION:
        raise InputError(f"{path}: x and y look like fractions of the picture; give them in pixels")
    if not answered.all():
        progress.note(
            f"{(~answered).sum():,} of {len(answered):,} scored points have no answer, "
            "and count as wrong."
        )


def _is_same_board(a: Evaluator, b: Evaluator) -> bool:
    same_rules = (a.protocol, a.reference) == (b.protocol, b.reference)
    return same_rules and a.dataset.fingerprint == b.dataset.fingerprint


def _only_without_video(evaluator: Evaluator, standings: list[Standing]) -> bool:
    """Whether the folder scored this project on its labelled frames alone, which ask the same."""
    home, datasets = evaluator.dataset.folder.resolve(), (x.evaluator.dataset for x in standings)
    splits = {each.split for each in datasets if each.folder.resolve() == home}
    return evaluator.dataset.split == WITH_VIDEO and splits == {"all"}


def _named_apart(evaluator: Evaluator, standings: list[Standing]) -> Evaluator:
    """Other clips need another name, since rows name their board by its dataset."""
    dataset = evaluator.dataset
    taken = {each.evaluator.dataset.name: each.evaluator.dataset.fingerprint for each in standings}
    names = (dataset.name if copy == 1 else f"{dataset.name}-{copy}" for copy in count(1))
    name = next(each for each in names if taken.get(each) in (None, dataset.fingerprint))
    return Evaluator(replace(dataset, alias=name), evaluator.protocol, evaluator.reference)
