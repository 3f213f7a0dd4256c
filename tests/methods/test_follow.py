"""What `follow` promises, on generated animals with the real backbone."""

import gc
import weakref
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from scipy.stats import mannwhitneyu

import faunabench
from faunabench import Compute, InputError, Progress, Prompt, Task, open_frames
from faunabench.bench.datasets.synthetic import SPECIES, render_clip
from faunabench.bench.runtime.devices import choose_compute
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.pipeline import run_task
from faunabench.bench.tracking.preparation import prepare
from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.follow.tracker import Follow
from support.media import sliding_texture

RECORD = find_method("follow-fast").record
NAMES = tuple(map(str, range(17)))


class ColourPatches(Backbone):
    """No network at all: a cell's feature is its own pixels."""

    stride, device = 6, torch.device("cpu")

    def features(self, pictures):
        cells = torch.as_tensor(pictures).float().unfold(1, 6, 6).unfold(2, 6, 6)
        return cells.flatten(3) - 127


@pytest.fixture(scope="module")
def follow(dinov2_weights):
    prepared = prepare(find_method(RECORD.name), choose_compute(), Progress(), named=True)
    backbone = prepared.blueprint.backbone.build(prepared.compute)

    def follow(pictures, prompt, **settings):
        tracker = Follow(backbone, prepared.compute, **RECORD.settings | settings)
        return run_task(tracker, RECORD.needs, Task(open_frames(np.stack(pictures)), prompt)).tracks

    return follow


def generated(animals, count, species=1):
    seed = next(
        s for s in range(99) if len(next(render_clip(SPECIES[species], [s], 1)).points) == animals
    )
    return list(render_clip(SPECIES[species], [seed], count))


@pytest.fixture(scope="module")
def stage():
    """Draws one animal, cut out of a generated frame, at given places and turns on a plain."""

    (frame,) = generated(1, 1)
    points = np.where(frame.visible[0, :, None], frame.points[0], np.nan)
    centre = np.nanmean(points, axis=0)
    plain = 150 + sliding_texture(1, (720, 400))[0] // 8

    def stage(*placements):
        picture, poses = plain.copy(), []
        for x, y, *turn in placements:
            warp = cv2.getRotationMatrix2D(centre, sum(turn), 0.8)
            warp[:, 2] += (x, y) - centre
            inside = cv2.warpAffine(frame.mask, warp, (720, 400), flags=cv2.INTER_NEAREST) > 0
            picture[inside] = cv2.warpAffine(frame.image, warp, (720, 400))[inside]
            poses.append(points @ warp[:, :2].T + warp[:, 2])
        return picture, np.array(poses)

    return stage


def prompt_of(poses_by_frame):
    poses = np.array(list(poses_by_frame.values()))
    return Prompt(list(poses_by_frame), poses, tuple("abc"[: poses.shape[1]]), NAMES)


def errors(tracks, truth, animal=0):
    """The median over keypoints, on each frame."""
    return np.nanmedian(np.linalg.norm(tracks.points[:, animal] - truth, axis=-1), axis=1)


def play(follow, stage, script, **settings):
    """Prompts the first animal of the first scene, which stays first in each scene it is in."""
    pictures, poses = zip(*(stage(*scene) for scene in script), strict=True)
    tracks = follow(pictures, prompt_of({0: poses[0][:1]}), **settings)
    return tracks, errors(tracks, [each[0] if len(each) else poses[0][0] for each in poses])


def test_positions_are_finer_than_a_pixel(follow, stage):
    script = [[(200 + 1.5 * n, 200 - 0.5 * n)] for n in range(8)]
    steadied, unsteadied = (play(follow, stage, script, steady=on)[1] for on in (True, False))
    assert steadied[1:].mean() < 1 < unsteadied[1:].mean()


def test_a_jump_is_caught_up_on_the_same_frame(follow, stage):
    script = [[(150, 120)]] * 2 + [[(560, 290)]] * 2
    assert play(follow, stage, script)[1].max() < 8
    assert play(follow, stage, script, search=False)[1][2:].min() > 100


def test_an_animal_that_leaves_is_called_hidden_and_is_found_on_its_return(follow, stage):
    tracks, error = play(follow, stage, [[(150, 120)]] * 2 + [[]] * 8 + [[(520, 280)]] * 5)
    assert not tracks.visible[2:10].any()
    assert np.nanmax(tracks.confidence[2:10]) < 0.3 < np.nanmedian(tracks.confidence[-1])
    assert error[-3:].max() < 8


def test_a_look_alike_is_not_taken_for_an_animal_that_is_away(follow, stage):
    both, other = [(170, 120), (540, 280)], [(540, 280)]
    tracks, error = play(follow, stage, [both] * 2 + [other] * 5 + [both] * 4)
    assert not tracks.visible[2:7].any()
    assert error[-2:].max() < 8


def test_identical_animals_keep_their_names_when_they_pass(follow, stage):
    scenes = [stage((200 + 20 * n, 170), (520 - 20 * n, 225)) for n in range(17)]
    pictures, poses = zip(*scenes, strict=True)
    tracks = follow(pictures, prompt_of({0: poses[0]}))
    for animal in range(2):
        assert errors(tracks, np.array(poses)[:, animal], animal)[-3:].max() < 8


def test_an_animal_that_turns_right_round_is_followed(follow, stage):
    script = [[(360, 200, 15 * n)] for n in range(16)]
    turning, upright = (play(follow, stage, script, turn=on)[1] for on in (True, False))
    assert turning[4:].mean() < min(6, upright[4:].mean())


