import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.cocoeval import COCOeval

from faunabench import InputError, Tracks
from faunabench.bench.scoring.evaluator import Entry
from support.labels import make_clip, make_evaluator, random_clip

CANVASES = {"standard": None, "squashed": (224, 224), "badja-cotracker": (512, 384)}


def within_by_pycocotools(truth, answer, threshold):
    """The OKS of one keypoint of unit variance is exp(-error² / (2 area))."""
    coco = COCOeval(iouType="keypoints")
    coco.params.kpt_oks_sigmas = np.array([0.5])
    coco._gts[0, 0] = [{"keypoints": [*truth, 2], "area": threshold**2, "bbox": [0] * 4}]
    coco._dts[0, 0] = [{"keypoints": [*answer, 2], "score": 1}]
    return bool(coco.computeOks(0, 0)[0, 0] >= np.exp(-0.5))


def animal_size(clip, row, animal, scale):
    box, labels = clip.labels.boxes[row, animal], clip.labels
    if np.isfinite(box).all():
        return max((box[2:] - box[:2]) * scale)
    points = labels.points[row, animal][labels.visible[row, animal]]
    return max(np.ptp(points, axis=0) * scale) if len(points) >= 3 else np.nan


def literal_table(clips, answers, protocol, reference):
    """The scoring rules, one point at a time."""
    records = []
    for clip, answer in zip(clips, answers, strict=True):
        labels, canvas = clip.labels, CANVASES[protocol] or clip.frames.size
        scale = np.divide(canvas, clip.frames.size)
        for row, animal, keypoint in np.ndindex(labels.visible.shape):
            seen = [n for n in range(len(labels.frames)) if labels.visible[n, animal].any()] or [0]
            prompted = seen[len(seen) // 2 if reference == "middle" else 0]
            asked = labels.visible[prompted, animal, keypoint] or protocol == "badja-cotracker"
            records.append(
                {
                    "video": clip.video,
                    "region": f"r{keypoint % 2}",
                    "scored": row != prompted and asked and labels.visible[row, animal, keypoint],
                    "truth": labels.points[row, animal, keypoint] * scale,
                    "answer": answer[row, animal, keypoint] * scale,
                    "box": animal_size(clip, row, animal, scale),
                    "seg": np.sqrt(labels.mask_areas[row, animal] * scale[0] * scale[1]),
                    "img": max(canvas),
                    "px": 1,
                }
            )
    table = pd.DataFrame(records)
    table["box"] = table.box.fillna(table.groupby("video").box.transform("median"))
    return table[table.scored]


def literal_score(table, metric, pooled):
    length = metric.lstrip("pck@").lstrip("0123456789.")
    table = table.dropna(subset=length)
    thresholds = float(metric[4 : -len(length)]) * table[length]
    hits = pd.Series(map(within_by_pycocotools, table.truth, table.answer, thresholds), table.index)
    return 100 * (hits.mean() if pooled else hits.groupby(table.video).mean().mean())


def entry_of(evaluator, answers, name="m"):
    tracks = []
    for trial, answer in zip(evaluator.trials, answers, strict=True):
        wanted = answer[np.isin(trial.clip.labels.frames, trial.task.wanted)]
        hidden = np.zeros(wanted.shape[:3])
        tracks.append(Tracks(trial.task.wanted, wanted, hidden, hidden))
    return Entry(name, evaluator.predicted(tracks))


@given(st.integers(0, 10**6), st.sampled_from(list(CANVASES)), st.sampled_from(["first", "middle"]))
def test_scores_equal_a_literal_reading_of_the_rules(seed, protocol, reference):
    rng = np.random.default_rng(seed)
    clips = [random_clip(rng, f"c{n}", f"v{n % 3}", frames=4) for n in range(4)]
    evaluator = make_evaluator(clips, protocol, reference)
    clips = [trial.clip for trial in evaluator.trials]
    answers = [clip.labels.points + rng.normal(0, 6, clip.labels.points.shape) for clip in clips]
    for answer in answers:
        answer[rng.random(answer.shape[:3]) < 0.1] = np.nan
    board = evaluator.score([entry_of(evaluator, answers)])

    table, pooled = literal_table(clips, answers, protocol, reference), protocol == "squashed"
    assert board.points == len(table)
    for metric, score in board.rows[0].metrics.items():
        assert score.value == pytest.approx(literal_score(table, metric, pooled))
    regions = next(each for each in board.breakdowns if each.by == "region")
    for region, score in zip(regions.groups, regions.scores["pck@0.1img"]["m"], strict=True):
        expected = literal_score(table[table.region == region], "pck@0.1img", pooled)
        assert score[0] == pytest.approx(expected, abs=0.006)


@given(st.integers(0, 10**6), st.sampled_from(["first", "middle"]))
def test_a_task_holds_no_label_that_is_scored(seed, reference):
    clip = random_clip(np.random.default_rng(seed), "c")
    (trial,) = make_evaluator([clip], reference=reference).trials
    assert trial.task.boxes is None
    assert trial.task.prompt.marked.any(axis=2).sum(axis=0).max() == 1
    assert not np.isin(clip.labels.points[trial.scored], trial.task.prompt.points).any()


def score_offset(clip, offset, metric):
    evaluator = make_evaluator([clip])
    board = evaluator.score([Entry("m", evaluator.table.truth + np.array([offset, 0]))])
    return board.rows[0].metrics[metric].value


def test_the_threshold_is_inclusive():
    clip = make_clip(np.full((2, 1, 1, 2), 10.1))
    assert [score_offset(clip, offset, "pck@0.1img") for offset in (20, 20.001)] == [100, 0]


@pytest.mark.parametrize("absent", [-1, 0, np.nan])
def test_absent_points_do_not_enlarge_the_animal(absent):
    pose = [[100, 100], [120, 120], [110, 110], [absent, absent]]
    clip = make_clip([[pose]] * 2, [[[1, 1, 1, 0]]] * 2, size=(200, 200))
    assert [score_offset(clip, offset, "pck@0.1box") for offset in (2, 5)] == [100, 0]


def test_without_any_animal_size_the_board_ranks_by_the_frame():
    evaluator = make_evaluator([make_clip(np.ones((2, 1, 2, 2)))])
    board = evaluator.score([Entry("m", evaluator.table.truth)])
    assert board.metrics == ["pck@0.05img", "pck@0.1img", "pck@0.01img"]


def test_frame_distance_counts_frames_not_rows():
    evaluator = make_evaluator([make_clip(np.ones((3, 1, 1, 2)), frames=[3, 4, 8])])
    board = evaluator.score([Entry("m", evaluator.table.truth)])
    assert next(each for each in board.breakdowns if each.by == "frame distance").groups == [
        "1",
        "5",
    ]


def test_one_labelled_frame_is_nothing_to_score():
    with pytest.raises(InputError, match="nothing to score"):
        make_evaluator([make_clip(np.ones((1, 1, 3, 2)))])


def board_of(rates, videos=None):
    """`rates` gives each method's correct points, out of 20, on each clip."""
    count = len(next(iter(rates.values())))
    names = videos or [f"v{n}" for n in range(count)]
    clips = [make_clip(np.ones((21, 1, 1, 2)), name=f"c{n}", video=v) for n, v in enumerate(names)]
    evaluator = make_evaluator(clips)
    wrong = {name: np.arange(20) >= np.array(hits)[:, None] for name, hits in rates.items()}
    truth = evaluator.table.truth
    return evaluator.score(
        [Entry(name, truth + 99 * w.reshape(-1, 1)) for name, w in wrong.items()]
    )


def test_ties_are_corrected_against_the_leader_and_the_matrix_over_all_pairs():
    board = board_of(
        {"poor": [2, 4, 3, 5, 1], "best": [18, 15, 19, 14, 17], "close": [17, 17, 16, 15, 16]}
    )
    assert [(row.method, row.rank, row.tied_with_leader) for row in board.rows] == [
        ("best", 1, None),
        ("close", 2, True),
        ("poor", 3, False),
    ]
    assert "cannot tell it from close" in board.verdict
    pairs = {(c.a, c.b): c for c in board.comparisons if c.metric == board.metrics[0]}
    assert pairs["best", "poor"].difference == pytest.approx(68)
    assert board.rows[2].p_against_leader == pytest.approx(2 * pairs["best", "poor"].p)
    assert pairs["close", "poor"].p_adjusted == pytest.approx(3 * pairs["close", "poor"].p)


def test_clips_of_one_video_count_once():
    board = board_of({"a": [20, 20, 20, 0], "b": [1, 2, 1, 0]}, videos=["v", "v", "v", "w"])
    assert board.rows[0].metrics["pck@0.1img"].value == 50
    assert board.rows[0].metrics["pck@0.1img"].low is None
    assert "untested on only 2 videos" in board.verdict
