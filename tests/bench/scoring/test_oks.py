import json
from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from faunabench.bench.datasets.clips import read_skeleton
from faunabench.bench.scoring.oks import OksTruth, pose_scores
from faunabench.bench.scoring.precision import OKS_METRICS
from support.oks import guess, herd


def by_pycocotools(truth, predicted, scores, labels=None):
    def flat(points, flags):
        return np.column_stack([np.nan_to_num(points), flags]).ravel().tolist()

    def place(row):
        return {"image_id": int(truth.images[row]), "category_id": int(truth.species[row])}

    coco = COCO()
    coco.dataset = labels or {
        "images": [{"id": int(each)} for each in np.unique(truth.images)],
        "categories": [{"id": int(each)} for each in np.unique(truth.species)],
        "annotations": [
            place(row)
            | {
                "id": row + 1,
                "keypoints": flat(truth.points[row], 2 * truth.labelled[row]),
                "num_keypoints": int(truth.labelled[row].sum()),
                "bbox": [*box[:2], *(box[2:] - box[:2])],
                "area": truth.areas[row],
                "iscrowd": 0,
            }
            for row, box in enumerate(truth.boxes)
            if np.isfinite(box).all()
        ],
    }
    coco.createIndex()
    results = [
        place(row) | {"keypoints": flat(points, np.ones(len(points))), "score": scores[row]}
        for row, points in enumerate(predicted)
        if np.isfinite(points).all()
    ]
    evaluation = COCOeval(coco, coco.loadRes(results), "keypoints")
    evaluation.params.kpt_oks_sigmas = truth.sigmas
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return [np.nan if each < 0 else each for each in evaluation.stats[[0, 1, 2, 5]]]


def figures(scores):
    return [scores.values[metric] for metric in OKS_METRICS]


def only(truth, rows):
    names = [field.name for field in fields(truth) if field.name != "sigmas"]
    return replace(truth, **{name: getattr(truth, name)[rows] for name in names})


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(1, 3), st.sampled_from([1, 4, 30]), st.booleans())
def test_agrees_with_pycocotools(seed, species, crowd, tied):
    rng = np.random.default_rng(seed)
    truth = herd(rng, videos=3, frames=2, crowd=crowd, species=species)
    truth.labelled[rng.random(len(truth.images)) < 0.2] = False
    empty = (rng.random(len(truth.images)) < 0.1) | (truth.images == 1)
    truth.labelled[empty], truth.boxes[empty] = False, np.nan
    predicted, scores = guess(rng, truth)
    predicted[1:][rng.random(len(scores) - 1) < 0.1] = np.nan
    scores = scores.round(1) if tied else scores
    ours = figures(truth.match(predicted, scores).scores())
    np.testing.assert_allclose(ours, by_pycocotools(truth, predicted, scores), atol=1e-9)


@pytest.mark.parametrize("name", ["ap10k", "horse10", "macaque"])
def test_agrees_with_pycocotools_on_real_labels(real_data, name):
    labels = json.loads((real_data / "coco-samples" / name / f"test_{name}.json").read_text())

    def column(key):
        return np.array([each[key] for each in labels["annotations"]], float)

    keypoints = column("keypoints").reshape(len(labels["annotations"]), -1, 3)
    images, boxes = column("image_id").astype(int), column("bbox")
    boxes[:, 2:] += boxes[:, :2]
    sigmas = np.resize(read_skeleton("aptv2").sigmas, keypoints.shape[1])
    species, labelled = column("category_id").astype(int), keypoints[..., 2] > 0
    truth = OksTruth(
        keypoints[..., :2], labelled, column("area"), boxes, images, images, species, sigmas
    )
    seen = set()
    for seed in range(8):
        predicted, scores = guess(np.random.default_rng(seed), truth)
        ours = figures(truth.match(predicted, scores).scores())
        theirs = by_pycocotools(truth, predicted, scores, labels)
        np.testing.assert_allclose(ours, theirs, atol=1e-9)
        seen.add(ours[0])
    assert len(seen) > 3


def test_subsets_and_the_jackknife_equal_scoring_those_rows_alone():
    rng = np.random.default_rng(0)
    truth = herd(rng, videos=5, frames=3, crowd=5, species=3)
    predicted, scores = guess(rng, truth)
    matching = truth.match(predicted, scores)
    whole = matching.scores()
    for video in range(5):
        rows = truth.videos != video
        alone = by_pycocotools(only(truth, rows), predicted[rows], scores[rows])
        np.testing.assert_allclose(figures(matching.scores(rows)), alone)
        np.testing.assert_allclose([whole.without_one[m][video] for m in OKS_METRICS], alone)


@pytest.mark.parametrize("videos", [12, 120])
def test_intervals_cover_and_tests_keep_their_level(videos):
    def scored(seed, methods):
        rng = np.random.default_rng(seed)
        truth = herd(rng, videos=videos if seed else 6000, frames=4, crowd=1, species=1)
        return [truth.match(*guess(rng, truth)).scores() for _ in range(methods)]

    target = 100 * scored(0, 1)[0].values["ap"]
    pairs = [scored(seed, 2) for seed in range(1, 61)]
    intervals = np.array([each.estimate("ap") for pair in pairs for each in pair])
    assert 0.88 <= ((intervals[:, 1] <= target) & (target <= intervals[:, 2])).mean() < 1
    assert np.mean([a.p_against(b, "ap") < 0.05 for a, b in pairs]) <= 0.12


def test_perfect_absent_and_unscorable_predictions():
    truth = herd(np.random.default_rng(0), videos=8, frames=2, crowd=2, species=2)
    scores = np.ones(len(truth.images))
    perfect = truth.match(truth.points, scores)
    absent = truth.match(truth.points * np.nan, scores * np.nan).scores()
    value, low, high = perfect.scores().estimate("ap")
    assert value == high == 100 and 40 < low < 90
    assert absent.estimate("ar")[:2].tolist() == [0, 0]
    assert perfect.scores().p_against(absent, "ap") < 0.01
    assert np.isnan(perfect.scores(truth.videos < 2).estimate("ap")[1:]).all()
    assert np.isnan(perfect.scores(truth.videos < 0).estimate("ap")).all()


def test_a_missing_point_has_no_similarity_and_a_missing_area_is_the_boxs():
    truth = herd(np.random.default_rng(0), videos=4, frames=1, crowd=1, species=1)
    truth.labelled[:] = True
    predicted, rows = truth.points.copy(), np.arange(4)
    predicted[:, 0] = np.nan
    np.testing.assert_allclose(truth.similarity(predicted, rows), 16 / 17)
    bare = replace(truth, areas=np.array([0, np.nan, 0, truth.areas[3]]))
    assert (bare.without_area, truth.without_area) == (3, 0)
    np.testing.assert_allclose(
        bare.similarity(predicted + 3, rows), truth.similarity(predicted + 3, rows)
    )


def test_a_poses_score_is_the_mean_of_its_confident_points():
    confidence = np.array([[0.9, 0.5, 0.1, np.nan], [0.1, 0.2, 0, np.nan]])
    np.testing.assert_allclose(pose_scores(confidence), [0.7, 0])
