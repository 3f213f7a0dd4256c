"""Boxes, fixed skeletons and windows, as a run shows them."""

import numpy as np
import pandas as pd
import pytest

import faunabench
from faunabench.bench.datasets.catalogue import locate, read_dataset
from support.commands import Notes, bench, rows_by_method
from support.media import sliding_texture
from support.trackers import write_tracker

ESTIMATOR = {"needs": {"boxes": True, "keypoints": ["Nose", "horn", "Neck", "Root of tail"]}}
AT_THE_BOXES_MIDDLE = """
    corners = task.boxes.corners[task.wanted_frames, :, None]
    tracks = task.prompt.answer(task.wanted_frames, 0)
    tracks.points[:] = (corners[..., :2] + corners[..., 2:]) / 2
    yield tracks
    return
"""


@pytest.fixture
def run(capsys, small_dataset, tmp_path):
    estimator = write_tracker(tmp_path, AT_THE_BOXES_MIDDLE, ESTIMATOR)
    blind = write_tracker(tmp_path, "assert task.boxes is None", name="Blind")

    def run(*options):
        place = "--dataset", small_dataset, "--out", tmp_path / "out"
        return bench(capsys, "run", "--methods", f"{estimator},{blind}", *place, *options)

    return run


def points_of(folder, method):
    points = pd.read_parquet(folder / "out" / "points.parquet")
    return points[points.method == method]


def test_true_boxes_reach_only_the_row_that_is_marked(run, small_dataset, tmp_path):
    result = run("--boxes", "truth")
    assert result.status == 0
    rows = rows_by_method(tmp_path / "out")
    assert (rows["Mine"]["boxes"], rows["Blind"]["boxes"]) == ("truth", "none")
    assert "Mine (TRUE BOXES)" in result.out
    assert ">true boxes<" in (tmp_path / "out/site/index.html").read_text("utf-8")
    clip = read_dataset(*locate(small_dataset)).clips[0]
    point = points_of(tmp_path, "Mine").dropna(subset="x").iloc[0]
    assert point.x == pytest.approx(clip.labels.boxes[point.frame, 0, ::2].mean())

    assert "Reusing 4 of 8" in run("--boxes", "dis-flow").out
    assert rows_by_method(tmp_path / "out")["Mine"]["boxes"] == "dis-flow"
    assert "true boxes" not in (tmp_path / "out/site/index.html").read_text("utf-8")
    assert "Reusing 4 of 8" in run("--boxes", "static").out


def test_a_row_keeps_its_results_when_other_boxes_come_and_go(run, capsys, tmp_path):
    run("--boxes", "truth")
    before = rows_by_method(tmp_path / "out")["Mine"]["metrics"]
    assert "Reusing 8 of 12" in run("--boxes", "truth", "--boxes", "static").out
    assert bench(capsys, "report", tmp_path / "out").status == 0
    rows = rows_by_method(tmp_path / "out")
    assert rows["Mine+truth"]["metrics"] == before != rows["Mine+static"]["metrics"]
    assert "Reusing 8 of 8" in run("--boxes", "static").out
    assert rows_by_method(tmp_path / "out")["Mine"]["metrics"] == rows["Mine+static"]["metrics"]


def test_the_ranking_is_over_all_points_and_a_second_view_over_common_ones(run, tmp_path):
    result = run("--boxes", "truth")
    assert "all cover: nose, neck, tail_root" in result.out
    assert "covers 3 of 17 keypoints" in result.out
    for method, row in rows_by_method(tmp_path / "out").items():
        points = points_of(tmp_path, method)
        common = points[points.keypoint.isin(["nose", "neck", "tail_root"])]
        for view, chosen in (("metrics", points), ("common_metrics", common)):
            score = chosen["pck@0.1img"].astype(float).groupby(chosen.video).mean().mean()
            assert row[view]["pck@0.1img"]["value"] == pytest.approx(100 * score)
            assert score > 0


def test_boxes_come_from_a_file(run, small_dataset, tmp_path):
    lines = [
        f"{clip.name};{frame};{animal.name};10;20;30,5;60"
        for clip in read_dataset(*locate(small_dataset)).clips
        for animal in clip.animals
        for frame in range(5)
    ]
    file, header = tmp_path / "boxes.csv", "clip;frame;individual;left;top;right;bottom\n"
    file.write_text(header + "\n".join(lines))
    assert run("--boxes", file, "--limit", 2).status == 0
    assert rows_by_method(tmp_path / "out")["Mine"]["boxes"] == "file"
    assert set(points_of(tmp_path, "Mine").x.dropna()) == {20.25}
    for text, message in [
        (lines[0], "no box for test-001-tiger"),
        (lines[0].replace("30,5", "5"), "line 2: a box needs four edges"),
        (f"{lines[0]}\n{lines[0]}1", "line 3: animal1 has a second box"),
    ]:
        file.write_text(header + text)
        result = run("--boxes", file)
        assert (result.status, message in result.err) == (2, True)


def test_a_box_tracker_that_cannot_run_is_blamed(run, tmp_path):
    broken = write_tracker(tmp_path, header="import nowhere", name="Broken")
    assert "Mine cannot run: its box tracker Broken cannot run" in run("--boxes", broken).err
    assert "truth, a CSV file or a method" in run("--boxes", "magic").err


def test_on_a_users_video_the_boxes_are_tracked_by_default(tmp_path, monkeypatch):
    monkeypatch.setattr("faunabench.bench.workflows.boxes.DEFAULT_METHOD", "lucas-kanade")
    method, notes = write_tracker(tmp_path, AT_THE_BOXES_MIDDLE, ESTIMATOR), Notes()

    def track(*names, **options):
        prompt = faunabench.Prompt([0], [[[[40, 30], [80, 70]]]], ("a",), names)
        return faunabench.track(sliding_texture(5), prompt, method=method, **options)

    tracks = track("nose", "paw", progress=notes)
    np.testing.assert_allclose(tracks.points[4, 0], [(68, 54), (np.nan, np.nan)], atol=0.2)
    assert "no keypoint named paw" in notes.text
    assert "Boxes for Mine: lucas-kanade" in notes.text
    with pytest.raises(faunabench.InputError, match="it knows Nose, horn"):
        track("ear", "paw")
    with pytest.raises(faunabench.InputError, match="needs a labelled dataset"):
        track("nose", "paw", boxes="truth")


def test_tracking_in_windows_is_recorded(small_dataset, tmp_path):
    mine = write_tracker(tmp_path, record={"needs": {"max_frames": 5}})
    for settings, windowed in (({}, 0), ({"max_frames": "3"}, 4), ({"max_frames": "3"}, 4)):
        (board,) = faunabench.run(mine, small_dataset, tmp_path / "out", settings=settings).boards
        assert board.rows[0].windowed_clips == windowed
        assert ("Mine tracked 4 of 4 clips in windows." in board.notes) == bool(windowed)
    with pytest.raises(faunabench.InputError, match="at least 2"):
        faunabench.run(mine, small_dataset, tmp_path / "out", settings={"max_frames": 1})
