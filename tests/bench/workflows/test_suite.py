from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import faunabench
from support.commands import bench, read_summary
from support.drifter import write_drifter
from support.layouts import write_aptv2_tree, write_tigdog_tree
from support.trackers import write_tracker

# Stands in for the matchers: it stays put without boxes, and moves with them when it has some.
WITH_THE_BOXES = """
    if task.boxes:
        centres = (task.boxes.corners[..., :2] + task.boxes.corners[..., 2:]) / 2
        tracks = task.prompt.answer(task.wanted_frames, task.prompt.queries()[1])
        moved = centres[task.wanted_frames] - centres[task.prompt.frames[0]]
        tracks.points[:] += moved[:, :, None]
        yield tracks
        return
"""


@pytest.fixture
def matcher(tmp_path):
    record = {"name": "match-dinov2", "needs": {"optional_boxes": True, "single_prompt": True}}
    return write_tracker(tmp_path, WITH_THE_BOXES, record)


def cell(run, table, row, column):
    (table,) = (each for each in run.suite.tables if each.name == table)
    return table.cells[table.rows.index(row)][table.columns.index(column)]


def test_every_kind_of_cell_equals_a_count_of_the_points(matcher, small_dataset, tmp_path):
    run = faunabench.run_suite("promptable-apt", small_dataset, tmp_path / "out", methods=matcher)
    every = pd.read_parquet(tmp_path / "out" / "points.parquet")
    every["hit"] = 100.0 * every["pck@0.05img"].astype(float)

    def points(method="match-dinov2+truth", dataset="synthetic", reference="first"):
        chosen = every[(every.method == method) & (every.reference == reference)]
        return chosen[chosen.dataset == dataset]

    def ours(*place):
        return pytest.approx(cell(run, *place).ours.value)

    boxed, plain = points(), points("match-dinov2")
    assert boxed.hit.mean() == ours("1", "DINOv2-S", "APTv2 pck@0.05img")
    assert plain.hit.mean() == ours("5", "DINOv2-S", "pck@0.05img uncorrected")
    assert plain.hit.mean() < boxed.hit.mean()
    head = boxed[boxed.region == "head"]
    assert head.groupby("keypoint").hit.mean().mean() == ours("3", "head", "DINOv2-S")
    assert boxed[boxed.keypoint == "nose"].hit.mean() == ours("A2", "nose", "DINOv2-S")
    by_species = boxed.groupby("species").hit.mean()
    assert by_species["dog"] == ours("A3", "dog", "DINOv2-S")
    assert by_species.std() == ours("4", "Spread across species", "DINOv2-S")
    middle = points(reference="middle")
    by_video = middle[middle.frame == 0].groupby("video").hit.mean()
    curve = cell(run, "Figure A2", "0", "DINOv2-S, middle, pck@0.05img").ours
    assert (curve.value, curve.high - curve.value) == pytest.approx(
        (by_video.mean(), by_video.std())
    )
    spine = every[every.keypoint == "neck:tail_root"]
    assert spine.hit.mean() == ours("A4", "Neck to tail root", "DINOv2-S pck@0.05img")

    theirs = cell(run, "1", "Hyperfeatures with species", "APTv2 pck@0.05img")
    assert (theirs.published, theirs.ours.value) == (70.5, None)
    assert cell(run, "5", "DINOv2-S", "pck@0.05img corrected").marks == "†"
    assert cell(run, "5", "DINOv2-S", "pck@0.05img uncorrected").marks == ""
    assert run.suite.stand_ins == {"aptv2": "synthetic"}
    assert run.suite.missing["no data was given in tigdog's place"] == ["1"]


