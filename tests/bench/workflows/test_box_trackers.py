"""Boxes that are tracked from the first true one, here or elsewhere, and their overlap."""

import numpy as np
import pandas as pd
import pytest
from pycocotools import mask

import faunabench
from faunabench import Compute, InputError, Progress, Prompt, Task, open_frames
from faunabench.bench.core import Boxes
from faunabench.bench.datasets.catalogue import locate, read_dataset
from faunabench.bench.execution.store import Result, ResultStore
from faunabench.bench.execution.units import WorkUnit
from faunabench.bench.runtime.boxes import CORNERS, overlaps
from faunabench.bench.scoring.box_overlap import box_overlap
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.preparation import prepare
from faunabench.bench.tracking.session import loaded
from faunabench.bench.workflows.boxes import choose_boxes
from support.media import sliding_texture
from support.trackers import write_tracker

AT_THE_TOP_LEFT = """
    tracks = task.prompt.answer(task.wanted_frames, 0)
    tracks.points[:] = task.boxes.corners[task.wanted_frames, :, None, :2]
    yield tracks
    return
"""
START, STEP = np.array([50.0, 30, 100, 70]), np.array([3, -2, 3, -2])


@pytest.fixture
def estimator(tmp_path):
    return write_tracker(tmp_path, AT_THE_TOP_LEFT, {"needs": {"boxes": True}})


@pytest.fixture(scope="module")
def clips(small_dataset):
    return read_dataset(*locate(small_dataset)).clips


def tracked(estimator, source, task, folder):
    """The boxes as they come back from the store."""
    prepared = prepare(find_method(estimator), Compute(), Progress(), named=True)
    source = choose_boxes(source, "cpu", "fp32", "torch")
    unit = WorkUnit("data", "clip", source.equip(prepared, Progress(), download=False), task)
    with loaded(unit.method) as method:
        result = Result(method.run(task), "")
    ResultStore(folder).save(unit, result, {})
    return ResultStore(folder).load(unit).tracked.boxes.corners


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize(
    ("source", "speed", "tolerance"),
    [("static", 0, 1e-9), ("dis-flow", 1, 1), ("opencv-mil", 1, 4)],
)
def test_any_tracker_starts_from_the_given_box(
    estimator, tmp_path, source, speed, tolerance, marked
):
    marks = np.array([[[[60, 40], [85, 60]], [[20, 90], [30, 99]]]], float)
    marks[0, 0] = marks[0, 0] if marked else np.nan
    given = Boxes.on_frames("first", 5, np.array([2]), np.array([[START, START * np.nan]]))
    frames = open_frames(sliding_texture(5, step=(3, -2)))
    task = Task(frames, Prompt([2], marks, ("a", "b"), ("x", "y")), boxes=given)
    corners = tracked(estimator, source, task, tmp_path)
    expected = START + speed * (np.arange(5) - 2)[:, None] * STEP
    np.testing.assert_allclose(corners[:, 0], expected, atol=tolerance)
    assert np.isnan(corners[:, 1]).all()


def test_a_tracker_of_corners_gives_exactly_its_boxes(estimator, tmp_path):
    still = write_tracker(tmp_path, record={"needs": {"keypoints": list(CORNERS)}}, name="Still")
    prompt = Prompt([0], [[[[40, 30], [80, 70]]]], ("a",), ("x", "y"))
    corners = tracked(estimator, still, Task(open_frames(sliding_texture(2)), prompt), tmp_path)
    assert corners[1, 0].tolist() == [36, 26, 84, 74]


@pytest.mark.parametrize("box", [(-30, -30, 500, 500), (5, 5, 6, 6), (900, 0, 950, 50)])
def test_opencv_survives_any_box(estimator, tmp_path, box):
    given = Boxes.on_frames("first", 2, np.array([0]), np.array([[box]], float))
    prompt = Prompt([0], [[[[40, 30]]]], ("a",), ("x",))
    task = Task(open_frames(sliding_texture(2)), prompt, boxes=given)
    assert tracked(estimator, "opencv-mil", task, tmp_path)[0, 0].tolist() == list(box)


