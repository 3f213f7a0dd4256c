import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from faunabench import Boxes, Prompt, Task
from faunabench.bench.media.reader import ArrayFrames
from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.matching.nearest import NearestNeighbour

SIDE = 12


class Drawn(Backbone):
    """Random features for each frame, whose brightness is its number."""

    stride, device = 3, torch.device("cpu")

    def __init__(self, grids):
        self.grids = grids

    def features(self, pictures):
        return self.grids[pictures[:, 0, 0, 0].astype(int)]


def inside(point, box):
    return box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3]


def centre(box):
    return np.array([box[0] + box[2], box[1] + box[3]]) / 2


def literal_match(reference, target, pixel, keypoint, reference_boxes, target_boxes, positions):
    """Equations 3 to 6, one pixel at a time. Returns the region and the best cosine in it."""

    def similarity(p):
        return float(reference[pixel[1], pixel[0]] @ target[p[1], p[0]])

    estimate = max(positions, key=similarity)
    matched = [
        min(target_boxes, key=lambda box: np.linalg.norm(centre(own) - centre(box)))
        for own in reference_boxes
        if inside(keypoint, own) and target_boxes
    ]
    region = [p for p, place in positions.items() if any(inside(place, box) for box in matched)]
    if region and estimate not in region:
        estimate = max(region, key=similarity)
    return region or list(positions), similarity, estimate


@given(st.integers(0, 10**6), st.integers(1, 4), st.sampled_from([1, 3, 1000]))
def test_drift_correction_equals_the_equations(seed, animals, maps_at_once):
    random, size = np.random.default_rng(seed), np.array([40, 25])
    grids = torch.tensor(random.normal(size=(3, 4, 4, 6)), dtype=torch.float32)
    starts = random.uniform(-0.3, 0.9, (3, animals, 2)) * size
    corners = np.concatenate([starts, starts + random.uniform(0, 1, starts.shape) * size], axis=-1)
    corners[random.random((3, animals)) < 0.2] = np.nan
    marks = random.uniform(0, 1, (1, animals, 2, 2)) * (size - 1)
    frames = ArrayFrames(np.arange(3, dtype=np.uint8).repeat(25 * 40 * 3).reshape(3, 25, 40, 3))
    prompt = Prompt([1], marks, tuple("abcd"[:animals]), ("nose", "tail"))
    tracker = NearestNeighbour(Drawn(grids), SIDE)
    tracker._maps = maps_at_once
    (tracks,) = tracker.track(Task(frames, prompt, boxes=Boxes("file", corners)))

    full = functional.interpolate(grids.permute(0, 3, 1, 2), (SIDE, SIDE), mode="bilinear")
    full = functional.normalize(full, dim=1).permute(0, 2, 3, 1).numpy()
    positions = {p: (np.array(p) + 0.5) * size / SIDE - 0.5 for p in np.ndindex(SIDE, SIDE)}
    boxes = [[box for box in each if np.isfinite(box).all()] for each in corners]

    def pixel_of(point):
        return tuple(((point + 0.5) * SIDE / size - 0.5).round().clip(0, SIDE - 1).astype(int))

    for frame, answers in zip(tracks.frames, tracks.points, strict=True):
        for mark, answer in zip(marks.reshape(-1, 2), answers.reshape(-1, 2), strict=True):
            region, similarity, expected = literal_match(
                full[1], full[frame], pixel_of(mark), mark, boxes[1], boxes[frame], positions
            )
            assert pixel_of(answer) in region
            assert similarity(pixel_of(answer)) == pytest.approx(similarity(expected), abs=1e-5)
