"""Choosing the clips and frames that the viewer keeps, and what it needs to draw them."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

import numpy as np

from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.findings import Answers, Figures, Figurine, Reel, ReelClip
from faunabench.bench.scoring.misses import Poses
from faunabench.bench.scoring.points import Grouping, PointTable
from faunabench.bench.scoring.trials import Trial

MOST_CLIPS, MOST_FRAMES_OF_A_CLIP, MOST_FRAMES, MOST_POINTS = 80, 60, 1200, 60_000
_KINDS = ("difficulty", "family", "species", "region", "keypoint")
_POSES_TRIED = 300


def as_figures(values: np.ndarray, decimals: int = 1) -> Figures:
    """Rounded, with None for what is not finite."""
    return np.where(np.isfinite(values), values.round(decimals), None).tolist()  # type: ignore[call-overload]


def make_reel(
    evaluator: Evaluator, poses: Poses, misses: Sequence[np.ndarray]
) -> tuple[Reel, np.ndarray]:
    """The reel, and its points' places in the evaluator's table.

    Args:
        misses: For each method, (N,) whether it misses each point.
    """
    table, clips, kept = evaluator.table, list[ReelClip](), list[np.ndarray]()
    missed = np.sum(misses, axis=0)
    for index in _worst_first(evaluator, poses, misses, missed):
        own = np.arange(*np.searchsorted(poses.trial, [index, index + 1]))
        frames = _frames_to_show(table.frames[own], missed[own])
        kept.append(own[np.isin(table.frames[own], frames)])
        clips.append(_clip(index, evaluator.trials[index], frames, table.scale[own[0]]))
        full = sum(len(x.frames) for x in clips) >= MOST_FRAMES or len(clips) == MOST_CLIPS
        if full or sum(map(len, kept)) >= MOST_POINTS:
            break
    points, sizes = np.concatenate(kept), list(map(len, kept))
    place = np.repeat(np.arange(len(clips)), sizes)
    reel = Reel(
        clips=clips,
        clip=place.tolist(),
        frame=table.frames[points].tolist(),
        distance=table.distances[points].tolist(),
        animal=poses.animal[points].tolist(),
        keypoint=poses.keypoint[points].tolist(),
        x=as_figures(table.truth[points, 0]),
        y=as_figures(table.truth[points, 1]),
        groups={by: _named(each, points) for by, each in table.groups.items()},
        thresholds={metric: as_figures(each[points]) for metric, each in table.thresholds.items()},
    )
    return reel, points


def answers_on(
    table: PointTable, poses: Poses, predicted: np.ndarray, points: np.ndarray
) -> Answers:
    """One method's part of the reel, from its (N, 2) answers."""
    errors, outcomes = table.errors(predicted), {}
    for metric in table.thresholds:
        digits = poses.outcomes(predicted, table.correct(errors, metric), metric, points) + ord("0")
        outcomes[metric] = digits.tobytes().decode()
    x, y = predicted[points].T
    return Answers(x=as_figures(x), y=as_figures(y), outcomes=outcomes)


def make_figurine(evaluator: Evaluator) -> Figurine:
    """Of the fullest labelled poses, the one whose points crowd each other least."""
    skeleton, labels = evaluator.dataset.skeleton, [x.clip.labels for x in evaluator.trials]
    poses = np.concatenate(
        [np.where(x.visible[..., None], x.points, np.nan)[x.visible.any(axis=2)] for x in labels]
    )
    counts = np.isfinite(poses[..., 0]).sum(axis=1)
    fullest = poses[counts == counts.max()]
    fullest = fullest[:: len(fullest) // _POSES_TRIED + 1]
    fullest -= np.nanmin(fullest, axis=1, keepdims=True)
    fullest /= np.nanmax(fullest, axis=(1, 2), keepdims=True).clip(1e-9)
    gaps = np.linalg.norm(fullest[:, :, None] - fullest[:, None], axis=-1)
    pose = fullest[np.nansum(1 / (gaps + 0.05) ** 2, axis=(1, 2)).argmin()]
    return Figurine(
        keypoints=list(skeleton.names),
        regions=[each.region for each in skeleton.keypoints],
        edges=skeleton.edge_indices,
        mirrors=skeleton.flip_order,
        pose=[as_figures(point, 3) for point in pose],
    )


def _worst_first(
    evaluator: Evaluator, poses: Poses, misses: Sequence[np.ndarray], missed: np.ndarray
) -> Iterator[int]:
    """Trials: each method's worst, then each group's over all methods, then the second worst."""
    count = len(evaluator.trials)

    def ranked(wrong: np.ndarray, points: np.ndarray) -> list[int]:
        order = np.lexsort((-wrong, -wrong / points.clip(1)))
        return list(order[points[order] > 0][:MOST_CLIPS].tolist())

    sizes = np.bincount(poses.trial)
    lists = [ranked(np.bincount(poses.trial, each), sizes) for each in misses]
    for grouping in (evaluator.table.groups[by] for by in _KINDS):
        cells, cell_count = (
            grouping.codes * np.int64(count) + poses.trial,
            len(grouping.names) * count,
        )
        tallies = (np.bincount(cells, x, cell_count).reshape(-1, count) for x in (missed, None))
        lists += map(ranked, *tallies)
    in_turn = dict.fromkeys(chain.from_iterable(zip_longest(*lists)))
    return (index for index in in_turn if index is not None)


def _frames_to_show(frames: np.ndarray, missed: np.ndarray) -> np.ndarray:
    """Of too many scored frames, the worst in each of equal stretches."""
    numbers, places = np.unique(frames, return_inverse=True)
    wrong = np.bincount(places, missed)
    stretches = np.array_split(np.arange(len(numbers)), min(len(numbers), MOST_FRAMES_OF_A_CLIP))
    return np.asarray(numbers[[each[wrong[each].argmax()] for each in stretches]])


def _clip(index: int, trial: Trial, frames: np.ndarray, scale: np.ndarray) -> ReelClip:
    prompt, clip = trial.task.prompt, trial.clip
    rows, animals, keypoints = np.nonzero(prompt.marked)
    marks = prompt.frames[rows], animals, keypoints, *prompt.points[prompt.marked].round(1).T
    return ReelClip(
        trial=index,
        name=clip.name,
        size=clip.frames.size,
        frames=np.union1d(frames, prompt.frames).tolist(),
        labelled_frames=len(np.union1d(clip.labels.frames[trial.scored[0]], prompt.frames)),
        prompt=np.stack(marks, axis=1).tolist(),
        scale=scale.tolist(),
    )


def _named(grouping: Grouping, points: np.ndarray) -> tuple[list[str], list[int]]:
    present, codes = np.unique(grouping.codes[points], return_inverse=True)
    return [grouping.names[code] for code in present], codes.tolist()