def write_results(folder, clips, layout):
    for clip in clips:
        for animal, boxes in zip(clip.animals, clip.labels.boxes.swapaxes(0, 1), strict=True):
            name, sized = (
                f"{clip.name}_{animal.name}",
                np.c_[boxes[:, :2], boxes[:, 2:] - boxes[:, :2]],
            )
            file, rows, form, separator = {
                "pysot": (f"{clip.name}/{animal.name}.txt", sized, "%s", ","),
                "stark": (f"{name}.txt", sized, "%d", "\t"),
                "swin": (f"set-1/{name}/bounding_box.txt", boxes, "%.3f", ","),
            }[layout]
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            np.savetxt(folder / file, rows, form, separator)
            (folder / file).with_name(f"{name}_time.txt").write_text("0.1\n")
    return folder


def test_result_files_and_first_boxes_stand_on_one_board(estimator, small_dataset, clips, tmp_path):
    folders = [write_results(tmp_path / x, clips, x) for x in ("pysot", "stark", "swin")]
    sources = [*folders, "truth", "static@first-box"]
    run = faunabench.run(estimator, small_dataset, tmp_path / "out", boxes=sources)
    names = {f"{x}@first-box" for x in ("pysot", "stark", "swin", "static")}
    assert {row.boxes for row in run.boards[0].rows} == {"truth", *names}
    points = pd.read_parquet(tmp_path / "out" / "points.parquet").groupby("method", observed=True)
    for name, tolerance in (("pysot", 1e-9), ("stark", 1), ("swin", 1e-3)):
        theirs = points.get_group(f"Mine+{name}@first-box").x
        np.testing.assert_allclose(theirs, points.get_group("Mine+truth").x, atol=tolerance)
    still = points.get_group("Mine+static@first-box").iloc[0]
    assert still.x == pytest.approx(clips[0].labels.boxes[0, 0, 0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[:-1], "4 boxes, but test-000-dog/animal1 has 5 frames"),
        (lambda lines: ["1", *lines[1:]], "line 1: expected the four numbers .* VOT"),
        (lambda lines: ["0,0,9,9", *lines[1:]], "width and height, the first line is not"),
        (None, "no test_000_dog_animal1.txt"),
    ],
)
def test_faulty_result_files_are_refused(
    estimator, small_dataset, clips, tmp_path, change, message
):
    folder = write_results(tmp_path / "theirs", clips, "pysot")
    file = folder / clips[0].name / "animal1.txt"
    lines = file.read_text().splitlines()
    file.write_text("\n".join(change(lines))) if change else file.unlink()
    with pytest.raises(InputError, match=message):
        faunabench.run(estimator, small_dataset, tmp_path / "out", boxes=folder)


def test_a_users_video_takes_one_result_file(estimator, tmp_path):
    (tmp_path / "mine.txt").write_text("10,5;20;30;40\r\n\r\n0;0;0;0\r\n12,5;20;30;40\r\n")
    prompt = Prompt([0], [[[[40, 30]]]], ("a",), ("x",))

    def track(boxes):
        return faunabench.track(sliding_texture(3), prompt, method=estimator, boxes=boxes)

    np.testing.assert_array_equal(track(tmp_path / "mine.txt").points[1:, 0, 0, 0], [np.nan, 12.5])
    with pytest.raises(InputError, match="needs a labelled dataset"):
        track("static@first-box")


def test_overlap_is_pycocotools_mean_iou_after_the_first_frame(clips):
    def sized(boxes):
        return np.c_[boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]

    still = [Boxes("static", each.labels.boxes[[0] * 5]) for each in clips]
    result = box_overlap(zip(clips, [*still[:-1], None], strict=True))
    expected = [
        np.mean(
            [mask.iou(sized(x[1:]), sized(x[:1]), [0]) for x in each.labels.boxes.swapaxes(0, 1)]
        )
        for each in clips[:-1]
    ]
    value, low, high = result
    assert low < value == pytest.approx(25 * sum(expected)) and value < high
    assert np.isnan(box_overlap([])).all()
    assert overlaps(START, START + 500) == overlaps(START * 0, START * 0) == 0
