"""APTv2's benchmarks: AP on boards, the protocols without a prompt, and the suite."""

import contextlib
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import faunabench
from faunabench.bench.datasets.catalogue import locate, read_dataset
from support.commands import bench, read_summary, rows_by_method
from support.drifter import write_drifter
from support.layouts import write_aptv2_tree
from support.trackers import write_tracker

# Knows the labels, by the first picture, and blurs them. It answers only inside its boxes.
NOISY = """
    assert task.prompt.points.size == 0 or not self.record["needs"].get("boxes")
    labels = LABELS[task.frames.picture_key(0)]
    random = np.random.default_rng(int(task.frames.key[:6], 16))
    points = np.nan_to_num(labels.points) + random.normal(0, 2, labels.points.shape)
    if task.boxes:
        boxes = task.boxes.corners[labels.frames][:, :, None]
        points = points.clip(boxes[..., :2], boxes[..., 2:])
    confidence = random.uniform(0.3, 1, labels.visible.shape)
    yield Tracks(labels.frames, points, confidence, labels.visible)
    return
"""


def write_noisy(folder, data, split, name="Noisy", **needs):
    header = (
        "import numpy as np\nfrom faunabench import Tracks\n"
        "from faunabench.bench.datasets.catalogue import locate, read_dataset\n"
        f"CLIPS = read_dataset(*locate({str(data)!r}), {split!r}).clips\n"
        "LABELS = {clip.frames.picture_key(0): clip.labels for clip in CLIPS}"
    )
    return write_tracker(folder, NOISY, {"name": name, "needs": needs}, header, name="Noisy")


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    return write_aptv2_tree(tmp_path_factory.mktemp("apt"), species=("dog", "fox", "tiger"))


def pycocotools_ap(out, method, clips, sigmas):
    """From the stored predictions."""
    images, truth, results, species = [], [], [], sorted({x.animals[0].species for x in clips})
    stored = {}
    for file in (out / "predictions").glob(f"*/{method}*/*.parquet"):
        stored[json.loads(pq.read_schema(file).metadata[b"faunabench"])["clip"]] = pd.read_parquet(
            file
        )
    for clip in clips:
        labels = clip.labels
        for row, frame in enumerate(labels.frames):
            images.append({"id": len(images) + 1})
            for animal in np.flatnonzero(labels.present[row]):
                known = labels.labelled[row, animal]
                left, top, right, bottom = labels.boxes[row, animal]
                where = {
                    "image_id": len(images),
                    "category_id": species.index(clip.animals[animal].species),
                }
                triples = np.column_stack([np.nan_to_num(labels.points[row, animal]), 2 * known])
                truth.append(
                    where
                    | {"id": len(truth) + 1, "iscrowd": 0, "area": labels.areas[row, animal]}
                    | {
                        "bbox": [left, top, right - left, bottom - top],
                        "num_keypoints": known.sum(),
                    }
                    | {"keypoints": triples.ravel().tolist()}
                )
                own = stored[clip.name]
                own = own[(own.frame == frame) & (own.individual == clip.animals[animal].name)]
                answer = np.column_stack([own.x, own.y, own.visible]).ravel().tolist()
                results.append(where | {"keypoints": answer, "score": own.confidence.mean()})
    with contextlib.redirect_stdout(io.StringIO()):
        coco = COCO()
        categories = [{"id": index} for index in range(len(species))]
        coco.dataset = {
            "info": {},
            "images": images,
            "annotations": truth,
            "categories": categories,
        }
        coco.createIndex()
        evaluation = COCOeval(coco, coco.loadRes(results), "keypoints")
        evaluation.params.kpt_oks_sigmas = sigmas
        evaluation.evaluate(), evaluation.accumulate(), evaluation.summarize()
    return 100 * evaluation.stats[[0, 1, 2, 5]]


def test_a_boards_ap_equals_pycocotools_on_all_easy_and_hard(tree, tmp_path):
    noisy, out = write_noisy(tmp_path, tree, "val", "noisy", boxes=True), tmp_path / "out"
    (board,) = faunabench.run(noisy, tree, out, protocols="single-frame", split="val").boards
    dataset = read_dataset(*locate(tree), "val")
    assert (board.metrics[:4], board.rows[0].boxes) == (["ap", "ap50", "ap75", "ar"], "truth")
    expected = pycocotools_ap(out, "noisy", dataset.clips, dataset.skeleton.sigmas)
    scores = [board.rows[0].metrics[name] for name in board.metrics[:4]]
    assert [each.value for each in scores] == pytest.approx(expected, abs=1e-4)
    assert 20 < scores[0].low < scores[0].value < scores[0].high < 100
    (subsets,) = (each for each in board.breakdowns if each.by == "difficulty")
    for name, (value, _, _) in zip(subsets.groups, subsets.scores["ap"]["noisy"], strict=True):
        clips = [clip for clip in dataset.clips if clip.difficulty == name]
        assert value == pytest.approx(
            pycocotools_ap(out, "noisy", clips, dataset.skeleton.sigmas)[0]
        )


