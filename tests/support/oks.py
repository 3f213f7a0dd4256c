"""Made-up animals and predictions for AP."""

import numpy as np

from faunabench.bench.datasets.clips import read_skeleton
from faunabench.bench.scoring.oks import OksTruth


def herd(rng, *, videos, frames, crowd, species):
    """Up to `crowd` animals in each picture, so alike that a prediction fits several."""
    images = np.repeat(np.arange(videos * frames), rng.integers(1, crowd + 1, videos * frames))
    points = rng.uniform(0, 100, (17, 2)) + rng.normal(0, 4, (len(images), 17, 2))
    boxes = np.concatenate([points.min(axis=1), points.max(axis=1)], axis=1)
    return OksTruth(
        points=points,
        labelled=rng.random((len(images), 17)) < 0.8,
        areas=(boxes[:, 2:] - boxes[:, :2]).prod(axis=1),
        boxes=boxes,
        images=images,
        videos=images // frames,
        species=(images // frames + (rng.random(len(images)) < 0.1)) % species,
        sigmas=read_skeleton("aptv2").sigmas,
    )


def guess(rng, truth):
    """Predictions and scores whose quality rises and falls with the video."""
    error = rng.uniform(0.01, 0.09, truth.videos.max() + 1)[truth.videos]
    noise = rng.normal(size=truth.points.shape) * (error * np.sqrt(truth.areas))[:, None, None]
    return truth.points + noise, rng.random(len(error)) - 3 * error