def test_the_papers_datasets_take_their_own_places(matcher, tmp_path, capsys, browser):
    trees = write_tigdog_tree(tmp_path / "tigdog"), write_aptv2_tree(tmp_path / "aptv2")
    datasets = [part for tree in trees for part in ("--dataset", tree)]
    options = "--methods", f"{matcher},lucas-kanade", "--out", tmp_path / "out"
    result = bench(capsys, "run", "--suite", "promptable-apt", *datasets, *options)
    assert (result.status, "in place of" in result.out) == (0, False)
    summary = read_summary(tmp_path / "out")
    boards = {(row["dataset"], row["split"], row["boxes"]) for row in summary["rows"]}
    assert {("aptv2", "test-easy", "truth"), ("tigdog", "all", "none")} <= boards
    assert ("tigdog", "all", "truth") not in boards
    first, second = summary["suite"]["tables"][:2]
    assert second["rows"][-1] == "lucas-kanade"

    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((tmp_path / "out/site/index.html").as_uri())
    shown = page.locator('[data-table="1"] tbody tr').last.locator(".value").all_inner_texts()
    assert shown == [f"{each['ours']['value']:.1f}" for each in first["cells"][-1]]
    page.locator(".curves").scroll_into_view_if_needed()
    page.locator(".curves .scatterlayer .trace").first.wait_for(state="attached")
    assert page.locator(".curves .scatterlayer .trace").count() == 4
    page.close()
    assert errors == []


@pytest.mark.slow
def test_on_badja_it_gives_the_reference_score_and_names_what_is_missing(
    real_data, dinov2_weights, tmp_path, monkeypatch
):
    run = faunabench.run_suite("promptable-apt", real_data / "badja", tmp_path, tables="5,A4")
    plain = cell(run, "5", "DINOv2-S", "pck@0.05img uncorrected")
    assert plain.ours.value == pytest.approx(69.3, abs=1)
    assert (
        "bench setup match-dinov3" in cell(run, "5", "DINOv3 last", "pck@0.1img corrected").missing
    )
    assert cell(run, "A4", "Neck to tail root", "DINOv2-S pck@0.1img").ours.value > 50
    assert any("has no keypoint right_elbow" in reason for reason in run.suite.missing)


def test_a_dry_run_estimates_time_and_disk_and_writes_nothing(small_dataset, tmp_path, capsys):
    def dry_run(*options):
        place = "--dataset", small_dataset, "--out", tmp_path / "out", "--dry-run"
        methods = "--methods", "match-hyperfeatures"
        return bench(capsys, "run", "--suite", "promptable-apt", *place, *methods, *options).out

    # Two rows share the features of 4 clips of 5 frames, at about 3 MB each.
    assert "8 to track" in (whole := dry_run("--table", "5"))
    assert 55 < int(whole.split(" MB of it cached features")[0].split()[-1]) < 70
    assert "2 to track" in dry_run("--table", "5", "--limit", 1)
    assert not (tmp_path / "out").exists()
    assert bench(capsys, "run", "--table", "5").status == 2


def test_midpoints_are_scored_and_a_submission_keeps_the_tables(small_dataset, tmp_path):
    out = tmp_path / "out"
    faunabench.run("static", small_dataset, out, midpoints="Neck:tail base")
    points = pd.read_parquet(out / "points.parquet").set_index(["clip", "individual", "frame"])
    neck, tail, middle = (
        points[points.keypoint == name].true_x for name in ("neck", "tail_root", "Neck:tail base")
    )
    assert len(middle) > 10
    np.testing.assert_allclose(middle, ((neck + tail) / 2)[middle.index], atol=1e-3)
    with pytest.raises(faunabench.InputError, match="no keypoint horn"):
        faunabench.run("static", small_dataset, out, midpoints="neck:horn")

    suite = faunabench.run_suite("promptable-apt", small_dataset, out, methods="static").suite
    file = tmp_path / "answers.csv"
    file.write_text("clip,frame,individual,keypoint,x,y\ntest-000-dog,1,animal1,neck,20,30\n")
    assert faunabench.submit(file, "mine", small_dataset, out, protocol="squashed").suite == suite


def test_the_table_of_folds_equals_the_boards_matrix(small_dataset, tmp_path, own_cache):
    record = Path(write_drifter(tmp_path)).rename(tmp_path / "supervised-dinov2.yaml")
    out = tmp_path / "out"
    run = faunabench.run_suite(
        "promptable-apt", small_dataset, out, methods=str(record), tables="7b"
    )
    matrix = next(each for each in run.boards[0].families if each.metric == "pck@0.05img")
    rows = [f"Without {family}" for family in matrix.families] + [
        "Average seen",
        "Seen less unseen",
    ]
    shown = [[cell(run, "7b", row, name).ours.value for name in matrix.families] for row in rows]
    scores = [[each.value for each in row] for row in matrix.scores]
    np.testing.assert_allclose(shown, [*scores, matrix.seen, matrix.gaps])
