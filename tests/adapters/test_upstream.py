"""Each adapter against a direct call of upstream's real code, with the same random weights."""

from dataclasses import replace

import numpy as np
import pytest

import faunabench
from faunabench import Compute, Progress, Prompt, Task, open_frames
from faunabench.bench.tracking.discovery import find_method, known_methods
from faunabench.bench.tracking.preparation import prepare
from faunabench.bench.tracking.session import loaded
from support.media import sliding_texture
from support.peers import ESTIMATOR, PEERS, call_directly, located

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("own_cache")]

ESTIMATORS = [name for name in known_methods() if name.startswith("mmpose-")]
HRFORMER = """
extends: mmpose-hrnet-w32
weights: random.pth
settings:
  config: body_2d_keypoint/topdown_heatmap/coco/td-hm_hrformer-small_8xb32-210e_coco-256x192.py
needs:
  keypoints: [nose, left_eye, right_eye, left_ear, right_ear, left_shoulder, right_shoulder,
    left_elbow, right_elbow, left_wrist, right_wrist, left_hip, right_hip, left_knee, right_knee,
    left_ankle, right_ankle]
"""


def assert_answers_tiny_clips(tracker):
    prompt = Prompt([0], [[[[30, 20]]]], ("a",), ("p",))
    for count in (1, 2):
        tracked = tracker.run(Task(open_frames(sliding_texture(count, (64, 48))), prompt))
        assert tracked.frames_answered == count
        assert np.isfinite(tracked.tracks.points).all()


def compare(method, task, expected):
    """Prints the disagreement, which `-s` shows."""
    with loaded(prepare(find_method(method), Compute(), Progress(), named=True)) as tracker:
        tracks = tracker.run(task).tracks
        if not task.boxes:
            assert_answers_tiny_clips(tracker)
        if tracker.prepared.record.upstream == "tapnet":
            # These networks do not start from the prompt, so agreement might not depend on it.
            shifted = replace(task, prompt=replace(task.prompt, points=task.prompt.points + 0.5))
            change = np.abs(tracker.run(shifted).tracks.points - tracks.points)[-1].max()
            assert change > 0.01, "a half-pixel mistake in the prompt would go unseen"
    free = tracks.frames != task.prompt.frames[0]
    points = tracks.points.reshape(expected["points"].shape)[free]
    error = np.linalg.norm(points - expected["points"][free], axis=-1).max()
    moved = np.linalg.norm(points - task.prompt.queries()[1], axis=-1).mean()
    print(f"\n{method}: differs by at most {error:.6f} px; points moved {moved:.2f} px")
    assert moved > 0.1, "agreement would say nothing about points that stand still"
    assert error < 0.01
    assert (tracks.visible.reshape(len(free), -1) == expected["visible"])[free].all()


@pytest.mark.parametrize("name", PEERS)
def test_a_point_tracker_agrees_with_upstream(name, tmp_path):
    task, expected, checkpoint = call_directly(name, PEERS[name], tmp_path)
    faunabench.setup(name, **located(PEERS[name]), weights=checkpoint)
    compare(name, task, expected)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_an_mmpose_model_agrees_with_upstream(name, tmp_path):
    keypoints = find_method(name).record.needs.keypoints
    task, expected, checkpoint = call_directly(name, ESTIMATOR, tmp_path, keypoints)
    faunabench.setup(name, **located(ESTIMATOR), weights=checkpoint)
    compare(name, task, expected)


def test_any_mmpose_config_and_checkpoint_can_be_named(tmp_path):
    record = tmp_path / "hrformer.yaml"
    record.write_text(HRFORMER)
    keypoints = find_method(str(record)).record.needs.keypoints
    task, expected, checkpoint = call_directly("hrformer", ESTIMATOR, tmp_path, keypoints)
    faunabench.setup(str(record), **located(ESTIMATOR))
    compare(str(record), task, expected)
    with pytest.raises(faunabench.MethodUnavailableError, match="is for another model"):
        faunabench.setup("mmpose-simplebaseline-r50", weights=checkpoint)
