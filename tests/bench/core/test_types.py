import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import faunabench
from faunabench import Prompt, Tracks, Transform

sizes = st.tuples(st.integers(1, 4000), st.integers(1, 4000))


@given(sizes, sizes, st.tuples(st.floats(-1e4, 1e4), st.floats(-1e4, 1e4)))
def test_a_transform_is_undone_by_its_inverse(source, target, point):
    transform = Transform.resize(source, target)
    assert transform.inverse(transform(point)) == pytest.approx(point, abs=1e-6)


def test_resizing_moves_points_as_opencv_moves_pixels():
    picture = np.zeros((40, 60), np.float32)
    picture[13, 41] = 1
    moments = cv2.moments(cv2.resize(picture, (240, 80)))
    centre = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    assert Transform.resize((60, 40), (240, 80))([41, 13]) == pytest.approx(centre)


def test_queries_and_answers_skip_points_that_are_never_marked():
    nan = [np.nan, np.nan]
    prompt = Prompt([2, 5], [[[[1, 2], nan, nan]], [[[9, 9], nan, [3, 4]]]], ("a",), tuple("xyz"))
    frames, points = prompt.queries()
    assert (frames.tolist(), points.tolist()) == ([2, 5], [[1, 2], [3, 4]])
    tracks = prompt.answer([7], points)
    np.testing.assert_array_equal(tracks.points, [[[[1, 2], nan, [3, 4]]]])
    assert tracks.visible.tolist() == [[[True, False, True]]]


def test_integer_prompts_become_floats():
    assert Prompt([0], [[[[421, 205]]]], ("a",), ("k",)).points.dtype == np.float64


def test_wrong_shapes_are_named():
    with pytest.raises(ValueError, match=r"not \(1, 3, 2\)"):
        Tracks([0], np.zeros((1, 3, 2)), np.zeros((1, 3)), np.zeros((1, 3)))
    with pytest.raises(ValueError, match="confidence and visible"):
        Tracks([0], np.zeros((1, 1, 3, 2)), np.zeros((1, 3)), np.zeros((1, 1, 3)))
    with pytest.raises(ValueError, match="ascending"):
        Prompt([3, 1], np.zeros((2, 1, 1, 2)), ("a",), ("k",))


def test_core_imports_nothing_but_numpy():
    code = (
        "import sys; before = set(sys.modules); import faunabench.bench.core.records;"
        "from faunabench.bench.core import *;"
        "new = {name.split('.')[0] for name in set(sys.modules) - before};"
        "print(*sorted(new - sys.stdlib_module_names))"
    )
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in imported if not name.startswith("_")] == ["faunabench", "numpy"]


def test_every_public_name_resolves():
    assert all(getattr(faunabench, name).__name__ == name for name in faunabench.__all__)


def test_one_answer_is_not_spread_over_several_queries():
    prompt = Prompt([0], np.ones((1, 1, 2, 2)), ("a",), ("nose", "tail"))
    with pytest.raises(ValueError, match="1 answers were given to 2 queries"):
        prompt.answer([0, 1], np.ones((2, 1, 2)))
