import ast
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.power import TTestPower

from faunabench.bench.scoring import reel
from faunabench.bench.scoring.analysis import analyse
from faunabench.bench.scoring.certainty import ranking_by
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.findings import CAUSES
from faunabench.bench.scoring.power import videos_to_settle
from support.labels import make_clip, make_evaluator, random_clip
from support.standings import entry_from, noisy_entry

# The animal is 100 long, so the threshold is 10. k0 and k1 are mirror images.
ANIMAL = np.array([[0.0, 0], [15, 0], [100, 0], [100, 60]])
PAIR = np.array([ANIMAL, ANIMAL + np.array([0, 200])])


def analysed(evaluator, *entries):
    return analyse(evaluator, entries, evaluator.score(entries))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((0, 10), None),
        ((0, 19), "near miss"),
        ((12, 0), "left/right swap"),
        ((90, 10), "other keypoint"),
        ((0, 190), "other animal"),
        ((0, 21), "off the animal"),
        ((1e300, 0), "off the animal"),
        ((np.nan, np.nan), "no answer"),
    ],
)
def test_each_kind_of_miss(answer, cause):
    plain = make_evaluator([make_clip([PAIR, PAIR])])
    skeleton = replace(plain.dataset.skeleton, flips=(("k0", "k1"),))
    evaluator = Evaluator(replace(plain.dataset, skeleton=skeleton), plain.protocol, "first")

    def move(truth):
        truth.points[0, 0, 0] = answer
        return truth

    causes = analysed(evaluator, entry_from(evaluator, "a", move)).diagnoses[0].causes
    assert causes == [100 / 8 * (name == cause) for name in CAUSES]


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from(["standard", "squashed"]))
def test_the_figures_agree_with_the_score(seed, protocol):
    rng = np.random.default_rng(seed)
    clips = [random_clip(rng, f"c{n}", f"v{n // 2}", animals=1 + n % 3) for n in range(5)]
    evaluator = make_evaluator(clips, protocol)
    entry = noisy_entry(evaluator, "a", 12, rng)
    board = evaluator.score([entry])
    analysis = analyse(evaluator, [entry], board)
    (diagnosis,), score = analysis.diagnoses, board.rows[0].metrics[analysis.metric].value
    assert score + sum(diagnosis.causes) == pytest.approx(100)
    assert diagnosis.curve[analysis.thresholds.index(1)] == pytest.approx(score, abs=0.006)
    assert diagnosis.curve == sorted(diagnosis.curve)


def test_jitter_is_the_change_of_the_error_and_not_its_size():
    evaluator = make_evaluator([make_clip([[ANIMAL + 7 * frame] for frame in range(5)])])

    def jitter(offsets):
        shift = np.reshape(offsets, (4, 1, 1, 1)) * np.array([1, 0])
        entry = entry_from(evaluator, "a", lambda x: replace(x, points=x.points + shift))
        return analysed(evaluator, entry).diagnoses[0].jitter

    assert jitter([5, 5, 5, 5]) == 0
    assert jitter([1, -1, 1, 50]) == pytest.approx(20)
    assert jitter([1, 50, 1, 50]) is None


def test_the_area_under_the_curve_is_mann_and_whitneys():
    rng = np.random.default_rng(0)
    correct = rng.random(500) < 0.7
    confidence = (rng.random(500) + 0.3 * correct).round(1)
    auroc, curve = ranking_by(confidence, correct)
    u = stats.mannwhitneyu(confidence[correct], confidence[~correct]).statistic
    assert auroc == pytest.approx(100 * u / correct.sum() / (~correct).sum())
    assert curve[0][1] == 100 and curve[-1] == (100, pytest.approx(100 * correct.mean()))
    assert ranking_by(np.ones(500), correct) == (None, [])


def test_confidence_follows_animals_that_were_matched_frame_by_frame():
    evaluator = make_evaluator([replace(make_clip([PAIR, PAIR]), identified=False)])

    def swap(truth):
        truth.points[0, 0, 0] += 30
        truth.confidence[:] = 1
        truth.confidence[0, 0, 0] = 0
        return replace(truth, points=truth.points[:, ::-1], confidence=truth.confidence[:, ::-1])

    assert analysed(evaluator, entry_from(evaluator, "a", swap)).diagnoses[0].auroc == 100