def test_tracked_boxes_cost_ap_and_their_overlap_is_shown(small_dataset, tmp_path, capsys):
    noisy, out = write_noisy(tmp_path, small_dataset, "test", boxes=True), tmp_path / "out"
    options = "--methods", noisy, "--dataset", small_dataset, "--out", out
    boxes = "--boxes", "truth", "--boxes", "static", "--boxes", "lucas-kanade"
    assert bench(capsys, "run", *options, "--protocol", "tracking", *boxes).status == 0
    true, flow, still = rows_by_method(out).values()
    assert [x["boxes"] for x in (true, flow, still)] == [
        "truth",
        "lucas-kanade@first-box",
        "static@first-box",
    ]
    assert true["box_overlap"] is None
    assert flow["box_overlap"]["value"] > still["box_overlap"]["value"] > 0
    (test,) = (
        x
        for x in read_summary(out)["comparisons"]
        if x["metric"] == "ap" and x["b"] == flow["method"]
    )
    assert test["difference"] == pytest.approx(
        true["metrics"]["ap"]["value"] - flow["metrics"]["ap"]["value"]
    )
    assert 0 < test["p"] < 1

    result = bench(capsys, "run", "--methods", "static", *options[2:], "--protocol", "single-frame")
    assert (result.status, "it needs a prompt" in result.err) == (2, True)


def test_stills_are_scored_frame_by_frame(real_data, tmp_path):
    data = real_data / "coco-samples" / "ap10k"
    noisy = write_noisy(tmp_path, data, None, boxes=True)
    with pytest.raises(faunabench.InputError, match="use --protocol single-frame"):
        faunabench.run(noisy, data, tmp_path / "out")
    (board,) = faunabench.run(noisy, data, tmp_path / "out", protocols="single-frame").boards
    assert board.rows[0].metrics["ap"].value > 90


def test_a_prompted_tracker_has_an_ap_too(small_dataset, tmp_path):
    noisy = write_noisy(tmp_path, small_dataset, "test")
    (board,) = faunabench.run([noisy, "static"], small_dataset, tmp_path / "out").boards
    good, still = (row.metrics["ap"].value for row in board.rows)
    assert board.metrics[0] == "pck@0.1box"
    assert good > still > 0  # The prompted frames are all that standing still gets right.


@pytest.mark.parametrize("data", ["tree", "small_dataset"])
def test_the_suite_runs_all_three_benchmarks(data, request, tmp_path, own_cache):
    # It learns as the drifter does, and answers with its boxes' middles.
    record = Path(write_drifter(tmp_path, "Centred", {"boxes": True}))
    record = record.rename(tmp_path / "simplebaseline-r18.yaml")
    run = faunabench.run_suite(
        "aptv2",
        request.getfixturevalue(data),
        tmp_path / "out",
        tables="3b,4b,6b,7b,7",
        methods=str(record),
        settings={"training.examples": 4, "training.epochs": 1},
    )
    single, folds, few, tracking, papers = (
        {
            (row, column): cell
            for row, cells in zip(x.rows, x.cells, strict=True)
            for column, cell in zip(x.columns, cells, strict=True)
        }
        for x in run.suite.tables
    )
    assert single["ResNet-18", "All"].ours.value is not None
    assert (single["ResNet-18", "Hard"].missing is None) == (data == "tree")
    assert folds["Without Felidae", "Canidae"].ours.value is not None
    assert few["On 20", "Average"].method == "simplebaseline-r18 (training.images=20)"
    assert few["On 20", "Average"].ours.value is not None
    assert tracking["A box that never moves", "ResNet-18"].boxes == "static@first-box"
    assert (
        "box tracker vitposetrack-s has not been" in tracking["ViTPoseTrack-S", "ResNet-18"].missing
    )
    assert papers["STARK", "ViTPose-L"].published == 69.5
    assert faunabench.report(tmp_path / "out", out=tmp_path / "again").suite == run.suite


def test_a_board_of_some_families_is_rebuilt(tree, tmp_path):
    suite = tmp_path / "cats.yaml"
    table = {
        "title": "Cats",
        "rows": [{"method": "static"}],
        "columns": [{"families": ["Felidae"]}],
    }
    content = {"description": "", "datasets": {"aptv2": "val"}, "tables": {"1": table}}
    suite.write_text(json.dumps(content | {"common": {"metric": "ap"}}))
    (board,) = faunabench.run_suite(suite, tree, tmp_path / "out").boards
    assert (board.dataset, board.clips) == ("aptv2+1-families", 2)
    assert faunabench.report(tmp_path / "out").boards[0].rows == board.rows
