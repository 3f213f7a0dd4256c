from collections import Counter
from dataclasses import astuple

import numpy as np
import pytest

from faunabench.bench.datasets.synthetic import SPECIES, render_clip
from faunabench.bench.datasets.synthetic.body import build_body
from faunabench.bench.datasets.synthetic.gait import Route, Walker, Wave
from faunabench.bench.datasets.synthetic.scene import Scene

SMALL = (144, 96)
NOSE, NECK, TAIL_ROOT = 2, 3, 4
LEFT_SHOULDER, RIGHT_SHOULDER, LEFT_HIP, RIGHT_HIP = 5, 8, 11, 14


@pytest.fixture(scope="module")
def clips():
    return [list(render_clip(SPECIES[i % 12], [0, i], size=SMALL)) for i in range(24)]


@pytest.fixture(scope="module")
def frames(clips):
    return [frame for clip in clips for frame in clip]


def owners(frame):
    """The mask under each point, or -1 outside the frame."""
    x, y = np.rint(frame.points).astype(int).transpose(2, 0, 1)
    height, width = frame.mask.shape
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    return np.where(inside, frame.mask[y % height, x % width].astype(int), -1)


def own_numbers(frame):
    return np.arange(len(frame.points))[:, None] + 1


def box_sides(frame):
    return (frame.boxes[:, 2:] - frame.boxes[:, :2]).max(axis=1)


def test_any_six_species_in_a_row_cover_the_six_families():
    assert len({species.name for species in SPECIES}) == 12
    for start in range(7):
        assert len({species.family for species in SPECIES[start : start + 6]}) == 6


def test_the_seed_decides_the_clip_and_a_short_clip_begins_a_long_one(clips):
    again = list(render_clip(SPECIES[1], [0, 1], 3, SMALL))
    assert len(again) == 3
    for frame, expected in zip(again, clips[1], strict=False):
        np.testing.assert_equal(astuple(frame), astuple(expected))
    assert not np.array_equal(clips[1][0].image, clips[13][0].image)


def test_clips_open_with_one_to_three_animals_in_sight(clips):
    assert {len(clip[0].points) for clip in clips} == {1, 2, 3}
    assert all(clip[0].visible.sum(axis=1).min() >= 8 for clip in clips)


def test_visible_points_lie_on_their_own_animal(frames):
    for frame in frames:
        assert np.isfinite(frame.points).all()
        assert (owners(frame) == own_numbers(frame))[frame.visible].all()


def test_every_keypoint_of_every_species_is_seen_from_its_side(clips):
    mirrored = [1, 0, 2, 3, 4, 8, 9, 10, 5, 6, 7, 14, 15, 16, 11, 12, 13]
    for index in range(12):
        seen = np.vstack([f.visible for f in clips[index] + clips[index + 12]]).any(axis=0)
        assert (seen | seen[mirrored]).all(), SPECIES[index].name


def test_visible_eyes_are_on_the_drawn_pupils():
    polar_bear = next(species for species in SPECIES if species.name == "polar bear")
    brightness = [
        frame.image[round(y), round(x)].mean()
        for frame in render_clip(polar_bear, [3], 6, (960, 640))
        for x, y in frame.points[:, :2][frame.visible[:, :2]]
    ]
    assert len(brightness) >= 4
    assert np.median(brightness) < 40


def test_boxes_enclose_the_masks_exactly(frames):
    for frame in frames:
        for animal, box in enumerate(frame.boxes):
            y, x = np.nonzero(frame.mask == animal + 1)
            edges = (
                [x.min() - 0.5, y.min() - 0.5, x.max() + 0.5, y.max() + 0.5] if len(x) else np.nan
            )
            np.testing.assert_array_equal(box, edges)


def test_points_are_hidden_by_own_bodies_by_neighbours_and_by_scenery(frames):
    causes = Counter()
    for frame in frames:
        hidden, owner, own = ~frame.visible, owners(frame), own_numbers(frame)
        causes["self"] += (hidden & (owner == own)).sum()
        causes["neighbour"] += (hidden & (owner > 0) & (owner != own)).sum()
        # The neck is deep inside the outline, so only scenery can take it off the mask.
        causes["scenery"] += (hidden & (owner == 0))[:, NECK].sum()
    assert min(causes.values()) >= 10, causes


def test_an_animal_heading_right_shows_its_right_side(frames):
    points = np.vstack([frame.points for frame in frames])
    visible = np.vstack([frame.visible for frame in frames])
    rightwards = points[:, NOSE, 0] > points[:, TAIL_ROOT, 0]
    left, right = visible[:, [LEFT_SHOULDER, LEFT_HIP]], visible[:, [RIGHT_SHOULDER, RIGHT_HIP]]
    assert right[rightwards].mean() > 0.6 and left[rightwards].mean() < 0.05
    assert left[~rightwards].mean() > 0.6 and right[~rightwards].mean() < 0.05


@pytest.mark.parametrize("species", SPECIES[:6], ids=lambda species: species.name)
def test_two_paws_stay_planted_at_every_moment(species):
    route = Route(facing=-1, speed=0.03, meander=Wave(0.7, 7, 0))
    walker = Walker(build_body(species), route, (0, 0), np.random.default_rng(0))
    paws = np.array([walker.pose(frame).joints.legs[:, 3] for frame in range(40)])
    planted = np.abs(np.diff(paws, axis=0)).max(axis=-1) < 1e-9
    assert planted.sum(axis=1).min() >= 2
    assert not planted.all(axis=0).any()


@pytest.mark.parametrize("size", [(64, 48), (120, 214), (1280, 720)])
def test_every_size_shows_the_same_scene(clips, size):
    def on_stage(points, size):
        return (points - (np.array(size) - 1) / 2) / min(size[0], 1.5 * size[1])

    for index in (0, 9):
        frame = next(render_clip(SPECIES[index], [0, index], 1, size))
        assert frame.image.shape == (size[1], size[0], 3) and frame.image.dtype == np.uint8
        assert frame.visible.sum(axis=1).min() >= 8
        expected = on_stage(clips[index][0].points, SMALL)
        np.testing.assert_allclose(on_stage(frame.points, size), expected, atol=1e-6)


def test_a_frame_too_small_is_refused():
    with pytest.raises(ValueError, match="8x200"):
        next(render_clip(SPECIES[0], [0], size=(8, 200)))


@pytest.mark.parametrize("count", [1, 3])
def test_animals_and_scenery_stay_in_view_on_a_long_walk(count):
    species = SPECIES[0]
    scene = Scene(build_body(species), count, species.habitats[0], 0, SMALL)
    late = [scene.render(frame) for frame in range(999, 20_000, 1000)]
    necks = np.array([frame.points[:, NECK] for frame in late])
    assert ((necks > 0) & (necks < SMALL)).all()
    assert np.mean([frame.visible for frame in late]) > 0.4
    # Without trees the sky's rows are nearly flat.
    assert np.mean([frame.image[:24].std(axis=1).mean() for frame in late]) > 15


def test_motion_is_continuous_but_defeats_points_that_never_move(clips):
    scores = []
    for first, *rest in clips:
        correct = [
            (np.linalg.norm(f.points - first.points, axis=-1) <= 0.1 * box_sides(f)[:, None])[
                f.visible & first.visible
            ]
            for f in rest
        ]
        scores.append(100 * np.concatenate(correct).mean())
        steps = np.diff([frame.points for frame in (first, *rest)], axis=0)
        assert np.linalg.norm(steps, axis=-1).max() < 0.15 * SMALL[0]
    assert np.mean(scores) < 30