def test_average_jaccard_by_hand():
    visible = np.ones((2, 1, 4), bool)
    visible[1, 0, 3] = False

    def answer(truth):
        truth.points[0, 0, 0, 0] += 6  # 3 pixels at 256 wide: right at 4, 8 and 16.
        return replace(truth, visible=np.array([[[True, True, False, True]]]))

    def diagnose(visible):
        evaluator = make_evaluator([make_clip([[ANIMAL]] * 2, visible, size=(512, 256))])
        return analysed(evaluator, entry_from(evaluator, "a", answer)).diagnoses[0]

    diagnosis = diagnose(visible)
    assert diagnosis.average_jaccard == pytest.approx(100 * (2 * 1 / 5 + 3 * 2 / 4) / 5)
    assert diagnosis.occlusion_accuracy == 50
    assert diagnose(None).average_jaccard is None


def test_average_jaccard_is_tap_vids():
    if not (checkout := os.environ.get("FAUNABENCH_TEST_TAPNET")):
        pytest.skip("needs FAUNABENCH_TEST_TAPNET")
    # Only the one function, as its module imports TensorFlow.
    source = Path(checkout, "tapnet/tapvid/evaluation_datasets.py").read_text("utf-8")
    name, upstream = "compute_tapvid_metrics", {"np": np, "Mapping": dict}
    exec(
        next(ast.unparse(x) for x in ast.parse(source).body if vars(x).get("name") == name),
        upstream,
    )
    rng, size = np.random.default_rng(0), (300, 200)
    visible = rng.random((3, 8, 1, 6)) < 0.7
    visible[:, 0] = visible[..., 0] = True
    points = rng.uniform(0, size, (*visible.shape, 2))
    clips = [make_clip(points[n], visible[n], name=f"c{n}", size=size) for n in range(3)]
    entry = noisy_entry(evaluator := make_evaluator(clips), "a", 3, rng)
    answers, claims = points.copy(), visible.copy()
    answers[:, 1:], claims[:, 1:] = zip(*((x.points, x.visible) for x in entry.tracks), strict=True)
    arrays = ~visible, points * 256 / size, ~claims, answers * 256 / size
    theirs = upstream[name](
        np.zeros((3, 6, 3)), *(x[:, :, 0].swapaxes(1, 2) for x in arrays), "first"
    )
    ours = analysed(evaluator, entry).diagnoses[0]
    assert ours.average_jaccard == pytest.approx(100 * theirs["average_jaccard"].mean())
    assert ours.occlusion_accuracy == pytest.approx(100 * theirs["occlusion_accuracy"].mean())


@pytest.mark.parametrize(
    ("videos", "shift", "tests"), [(7, 0.6, 1), (24, 0.3, 10), (200, 0.1, 435)]
)
def test_the_videos_needed_are_those_of_a_power_analysis(videos, shift, tests):
    differences = stats.zscore(np.random.default_rng(0).normal(size=videos), ddof=1) + shift
    p = stats.ttest_1samp(differences, 0).pvalue
    power = TTestPower().power(
        shift, videos_to_settle(p, videos, tests), 0.025 / tests, None, "larger"
    )
    assert power == pytest.approx(0.8, abs=0.02)
    assert videos_to_settle(1, videos, tests) is None


def test_the_reel_is_capped_and_keeps_each_methods_worst_clip_and_frame(monkeypatch):
    monkeypatch.setattr(reel, "MOST_CLIPS", 3)
    monkeypatch.setattr(reel, "MOST_FRAMES_OF_A_CLIP", 4)
    clips = [make_clip([[ANIMAL + n]] * 21, name=f"c{n}") for n in range(9)]
    evaluator = make_evaluator(clips)

    def failing_on(clip):
        def answer(truth):
            truth.points[12] += 50 * (truth.points[0, 0, 0, 0] == clip)
            return truth

        return entry_from(evaluator, f"m{clip}", answer)

    kept = analysed(evaluator, failing_on(7), failing_on(4)).reel.clips
    assert len(kept) == 3 and [clip.name for clip in kept[:2]] == ["c7", "c4"]
    assert (kept[0].frames, kept[0].labelled_frames) == ([0, 1, 6, 13, 16], 21)