def test_one_corrected_point_mends_the_frames_on_both_sides(follow, stage):
    pictures, poses = zip(*(stage((200 + 4 * n, 200)) for n in range(13)), strict=True)
    truth, slipped = np.array(poses), poses[0].copy()
    slipped[0, 2] = slipped[0, 3]
    correction = np.where(np.arange(17)[:, None] == 2, poses[8], np.nan)
    alone, mended = (
        np.linalg.norm(follow(pictures, prompt_of(marks)).points - truth, axis=-1)[:, 0]
        for marks in ({0: slipped}, {0: slipped, 8: correction})
    )
    assert alone[5:, 2].min() > 20
    assert mended[5:, 2].max() < 6
    assert np.nanmedian(mended[5:]) < 3


def test_a_correction_moves_a_whole_pose_that_was_on_the_wrong_animal(follow, stage):
    picture, poses = stage((170, 120), (540, 280))
    nose = np.where(np.arange(17)[:, None] == 2, poses[1:], np.nan)
    error = errors(follow([picture] * 8, prompt_of({0: poses[:1], 4: nose})), poses[1])
    assert error[:3].min() > 300
    assert error[3:].max() < 8


def test_points_and_animals_first_marked_later_are_tracked_back_to_the_start(follow, stage):
    pictures, poses = zip(
        *(stage((170 + 5 * n, 120), (540, 280 - 3 * n)) for n in range(9)), strict=True
    )
    early, late, other = poses[1].copy(), poses[7].copy(), poses[4].copy()
    early[1] = early[0, 2] = late[1] = late[0, 3:] = other[0] = np.nan
    tracks = follow(pictures, prompt_of({1: early, 4: other, 7: late}))
    error = np.linalg.norm(tracks.points - poses, axis=-1)
    np.testing.assert_array_equal(np.isnan(error), np.isnan(np.array(poses)[..., 0]))
    assert max(error[:, 0, 2].max(), np.nanmedian(error[0, 1])) < 6


def test_confidence_predicts_error_and_visibility_follows_the_labels(follow):
    confidence, visible, error, in_view = [], [], [], []
    for species in range(4):
        frames = generated(2, 15, species)
        marks = np.where(frames[0].visible[..., None], frames[0].points, np.nan)
        tracks = follow([frame.image for frame in frames], prompt_of({0: marks}))
        asked = (slice(1, None), frames[0].visible)
        confidence += [*tracks.confidence[asked].ravel()]
        visible += [*tracks.visible[asked].ravel()]
        in_view += [*np.array([frame.visible for frame in frames])[asked].ravel()]
        distances = np.linalg.norm(tracks.points - [frame.points for frame in frames], axis=-1)
        error += [*distances[asked].ravel()]
    confidence, visible, error, in_view = map(np.array, (confidence, visible, error, in_view))
    right, wrong = confidence[in_view & (error < 15)], confidence[in_view & (error >= 15)]
    assert mannwhitneyu(right, wrong).statistic / (len(right) * len(wrong)) > 0.7
    assert visible[in_view].mean() > 0.9
    assert (~visible[~in_view]).mean() > 3 * (~visible[in_view]).mean()


def test_crops_planned_in_batches_as_on_a_gpu_follow_too(follow, stage):
    assert play(follow, stage, [[(200 + 9 * n, 200)] for n in range(10)], batch=4)[1].max() < 5


def test_live_frames_are_answered_one_by_one_as_in_causal_mode(follow, stage):
    pictures, poses = zip(*(stage((200 + 5 * n, 200)) for n in range(6)), strict=True)
    prompt, buffer, read = prompt_of({1: poses[1]}), np.empty_like(pictures[0]), []

    def camera():
        for picture in pictures:
            buffer[:] = picture
            read.append(1)
            yield buffer

    live = [(len(read), tracks) for tracks in faunabench.stream(camera(), prompt)]
    assert [(count, *tracks.frames) for count, tracks in live] == [(n + 1, n) for n in range(6)]
    points = np.concatenate([tracks.points for _, tracks in live])
    assert np.isnan(points[0]).all()
    np.testing.assert_allclose(
        points[1:], follow(pictures, prompt, causal=True).points[1:], atol=0.01
    )
    assert torch.is_grad_enabled()


def test_a_method_that_cannot_run_live_says_so():
    with pytest.raises(InputError, match="cannot follow live frames"):
        next(faunabench.stream([], prompt_of({0: np.ones((1, 17, 2))}), method="static"))


def test_any_backbone_serves_and_few_frames_are_ever_held():
    pictures = sliding_texture(120, (240, 160), (1, 0))
    prompt = Prompt([0], [[[[40, 60], [90, 70], [60, 110]]]], ("a",), ("x", "y", "z"))
    frames, alive, held, answered = open_frames(pictures), [], [], []

    class Watched(type(frames)):
        def _read(self, numbers, size):
            for number in numbers:
                picture = pictures[number].copy()
                alive.append(weakref.ref(picture))
                yield picture

    tracker = Follow(ColourPatches(), Compute(), **RECORD.settings)
    for tracks in tracker.track(replace(Task(frames, prompt), frames=Watched(pictures))):
        gc.collect()
        held.append(sum(picture() is not None for picture in alive))
        answered.append(tracks)
    assert max(held) <= 4
    assert max(map(len, answered)) <= 32
    assert np.abs(answered[-1].points[-1] - prompt.points[0] - (119, 0)).max() < 8
