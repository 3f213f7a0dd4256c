import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from faunabench.methods.follow.crops import Crop, crop_around, rotation
from faunabench.methods.follow.pose import Matches, Pose, fit_pose
from faunabench.methods.follow.steadying import smooth

seeds, angles = st.integers(0, 10**6), st.floats(-np.pi, np.pi)


@given(st.floats(5, 70), angles)
def test_a_cut_shows_a_spot_where_the_grid_says_it_is(cell, angle):
    spot = np.array([[411.3, 300.6]])
    y, x = np.mgrid[:601, :803]
    picture = np.exp(-((x - spot[0, 0]) ** 2 + (y - spot[0, 1]) ** 2) / (cell**2 / 2)).astype("f4")
    crop = Crop.whole(np.array([408.0, 303.0]), cell, (6, 5), angle)
    moments = cv2.moments(crop.cut(picture, 14))
    found = (np.array([[moments["m10"], moments["m01"]]]) / moments["m00"] + 0.5) / 14 - 0.5
    assert crop.to_frame(found) == pytest.approx(spot, abs=0.1)
    assert crop.to_grid(spot) == pytest.approx(found, abs=0.02)


@given(seeds, st.integers(64, 900), st.floats(1, 1000), angles)
def test_a_crop_has_its_budget_of_cells_and_covers_the_animal(seed, count, length, angle):
    points = np.random.default_rng(seed).normal(0, (length, length / 4), (30, 2))
    crop = crop_around(points, 0.3 * length, count, angle)
    assert len(set(crop.cells)) == count
    assert crop.covers(points).all()


@given(seeds, angles)
def test_the_pose_is_found_despite_outliers_and_a_more_distant_twin(seed, angle):
    rng = np.random.default_rng(seed)
    body = rng.normal(0, (30, 12), (100, 2))
    truth = Pose(rotation(angle), np.array([15.0, -10.0]))
    positions = np.vstack([truth(body), truth(body) + 150, rng.uniform(-200, 200, (30, 2))])
    matches = Matches(positions, np.vstack([body, body, body[:30]]), *np.ones((2, 230)))
    pose = fit_pose(matches, Pose(np.eye(2), np.zeros(2)), size=100, reach=0.5)
    assert np.abs(pose(body) - truth(body)).mean() < 3


@given(seeds)
def test_smoothing_solves_the_least_squares_problem(seed):
    rng = np.random.default_rng(seed)
    matches, flows = rng.normal(size=(2, 9, 2))
    noise, drift = rng.uniform(0.1, 2, (2, 9))
    points, predicted, carry, variance = [matches[0]], [matches[0]], [0], noise[0]
    for frame in range(1, 9):
        spread = variance + drift[frame]
        gain = spread / (spread + noise[frame])
        predicted.append(points[-1] + flows[frame])
        points.append(predicted[-1] + gain * (matches[frame] - predicted[-1]))
        carry.append(variance / spread)
        variance = (1 - gain) * spread

    weights = np.r_[noise, drift[1:]][:, None] ** -0.5
    design = np.vstack([np.eye(9), np.diff(np.eye(9), axis=0)])
    expected = np.linalg.lstsq(design * weights, np.vstack([matches, flows[1:]]) * weights)[0]
    assert smooth(*map(np.array, (points, predicted, carry))) == pytest.approx(expected)
