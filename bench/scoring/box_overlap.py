"""How well a source's boxes overlap the true ones."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from faunabench.bench.core import Boxes
from faunabench.bench.datasets.clips import Clip
from faunabench.bench.runtime.boxes import overlaps
from faunabench.bench.scoring.statistics import estimate
from faunabench.bench.tracking.true_boxes import true_corners


def box_overlap(answers: Iterable[tuple[Clip, Boxes | None]]) -> np.ndarray:
    """(3,) the mean IoU over videos and its 95% interval, in percent. NaN where they do not exist.

    Each clip is scored on its labelled frames, all but each animal's first. A missing box counts
    as 0, and so do all those of a clip that failed, which has None.
    """
    found: dict[str, list[float]] = defaultdict(list)
    for clip, boxes in answers:
        labels = clip.labels
        truth = true_corners(labels.points, labels.visible, labels.boxes, clip.frames.size)
        present = np.isfinite(truth).all(axis=-1)
        scored = present & (present.cumsum(axis=0) > 1)
        given = boxes.corners[labels.frames] if boxes else truth * np.nan
        found[clip.video] += overlaps(given, truth)[scored].tolist()
    means = {video: float(np.mean(each)) for video, each in found.items() if each}
    counts = np.array([len(found[video]) for video in means], float)
    hits = counts * list(means.values())
    overall = np.full(3, np.nan)
    if means:
        overall = 100 * estimate(hits, counts, np.zeros(len(means), int), 1, pooled=False)[0]
    return overall
