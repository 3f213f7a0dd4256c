"""Whole runs with real weights, against figures measured by a separate implementation."""

import pandas as pd
import pytest

import faunabench

pytestmark = pytest.mark.slow

THRESHOLDS = ("pck@0.1img", "pck@0.05img", "pck@0.2seg", "pck@0.01img")
REFERENCE = {
    ("static", "standard"): (55.83, 30.64, 29.10, 3.32),
    ("static", "squashed"): (61.42, 32.79),
    ("dis-flow", "standard"): (66.0, 50.8, 50.0, 21.1),
    ("match-dinov2", "standard"): (87.7, 70.5, 63.7, 11.6),
    ("match-dinov2", "squashed"): (88.3, 69.3),
}


def row_of(board, method):
    return next(row for row in board.rows if row.method == method)


@pytest.fixture(scope="module")
def badja(real_data, dinov2_weights, tmp_path_factory):
    methods = "static,lucas-kanade,dis-flow,match-dinov2"
    out = tmp_path_factory.mktemp("badja")
    return faunabench.run(methods, real_data / "badja", out, protocols="standard,squashed")


@pytest.mark.parametrize(("method", "protocol"), REFERENCE)
def test_badja_scores(badja, method, protocol):
    row = row_of(next(board for board in badja.boards if board.protocol == protocol), method)
    expected = REFERENCE[method, protocol]
    scores = [row.metrics[name].value for name in THRESHOLDS[: len(expected)]]
    assert (row.status, row.points) == ("ok", 1467)
    assert scores == pytest.approx(expected, abs=0.005 if method == "static" else 2.5)


def test_static_clip_by_clip(badja):
    points = pd.read_parquet(badja.summary.with_name("points.parquet"))
    hits = points.query("method == 'static' and protocol == 'standard'").groupby("clip")[
        "pck@0.05img"
    ]
    assert hits.size().tolist() == [280, 311, 374, 144, 29, 139, 190]
    assert (100 * hits.mean()).round(2).tolist() == [51.79, 42.44, 52.14, 9.03, 6.90, 10.07, 42.11]
    assert round(row_of(badja.boards[0], "static").metrics["pck@0.1box"].value, 2) == 22.63


def test_matching_is_significantly_ahead_of_standing_still(badja):
    comparisons = {(each.metric, each.a, each.b): each for each in badja.boards[0].comparisons}
    comparison = comparisons["pck@0.1box", "match-dinov2", "static"]
    assert comparison.difference > 0
    assert comparison.p_adjusted < 0.05


def test_the_tuned_path_is_within_a_point_of_plain_fp32(badja, real_data, tmp_path):
    options = {"device": "cpu", "precision": "fp32", "runtime": "torch"}
    plain = (
        faunabench.run("match-dinov2", real_data / "badja", tmp_path, **options).boards[0].rows[0]
    )
    for name, score in row_of(badja.boards[0], "match-dinov2").metrics.items():
        assert score.value == pytest.approx(plain.metrics[name].value, abs=1)


def test_cotrackers_protocol_also_scores_points_hidden_in_the_prompt(real_data, tmp_path):
    run = faunabench.run("static", real_data / "badja", tmp_path, protocols="badja-cotracker")
    assert run.boards[0].points == 1510
    assert "pck@3px" in run.boards[0].metrics


@pytest.mark.parametrize(
    ("method", "split", "loose", "tight"),
    [("follow", "tuning", 82, 43), ("follow-fast", None, 83, 40)],
)
def test_follow_holds_its_scores(real_data, dinov2_weights, tmp_path, method, split, loose, tight):
    run = faunabench.run(method, real_data / "badja", tmp_path, split=split)
    points = pd.read_parquet(run.summary.with_name("points.parquet"))
    # Rounding alone moves dog-agility's 29 points by a sixth, and so would decide the test.
    points = points.query("clip != 'dog-agility'")
    steady = 100 * points.groupby("clip", observed=True)[["pck@0.2seg", "pck@0.01img"]].mean()
    assert steady["pck@0.2seg"].mean() >= loose
    assert steady["pck@0.01img"].mean() >= tight


def test_follow_is_no_worse_than_matching_on_a_mouse_that_jumps(
    real_data, dinov2_weights, tmp_path
):
    data = real_data / "dlc-openfield"
    (board,) = faunabench.run("follow,match-dinov2", data, tmp_path, references="first").boards
    follow, match = (row_of(board, name).metrics for name in ("follow", "match-dinov2"))
    assert all(follow[name].value >= match[name].value for name in board.metrics)
