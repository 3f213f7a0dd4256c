"""What every method of ours must do."""

import numpy as np
import pytest

from faunabench import Compute, Progress, Prompt, Task, open_frames
from faunabench.bench.tracking.discovery import known_methods
from faunabench.bench.tracking.pipeline import run_task
from faunabench.bench.tracking.preparation import prepare
from support.media import sliding_texture

OURS = [
    name
    for name, method in known_methods().items()
    if method.record.loader.startswith("faunabench.methods")
    and not method.record.training  # see test_trained.py
    and not (method.backbone and method.backbone.libraries)  # see test_backbone_methods.py
]
MARKS = np.array([[[[60, 40], [100, 70], [np.nan, np.nan]], [[40, 75], [120, 35], [80, 55]]]])


@pytest.fixture(scope="module", params=OURS)
def follow(request):
    method = known_methods()[request.param]
    if method.backbone:
        request.getfixturevalue("dinov2_weights")
    tracker = prepare(method, Compute(), Progress(), named=True).load()

    def follow(pictures, frame, marks=MARKS):
        prompt = Prompt([frame], marks, ("a", "b"), ("x", "y", "z"))
        return run_task(tracker, method.record.needs, Task(open_frames(pictures), prompt)).tracks

    follow.moves = request.param != "static"
    return follow


@pytest.mark.parametrize("count", [1, 2, 3, 9])
def test_known_motion_is_followed_from_a_middle_frame(follow, count):
    tracks = follow(sliding_texture(count, step=(3, -2)), count // 2)
    motion = (np.arange(count) - count // 2)[:, None, None, None] * np.array([3, -2])
    errors = np.linalg.norm(tracks.points - (MARKS + motion * follow.moves), axis=-1)
    assert np.isnan(errors).sum() == np.isnan(errors[:, 0, 2]).sum() == count
    assert np.nanmedian(errors) < 3
    assert not np.any((tracks.confidence < 0) | (tracks.confidence > 1))


@pytest.mark.parametrize("size", [(1, 1), (7, 300), (300, 7)])
def test_blank_pictures_of_any_shape_get_answers(follow, size):
    tracks = follow(np.zeros((3, size[1], size[0], 3), np.uint8), 0, np.zeros_like(MARKS))
    assert np.isfinite(tracks.points).all()
