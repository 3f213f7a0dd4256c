"""Matching with real weights on the generated test clips, with and without boxes."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import faunabench
from faunabench.bench.datasets.catalogue import locate, read_dataset
from support.commands import rows_by_method

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run(dinov2_weights, tmp_path_factory):
    out = tmp_path_factory.mktemp("generated")
    own_box = out / "own.yaml"
    own_box.write_text("extends: match-dinov2\nneeds: {boxes: true}\nsettings: {own_box: true}")
    return faunabench.run(["static", "match-dinov2", str(own_box)], out=out, boxes="truth")


def test_the_generated_clips_separate_methods(run):
    (board,) = run.boards
    scores = {row.method: row.metrics["pck@0.1box"] for row in board.rows}
    static, match = scores["static"], scores["match-dinov2"]
    assert static.value < 35
    assert static.high < match.low
    assert match.value < 80
    groups = {breakdown.by: len(breakdown.groups) for breakdown in board.breakdowns}
    assert groups == {
        "region": 3,
        "keypoint": 17,
        "family": 6,
        "species": 12,
        "frame distance": 14,
        "clip": 24,
    }


def keeps_its_order(clip):
    """Whether it has look-alikes, of which equation 5 pairs nine in ten boxes rightly."""
    centres = (clip.labels.boxes[..., :2] + clip.labels.boxes[..., 2:]) / 2
    distances = np.linalg.norm(centres[0, :, None] - centres[1:, None], axis=-1)
    paired = np.nan_to_num(distances, nan=np.inf).argmin(axis=-1)
    return len(clip.animals) > 1 and np.mean(paired == np.arange(len(clip.animals))) > 0.9


def is_jump(point, clip):
    """Whether it is outside its animal's box and inside another's."""
    boxes, place = clip.labels.boxes[point.frame], np.array([point.x, point.y])
    within = ((boxes[:, :2] <= place) & (place <= boxes[:, 2:])).all(axis=1)
    own = [animal.name for animal in clip.animals].index(point.individual)
    return any(within) and not within[own]


def test_drift_correction_cuts_jumps_between_look_alikes_that_keep_their_order(run):
    clips = {clip.name: clip for clip in read_dataset(*locate("synthetic")).clips}
    points = pd.read_parquet(run.summary.with_name("points.parquet"))
    points["jump"] = [is_jump(point, clips[point.clip]) for point in points.itertuples()]
    points["jump"] &= ~points["pck@0.1box"].astype(bool)
    jumps = points.pivot_table("jump", "clip", "method", observed=True)
    orderly = jumps.loc[[name for name, clip in clips.items() if keeps_its_order(clip)]]
    plain, corrected = orderly["match-dinov2"], orderly["match-dinov2+truth"]
    assert corrected.mean() < 0.75 * plain.mean()
    assert stats.ttest_rel(corrected, plain).pvalue < 0.05
    assert not jumps["own"].any()
    rows = rows_by_method(run.summary.parent)
    assert (rows["match-dinov2"]["boxes"], rows["match-dinov2+truth"]["boxes"]) == ("none", "truth")
